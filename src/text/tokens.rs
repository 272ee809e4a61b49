//! Token counts. Models differ in their vocabularies, so every count is an estimate.

use std::sync::LazyLock;

use tiktoken::CoreBpe;

static O200K_BASE: LazyLock<CoreBpe> = LazyLock::new(tiktoken::encoding::o200k_base);

/// The length of `text` in the `o200k_base` vocabulary, which is loaded on first use.
pub(crate) fn count(text: &str) -> usize {
    O200K_BASE.count(text)
}

/// Whether a lower-case word is common enough to have a token of its own, which makes the
/// vocabulary a dictionary that knows programmers' words too.
pub(crate) fn is_word(word: &str) -> bool {
    count(&format!(" {word}")) == 1
}

/// Starts to load the vocabulary, which takes about as long as parsing a large spec.
pub(crate) fn preload() {
    // Without a thread to spare, the first count loads it.
    drop(std::thread::Builder::new().spawn(|| LazyLock::force(&O200K_BASE)));
}

#[cfg(test)]
mod tests {
    use super::count;

    #[test]
    fn special_tokens_count_as_the_text_they_are() {
        assert_eq!(count("hello world"), 2);
        assert!(count("<|endoftext|>") > 1);
    }
}
