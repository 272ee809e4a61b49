//! Turns byte offsets into lines and columns, in constant time even on one endless line.

use std::iter::successors;
use std::sync::OnceLock;

use crate::diagnostic::Location;

#[derive(Debug, Default)]
pub(super) struct Lines(OnceLock<Vec<Position>>);

/// Bytes between two remembered positions.
const STRIDE: usize = 2048;

impl Lines {
    pub(super) fn locate(&self, name: &str, text: &str, offset: usize) -> Location {
        let bytes = text.as_bytes();
        let known = self.0.get_or_init(|| {
            let mut chunks = bytes.chunks(STRIDE);
            successors(Some(Position::START), |at| Some(at.after(chunks.next()?))).collect()
        });
        let offset = offset.min(bytes.len());
        let from = known.get(offset / STRIDE).unwrap_or(&Position::START);
        let rest = bytes.get(offset - offset % STRIDE..offset);
        let position = from.after(rest.unwrap_or_default());
        Location { file: name.to_owned(), line: Some(position.line), column: Some(position.column) }
    }
}

#[derive(Clone, Copy, Debug)]
struct Position {
    line: usize,
    column: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    fn after(self, bytes: &[u8]) -> Self {
        let breaks = bytes.iter().filter(|byte| **byte == b'\n').count();
        let last_line = bytes.iter().rev().take_while(|byte| **byte != b'\n');
        let starts_character = |byte: &&u8| **byte & 0xC0 != 0x80;
        let column = if breaks == 0 { self.column } else { 1 };
        Self {
            line: self.line + breaks,
            column: column + last_line.filter(starts_character).count(),
        }
    }
}
