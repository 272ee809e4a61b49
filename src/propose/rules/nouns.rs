//! Evens out the nouns of an API's paths, so that each resource has one name and one place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use rayon::prelude::*;

use super::clues::Clues;
use super::route::{Route, Step};
use super::vocabulary::{ends_a_phrase, is_adjective, is_surely_verb, many, one};
use crate::infer::{Lexicon, Verb, words};
use crate::text::tokens::is_word;

/// The fewest kinds of thing that a mere scope holds.
const SCOPE_CHILDREN: usize = 6;
/// Words that follow a noun without being part of it.
static APPENDAGES: Lexicon = Lexicon::new("detail info instance object resource s");

/// Spells each noun as the prose does. `clues` are those of `routes`, in the same order.
pub(super) fn respell(routes: &mut [Route], clues: &[Clues<'_>]) {
    let uses = routes.iter().zip(clues).flat_map(|(route, clues)| {
        let ends = route.steps.iter().rev().take(2).enumerate();
        ends.map(move |(depth, it)| (it.noun.clone(), (depth == 0 && it.is_plural(), clues)))
    });
    let respelled = uses.into_group_map().into_par_iter().map(|(noun, uses)| {
        let parts = noun.split('_').map(|it| parted(it, &uses).unwrap_or(it.to_owned()));
        let spelling = parts.chain(usual_follower(&noun, &uses)).join("_");
        (noun, spelling)
    });
    let respelled: HashMap<String, String> = respelled.filter(|(old, new)| old != new).collect();
    for step in routes.iter_mut().flat_map(|route| &mut route.steps) {
        if let Some(noun) = respelled.get(&step.noun) {
            step.spelling = if step.is_plural() { many(noun) } else { noun.clone() };
            step.noun.clone_from(noun);
        }
    }
}

/// The operations on a noun, each with whether its path ends in the plural.
type Uses<'a> = [(bool, &'a Clues<'a>)];

/// `config_map` for `configmap`. `lookup` stays one verb, though prose has "look up".
fn parted(word: &str, uses: &Uses<'_>) -> Option<String> {
    let uses = Some(uses).filter(|_| !is_word(word) && Verb::named(word).is_none())?;
    uses.iter().find_map(|(_, Clues { operation, wording, .. })| {
        let summary = words(&operation.summary);
        let entity = words(operation.response.entity.as_deref().unwrap_or_default());
        let said = [&summary[..], &wording.predicate, &wording.id_words, &entity].concat();
        let mut runs = (2..=4).flat_map(|length| said.windows(length));
        runs.find(|run| one(&run.concat()) == word && run.iter().all(|it| it.len() > 1))
            .map(|run| one(&run.join("_")))
    })
}

/// The word that nearly always follows `noun`, as `request` may follow `pull`.
fn usual_follower(noun: &str, uses: &Uses<'_>) -> Option<String> {
    let followers = uses.iter().filter(|(is_plural, _)| *is_plural).filter_map(|(_, clues)| {
        let mut summary = words(&clues.operation.summary).into_iter().map(|word| one(&word));
        summary.any(|word| word == noun).then(|| summary.next().unwrap_or_default())
    });
    let counts = followers.counts();
    let (word, count) = counts.iter().max_by_key(|(_, count)| **count)?;
    let is_usual = *count >= 3 && count * 4 >= counts.values().sum::<usize>() * 3;
    let is_other = is_surely_verb(word) || is_adjective(word) || ends_a_phrase(word);
    let is_noun = word.is_ascii() && !(word.is_empty() || is_other || APPENDAGES.has(word));
    (is_usual && is_noun).then(|| word.clone())
}

/// Files `GetQueueAttributes` under `queue`, where commands are all that paths hold.
pub(super) fn split_compounds(routes: &mut [Route]) {
    let flat = routes.iter_mut().filter(|it| it.steps.len() == 1 && !it.command.is_empty());
    let flat = flat.collect_vec();
    let known: BTreeSet<String> = flat.iter().flat_map(|route| route.nouns()).collect();
    for route in flat {
        let spelling = route.steps.first().map_or("", |step| &step.spelling);
        let mut cuts = spelling.match_indices('_').map(|(at, _)| spelling.split_at(at));
        if let Some((parent, child)) = cuts.find(|(parent, _)| known.contains(*parent)) {
            route.steps = vec![Step::new(parent), Step::new(child.trim_start_matches('_'))];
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
