//! Evens out the nouns of an API's paths, so that each resource has one name and one place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::{Itertools, chain};
use rayon::prelude::*;

use super::clues::Clues;
use super::route::{Route, Step};
use super::vocabulary::{ends_a_phrase, is_adjective, is_surely_verb, many, one};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, words};
use crate::text::prose::head;
use crate::text::tokens::is_word;

/// The fewest kinds of thing that a mere scope holds.
const SCOPE_CHILDREN: usize = 6;
/// How many of the operations on a noun are asked how to spell it, and how far each is read.
const MAX_WITNESSES: usize = 24;
const OPENING_CHARACTERS: usize = 100;
/// Each way of parting a word is tried, so a longer one would take too long.
const LONGEST_RUN: usize = 32;
/// Words that follow a noun without being part of it.
static APPENDAGES: Lexicon = Lexicon::new("detail info instance object resource s");

/// Spells each noun as the prose does. `clues` are those of `routes`, in the same order.
pub(super) fn respell(routes: &mut [Route], clues: &[Clues<'_>]) {
    let uses = routes.iter().zip(clues).flat_map(|(route, clues)| {
        let steps = route.steps.iter().rev().take(2).enumerate();
        steps.map(|(depth, step)| (&step.noun, (depth, step.is_plural(), clues.operation)))
    });
    let respelled = uses.into_group_map().into_par_iter().filter_map(|(noun, mut uses)| {
        uses.sort_by_key(|(depth, ..)| *depth);
        let operations = uses.iter().take(MAX_WITNESSES).map(|(.., it)| *it).collect_vec();
        let spelling = spelled_out(noun, &operations).or_else(|| completed(noun, &uses))?;
        Some((noun.clone(), spelling))
    });
    let respelled: HashMap<String, String> = respelled.collect();
    for step in routes.iter_mut().flat_map(|route| &mut route.steps) {
        if let Some(noun) = respelled.get(&step.noun) {
            step.spelling = if step.is_plural() { many(noun) } else { noun.clone() };
            step.noun.clone_from(noun);
        }
    }
}

/// `noun` with what is run together or an initial spelled out: `config_map`, or `topic` for `t`.
fn spelled_out(noun: &str, operations: &[&Operation]) -> Option<String> {
    // `lookup` stays one verb, though prose has "look up".
    let is_plain = |word: &str| word.len() > 1 && is_word(word) || Verb::named(word).is_some();
    if noun.split('_').all(is_plain) {
        return None;
    }
    let names =
        operations.iter().flat_map(|it| chain(it.id.as_deref(), it.response.entity.as_deref()));
    let texts = operations.iter().flat_map(|it| [&*it.summary, &it.description]).chain(names);
    let said = texts.flat_map(|text| words(head(text, OPENING_CHARACTERS)));
    let mut said = said.filter(|it| it.is_ascii()).flat_map(|it| [one(&it), it]).counts();
    if noun.len() == 1 {
        said.retain(|word, _| word.len() > 3 && word.starts_with(noun) && !is_surely_verb(word));
        return said.into_iter().map(|(word, count)| (count, one(&word))).max().map(|it| it.1);
    }
    let spell =
        |word| (!is_plain(word)).then(|| parted(word, &said)).flatten().unwrap_or(word.into());
    Some(noun.split('_').map(spell).join("_")).filter(|spelling| spelling != noun)
}

/// `word` as two or more of those that are `said`.
fn parted(word: &str, said: &HashMap<String, usize>) -> Option<String> {
    let is_part = |it: &str| said.contains_key(it) && it.len() > 2 || matches!(it, "by" | "id");
    let joints = (2..word.len()).rev().filter_map(|at| word.split_at_checked(at));
    let mut joints = joints.filter(|(first, _)| word.len() <= LONGEST_RUN && is_part(first));
    joints.find_map(|(first, rest)| {
        let rest = if is_part(rest) && is_word(rest) { rest.into() } else { parted(rest, said)? };
        Some(format!("{first}_{rest}"))
    })
}

/// `noun` with the word that nearly always follows it where a path ends in its plural.
fn completed(noun: &str, uses: &[(usize, bool, &Operation)]) -> Option<String> {
    let about_many = uses.iter().filter(|(depth, is_plural, _)| *depth == 0 && *is_plural);
    let followers = about_many.filter_map(|(.., operation)| {
        let mut summary = words(&operation.summary).into_iter().map(|word| one(&word));
        summary.any(|word| word == noun).then(|| summary.next().unwrap_or_default())
    });
    let counts = followers.counts();
    let (word, count) = counts.iter().max_by_key(|(_, count)| **count)?;
    let is_usual = *count >= 3 && count * 4 >= counts.values().sum::<usize>() * 3;
    let is_other = is_surely_verb(word) || is_adjective(word) || ends_a_phrase(word);
    let is_noun = word.is_ascii() && !(word.is_empty() || is_other || APPENDAGES.has(word));
    (is_usual && is_noun).then(|| format!("{noun}_{word}"))
}

/// Files `GetQueueAttributes` under `queue`, where commands are all that paths hold.
pub(super) fn split_compounds(routes: &mut [Route]) {
    let is_flat = |route: &Route| route.steps.len() == 1 && !route.command.is_empty();
    let flat = routes.iter().filter(|route| is_flat(route));
    let known: BTreeSet<String> = flat.flat_map(Route::nouns).collect();
    for route in routes.iter_mut().filter(|route| is_flat(route)) {
        let spelling = route.steps.first().map_or("", |step| &step.spelling);
        let parts = spelling.match_indices('_').find_map(|(at, _)| {
            let (parent, child) = (spelling.get(..at)?, spelling.get(at + 1..)?);
            known.contains(parent).then(|| [parent, child].map(|noun| Step::new(noun.to_owned())))
        });
        if let Some(parts) = parts {
            route.steps = parts.into();
        }
    }
}

/// What the paths that open with one noun have in common.
#[derive(Default)]
struct Root {
    is_identified: bool,
    /// How many go on to another noun.
    nested: usize,
    /// The kinds of thing that come next.
    children: BTreeSet<String>,
}

/// Drops a root that only says whose things they are, as an account or a namespace does.
pub(super) fn drop_scope(routes: &mut [Route]) -> bool {
    let mut roots: BTreeMap<String, Root> = BTreeMap::new();
    for (first, rest) in routes.iter().filter_map(|route| route.steps.split_first()) {
        let root = roots.entry(first.noun.clone()).or_default();
        root.is_identified |= first.is_identified;
        root.nested += usize::from(!rest.is_empty());
        let child = rest.first().filter(|child| child.is_identified || !first.is_identified);
        root.children.extend(child.map(|child| child.noun.clone()));
    }
    let found = roots.iter().find(|(_, root)| {
        let is_heading = !root.is_identified && root.nested == routes.len();
        let holds_most = root.nested * 10 >= routes.len() * 7;
        // Its children can be listed across all scopes, but each lives in one.
        let twins = root.children.iter().filter_map(|child| roots.get(child));
        let across = twins.filter(|twin| !twin.is_identified).count();
        let is_partition = root.is_identified && across * 4 >= root.children.len() * 3;
        is_heading || root.children.len() >= SCOPE_CHILDREN && (holds_most || is_partition)
    });
    let Some((noun, scope)) = found else { return false };
    let scoped = routes.iter_mut().filter(|route| {
        matches!(route.steps.as_slice(), [root, child, rest @ ..] if root.noun == *noun
            && (scope.children.contains(&child.noun) || child.is_plural() || !rest.is_empty()))
    });
    scoped.map(|route| route.steps.remove(0)).count() > 0
}
