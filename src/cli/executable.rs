//! The binary that a host is to start: this one, or a generated crate's.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use toolfold_runtime::surface::Surface;

use super::SourceOptions;
use super::term::{self, shell_word};
use crate::diagnostic::{Diagnostic, Result};
use crate::{emit, files};

pub fn own() -> Result<PathBuf> {
    std::env::current_exe()
        .map_err(|error| files::io_error("find", Path::new("toolfold"), error).into())
}

/// This binary at a path that will still be there, for which it may have to be copied.
pub fn lasting() -> Result<PathBuf> {
    let own = own()?;
    if !is_in_a_cache(&own) {
        return Ok(own);
    }
    let homeless =
        Diagnostic::error("no-home", "toolfold runs from a cache, and has no folder to stay in")
            .remedy("install it, with `uv tool install` or `npm install --global`");
    let folder = dirs::data_local_dir().ok_or(homeless)?.join("toolfold");
    let copy = folder.join(env!("CARGO_PKG_VERSION")).join(format!("toolfold{EXE_SUFFIX}"));
    files::copy_atomic(&own, &copy)?;
    let shown = shell_word(&copy);
    term::note(format_args!("toolfold runs from a cache, so the host gets a copy: {shown}"));
    Ok(copy)
}

/// Whether it is where uvx, npx or the like unpack a package, and may delete it at any time.
fn is_in_a_cache(binary: &Path) -> bool {
    const STARTS: [&str; 6] = ["archive-v", "environments-v", "builds-v", "_npx", "dlx", "bunx-"];
    let mut folders = binary.iter().filter_map(|name| name.to_str());
    // On Windows, the folder for caches is also that for data.
    let caches = dirs::cache_dir().filter(|_| !cfg!(windows));
    folders.any(|name| STARTS.iter().any(|start| name.starts_with(start)))
        || caches.is_some_and(|caches| binary.starts_with(caches))
}

/// A generated crate.
pub struct Compiled {
    pub surface: Surface,
    /// Where its release build is, or will be.
    pub binary: PathBuf,
    /// The command that builds it.
    pub build: String,
}

impl Compiled {
    pub fn find(folder: &Path, options: &SourceOptions) -> Result<Self> {
        // They would seem to narrow a crate, whose tools are compiled in.
        if !options.options().selection.is_empty() {
            let message = "--only and --exclude do not change a generated crate";
            let remedy = "write the pattern under `exclude` in its map, and generate it again";
            return Err(Diagnostic::error("usage", message).remedy(remedy).into());
        }
        let surface = emit::read_back(folder)?;
        let name = emit::package_name(folder)?.unwrap_or_else(|| surface.service.name.clone());
        let manifest = folder.join("Cargo.toml");
        let built_in = |target: PathBuf| target.join("release").join(format!("{name}{EXE_SUFFIX}"));
        let mut binary = built_in(folder.join("target"));
        if !binary.exists() {
            binary = target_folder(&manifest).map_or(binary, built_in);
        }
        let build = format!("cargo build --release --manifest-path {}", shell_word(&manifest));
        Ok(Self { surface, binary, build })
    }
}

/// Where Cargo builds the crate, which a workspace or the user's settings may decide.
fn target_folder(manifest: &Path) -> Option<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"]);
    let metadata: Value =
        serde_json::from_slice(&cargo.arg(manifest).output().ok()?.stdout).ok()?;
    metadata["target_directory"].as_str().map(PathBuf::from)
}
