//! The names that an operation could go by.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::{Itertools, chain};
use toolfold_runtime::surface::Effect;

use super::merge::Action;
use super::names::by_path;
use super::phrase::undoes;
use super::resources::Resources;
use super::route::is_version;
use super::stated::Stated;
use super::survey::Reading;
use super::vocabulary::{
    FILLER, MASS_NOUNS, PREPOSITIONS, is_surely_verb, last_word, many, one, plain_verb, split,
};
use crate::infer::{Lexicon, Verb, is_plural, singular, snake};

/// A longer phrase is a sentence, and no name.
const MAX_WORDS: usize = 6;
static USUAL_VERBS: Lexicon = Lexicon::new("add create delete get list update");
/// What frameworks add to an identifier.
static BOILERPLATE: Lexicon =
    Lexicon::new("a alt an api controller endpoint partial resource the v");

/// Of two operations that are offered one name, that with the earlier source may have it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Source {
    Path,
    Identifier,
    Prose,
    EndOfPath,
}

/// The first is that of the path.
pub(super) type Offers = IndexMap<String, BTreeSet<Source>>;

pub(super) fn of(reading: &Reading<'_>, resources: &Resources) -> Offers {
    let Reading { clues, route, phrase, .. } = reading;
    let own = by_path(&Action::single(reading), resources);
    let mut offers = Offers::from([(own, [Source::Path].into())]);
    if is_plain(reading, resources) {
        return offers;
    }
    let nouns = route.nouns();
    let nearest = nouns.last_chunk::<2>().filter(|_| nouns.len() > 2);
    for (source, names) in [
        (Source::Identifier, by_identifier(reading)),
        (Source::Prose, clues.stated.iter().flat_map(Stated::names).collect()),
        (Source::EndOfPath, Vec::from_iter(nearest.map(|it| phrase.name(it)))),
    ] {
        for name in names.iter().filter_map(|name| in_agreement(name, reading)) {
            offers.entry(name).or_default().insert(source);
        }
    }
    offers
}

/// Whether it lists, gets, makes, changes or deletes things within things, and its prose agrees.
/// Such operations are named alike in every API.
fn is_plain(Reading { clues, route, phrase, .. }: &Reading<'_>, resources: &Resources) -> bool {
    let nouns = route.nouns();
    let is_its_noun = |word: &String| nouns.last().is_some_and(|it| it.ends_with(&singular(word)));
    let agrees = |it: &Stated| USUAL_VERBS.has(&it.verb) && clues.object().is_some_and(is_its_noun);
    route.command.is_empty()
        && USUAL_VERBS.has(&phrase.verb)
        && (1..=nouns.len()).all(|length| resources.is_thing(nouns.split_at(length).0))
        && clues.stated.as_ref().is_none_or(agrees)
}

/// With the verb first: `Users_List` is `list_users`, and `issueCreateComment` creates a comment.
fn by_identifier(Reading { clues, phrase, .. }: &Reading<'_>) -> Vec<String> {
    let (method, id) = (snake(clues.method()), snake(&clues.wording.id_words.join("_")));
    let mut words = split(id.strip_suffix("_by_id").unwrap_or(&id));
    words.retain(|it| !(BOILERPLATE.has(it) || is_version(it)));
    if matches!(&words[..], [first, next, _, ..] if *first == method && is_surely_verb(next)) {
        words.remove(0);
    }
    let said = clues.wording.prose.iter().filter(|it| words.first() == Some(&it.word));
    let verb = said.chain(&clues.wording.id).next().map_or(&method, |verb| &verb.word);
    let at = words.iter().position(|it| it == verb).unwrap_or(words.len());
    let (before, [_, after @ ..]) = words.split_at(at) else {
        return vec![words.join("_"), chain([&phrase.verb], &words).join("_")];
    };
    let verb = if matches!(&**verb, "post" | "put") { &phrase.verb } else { plain_verb(verb) };
    let rest = after.iter().skip_while(|it| FILLER.has(it)).join("_");
    let name = |owner: String| format!("{verb}_{owner}_{rest}");
    let owner = |length| before.iter().tail(length).map(|it| singular(it)).join("_");
    match (before.last(), after.first()) {
        (_, Some(next)) if !PREPOSITIONS.has(next) && !rest.is_empty() => {
            vec![name(owner(0)), name(owner(1))]
        }
        (Some(last), _) if is_plural(last) && verb != "create" => vec![name(many(&owner(3)))],
        _ => vec![name(owner(3))],
    }
}

/// `name` in the number that the path shows, and with `get` or `list` to match. None if its verb
/// belies the effect.
fn in_agreement(name: &str, Reading { clues, route, phrase, .. }: &Reading<'_>) -> Option<String> {
    let words = split(name).into_iter().dedup_by(|a, b| one(a) == one(b)).collect_vec();
    let is_name = (2..=MAX_WORDS).contains(&words.len()) && !clues.is_preflight();
    let (verb, rest) = words.split_first().filter(|(verb, _)| is_name && !is_plural(verb))?;
    let (object, tail) = rest.split_at(rest.iter().take_while(|it| !PREPOSITIONS.has(it)).count());
    let (object, lists) = (object.join("_"), phrase.verb == "list");
    let picked = route.steps.last().filter(|it| it.is_identified && it.is_plural() && !lists);
    let object = match object.strip_suffix("_list") {
        Some(things) if lists => many(things),
        _ if picked.is_some_and(|it| object.ends_with(&it.spelling)) => one(&object),
        _ => object,
    };
    let has_owner = route.steps.iter().rev().skip(1).any(|it| it.is_identified);
    let is_many = is_plural(last_word(&object)) && !MASS_NOUNS.has(last_word(&object));
    let verb = match (clues.is_read(), verb.as_str()) {
        // `list_comments` does not say whose they are.
        _ if rest.len() == 1 && USUAL_VERBS.has(verb) && (has_owner || object == phrase.verb) => {
            return None;
        }
        (true, "get" | "list") if is_many && (lists || verb == "list" || clues.is_list()) => "list",
        (true, "get" | "list") => "get",
        (_, verb) if verb == phrase.verb || suits(verb, clues.effect) => verb,
        _ => return None,
    };
    Some(split(&format!("{verb}_{object}_{}", tail.join("_"))).join("_"))
}

fn suits(verb: &str, effect: Effect) -> bool {
    static ANSWERING: Lexicon =
        Lexicon::new("convert export generate resolve test translate verify");
    match (effect, Verb::named(verb).map(|it| it.effect)) {
        (Effect::Read, said) => said.is_none_or(|it| it == effect) || ANSWERING.has(verb),
        (Effect::Delete, _) => undoes(verb),
        _ => !matches!(verb, "find" | "get" | "list" | "query"),
    }
}
