//! Reads a request: its verb, its object, and the words that are only values.

use super::lexicon;
use super::terms::{self, Forms, Term, Vocabulary};
use crate::surface::Effect;

/// Whatever follows is detail, and bounds the work that one query can ask for.
const MAX_WORDS: usize = 64;
const MAX_CHARS: usize = 2000;

/// How nearly a term stands for a word that has its stem, or that is half of it, or a synonym.
const BY_STEM: f32 = 0.8;
const BY_COMPOUND: f32 = 0.8;
const BY_SYNONYM: f32 = 0.6;

/// The weight of a value, such as a quoted title, against a word of the verb's object.
const VALUE: f32 = 0.15;
/// The weight of the first phrase after the object, and how much of it each further one keeps.
const CIRCUMSTANCE: f32 = 0.7;
const FADING: f32 = 0.85;
/// The weight of a verb that only asks to read, which the effect says already.
const ASKING: f32 = 0.3;

pub(super) struct Query {
    pub words: Vec<Word>,
    /// The effects that its verb may ask for.
    pub effects: Option<&'static [Effect]>,
    pub wants_many: Option<bool>,
}

pub(super) struct Word {
    pub senses: Vec<Sense>,
    pub weight: f32,
    /// Whether it is the verb or part of the verb's object.
    pub is_head: bool,
}

/// A term that may stand for a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sense {
    pub term: Term,
    pub nearness: f32,
    pub is_synonym: bool,
}

/// A word as it was written.
struct Token {
    text: String,
    is_value: bool,
    /// How many phrases lie between it and the object.
    phrase: i32,
}

impl Query {
    pub(super) fn parse(text: &str, vocabulary: &Vocabulary) -> Self {
        let text: String = text.chars().take(MAX_CHARS).collect();
        let tokens = tokens(&text, vocabulary);
        let head = tokens.iter().filter(|it| it.is_head());
        let head: Vec<&str> = head.map(|it| it.text.as_str()).collect();
        Self {
            words: words(&tokens, vocabulary),
            effects: effects(&head),
            wants_many: wants_many(&head, &text.to_lowercase()),
        }
    }
}

impl Word {
    /// How nearly it means a word of an operation.
    pub(super) fn nearness(&self, to: &Forms) -> f32 {
        let matching =
            (self.senses.iter()).filter(|it| it.term == to.singular || it.term == to.stem);
        matching.map(|sense| sense.nearness).fold(0.0, f32::max)
    }
}

impl Token {
    fn is_head(&self) -> bool {
        self.phrase == 0 && !self.is_value
    }

    fn weight(&self) -> f32 {
        match self.phrase {
            _ if self.is_value => VALUE,
            0 if lexicon::only_asks(&self.text) => ASKING,
            0 => 1.0,
            phrase => CIRCUMSTANCE * FADING.powi(phrase - 1),
        }
    }
}

/// The words that the API knows in some sense, each once.
fn words(tokens: &[Token], vocabulary: &Vocabulary) -> Vec<Word> {
    let tokens: Vec<&Token> = tokens.iter().filter(|it| !lexicon::is_filler(&it.text)).collect();
    let mut words: Vec<Word> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        // A path may spell "config map" as `configmaps`.
        let pairs = tokens.windows(2).take(at + 1).skip(at.saturating_sub(1));
        let compounds = pairs.map(|pair| pair.iter().map(|it| it.text.as_str()).collect());
        let senses = senses(&token.text, compounds, vocabulary);
        if !senses.is_empty() && !words.iter().any(|word| word.senses == senses) {
            words.push(Word { senses, weight: token.weight(), is_head: token.is_head() });
        }
    }
    words
}

fn senses(
    word: &str,
    compounds: impl Iterator<Item = String>,
    vocabulary: &Vocabulary,
) -> Vec<Sense> {
    let mut senses = Vec::new();
    let mut offer = |term: Option<Term>, nearness, is_synonym| {
        senses.extend(term.map(|term| Sense { term, nearness, is_synonym }));
    };
    offer(vocabulary.singular_of(word), 1.0, false);
    offer(vocabulary.stem_of(word), BY_STEM, false);
    for compound in compounds {
        offer(vocabulary.singular_of(&compound), BY_COMPOUND, false);
    }
    for synonym in lexicon::synonyms(&terms::singular(word)) {
        offer(vocabulary.singular_of(synonym), BY_SYNONYM, true);
    }
    senses
}

fn effects(head: &[&str]) -> Option<&'static [Effect]> {
    let is_opening = |word: &&str| !lexicon::is_filler(word) || lexicon::effects_of(word).is_some();
    let mut request = head.iter().copied().skip_while(|word| !is_opening(word));
    let verb = request.next()?;
    // The verbs of reading are few, so any other that takes an object changes something.
    let takes_object = matches!(request.next(), Some("a" | "an" | "the" | "this"));
    lexicon::effects_of(verb).or(takes_object.then_some(lexicon::WRITES))
}

fn wants_many(head: &[&str], text: &str) -> Option<bool> {
    let gives_count = |lead: &str| {
        let mut rests = text.split(lead).skip(1);
        rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if head.iter().take(3).any(|word| lexicon::asks_for_many(word))
        || lexicon::COUNTING.into_iter().any(gives_count)
    {
        return Some(true);
    }
    let is_noun = |word: &&str| {
        !lexicon::is_filler(word)
            && !lexicon::is_wrapper(word)
            && lexicon::effects_of(word).is_none()
    };
    let nouns = head.iter().copied().filter(is_noun);
    nouns.map(terms::is_plural).reduce(|any, this| any || this)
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
    is_address || (!piece.starts_with('/') && terms::words(piece).iter().any(is_unknown_code))
}
