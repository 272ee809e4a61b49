//! Reads a file that an operator has written, in whichever Unicode their editor saves.

use std::path::Path;

/// The error is worded to follow the file's name.
pub(crate) fn read(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    // This honours a byte order mark, so files that Windows tools save as UTF-16 are read too.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("is not Unicode text; save it as UTF-8".into()),
    }
}
