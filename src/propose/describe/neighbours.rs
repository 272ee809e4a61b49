//! The negative clause: which tools a model would take for this one, and what those are for.

use std::collections::HashSet;

use indexmap::IndexMap;
use toolfold_runtime::surface::{Access, Builtin};

use super::Card;
use super::subject::Subject;
use crate::infer::gerund;
use crate::propose::affinity::Affinity;
use crate::propose::command::SEARCH;
use crate::propose::resources::root;
use crate::text::prose::either;

/// How many of a tool's subjects are compared, or named.
const MAX_SUBJECTS: usize = 3;

/// The counterpart that acts differently on the same things, and the peer that acts alike on others.
pub(super) fn not_for(
    card: &Card<'_>,
    cards: &[Card<'_>],
    affinity: &Affinity<'_>,
    has_more: bool,
) -> IndexMap<String, String> {
    let others = || cards.iter().rev().filter(|other| other.name != card.name);
    let nearest = |is_peer: bool, likeness: &dyn Fn(&Card<'_>) -> usize| {
        let candidates =
            others().filter(|other| (other.shelf.access == card.shelf.access) == is_peer);
        candidates.map(|other| (likeness(other), other)).max_by_key(|(likeness, _)| *likeness)
    };
    let counterpart = nearest(false, &|other| overlap(card, other));
    let peer = nearest(true, &|other| kinship(card, other, affinity));
    let confusable =
        [counterpart, peer].into_iter().flatten().filter(|(likeness, _)| *likeness > 0);
    let mut chosen: Vec<&Card<'_>> = confusable.map(|(_, other)| other).collect();
    if chosen.is_empty() && !has_more {
        chosen.extend(peer.or(counterpart).map(|(_, other)| other));
    }
    let mut clauses: IndexMap<String, String> =
        chosen.into_iter().map(|other| (other.name.clone(), purpose(other, card))).collect();
    if has_more {
        let rest = if clauses.is_empty() { "anything not listed here" } else { "anything else" };
        clauses.insert(Builtin::Search.name().to_owned(), rest.to_owned());
    }
    clauses
}

/// How far two tools of different access are about the same things.
fn overlap(card: &Card<'_>, other: &Card<'_>) -> usize {
    // Reading and deleting are each nearer to changing than to one another.
    let nearness = match (card.shelf.access, other.shelf.access) {
        (Access::Write, Access::Delete) => 8,
        (Access::Write, _) | (_, Access::Write) => 4,
        _ => 1,
    };
    nearness * shared(other, card).count()
}

/// How easily two tools of one access are confused: by parts of one name, or by ties both ways.
fn kinship(card: &Card<'_>, other: &Card<'_>, affinity: &Affinity<'_>) -> usize {
    let pairs = leading(card)
        .flat_map(|own| leading(other).map(|theirs| (own.group.family, theirs.group.family)));
    let ties = pairs.map(|(own, theirs)| {
        let is_mutual = affinity.refers(own, theirs) && affinity.refers(theirs, own);
        let shares_root = root(own) == root(theirs);
        let are_siblings = shares_root && own.len() == theirs.len();
        usize::from(is_mutual) + usize::from(shares_root) + 3 * usize::from(are_siblings)
    });
    ties.sum::<usize>() + objects(card).intersection(&objects(other)).count()
}

fn leading<'c, 's>(card: &'c Card<'s>) -> impl Iterator<Item = &'c Subject<'s>> {
    card.subjects.iter().take(MAX_SUBJECTS)
}

/// The nouns that a tool's operations end in.
fn objects(card: &Card<'_>) -> HashSet<String> {
    let actions = card
        .shelf
        .actions()
        .filter(|action| action.deed.trail.first().is_some_and(|root| root != SEARCH));
    actions.filter_map(|action| action.deed.trail.last().cloned()).collect()
}

/// The subjects of `card` that `other` has too.
fn shared<'c, 's>(card: &'c Card<'s>, other: &Card<'_>) -> impl Iterator<Item = &'c Subject<'s>> {
    let is_shared = |subject: &&Subject<'_>| {
        other.subjects.iter().any(|theirs| theirs.group.family == subject.group.family)
    };
    card.subjects.iter().filter(is_shared)
}

/// What `card` is for, told to one who is looking at `asker`.
fn purpose(card: &Card<'_>, asker: &Card<'_>) -> String {
    let mut subjects: Vec<_> = shared(card, asker).take(MAX_SUBJECTS).collect();
    if subjects.is_empty() {
        subjects.extend(leading(card));
    }
    let labels = || either(subjects.iter().map(|subject| subject.label.clone()));
    match card.shelf.access {
        _ if subjects.iter().all(|subject| subject.group.is_search()) => "searching".to_owned(),
        access if access == asker.shelf.access => labels(),
        Access::Read => format!("reading {}", labels()),
        Access::Write => format!("changing {}", labels()),
        Access::Delete => removals(&subjects),
    }
}

/// `cancelling orders or deleting customers`.
fn removals(subjects: &[&Subject<'_>]) -> String {
    let mut by_verbs: IndexMap<String, Vec<String>> = IndexMap::new();
    for subject in subjects {
        let verbs = match either(subject.verbs().into_iter().take(2).map(gerund)) {
            verbs if verbs.is_empty() => "removing parts of".to_owned(),
            verbs => verbs,
        };
        by_verbs.entry(verbs).or_default().push(subject.label.clone());
    }
    either(by_verbs.into_iter().map(|(verbs, labels)| format!("{verbs} {}", either(labels))))
}
