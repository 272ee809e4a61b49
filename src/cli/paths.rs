//! Paths written for another program to take.

use std::path::{self, Path};

use super::term::plain;

/// A path that works from any folder.
///
/// Links are kept: a map's spec is relative to the link, and on Windows a resolved path starts
/// with `\\?\`, which not every program takes.
pub fn absolute(path: &Path) -> String {
    path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// A path in a command that the user is to type.
pub fn shell_word(path: &Path) -> String {
    toolfold_runtime::tooling::shell_word(&plain(path.display()))
}
