//! Finds the place in the text that a value came from.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Deserializer;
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
    let parts = parts(text, range.start + 1);
    let name = |key: &Range<usize>| serde_json::from_str(text.get(key.clone())?).ok();
    let member = |(key, value)| (name(&key).unwrap_or_default(), Mark::unscanned(key.start, value));
    let item = |value: Range<usize>| Mark::unscanned(value.start, value);
    match text.get(range).and_then(|json| json.chars().next()) {
        Some('{') => parts.tuples().map(member).collect(),
        Some('[') => parts.enumerate().map(|(index, it)| (index.to_string(), item(it))).collect(),
        _ => Vec::new(),
    }
}

/// The keys and values in valid JSON from `offset`, inside a bracket, to the one that closes it.
fn parts(text: &str, mut offset: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = text.get(offset..)?.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let part = <&RawValue>::deserialize(&mut Deserializer::from_str(rest)).ok()?;
        let start = text.len() - rest.len();
        offset = start + part.get().len();
        Some(start..offset)
    })
}
