//! The names that an operation's summary and identifier give it, in the API's own words.

use super::vocabulary::{FILLER, PREPOSITIONS, noun_phrase, plain_verb, split};
use crate::api::Operation;
use crate::infer::{Verb, singular, snake};
use crate::text::prose::head;

/// A longer phrase is a sentence, and no name.
const MAX_PHRASE_WORDS: usize = 3;
const OPENING_CHARACTERS: usize = 160;

/// A command such as "Remove a user from a channel", without its filler.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Stated {
    pub verb: String,
    /// The words of the object, without any owner: `base branch` for "a PR's base branch".
    pub object: Vec<String>,
    /// The phrase after the object, from its preposition on.
    pub tail: Vec<String>,
}

impl Stated {
    /// The command that opens the summary, or else the description, or else the identifier.
    pub fn of(operation: &Operation) -> Option<Self> {
        let prose = [&operation.summary, &operation.description].into_iter();
        let prose = prose.filter(|text| !text.is_empty()).take(1);
        prose.chain(&operation.id).find_map(|text| Self::parse(text, operation))
    }

    fn parse(text: &str, operation: &Operation) -> Option<Self> {
        let mut clauses = head(text, OPENING_CHARACTERS).split(['.', ',', ';', ':', '(', '\n']);
        let words = split(&snake(clauses.next().filter(|clause| clause.is_ascii())?));
        let (first, rest) = words.split_first()?;
        let rest = if rest.first().is_some_and(|it| it == "up") { rest.get(1..)? } else { rest };
        let is_method = first.eq_ignore_ascii_case(&operation.endpoint.method);
        let has_article = rest.first().is_some_and(|it| matches!(&**it, "a" | "an" | "the" | "to"));
        let is_verb = Verb::in_prose(first).is_some() || has_article && !FILLER.has(first);
        // An identifier made from the method and the path says nothing of its own.
        if !is_verb || is_method && !text.contains(' ') {
            return None;
        }
        // "A list of orders" are orders.
        let opens = rest.iter().take(3).position(|word| word == "of").filter(|at| {
            rest.get(..*at).and_then(<[_]>::last).is_some_and(|it| it == "list" || it == "set")
        });
        let rest = rest.get(opens.map_or(0, |at| at + 1)..)?;
        let end = rest.iter().position(|word| PREPOSITIONS.has(word)).unwrap_or(rest.len());
        let (phrase, after) = rest.split_at_checked(end)?;
        let owned = phrase.rsplit(|word| word == "s").find(|part| !part.is_empty());
        let mut object = noun_phrase(owned.unwrap_or_default());
        let has_noun = object.len() > 1 && !after.is_empty();
        object.pop_if(|last| has_noun && (last.ends_with("ed") || last.ends_with("ing")));
        let tail = after.split_first().map(|(joint, after)| (joint, noun_phrase(after)));
        let tail = tail.filter(|(_, nouns)| (1..=MAX_PHRASE_WORDS).contains(&nouns.len()));
        let tail = tail.map(|(joint, nouns)| [vec![joint.clone()], nouns].concat());
        let verb = plain_verb(&singular(first)).to_owned();
        Some(Self { verb, object, tail: tail.unwrap_or_default() })
    }

    /// Its names with `verb` as the verb, the shorter first.
    pub fn names(&self, verb: &str) -> Vec<String> {
        let with =
            |tail: &[String]| [&[verb.to_owned()], &self.object[..], tail].concat().join("_");
        let needs_tail = self.tail.first().is_some_and(|it| matches!(&**it, "and" | "or" | "of"));
        let short = (!self.object.is_empty() && !needs_tail).then(|| with(&[]));
        let long = (!self.tail.is_empty()).then(|| with(&self.tail));
        short.into_iter().chain(long).filter(|_| self.object.len() <= MAX_PHRASE_WORDS).collect()
    }
}

/// A name made of the identifier, with `verb` put first unless it has a better one there.
pub(super) fn identifier(operation: &Operation, verb: &str) -> Option<String> {
    let mut words = split(&snake(operation.id.as_deref()?));
    let first = words.first()?;
    if first.eq_ignore_ascii_case(&operation.endpoint.method) {
        words.remove(0);
    } else if Verb::named(first).is_some() {
        return Some(words.join("_"));
    }
    words.retain(|word| word != verb);
    words.insert(0, verb.to_owned());
    Some(words.join("_"))
}
