//! What the API said, as a model should read it: a short failure, or a result of bounded size.
//!
//! A reply is decoded to [`Content`], which hooks may rewrite. [`Pages`] then narrows it to the
//! fields that matter and cuts it to size. Whatever is left out is named, with the way to get it.

mod content;
mod cut;
mod envelope;
mod error;
mod explain;
mod fields;
mod list;
mod narrow;
mod numbers;
mod pages;
mod paging;
mod rows;
#[cfg(test)]
mod tests;
mod wait;

use serde::Serialize;
use serde_json::Value;

pub(crate) use self::content::{Content, Media, MediaKind};
pub(crate) use self::envelope::View;
pub(crate) use self::error::failure;
pub(crate) use self::explain::explanation;
pub(crate) use self::pages::{DEFAULT_MAX_BYTES, Page, Pages};
use crate::words::plain_name;

/// The length of a value's compact JSON, which is not built.
fn size(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

/// The value at a dotted path. A key may itself hold dots, as `@odata.nextLink` does.
fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    value.get(path).or_else(|| {
        path.split('.').try_fold(value, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(step),
        })
    })
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The first characters of a text, with an ellipsis if there were more.
fn shortened(text: &str, max_chars: usize) -> String {
    let mut chars = text.chars();
    let start: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
