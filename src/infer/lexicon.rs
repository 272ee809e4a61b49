//! Word lists that are compact to write and quick to ask.

use std::collections::HashSet;
use std::sync::OnceLock;

/// A set of words, written with spaces between them.
pub(crate) struct Lexicon {
    text: &'static str,
    words: OnceLock<HashSet<&'static str>>,
}

impl Lexicon {
    pub(crate) const fn new(text: &'static str) -> Self {
        Self { text, words: OnceLock::new() }
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        let words = (self.words).get_or_init(|| self.text.split_whitespace().collect());
        words.contains(word)
    }

    pub(crate) fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}
