//! What can be told from an operation's method and wording alone.

mod effect;
mod lexicon;
mod path;
#[cfg(test)]
mod tests;
mod verbs;
mod wording;
mod words;

pub(crate) use effect::{Inferred, effect, effect_by};
pub(crate) use lexicon::Lexicon;
pub(crate) use path::{Segment, segments};
pub(crate) use verbs::Verb;
pub(crate) use wording::Wording;
pub(crate) use words::{gerund, is_plural, plural, singular, snake, words};
