//! Finds the place in the text that a value came from.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::segments;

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
        let children = (self.children).get_or_init(|| sorted(scan(text, self.value.clone())));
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

/// The places of the members or items of the JSON at `range`, one level deep.
fn scan(text: &str, range: Range<usize>) -> Vec<(String, Mark)> {
    let mut parser = serde_json::Deserializer::from_str(text.get(range).unwrap_or_default());
    parser.deserialize_any(Scanner(text)).unwrap_or_default()
}

struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn range_of(&self, raw: &RawValue) -> Range<usize> {
        let start = (raw.get().as_ptr().addr()).saturating_sub(self.0.as_ptr().addr());
        start..start + raw.get().len()
    }
}

impl<'de> Visitor<'de> for Scanner<'de> {
    type Value = Vec<(String, Mark)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut marks = Vec::new();
        while let Some(item) = access.next_element()? {
            let range = self.range_of(item);
            marks.push((marks.len().to_string(), Mark::unscanned(range.start, range)));
        }
        Ok(marks)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut marks = Vec::new();
        while let Some((key, value)) = access.next_entry::<&RawValue, &RawValue>()? {
            let mark = Mark::unscanned(self.range_of(key).start, self.range_of(value));
            marks.push((serde_json::from_str(key.get()).unwrap_or_default(), mark));
        }
        Ok(marks)
    }
}
