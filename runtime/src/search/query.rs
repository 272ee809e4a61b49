//! Reads a request: its verb, its object, and the words that are only values.

use super::lexicon;
use super::score::w;
use super::terms::{self, Term, Vocabulary};
use crate::surface::Effect;

/// Whatever follows is detail, and bounds the work that one query can ask for.
const MAX_WORDS: usize = 64;
const MAX_CHARS: usize = 2000;

pub(super) struct Query {
    pub words: Vec<Word>,
    /// The effects that its verb may ask for.
    pub effects: Option<&'static [Effect]>,
    pub wants_many: Option<bool>,
}

pub(super) struct Word {
    /// The terms that stand for it, each with how nearly it does.
    pub terms: Vec<(Term, f32)>,
    pub weight: f32,
    /// Whether it is the verb or part of the verb's object.
    pub is_head: bool,
}

/// A word as it was written.
struct Token {
    text: String,
    is_value: bool,
    /// How many phrases lie between it and the object.
    phrase: usize,
}

impl Query {
    pub(super) fn parse(text: &str, vocabulary: &Vocabulary) -> Self {
        let text: String = text.chars().take(MAX_CHARS).collect();
        let tokens = tokens(&text, vocabulary);
        let said = || tokens.iter().filter(|it| !it.is_value);
        let head: Vec<&str> = said()
            .filter(|it| it.phrase == 0)
            .map(|it| it.text.as_str())
            .collect();
        let mut opening = head
            .iter()
            .filter(|it| !lexicon::is_filler(it) || lexicon::effects_of(it).is_some());
        let meaningful: Vec<&Token> = tokens
            .iter()
            .filter(|it| !lexicon::is_filler(&it.text))
            .collect();
        let mut words: Vec<Word> = Vec::new();
        for (at, token) in meaningful.iter().enumerate() {
            let before = at.checked_sub(1).and_then(|at| meaningful.get(at));
            let compounds = [
                before.map(|it| format!("{}{}", it.text, token.text)),
                meaningful
                    .get(at + 1)
                    .map(|it| format!("{}{}", token.text, it.text)),
            ];
            let word = Word::new(token, compounds.iter().flatten(), vocabulary);
            if !word.terms.is_empty() && !words.iter().any(|it| it.terms == word.terms) {
                words.push(word);
            }
        }
        Self {
            words,
            effects: opening.next().and_then(|verb| lexicon::effects_of(verb)),
            wants_many: wants_many(&head),
        }
    }
}

impl Word {
    fn new<'a>(
        token: &Token,
        compounds: impl Iterator<Item = &'a String>,
        vocabulary: &Vocabulary,
    ) -> Self {
        let text = token.text.as_str();
        let mut terms = Vec::new();
        let mut offer =
            |term: Option<Term>, nearness| terms.extend(term.map(|term| (term, nearness)));
        offer(vocabulary.singular_of(text), 1.0);
        offer(vocabulary.stem_of(text), w(9));
        for compound in compounds {
            offer(vocabulary.singular_of(compound), w(10));
        }
        for synonym in lexicon::synonyms(&terms::singular(text)) {
            offer(vocabulary.singular_of(synonym), w(11));
        }
        let weight = match token.phrase {
            _ if token.is_value => w(12),
            0 => 1.0,
            phrase => w(13) * w(14).powi(phrase as i32 - 1),
        };
        Self {
            terms,
            weight,
            is_head: token.phrase == 0 && !token.is_value,
        }
    }

    /// How nearly it means one of these terms.
    pub(super) fn nearness(&self, to: [Term; 2]) -> f32 {
        let matching = self.terms.iter().filter(|(term, _)| to.contains(term));
        matching.map(|(_, nearness)| *nearness).fold(0.0, f32::max)
    }
}

fn wants_many(head: &[&str]) -> Option<bool> {
    if head.iter().take(3).any(|word| lexicon::asks_for_many(word)) {
        return Some(true);
    }
    let mut nouns = head
        .iter()
        .skip(1)
        .filter(|it| !lexicon::is_filler(it) && !lexicon::is_wrapper(it))
        .peekable();
    nouns.peek()?;
    Some(nouns.any(|word| terms::is_plural(word)))
}

fn tokens(text: &str, vocabulary: &Vocabulary) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut phrase, mut subjects) = (0, 0);
    for (piece, is_quoted) in pieces(text) {
        let is_value = is_quoted || is_literal(piece, vocabulary);
        for text in terms::words(piece) {
            // The first word is the verb, so the object has begun with the second.
            if !is_value && lexicon::is_joint(&text) && subjects > 1 {
                phrase += 1;
            }
            subjects += usize::from(
                !lexicon::is_filler(&text) && (subjects == 0 || !lexicon::is_wrapper(&text)),
            );
            tokens.push(Token {
                text,
                is_value,
                phrase,
            });
        }
        if !is_quoted && piece.ends_with([',', '.', ';', ':', '?']) && subjects > 1 {
            phrase += 1;
        }
    }
    if tokens.iter().all(|token| token.is_value) {
        tokens.iter_mut().for_each(|token| token.is_value = false);
    }
    tokens.truncate(MAX_WORDS);
    tokens
}

/// The text split at spaces, each piece with whether it stands between quotes.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    const OPENING: [char; 6] = ['"', '\'', '`', '<', '“', '‘'];
    const CLOSING: [char; 6] = ['"', '\'', '`', '>', '”', '’'];
    text.split_whitespace().scan(false, |is_open, piece| {
        let is_quoted = *is_open || piece.trim_start_matches(['(', '[']).starts_with(OPENING);
        let bare = piece.trim_end_matches(|c: char| ".,;:?!)]".contains(c));
        *is_open = is_quoted && !bare.ends_with(CLOSING);
        Some((piece, is_quoted))
    })
}

/// An identifier, a number or an address, unless the API has such a word, as it may have `ipv6`.
fn is_literal(piece: &str, vocabulary: &Vocabulary) -> bool {
    let is_unknown_code = |word: &String| {
        word.contains(char::is_numeric)
            && (word.starts_with(char::is_numeric) || vocabulary.singular_of(word).is_none())
    };
    let is_address = piece.contains("://") || piece.contains('@');
    is_address || (!piece.starts_with('/') && terms::words(piece).iter().any(is_unknown_code))
}
