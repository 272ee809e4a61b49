//! Splits prose and identifiers into words.

/// In lower case, split at punctuation and at the humps of `getHTTPLogs`. Where a script does not
/// set its words apart, each letter and each pair of letters stands for a word.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric() && !is_unspaced(c)) {
        let letters: Vec<char> = run.chars().collect();
        let mut word = String::new();
        for (at, letter) in letters.iter().enumerate() {
            if !word.is_empty() && starts_word(&letters, at) {
                let is_pair = is_unspaced(*letter) && word.starts_with(is_unspaced);
                let pair = is_pair.then(|| format!("{word}{letter}"));
                found.push(std::mem::take(&mut word));
                found.extend(pair);
            }
            word.extend(letter.to_lowercase());
        }
        found.extend((!word.is_empty()).then_some(word));
    }
    found
}

fn starts_word(letters: &[char], at: usize) -> bool {
    match letters.get(at.saturating_sub(1)..) {
        Some([before, this, ..]) if is_unspaced(*before) || is_unspaced(*this) => true,
        Some([_, this, ..]) if !this.is_uppercase() => false,
        Some([before, ..]) if !before.is_uppercase() => true,
        // The `s` of `URLs` starts nothing.
        Some([_, _, next, after, ..]) => next.is_lowercase() && after.is_lowercase(),
        _ => false,
    }
}

/// Thai and Lao, Burmese, Khmer, Japanese, Chinese, and Korean, which joins particles to its words.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}
