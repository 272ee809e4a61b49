//! Paths in a form in which those of two operations can be compared.

use crate::Effect;
use crate::common::template;
use crate::model::catalog::{Catalog, Target};
use crate::model::surface::Operation;

/// Stands for any parameter, since paths name the same one differently.
pub(super) const SLOT: &str = "{}";

/// The parts of a path in REST or RPC style: `/chat.post`, `/jobs/{id}:run`, `/calls/{id}.json`.
pub(super) fn steps(path: &str) -> Vec<&str> {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    (path.trim_end_matches(".json").split('/'))
        .flat_map(|segment| {
            let is_slot = segment.starts_with('{');
            let rest = segment.rsplit_once('}').filter(|_| is_slot);
            let words = rest.map_or(segment, |(_, rest)| rest).split(['.', ':']);
            is_slot.then_some(SLOT).into_iter().chain(words)
        })
        .filter(|step| !step.is_empty())
        .collect()
}

/// The names of an operation's path parameters, from left to right.
pub(super) fn slots(operation: &Operation) -> impl Iterator<Item = &str> {
    template::variables(&operation.endpoint.path)
}

/// The operations of the actions of one effect to whose method and steps `rank` gives a rank, the
/// lowest first.
pub(super) fn ranked<R: Ord + Copy>(
    catalog: &Catalog,
    effect: Effect,
    rank: impl Fn(&str, &[&str]) -> Option<R>,
) -> Vec<(R, Target<'_>)> {
    let mut found = Vec::new();
    for entry in catalog.entries.iter().filter(|entry| entry.effect == effect) {
        for (index, (method, path)) in entry.endpoints().enumerate() {
            let rank = rank(method, &steps(path));
            found.extend(rank.and_then(|rank| Some((rank, Target::new(catalog, entry, index)?))));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found
}
