//! Reads a file that a person has written, in whichever Unicode their editor saves.

use std::path::Path;

/// The text, and whether some bytes were not valid. It is UTF-8 unless a byte order mark says UTF-16.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), is_malformed)
}

/// The error is worded to follow the file's name.
pub(crate) fn read(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    match decode(&bytes) {
        (text, false) => Ok(text),
        _ => Err("is not Unicode text; save it as UTF-8".into()),
    }
}
