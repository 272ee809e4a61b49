//! What can be told from an operation's method and wording alone.

mod effect;
mod lexicon;
mod path;
mod verbs;
mod wording;
mod words;

pub(crate) use effect::effect;
pub(crate) use lexicon::Lexicon;
pub(crate) use path::{Segment, segments};
pub(crate) use words::{is_plural, plural, singular, snake, words};
