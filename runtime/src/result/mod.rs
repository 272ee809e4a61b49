//! What the API said, as a model should read it: a short failure, or a result of bounded size.
//!
//! A reply is decoded to [`Content`], which hooks may rewrite. [`Pages`] then narrows it to the
//! fields that matter and cuts it to size. Whatever is left out is named, with the way to get it.

mod compact;
mod content;
mod cut;
mod envelope;
mod error;
mod explain;
mod fields;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod headers;
mod list;
mod narrow;
mod numbers;
mod pages;
mod paging;
mod prose;
mod rows;
#[cfg(test)]
mod tests;
mod wait;
mod xml;

pub(crate) use self::compact::{Compact, sample, tokens, unquoted};
pub(crate) use self::content::{Content, Media, MediaKind, text};
pub(crate) use self::envelope::View;
pub(crate) use self::error::failure;
pub(crate) use self::explain::explanation;
pub(crate) use self::headers::bears_on_result;
pub(crate) use self::pages::{DEFAULT_MAX_BYTES, LEAST_MAX_BYTES, Page, Pages};
