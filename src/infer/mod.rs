//! What can be told from a spec that does not say it: effects, verbs, and the inputs most needed.

mod effect;
mod lexicon;
mod needs;
mod path;
#[cfg(test)]
mod tests;
mod verbs;
mod weights;
mod wording;
mod words;

pub(crate) use effect::{Inferred, effect, effect_by};
pub(crate) use lexicon::Lexicon;
pub(crate) use needs::{Field, InputUsage};
pub(crate) use path::{Segment, segments};
pub(crate) use verbs::Verb;
pub(crate) use weights::{Features, WEIGHTS};
pub(crate) use wording::Wording;
pub(crate) use words::{gerund, is_plural, plural, singular, snake, words};
