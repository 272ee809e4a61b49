//! Any text as an identifier in snake case.

use deunicode::deunicode_with_tofu_cow;
use toolfold_runtime::tooling::english::written_words;

/// The words of `text` in ASCII, joined by underscores. Other letters are transliterated.
pub(crate) fn snake(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for word in written_words(text).map(|word| deunicode_with_tofu_cow(word, "")) {
        for part in word.split(' ').filter(|it| it.contains(|c: char| c.is_ascii_alphanumeric())) {
            joined.push_str(if joined.is_empty() { "" } else { "_" });
            joined.extend(part.chars().filter(char::is_ascii_alphanumeric));
        }
    }
    joined.to_ascii_lowercase()
}
