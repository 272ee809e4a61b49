//! The names that an operation's summary and identifier give it, in the API's own words.

use super::vocabulary::{FILLER, MANY, PREPOSITIONS, noun_phrase, plain_verb, split};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, is_plural, singular, snake};
use crate::text::prose::head;

/// A longer phrase is a sentence, and no name.
const MAX_WORDS: usize = 5;
const OPENING_CHARACTERS: usize = 160;
/// Words that speak of an answer rather than name its subject.
static WRAPPERS: Lexicon =
    Lexicon::new("array basic detailed details info information list paginated");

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
        // "Causes a user to like a post" likes it.
        let is_caused = words.first().is_some_and(|it| matches!(&*singular(it), "allow" | "cause"));
        let start = words.iter().position(|it| is_caused && it == "to").map_or(0, |at| at + 1);
        let (first, rest) = words.get(start..)?.split_first()?;
        let is_particle =
            |word: &String| word == "up" || word == "for" && singular(first) == "search";
        let rest = rest.get(usize::from(rest.first().is_some_and(is_particle))..)?;
        let is_method = first.eq_ignore_ascii_case(&operation.endpoint.method);
        let has_article = rest.first().is_some_and(|it| matches!(&**it, "a" | "an" | "the" | "to"));
        let opens_id = operation
            .id
            .as_ref()
            .is_some_and(|id| *id != text && snake(id).starts_with(&format!("{first}_")));
        let is_in_path = || snake(&operation.endpoint.path).contains(&format!("{first}s"));
        let is_verb = Verb::in_prose(first).is_some()
            || start > 0
            || operation.endpoint.method == "POST"
                && operation.endpoint.path.contains(&format!("/{first}/"))
                && !is_plural(first)
            || has_article && !FILLER.has(first)
            || opens_id && !is_plural(first) && !is_in_path() && operation.endpoint.method != "GET";
        // An identifier made from the method and the path says nothing of its own.
        if !is_verb || MANY.has(first) || is_method && !text.contains(' ') {
            return None;
        }
        let mut phrases = rest.chunk_by(|_, next| !PREPOSITIONS.has(next)).peekable();
        let opens_with =
            |phrase: &[String], test: fn(&str) -> bool| phrase.first().is_some_and(|it| test(it));
        let first_phrase = phrases.next_if(|it| !opens_with(it, |word| PREPOSITIONS.has(word)));
        let mut object = nouns(first_phrase.unwrap_or_default());
        // "Information about a file" is the file, and "all of the admins" are the admins.
        if object.iter().all(|word| WRAPPERS.has(word))
            && let Some([_, inner @ ..]) =
                phrases.next_if(|it| opens_with(it, |word| matches!(word, "about" | "of")))
        {
            object = nouns(inner);
        }
        let has_other_noun = object.len() > 1;
        object.pop_if(|last| has_other_noun && (last.starts_with("info") || last == "objects"));
        let tail = phrases.next().and_then(|phrase| {
            let (joint, after) = phrase.split_first()?;
            let after = if joint == "if" { noun_phrase(after) } else { nouns(after) };
            Some([vec![joint.clone()], after].concat()).filter(|tail| tail.len() > 1)
        });
        let verb = plain_verb(&singular(first)).to_owned();
        Some(Self { verb, object, tail: tail.unwrap_or_default() })
    }

    /// Its names with `verb` as the verb, the shorter first.
    pub fn names(&self, verb: &str) -> Vec<String> {
        let short = [&[verb.to_owned()], &self.object[..]].concat();
        let long = [&short[..], &self.tail].concat();
        let needs_tail =
            self.tail.first().is_some_and(|it| matches!(&**it, "and" | "as" | "of" | "or"));
        let short = Some(short).filter(|_| !self.object.is_empty() && !needs_tail);
        let names = short.into_iter().chain(Some(long).filter(|_| !self.tail.is_empty()));
        names.filter(|words| words.len() <= MAX_WORDS).map(|words| words.join("_")).collect()
    }
}

/// The nouns of a phrase, without their owner and without what follows to qualify them.
fn nouns(phrase: &[String]) -> Vec<String> {
    let owned = phrase.rsplit(|word| word == "s").find(|part| !part.is_empty());
    let mut nouns = noun_phrase(owned.unwrap_or_default());
    if let Some(plural) = nouns.iter().position(|word| is_plural(word)) {
        nouns.truncate(plural + 1);
    }
    let has_other_noun = nouns.len() > 1;
    nouns
        .pop_if(|last| has_other_noun && ["ed", "ing", "ly"].iter().any(|end| last.ends_with(end)));
    nouns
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
