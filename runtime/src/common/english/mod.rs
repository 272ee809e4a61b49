//! The English that APIs name things in. No word here belongs to one API.

mod forms;
mod lexicon;
mod split;

pub use forms::{gerund, is_plural, plural, singular};
pub use lexicon::Lexicon;
pub use split::{words, written_words};
