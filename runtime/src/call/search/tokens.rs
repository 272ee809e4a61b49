//! Splits a request into phrases, and tells its words from the values that it quotes.

use super::lexicon::{self, IDIOMS, JOINTS, WRAPPERS};
use super::terms::{Vocabulary, words};

/// Whatever follows is detail, and bounds the work that one query can ask for.
const MAX_WORDS: usize = 64;

/// A word as it was written.
pub(super) struct Token {
    pub text: String,
    pub is_value: bool,
    /// How many phrases lie between it and the object.
    pub phrase: i32,
}

impl Token {
    /// Whether it is the verb or part of the verb's object.
    pub(super) fn is_head(&self) -> bool {
        self.phrase == 0 && !self.is_value
    }
}

pub(super) fn tokens(text: &str, vocabulary: &Vocabulary) -> Vec<Token> {
    let lower = text.to_lowercase();
    let idiom = IDIOMS.iter().find(|(idiom, _)| lower.contains(idiom));
    let text = &idiom.map_or_else(|| text.to_owned(), |(idiom, plain)| lower.replace(idiom, plain));
    let mut tokens: Vec<Token> = Vec::new();
    let (mut phrase, mut subjects) = (0, 0);
    for (piece, is_quoted) in pieces(text) {
        let is_value = is_quoted || is_literal(piece, vocabulary);
        for text in words(piece) {
            // The first word is the verb, so the object has begun with the second.
            if !is_value && (JOINTS.has(&text) || text == "the") && subjects > 1 {
                phrase += 1;
            }
            subjects +=
                usize::from(!lexicon::is_filler(&text) && (subjects == 0 || !WRAPPERS.has(&text)));
            tokens.push(Token { text, is_value, phrase });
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
    is_address || (!piece.starts_with('/') && words(piece).iter().any(is_unknown_code))
}
