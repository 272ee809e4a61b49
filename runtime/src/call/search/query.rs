//! Reads a request: what its verb asks for, and which terms of the API its words may stand for.

use std::collections::BTreeMap;

use super::entry::Entry;
use super::index::Index;
use super::lexicon::{self, ASKING, CHANGES, MANY, SEEKING, UNDOES, WRAPPERS};
use super::terms::{Forms, Term};
use super::tokens::{Token, tokens};
use crate::common::english::{is_plural, singular};
use crate::model::surface::Effect;
use crate::model::verb::Verb;

const MAX_CHARS: usize = 2000;

/// How nearly a term stands for a word, by what they have in common.
const BY_STEM: f32 = 0.9;
const BY_COMPOUND: f32 = 0.8;
const BY_SYNONYM: f32 = 0.85;
const BY_HINT: f32 = 0.7;
const BY_CLIPPING: f32 = 0.6;
/// What is left of a synonym or a hint where the API has the word itself, and so tells them apart.
const SECOND_BEST: f32 = 0.6;

/// The weight of a value, such as a quoted title, against a word of the verb's object.
const VALUE: f32 = 0.15;
/// The weight of the first phrase after the object, and how much of it each further one keeps.
const LATER_PHRASE: f32 = 0.85;
const FADING: f32 = 0.85;
/// The weight of a verb that only asks to read, which the effect says already.
const BARE_VERB: f32 = 0.3;

pub(super) struct Query {
    pub words: Vec<Word>,
    /// The effects that its verb may ask for.
    pub effects: Option<&'static [Effect]>,
    /// Without a sure verb, the effect that it most likely asks for.
    pub guess: Option<Effect>,
    pub wants_many: Option<bool>,
    /// Whether it asks to look for a text.
    pub is_search: bool,
    /// Whether it only names a thing of the API, which is to ask for it.
    pub is_bare: bool,
}

pub(super) struct Word {
    pub senses: Vec<Sense>,
    /// Set if the API has it letter for letter.
    pub written: Option<Forms>,
    pub weight: f32,
    /// Whether it is the verb or part of the verb's object.
    pub is_head: bool,
    pub is_verb: bool,
    pub is_plural: bool,
    /// Whether this API uses it mostly for its deletes, whatever the language.
    means_delete: bool,
}

/// A term that may stand for a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sense {
    pub term: Term,
    pub nearness: f32,
    pub tie: Tie,
}

/// How a term is related to a word, from the closest to the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Tie {
    Form,
    Synonym,
    /// Too loose to ask for a delete.
    Hint,
}

impl Query {
    pub(super) fn parse(text: &str, index: &Index) -> Self {
        let text: String = text.chars().take(MAX_CHARS).collect();
        let tokens = tokens(&text, &index.vocabulary);
        let head = tokens.iter().filter(|it| it.is_head());
        let head: Vec<&str> = head.map(|it| it.text.as_str()).collect();
        let is_opening = |it: &&str| !lexicon::is_filler(it) || lexicon::effects_of(it).is_some();
        let request = head.get(head.iter().position(is_opening).unwrap_or(0)..).unwrap_or_default();
        let effects = effects(request, index);
        let verb = request.first().copied().filter(|_| effects.is_some());
        let wants_many = wants_many(&head, &text.to_lowercase());
        Self {
            words: words(&tokens, verb, index),
            effects,
            guess: effects.is_none().then(|| guess(request, wants_many)),
            wants_many,
            is_search: verb.is_some_and(|verb| SEEKING.has(verb)),
            is_bare: effects.is_none() && matches!(request, [word] if index.has_things(word)),
        }
    }

    pub(super) fn nouns(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| !word.is_verb)
    }

    /// False only for a delete that the words do not ask for.
    pub(super) fn may_ask_for(&self, entry: &Entry) -> bool {
        let has_its_word = || self.words.iter().any(|it| it.means_delete && it.describes(entry));
        match self.effects {
            _ if entry.effect != Effect::Delete => true,
            Some([Effect::Read]) => false,
            Some(effects) => {
                effects.contains(&Effect::Delete) || self.has_verb_of(entry) || has_its_word()
            }
            None => has_its_word(),
        }
    }

    /// Whether the operation goes by its verb. A `DELETE` does not: its path names what it undoes.
    pub(super) fn has_verb_of(&self, entry: &Entry) -> bool {
        let mut own =
            [&entry.name, &entry.summary, &entry.subject].into_iter().flat_map(|it| it.first());
        let verb = self.words.iter().find(|word| word.is_verb);
        !entry.removes && verb.is_some_and(|verb| own.any(|it| verb.is(it, Tie::Synonym)))
    }
}

impl Word {
    /// How nearly it means a word of an operation.
    pub(super) fn nearness(&self, to: &Forms) -> f32 {
        self.senses_of(to).map(|sense| sense.nearness).fold(0.0, f32::max)
    }

    /// Whether that very word, in any form, says what the operation does. The path of a `DELETE`
    /// says only to what.
    fn describes(&self, entry: &Entry) -> bool {
        let is_said = |forms: &Forms| self.is(forms, Tie::Form);
        let keywords = entry.keywords.iter().flatten();
        entry.name.iter().chain(&entry.summary).chain(keywords).any(is_said)
            && !(entry.removes && entry.parents.iter().chain(&entry.subject).any(is_said))
    }

    fn mostly_describes_deletes(&self, index: &Index) -> bool {
        let users = index.entries.iter().filter(|entry| self.describes(entry));
        users.map(|entry| if entry.effect == Effect::Delete { 1 } else { -1 }).sum::<i32>() > 0
    }

    fn is(&self, other: &Forms, loosest: Tie) -> bool {
        self.senses_of(other).any(|sense| sense.tie <= loosest)
    }

    fn senses_of(&self, other: &Forms) -> impl Iterator<Item = &Sense> {
        self.senses.iter().filter(|it| it.term == other.singular || it.term == other.stem)
    }
}

fn weight(token: &Token) -> f32 {
    match token.phrase {
        _ if token.is_value => VALUE,
        0 if ASKING.has(&token.text) => BARE_VERB,
        0 => 1.0,
        phrase => LATER_PHRASE * FADING.powi(phrase - 1),
    }
}

/// The words that the API knows in some sense, each once.
fn words(tokens: &[Token], verb: Option<&str>, index: &Index) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, it)| !lexicon::is_filler(&it.text)) {
        // A path may spell "gift card" as `giftcards`.
        let pairs = tokens.windows(2).take(at + 1).skip(at.saturating_sub(1));
        let compounds = pairs.map(|pair| pair.iter().map(|it| it.text.as_str()).collect());
        let is_verb = words.is_empty() && verb == Some(&token.text);
        let senses = senses(&token.text, is_verb, compounds, index);
        for senses in spelled_out(token, index).unwrap_or_else(|| vec![senses]) {
            if !senses.is_empty() && !words.iter().any(|word| word.senses == senses) {
                let mut word = Word {
                    senses,
                    written: index.vocabulary.as_written(&token.text),
                    weight: weight(token),
                    is_head: token.is_head(),
                    is_verb,
                    is_plural: is_plural(&token.text),
                    means_delete: false,
                };
                // "Restore a deleted user" asks for no delete.
                let is_state = at > 0 && token.text.ends_with("ed");
                word.means_delete =
                    !token.is_value && !is_state && word.mostly_describes_deletes(index);
                words.push(word);
            }
        }
    }
    words
}

fn senses(
    word: &str,
    is_verb: bool,
    compounds: impl Iterator<Item = String>,
    index: &Index,
) -> Vec<Sense> {
    let vocabulary = &index.vocabulary;
    let mut senses = Vec::new();
    let mut offer = |term: Option<Term>, nearness, tie| {
        senses.extend(term.map(|term| Sense { term, nearness, tie }));
    };
    offer(vocabulary.singular_of(word), 1.0, Tie::Form);
    offer(vocabulary.stem_of(word), BY_STEM, Tie::Form);
    for compound in compounds {
        offer(vocabulary.singular_of(&compound), BY_COMPOUND, Tie::Form);
    }
    for half in index.halves(word).into_iter().flatten() {
        offer(Some(half), BY_COMPOUND, Tie::Hint);
    }
    let need = if index.uses(word) { SECOND_BEST } else { 1.0 };
    for synonym in lexicon::synonyms(&singular(word)) {
        offer(vocabulary.singular_of(synonym), need * BY_SYNONYM, Tie::Synonym);
    }
    for hint in lexicon::hints(&singular(word)) {
        offer(vocabulary.singular_of(hint), need * BY_HINT, Tie::Hint);
    }
    if is_verb {
        offer(vocabulary.singular_of("list").filter(|_| ASKING.has(word)), BY_HINT, Tie::Hint);
        offer(unprefixed(word).and_then(|it| vocabulary.stem_of(it)), BY_HINT, Tie::Hint);
    } else {
        for clipping in vocabulary.clippings_of(word) {
            offer(Some(clipping), BY_CLIPPING, Tie::Hint);
        }
    }
    senses
}

/// The words of the phrase that the API's summaries have most often with these initials, if it is
/// commoner than the token itself.
fn spelled_out(token: &Token, index: &Index) -> Option<Vec<Vec<Sense>>> {
    const FEWEST_USES: usize = 3;
    let initials: Vec<char> = singular(&token.text).chars().collect();
    let own_uses =
        index.vocabulary.singular_of(&token.text).map_or(0, |it| index.postings_of(it).len());
    let is_word = own_uses > 0 && token.text.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    if token.is_value || is_word || !token.text.is_ascii() || !(2..=3).contains(&initials.len()) {
        return None;
    }
    let mut uses = BTreeMap::<Vec<Term>, usize>::new();
    let phrases = index.entries.iter().flat_map(|entry| entry.summary.windows(initials.len()));
    for phrase in phrases.filter(|phrase| phrase.iter().map(|it| &it.initial).eq(&initials)) {
        *uses.entry(phrase.iter().map(|it| it.singular).collect()).or_default() += 1;
    }
    let usual =
        uses.into_iter().filter(|it| it.1 >= FEWEST_USES.max(own_uses)).max_by_key(|it| it.1);
    let sense = |term| vec![Sense { term, nearness: BY_COMPOUND, tie: Tie::Form }];
    Some(usual?.0.into_iter().map(sense).collect())
}

/// The verb within `unpin` or `reopen`.
fn unprefixed(verb: &str) -> Option<&str> {
    verb.strip_prefix("un").or(verb.strip_prefix("re")).filter(|base| base.len() >= 3)
}

fn effects(request: &[&str], index: &Index) -> Option<&'static [Effect]> {
    let (verb, rest) = request.split_first()?;
    let derived = || {
        let base = unprefixed(verb).filter(|base| !base.ends_with("ed"))?;
        let is_verb = match lexicon::effects_of(base) {
            Some(effects) => effects != [Effect::Read],
            // Before a plural it is an adjective, as in "unpaid invoices".
            None => {
                verb.starts_with("un")
                    && index.vocabulary.singular_of(base).is_some()
                    && !rest.iter().any(|it| is_plural(it))
            }
        };
        is_verb.then_some(if verb.starts_with("un") { UNDOES } else { &[Effect::Update] })
    };
    // The verbs of reading are few, so any other that takes an object changes something.
    let takes_object = matches!(rest.first(), Some(&("a" | "an" | "the" | "this")));
    // "Release notes" are no request to release, where the API has releases.
    let doubtful = || lexicon::effects_as_verb(verb).filter(|_| !index.has_things(verb));
    let known = lexicon::effects_of(verb).or_else(derived).or_else(doubtful);
    known.or(takes_object.then_some(CHANGES))
}

/// "Order pizza" more likely asks to order. "Order items", like any mere name, asks to read.
fn guess(request: &[&str], wants_many: Option<bool>) -> Effect {
    match request {
        [verb, _, ..] if wants_many != Some(true) => {
            Verb::named(verb).map_or(Effect::Read, |verb| verb.effect)
        }
        _ => Effect::Read,
    }
}

fn wants_many(head: &[&str], text: &str) -> Option<bool> {
    let gives_count = |lead: &str| {
        let mut rests = text.split(lead).skip(1);
        rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if head.iter().take(3).any(|word| MANY.has(word))
        || lexicon::COUNTING.into_iter().any(gives_count)
    {
        return Some(true);
    }
    let is_noun = |word: &&str| {
        !lexicon::is_filler(word) && !WRAPPERS.has(word) && lexicon::effects_of(word).is_none()
    };
    let nouns = head.iter().copied().filter(is_noun);
    nouns.map(is_plural).reduce(|any, this| any || this)
}
