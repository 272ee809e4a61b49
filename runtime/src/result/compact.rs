//! JSON that stays text. A tree of values can take a hundred times the bytes that it was read from,
//! so a reply is narrowed and cut as text, and only the page that is answered becomes a tree.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::tokens::{exact_number, tokens, unquoted};
use crate::common::json::size;
use crate::common::words::{clip, listed};

/// As deep as `serde_json` builds a tree.
const MAX_DEPTH: usize = 127;
const SAMPLE_BYTES: usize = 64 << 10;
const SAMPLE_ENTRIES: usize = 64;

/// One value, spelled as `serde_json` writes it, so that its length is its size in a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Compact(String);

/// A value within a [`Compact`].
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(&'a str);

/// An item of a list, or a member of an object.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// The label and the value.
    pub text: &'a str,
    /// The key as JSON with its colon, or nothing for an item.
    pub label: &'a str,
    pub value: Node<'a>,
}

impl Compact {
    /// A number that neither a 64-bit integer nor a float can hold becomes a string.
    pub fn parse(json: &str) -> Option<Self> {
        let json = json.trim_start_matches('\u{feff}');
        serde_json::from_str::<IgnoredAny>(json).ok()?;
        // `1e15` grows fourfold. Room that is never written costs nothing, and growing would copy.
        let mut compact = String::with_capacity(json.len() * 4);
        let mut depth = 0_usize;
        for token in tokens(json) {
            match token.as_bytes() {
                [b'[' | b'{'] if depth == MAX_DEPTH => return None,
                [b'[' | b'{'] => depth += 1,
                [b']' | b'}'] => depth -= 1,
                [b' ' | b'\t' | b'\r' | b'\n'] => continue,
                [b'-' | b'0'..=b'9', ..] => {
                    compact += &exact_number(token);
                    continue;
                }
                [b'"', ..] if token.split('\\').skip(1).any(|it| it.starts_with(['u', '/'])) => {
                    compact += &Self::of(&unquoted(token)?).0;
                    continue;
                }
                _ => {}
            }
            compact += token;
        }
        Some(Self(compact))
    }

    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let mut json = Vec::with_capacity(size(value));
        let _ = serde_json::to_writer(&mut json, value);
        Self(String::from_utf8(json).unwrap_or_default())
    }

    /// For JSON that was put together from the parts of others.
    pub(super) fn written(json: String) -> Self {
        Self(json)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn value(&self) -> Value {
        self.root().value()
    }

    pub fn has_member(&self, name: &str) -> bool {
        self.root().child(name).is_some()
    }

    /// Its kind and the names in it, for one who has not seen it.
    pub fn outline(&self) -> String {
        let names = |node: Node| listed(node.members().take(100).map(Entry::key), 400);
        match self.root().items().next() {
            Some(first) if first.is_object() => format!("a list of objects with {}", names(first)),
            _ if self.root().is_object() => format!("an object with {}", names(self.root())),
            _ => clip(self.text(), 80),
        }
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node(&self.0)
    }

    /// Where a part of this text lies in it.
    pub(super) fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + part.len()
    }

    /// A copy, with what `write` adds in place of one of its values.
    pub(super) fn replacing(&self, node: Node<'_>, write: impl FnOnce(&mut String)) -> Self {
        let span = self.span(node.0);
        let mut json = String::with_capacity(self.0.len());
        json += &self.0[..span.start];
        write(&mut json);
        Self(json + &self.0[span.end..])
    }
}

impl<'a> Node<'a> {
    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn size(self) -> usize {
        self.0.len()
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_nested(self) -> bool {
        self.is_list() || self.is_object()
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_blank(self) -> bool {
        matches!(self.0, "null" | "\"\"" | "[]" | "{}")
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        unquoted(self.0)
    }

    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        let first = |json: &str| {
            let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(json));
            Some(value.ok()?.get().len())
        };
        let mut rest = self.0.get(1..self.size() - 1).filter(|_| self.is_nested());
        std::iter::from_fn(move || {
            let json = rest.filter(|json| !json.is_empty())?;
            let start = if self.is_object() { first(json)? + 1 } else { 0 };
            let (text, after) = json.split_at(start + first(json.get(start..)?)?);
            rest = after.get(1..);
            let (label, value) = text.split_at(start);
            Some(Entry { text, label, value: Node(value) })
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.is_list().then(|| self.entries()).into_iter().flatten().map(|item| item.value)
    }

    pub fn members(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        self.is_object().then(|| self.entries()).into_iter().flatten()
    }

    /// The member with this key, or the item at this index.
    pub fn child(self, step: &str) -> Option<Self> {
        let member = self.members().find(|member| member.key() == step);
        member.map(|member| member.value).or_else(|| self.items().nth(step.parse().ok()?))
    }

    /// The value at a dotted path. A key may itself hold dots, as `@odata.nextLink` does.
    pub fn at(self, path: &str) -> Option<Self> {
        self.child(path).or_else(|| path.split('.').try_fold(self, Self::child))
    }

    pub fn value(self) -> Value {
        serde_json::from_str(self.0).unwrap_or_else(|_| self.0.into())
    }

    /// The value if it is small, and otherwise the start of each list and object in it.
    pub fn sample(self) -> Value {
        self.sample_within(SAMPLE_BYTES)
    }

    fn sample_within(self, room: usize) -> Value {
        if self.size() <= room || !self.is_nested() {
            return self.value();
        }
        let entries: Vec<_> = self.entries().take(SAMPLE_ENTRIES.min(room / 8)).collect();
        let sample = |entry: &Entry| entry.value.sample_within(room / entries.len().max(2));
        match self.is_list() {
            true => entries.iter().map(sample).collect(),
            false => entries.iter().map(|member| (member.key(), sample(member))).collect(),
        }
    }

    /// The value that these keys lead to.
    pub fn below(self, keys: &[String]) -> Option<Self> {
        keys.iter().try_fold(self, |value, key| value.child(key))
    }

    /// Writes this list or object with the entries whose value `write` adds, and returns true for.
    pub fn rewrite(self, json: &mut String, mut write: impl FnMut(Entry<'a>, &mut String) -> bool) {
        let (opening, closing) = if self.is_list() { ('[', ']') } else { ('{', '}') };
        json.push(opening);
        let start = json.len();
        for entry in self.entries() {
            let before = json.len();
            json.extend([if before == start { "" } else { "," }, entry.label]);
            if !write(entry, json) {
                json.truncate(before);
            }
        }
        json.push(closing);
    }
}

impl<'a> Entry<'a> {
    pub fn key(self) -> Cow<'a, str> {
        self.label.strip_suffix(':').and_then(unquoted).unwrap_or_default()
    }
}

/// The [sample](Node::sample) of a body, if it is JSON.
pub(crate) fn sample(json: &[u8]) -> Option<Value> {
    Some(Compact::parse(str::from_utf8(json).ok()?)?.root().sample())
}
