//! Reading and writing the user's files without ever leaving one half written.

pub(crate) mod lines;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::{fs, path};

use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Location, Result};

/// What the name of an unfinished file or folder starts with.
pub(crate) const TEMPORARY_PREFIX: &str = ".toolfold-tmp";

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| io_error("read", path, error).into())
}

/// A file's content, or `None` if there is no such file.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io_error("read", path, error).into()),
    }
}

/// Replaces a file in one step, keeping its permissions and any link that leads to it.
pub(crate) fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, content.as_ref(), path).map_err(|error| io_error("write", path, error).into())
}

/// Makes `path` a copy of `original` in one step, permissions included, unless it is one.
pub(crate) fn copy_atomic(original: &Path, path: &Path) -> Result<()> {
    let content = read(original)?;
    if read_if_present(path)?.as_ref() == Some(&content) {
        return Ok(());
    }
    replace(path, &content, original).map_err(|error| io_error("write", path, error).into())
}

/// The file gets the permissions of `model`, if that exists.
fn replace(path: &Path, content: &[u8], model: &Path) -> io::Result<()> {
    let linked = path.is_symlink().then(|| fs::canonicalize(path)).transpose()?;
    let path = linked.as_deref().unwrap_or(path);
    let folder = folder_of(path);
    if !folder.is_dir() {
        fs::create_dir_all(folder)?;
    }
    // Opened by hand, since a temporary file would be readable by its owner alone.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |name| fs::File::create_new(name))?;
    // Before the content, which may hold secrets.
    if let Ok(existing) = fs::metadata(model) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

/// Creates a folder and its files in one step, which is quicker than a step for each.
pub(crate) fn create_folder(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    let parent = folder_of(folder);
    let create = || {
        fs::create_dir_all(parent)?;
        let staging = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(parent)?;
        (files.par_iter())
            .try_for_each(|(name, content)| fs::write(staging.path().join(name), content))?;
        fs::rename(staging.path(), folder)
    };
    create().map_err(|error| io_error("write", folder, error).into())
}

pub(crate) fn io_error(action: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error("file-access", format!("cannot {action} this file: {error}"))
        .at(Location::file(path.display()))
        .remedy("check the path, its permissions and the free space")
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// The way from `folder` to `target`, with forward slashes so that it reads the same everywhere.
pub(crate) fn relative(target: &Path, folder: &Path) -> String {
    let target = resolved(target);
    let way = pathdiff::diff_paths(&target, resolved(folder)).unwrap_or(target);
    way.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// An absolute path with links followed as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    resolved
}
