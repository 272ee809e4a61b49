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
    let word = plain(path.display());
    let is_bare = |c: char| c.is_alphanumeric() || path::is_separator(c) || "_-.:".contains(c);
    match word {
        word if word.chars().all(is_bare) => word,
        // These are the only quotes that cmd knows.
        word if cfg!(windows) => format!("\"{word}\""),
        word => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
