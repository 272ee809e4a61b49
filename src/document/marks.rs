//! Finds the place in the text that a value came from.

use std::ops::Range;
use std::sync::OnceLock;

use super::{json, segments};
use crate::diagnostic::Location;

/// The place of one value, and of those inside it.
#[derive(Debug, Default)]
pub(super) struct Mark {
    /// Where its key starts, or the value itself if it has no key.
    pub start: usize,
    pub value: Range<usize>,
    /// Sorted by key. YAML notes them while parsing; JSON is scanned when somebody asks.
    children: OnceLock<Vec<(String, Mark)>>,
}

impl Mark {
    pub(super) fn unscanned(start: usize, value: Range<usize>) -> Self {
        Self { start, value, children: OnceLock::new() }
    }

    pub(super) fn new(value: Range<usize>, children: Vec<(String, Self)>) -> Self {
        Self { start: value.start, value, children: sorted(children).into() }
    }

    /// The mark at a JSON pointer, or as an error the nearest one above it.
    pub(super) fn find(&self, text: &str, pointer: &str) -> Result<&Self, &Self> {
        segments(pointer).try_fold(self, |mark, key| mark.child(text, &key).ok_or(mark))
    }

    /// The last of the children with this key, which is the one that counts.
    fn child(&self, text: &str, key: &str) -> Option<&Self> {
        let children = (self.children).get_or_init(|| sorted(json::scan(text, self.value.clone())));
        let end = children.partition_point(|(name, _)| name.as_str() <= key);
        let (name, mark) = children.get(end.checked_sub(1)?)?;
        (name == key).then_some(mark)
    }
}

fn sorted(mut children: Vec<(String, Mark)>) -> Vec<(String, Mark)> {
    children.sort_by(|(left, _), (right, _)| left.cmp(right));
    children.shrink_to_fit();
    children
}

/// Turns byte offsets into lines and columns, in constant time even on one endless line.
#[derive(Debug, Default)]
pub(super) struct Lines(OnceLock<Vec<Position>>);

/// Bytes between two remembered positions.
const STRIDE: usize = 2048;

impl Lines {
    pub(super) fn locate(&self, name: &str, text: &str, offset: usize) -> Location {
        let bytes = text.as_bytes();
        let known = self.0.get_or_init(|| {
            let mut positions = vec![Position::START];
            positions.extend(bytes.chunks(STRIDE).scan(Position::START, |at, chunk| {
                *at = at.after(chunk);
                Some(*at)
            }));
            positions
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
