//! What can be told from a spec that does not say it: effects, verbs, and the inputs most needed.

mod effect;
mod needs;
mod path;
mod snake;
#[cfg(test)]
mod tests;
mod weights;
mod wording;

pub(crate) use effect::{effect, marks_as_read, verdict};
pub(crate) use needs::{Chances, Field, InputUsage};
pub(crate) use path::{Segment, segments};
pub(crate) use snake::snake;
pub(crate) use toolfold_runtime::tooling::Verb;
pub(crate) use toolfold_runtime::tooling::english::{
    Lexicon, gerund, is_plural, plural, singular, words,
};
pub(crate) use weights::{Features, WEIGHTS};
pub(crate) use wording::{ARTICLES, Wording};
