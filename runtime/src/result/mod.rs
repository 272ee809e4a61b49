//! What the API said, as a model should read it: a short failure, or a result of bounded size.
//!
//! | Step | Module |
//! |---|---|
//! | Tell a failure, and why | [`mod@failure`] |
//! | Decode the body, for hooks to rewrite | [`content`], through [`mod@text`] and [`xml`] |
//! | Find the way to the API's next page | [`paging`] |
//! | Make one list of several pages | [`first_page`], [`join`] |
//! | Keep the fields that matter | [`narrow`] |
//! | Fit the cap | [`envelope`], through [`cut`] |
//! | Keep the rest for `continue_result` | [`continuation`] |
//!
//! Whatever is left out is named, with the way to get it. Data stays [`Compact`] text throughout.

mod compact;
mod content;
mod continuation;
mod cut;
mod envelope;
mod failure;
mod first_page;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod headers;
mod join;
mod list;
mod narrow;
mod paging;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod xml;

pub(crate) use self::compact::{Compact, sample};
pub(crate) use self::content::{Content, Media, MediaKind};
pub(crate) use self::continuation::{DEFAULT_MAX_BYTES, LEAST_MAX_BYTES, Page, Pages};
pub(crate) use self::failure::{explanation, failure};
pub(crate) use self::headers::bears_on_result;
pub(crate) use self::narrow::View;
pub(crate) use self::paging::Evidence;
pub(crate) use self::text::text;
pub use self::tokens::quote_long_decimals;
pub(crate) use self::tokens::{tokens, unquoted};
