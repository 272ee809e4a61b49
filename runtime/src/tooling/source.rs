//! This package's own files, for the generator to copy into a crate.

/// The manifest, as written in a checkout or as rewritten by `cargo package`.
pub const MANIFEST: &str = include_str!("../../Cargo.toml");

/// The path and content of each file under `src`, but for the tests.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
