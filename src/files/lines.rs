//! Files with one JSON value on each line.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::diagnostic::{Location, Result};

/// How many problems of one file are told. The wrong file would earn one for each of its lines.
pub(crate) const MAX_PROBLEMS: usize = 20;

/// Hands `each` what every line holds, or why it holds no `T`. Blank lines are passed over.
pub(crate) fn read<T: DeserializeOwned>(
    path: &Path,
    mut each: impl FnMut(Location, Result<T, String>),
) -> Result<()> {
    let unreadable = |error| super::io_error("read", path, error);
    let file = BufReader::new(File::open(path).map_err(unreadable)?);
    for (index, line) in file.split(b'\n').enumerate() {
        let line = line.map_err(unreadable)?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if !line.trim_ascii().is_empty() {
            let location = Location { line: Some(index + 1), ..Location::file(path.display()) };
            each(location, serde_json::from_slice(line).map_err(reason));
        }
    }
    Ok(())
}

/// Without its position, which counts from the start of the line.
fn reason(error: serde_json::Error) -> String {
    let text = error.to_string();
    let reason = text.rsplit_once(" at line ").map(|(reason, _)| reason);
    reason.unwrap_or(&text).to_owned()
}
