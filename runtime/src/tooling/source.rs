//! This package's own files, for the generator to copy into a crate.

/// The manifest, as it was written.
pub const MANIFEST: &str = include_str!(concat!("../../", env!("ORIGINAL_MANIFEST")));

/// The path and content of each file under `src`, but for the tests.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
