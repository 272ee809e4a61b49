//! The verb that each of an operation's path, identifier and prose leads with.

use toolfold_runtime::surface::Effect;

use super::verbs::Verb;
use super::{Lexicon, Segment, segments, words};
use crate::api::Operation;

/// Words that may stand before the verb of a sentence.
static PREAMBLE: Lexicon = Lexicon::new(
    "a allow allows an api asynchronously attempt attempts batch be beta bulk call can deprecated \
     endpoint experimental for force immediately is it let lets manually method operation p \
     partially permanently re the this to use used user will you",
);

/// Trailing segments that say how, and not what.
static MANNER: Lexicon = Lexicon::new("all async batch bulk json xml");

/// How far into the prose a leading verb is looked for.
const OPENING_CHARACTERS: usize = 160;

/// The verbs of one operation.
pub(crate) struct Wording {
    /// The verb in the path's last literal segment.
    pub path: Option<Verb>,
    /// The verb of the `operationId`.
    pub id: Option<Verb>,
    /// The verb that opens the summary, or else the description.
    pub prose: Option<Verb>,
    /// Further verbs that `and` or `or` joins on, as in `Create or update`.
    pub joined: Vec<Verb>,
}

impl Wording {
    pub(crate) fn of(operation: &Operation) -> Self {
        let id = words(operation.id.as_deref().unwrap_or_default());
        let summary = opening(&operation.summary);
        let description = opening(&operation.description);
        let (prose, sentence) = match sentence_verb(&summary, &id) {
            Some(verb) => (Some(verb), &summary),
            None => (sentence_verb(&description, &id), &description),
        };
        Self {
            path: path_verb(&operation.endpoint.path),
            id: id_verb(&id, &operation.endpoint.method),
            prose,
            joined: joined_verbs(sentence).chain(joined_verbs(&id)).collect(),
        }
    }

    /// The leading verbs, the most telling first.
    pub(crate) fn leading(&self) -> impl Iterator<Item = &Verb> {
        let (clear, unclear) = match &self.path {
            Some(verb) if verb.is_also_noun() => (None, Some(verb)),
            verb => (verb.as_ref(), None),
        };
        [self.prose.as_ref(), clear, self.id.as_ref(), unclear]
            .into_iter()
            .flatten()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Verb> {
        self.leading().chain(&self.joined)
    }
}

/// The words of the first sentence, with two-word verbs made one.
fn opening(prose: &str) -> Vec<String> {
    let start: String = prose
        .trim_start()
        .chars()
        .take(OPENING_CHARACTERS)
        .collect();
    let mut found = words(start.split(". ").next().unwrap_or_default());
    let particle = found
        .iter()
        .take(4)
        .find(|word| matches!(word.as_str(), "in" | "into" | "out"));
    let phrasal = match (
        found.first().map(String::as_str),
        particle.map(String::as_str),
    ) {
        (Some("log" | "logs" | "sign" | "signs"), Some("out")) => "logout",
        (Some("log" | "logs" | "sign" | "signs"), Some(_)) => "signin",
        _ => return found,
    };
    found.insert(0, phrasal.to_owned());
    found
}

fn sentence_verb(sentence: &[String], id: &[String]) -> Option<Verb> {
    // Comments in Go's style open with the function's name: `LeaseGrant creates a lease`.
    let name = sentence.iter().take_while(|word| id.contains(word)).count();
    let after_name = (sentence.get(name))
        .filter(|word| {
            name > 0
                && id.ends_with(sentence.get(..name).unwrap_or_default())
                && word.ends_with('s')
        })
        .and_then(|word| Verb::in_prose(word))
        .filter(|verb| !verb.is_also_noun());
    after_name.or_else(|| Verb::in_prose(sentence.iter().find(|word| !PREAMBLE.has(word))?))
}

fn joined_verbs(sentence: &[String]) -> impl Iterator<Item = Verb> {
    sentence
        .windows(2)
        .enumerate()
        .filter_map(|(at, pair)| match pair {
            [joint, word] if matches!(joint.as_str(), "and" | "or" | "then") => {
                Verb::in_prose(word).filter(|verb| at == 1 || !verb.is_also_noun())
            }
            _ => None,
        })
}

fn id_verb(id: &[String], method: &str) -> Option<Verb> {
    // An identifier made from the method and the path says nothing of its own.
    if (id.first()).is_some_and(|first| first.eq_ignore_ascii_case(method) && method == "POST") {
        return None;
    }
    let verbs: Vec<Verb> = id.iter().filter_map(|word| Verb::named(word)).collect();
    let clear = verbs
        .iter()
        .find(|verb| !verb.is_also_noun() || verb.word == "list" && method == "GET");
    let reading = || {
        verbs
            .first()
            .filter(|verb| id.first() == Some(&verb.word) && verb.effect == Effect::Read)
    };
    match (reading(), clear) {
        (Some(first), _) if id.last() != clear.map(|verb| &verb.word) => Some(first.clone()),
        (_, clear) => clear.or(verbs.last()).cloned(),
    }
}

fn path_verb(template: &str) -> Option<Verb> {
    let mut parts = segments(template);
    while matches!(parts.last(), Some(Segment::Literal(text)) if MANNER.has(text)) {
        parts.pop();
    }
    let (literal, is_last) = match parts.as_slice() {
        [.., Segment::Literal(text)] => (text, true),
        [.., Segment::Literal(text), Segment::Parameter(_)] => (text, false),
        _ => return None,
    };
    let words = words(literal);
    let first = words.iter().find(|word| !MANNER.has(word));
    let ends = [first, words.last()].into_iter().flatten();
    let verbs: Vec<Verb> = ends.filter_map(|word| Verb::named(word)).collect();
    let clear = verbs.iter().find(|verb| !verb.is_also_noun());
    clear.or(verbs.first().filter(|_| is_last)).cloned()
}
