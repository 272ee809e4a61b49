//! Token counts. Models differ in their vocabularies, so every count is an estimate.

/// The length of `text` in the `o200k_base` vocabulary, which is loaded on first use.
pub(crate) fn count(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().count_ordinary(text)
}

/// Starts to load the vocabulary, which takes about as long as reading a large spec.
pub(crate) fn preload() {
    // Without a thread to spare, the first count loads it.
    drop(std::thread::Builder::new().spawn(tiktoken_rs::o200k_base_singleton));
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
