//! Splits prose and identifiers into words, and numbers their forms.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use rust_stemmers::{Algorithm, Stemmer};

use super::lexicon;
use crate::common::english::{self, is_plural, singular};

pub(super) type Term = u32;

/// The stem joins `archived` to `archive`; the singular keeps `dependent` from `dependency`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Forms {
    pub singular: Term,
    pub stem: Term,
    pub initial: char,
    pub is_plural: bool,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    /// None for a word that carries no meaning.
    words: HashMap<Box<str>, Option<Forms>>,
    singulars: BTreeMap<Box<str>, Term>,
    stems: HashMap<Box<str>, Term>,
}

impl Vocabulary {
    /// The words of a text that carry meaning.
    pub(super) fn learn(&mut self, text: &str) -> Vec<Forms> {
        words(text).into_iter().filter_map(|word| self.learn_word(word)).collect()
    }

    fn learn_word(&mut self, word: String) -> Option<Forms> {
        if let Some(forms) = self.words.get(word.as_str()) {
            return *forms;
        }
        let initial = word.chars().next().filter(|_| !lexicon::is_filler(&word));
        let forms = initial.map(|initial| {
            let base = singular(&word);
            let next = (self.singulars.len() + self.stems.len()) as Term;
            let stem = *self.stems.entry(stem(&base).into()).or_insert(next);
            let next = (self.singulars.len() + self.stems.len()) as Term;
            let singular = *self.singulars.entry(base.into()).or_insert(next);
            Forms { singular, stem, initial, is_plural: is_plural(&word) }
        });
        *self.words.entry(word.into()).or_insert(forms)
    }

    pub(super) fn as_written(&self, word: &str) -> Option<Forms> {
        *self.words.get(word)?
    }

    pub(super) fn singular_of(&self, word: &str) -> Option<Term> {
        self.singulars.get(singular(word).as_str()).copied()
    }

    pub(super) fn stem_of(&self, word: &str) -> Option<Term> {
        self.stems.get(stem(&singular(word)).as_str()).copied()
    }

    /// The words that shorten `word` or that it shortens, as `env` does `environment`.
    pub(super) fn clippings_of(&self, word: &str) -> Vec<Term> {
        const SHORTEST: usize = 3;
        const LEAST_CUT: usize = 4;
        let word = singular(word);
        if word.chars().count() < SHORTEST {
            return Vec::new();
        }
        let shorter = (SHORTEST..=word.len().saturating_sub(LEAST_CUT))
            .filter_map(|end| self.singulars.get(word.get(..end)?));
        let longer = (self.singulars.range::<str, _>((Bound::Excluded(&*word), Bound::Unbounded)))
            .map_while(|(long, term)| Some((long.strip_prefix(&word)?, term)))
            .filter_map(|(cut, term)| (cut.len() >= LEAST_CUT).then_some(term));
        shorter.chain(longer).copied().collect()
    }
}

/// Where a script does not set its words apart, each letter and each pair of letters stands for one.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut found = english::words(&text.replace(is_unspaced, " "));
    for run in text.split(|letter| !is_unspaced(letter)) {
        let letters: Vec<char> = run.chars().collect();
        found.extend(letters.windows(1).chain(letters.windows(2)).map(String::from_iter));
    }
    found
}

/// Thai and Lao, Burmese, Khmer, Japanese, Chinese, and Korean, which joins particles to its words.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// Outside the Latin script a stem is also cut short, which serves languages that have no stemmer.
fn stem(word: &str) -> String {
    const SHORT: usize = 4;
    let (algorithm, most) = match word.chars().next() {
        Some('\u{370}'..='\u{3FF}') => (Algorithm::Greek, SHORT),
        Some('\u{400}'..='\u{52F}') => (Algorithm::Russian, SHORT),
        // Arabic joins its article to the word.
        Some('\u{530}'..) => {
            return word.strip_prefix("ال").unwrap_or(word).chars().take(SHORT).collect();
        }
        _ => (Algorithm::English, usize::MAX),
    };
    Stemmer::create(algorithm).stem(word).chars().take(most).collect()
}
