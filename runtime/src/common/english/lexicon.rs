//! Word lists that are compact to write and quick to ask.

use std::sync::OnceLock;

const BUCKETS: usize = 64;

/// A set of words, written with spaces between them.
pub struct Lexicon {
    text: &'static str,
    /// On the heap, as a process pays at its start for each page of statics that holds a pointer.
    words: OnceLock<Vec<Vec<&'static str>>>,
}

impl Lexicon {
    pub const fn new(text: &'static str) -> Self {
        Self { text, words: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        let buckets = self.words.get_or_init(|| {
            let words = || self.text.split_whitespace();
            (0..BUCKETS).map(|at| words().filter(|word| bucket(word) == at).collect()).collect()
        });
        buckets.get(bucket(word)).is_some_and(|words| words.contains(&word))
    }

    pub fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

/// The lists are short and fixed, so a real hash would cost more than the search that it saves.
fn bucket(word: &str) -> usize {
    (word.bytes().next().map_or(0, usize::from) * 5 + word.len()) % BUCKETS
}
