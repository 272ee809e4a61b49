//! Files with one JSON value on each line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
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
    // A log may be larger than memory, so it is decoded as a stream.
    let file = File::open(path).map_err(unreadable)?;
    let file = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file));
    for (index, line) in file.split(b'\n').enumerate() {
        let line = line.map_err(unreadable)?;
        // Files that were joined may each have brought a byte order mark.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if !line.trim_ascii().is_empty() {
            let location = Location { line: Some(index + 1), ..Location::file(path.display()) };
            each(location, serde_json::from_slice(line).map_err(reason));
        }
    }
    Ok(())
}

/// One write that opens with a line break, so that neither a torn line nor another run spoils it.
pub(crate) fn append(path: &Path, value: &impl Serialize) -> io::Result<File> {
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(format!("\n{}", serde_json::to_string(value)?).as_bytes())?;
    Ok(file)
}

/// Without its position, which counts from the start of the line.
fn reason(error: serde_json::Error) -> String {
    let text = error.to_string();
    let reason = text.rsplit_once(" at line ").map(|(reason, _)| reason);
    reason.unwrap_or(&text).to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_encoding_gives_the_same_lines() {
        let text = "\u{feff}\"é\"\r\n\r\n\"b\"\r\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            let (file, mut found) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
            std::fs::write(&file, bytes).unwrap();
            super::read::<String>(file.path(), |at, line| found.push((at.line, line))).unwrap();
            assert_eq!(found, [(Some(1), Ok("é".into())), (Some(3), Ok("b".into()))]);
        }
    }
}
