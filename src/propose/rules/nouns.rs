//! Evens out the nouns of an API's paths, so that each resource has one name and one place.

use std::collections::{BTreeMap, BTreeSet};

use super::route::{Route, Step};
use super::vocabulary::{ABBREVIATIONS, PREPOSITIONS, many, one};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, words};

/// The fewest kinds of thing that a mere scope holds.
const SCOPE_CHILDREN: usize = 6;
/// Words that follow a noun without being part of it.
static APPENDAGES: Lexicon = Lexicon::new("detail info instance object resource s");

/// `operations` are those of `routes`, in the same order.
pub(super) fn even_out(routes: &mut [Route], operations: &[&Operation]) {
    spell_out(routes, operations);
    abbreviate(routes);
    split_compounds(routes);
    while drop_scope(routes) {}
    complete(routes, operations);
}

/// Replaces an initial with the word that most of its summaries have: `t` becomes `topic`.
fn spell_out(routes: &mut [Route], operations: &[&Operation]) {
    let mut meanings: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (route, operation) in routes.iter().zip(operations) {
        for step in route.steps.iter().filter(|step| step.noun.len() == 1) {
            let said = words(&operation.summary).into_iter().skip(1).map(|word| one(&word));
            let said = said.filter(|word| word.len() > 3 && word.starts_with(&step.noun));
            meanings.entry(step.noun.clone()).or_default().extend(said.filter(|it| it.is_ascii()));
        }
    }
    for step in routes.iter_mut().flat_map(|route| &mut route.steps) {
        let Some(said) = meanings.get(&step.noun) else { continue };
        if let Some(word) = said.iter().max_by_key(|it| said.iter().filter(|x| x == it).count()) {
            (step.spelling, step.noun) = (word.clone(), word.clone());
        }
    }
}

/// Adds to a noun the word that nearly always follows it in summaries: `pull` becomes `pull_request`.
fn complete(routes: &mut [Route], operations: &[&Operation]) {
    let mut followers: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (route, operation) in routes.iter().zip(operations) {
        let Some(last) = route.steps.last().filter(|last| last.is_plural()) else { continue };
        let mut summary = words(&operation.summary).into_iter();
        if summary.any(|word| one(&word) == last.noun) {
            let next = summary.next().map(|word| one(&word)).unwrap_or_default();
            followers.entry(last.noun.clone()).or_default().push(next);
        }
    }
    for (noun, next) in followers {
        let is_usual = |word: &&String| {
            let count = next.iter().filter(|other| other == word).count();
            count >= 3 && count * 4 >= next.len() * 3
        };
        let is_noun = |word: &&String| {
            let is_verb = Verb::named(word).is_some_and(|verb| !verb.is_also_noun());
            let is_word = word.is_ascii() && !word.is_empty();
            is_word && !is_verb && !PREPOSITIONS.has(word) && !APPENDAGES.has(word)
        };
        let Some(word) = next.iter().take(3).filter(is_noun).find(is_usual) else { continue };
        for step in routes.iter_mut().flat_map(|it| &mut it.steps).filter(|it| it.noun == noun) {
            let whole = format!("{noun}_{word}");
            step.spelling = if step.is_plural() { many(&whole) } else { whole.clone() };
            step.noun = whole;
        }
    }
}

/// Makes `repositories` and `repos` one noun, where paths use both.
fn abbreviate(routes: &mut [Route]) {
    for (short, long) in ABBREVIATIONS {
        let opens = |route: &Route| route.steps.first().is_some_and(|step| step.noun == short);
        if !routes.iter().any(opens) {
            continue;
        }
        let steps = routes.iter_mut().flat_map(|route| route.steps.iter_mut().take(2));
        for step in steps.filter(|step| step.noun == long) {
            step.spelling = if step.is_plural() { many(short) } else { short.to_owned() };
            short.clone_into(&mut step.noun);
        }
    }
}

/// Files `GetQueueAttributes` under `queue`, where commands are all that paths hold.
fn split_compounds(routes: &mut [Route]) {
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
struct Root<'r> {
    is_identified: bool,
    /// How many go on to another noun.
    nested: usize,
    /// The kinds of thing that come next.
    children: BTreeSet<&'r str>,
}

/// Drops a root that only says whose things they are, as an account or a namespace does.
fn drop_scope(routes: &mut [Route]) -> bool {
    let Some((scope, children)) = find_scope(routes) else {
        return false;
    };
    let mut has_dropped = false;
    for route in routes {
        if let [root, child, rest @ ..] = route.steps.as_slice()
            && root.noun == scope
            && (children.contains(&child.noun) || child.is_plural() || !rest.is_empty())
        {
            route.steps.remove(0);
            has_dropped = true;
        }
    }
    has_dropped
}

fn find_scope(routes: &[Route]) -> Option<(String, BTreeSet<String>)> {
    let mut roots: BTreeMap<&str, Root<'_>> = BTreeMap::new();
    for (first, rest) in routes.iter().filter_map(|route| route.steps.split_first()) {
        let root = roots.entry(&first.noun).or_default();
        root.is_identified |= first.is_identified;
        root.nested += usize::from(!rest.is_empty());
        let child = rest.first().filter(|child| child.is_identified || !first.is_identified);
        root.children.extend(child.map(|child| child.noun.as_str()));
    }
    let (noun, scope) = roots.iter().find(|(_, root)| {
        let is_heading = !root.is_identified && root.nested == routes.len();
        let holds_most = root.nested * 10 >= routes.len() * 7;
        // Its children can be listed across all scopes, but each lives in one.
        let across = root
            .children
            .iter()
            .filter(|child| roots.get(*child).is_some_and(|twin| !twin.is_identified));
        let is_partition = root.is_identified && across.count() * 4 >= root.children.len() * 3;
        is_heading || root.children.len() >= SCOPE_CHILDREN && (holds_most || is_partition)
    })?;
    Some(((*noun).to_owned(), scope.children.iter().map(|child| (*child).to_owned()).collect()))
}
