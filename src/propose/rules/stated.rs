//! What an operation's summary and identifier say, for names that its path cannot give.

use super::vocabulary::{PREPOSITIONS, noun_phrase, plain_verb, split};
use crate::api::Operation;
use crate::infer::{Verb, snake};

/// A longer phrase is a sentence, and no name.
const MAX_OBJECT_WORDS: usize = 3;

/// The noun phrase that the summary or the identifier says is acted on, if any.
pub(super) fn object(operation: &Operation) -> Vec<String> {
    let texts = [&operation.summary].into_iter().chain(&operation.id);
    let mut objects = texts.filter_map(|text| Some(command(text)?.1));
    objects.find(|object| !object.is_empty()).unwrap_or_default()
}

/// A name made of the summary, if that opens with a short command.
pub(super) fn name(operation: &Operation) -> Option<String> {
    let (verb, object) = command(&operation.summary)?;
    (object.len() <= MAX_OBJECT_WORDS).then(|| joined(plain_verb(&verb.word), &object))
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
    Some(joined(verb, &words))
}

/// The verb that opens `text`, and its object without any owner: `merge` and `base branch` for
/// "Merge a PR's base branch into its head".
fn command(text: &str) -> Option<(Verb, Vec<String>)> {
    let words = split(&snake(text));
    let (verb, predicate) = words.split_first()?;
    let phrase = predicate.split(|word| PREPOSITIONS.has(word)).next()?;
    let owned = phrase.rsplit(|word| word == "s").find(|part| !part.is_empty()).unwrap_or_default();
    Some((Verb::in_prose(verb)?, noun_phrase(owned)))
}

fn joined(verb: &str, object: &[String]) -> String {
    let words: Vec<&str> = [verb].into_iter().chain(object.iter().map(String::as_str)).collect();
    words.join("_")
}
