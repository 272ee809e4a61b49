//! Splits prose and identifiers into words, and numbers their forms.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use super::lexicon;

pub(super) type Term = u32;

/// The stem joins `archived` to `archive`; the singular keeps `dependent` from `dependency`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Forms {
    pub singular: Term,
    pub stem: Term,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    words: HashMap<Box<str>, Forms>,
    singulars: HashMap<Box<str>, Term>,
    stems: HashMap<Box<str>, Term>,
}

impl Vocabulary {
    /// The words of a text that carry meaning.
    pub(super) fn learn(&mut self, text: &str) -> Vec<Forms> {
        let meaningful = words(text).into_iter().filter(|word| !lexicon::is_filler(word));
        meaningful.map(|word| self.learn_word(word)).collect()
    }

    fn learn_word(&mut self, word: String) -> Forms {
        if let Some(forms) = self.words.get(word.as_str()) {
            return *forms;
        }
        let next = (self.singulars.len() + self.stems.len()) as Term;
        let base = singular(&word);
        let stem = *self.stems.entry(stem(&base).into()).or_insert(next);
        let next = (self.singulars.len() + self.stems.len()) as Term;
        let singular = *self.singulars.entry(base.into()).or_insert(next);
        *self.words.entry(word.into()).or_insert(Forms { singular, stem })
    }

    pub(super) fn singular_of(&self, word: &str) -> Option<Term> {
        self.singulars.get(singular(word).as_str()).copied()
    }

    pub(super) fn stem_of(&self, word: &str) -> Option<Term> {
        self.stems.get(stem(&singular(word)).as_str()).copied()
    }
}

/// In lower case, split at punctuation and at the humps of `getHTTPLogs`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let letters: Vec<char> = run.chars().collect();
        let mut word = String::new();
        for (at, letter) in letters.iter().enumerate() {
            if !word.is_empty() && starts_word(&letters, at) {
                found.push(std::mem::take(&mut word));
            }
            word.extend(letter.to_lowercase());
        }
        found.push(word);
    }
    found
}

fn starts_word(letters: &[char], at: usize) -> bool {
    match letters.get(at.saturating_sub(1)..) {
        // Chinese and Japanese are written without spaces.
        Some([before, this, ..]) if is_ideograph(*before) || is_ideograph(*this) => true,
        Some([_, this, ..]) if !this.is_uppercase() => false,
        Some([before, ..]) if !before.is_uppercase() => true,
        // The `s` of `URLs` starts nothing.
        Some([_, _, next, after, ..]) => next.is_lowercase() && after.is_lowercase(),
        _ => false,
    }
}

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

pub(super) fn is_plural(word: &str) -> bool {
    singular(word) != word
}

pub(super) fn singular(word: &str) -> String {
    const ENDINGS: [(&str, &str); 16] = [
        ("people", "person"),
        ("children", "child"),
        ("indices", "index"),
        ("movies", "movie"),
        ("series", "series"),
        ("aliases", "alias"),
        ("alias", "alias"),
        ("tuses", "tus"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("ies", "y"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let mut endings = ENDINGS.iter().filter(|_| word.len() > 2);
    endings
        .find_map(|(plural, singular)| Some(format!("{}{singular}", word.strip_suffix(plural)?)))
        .unwrap_or_else(|| word.to_owned())
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}
