//! Keeps each `lookup` and `merge` pointed at a read that is served.

use std::collections::HashSet;

use super::moves::Moves;
use super::{Step, scopes};
use crate::api::Api;
use crate::fold;
use crate::map::{Map, PriorRead};

pub fn follow(moves: &Moves, map: &mut Map) {
    for settings in map.settings_mut() {
        let lookups = settings.arguments.values_mut().filter_map(|it| it.lookup.as_mut());
        for read in lookups.map(|it| &mut it.read).chain(&mut settings.merge) {
            if let Some(to) = moves.get(&read.operation) {
                read.operation = to.clone();
            }
        }
    }
}

/// Drops those whose read is gone or excluded.
pub fn prune(api: &Api, map: &mut Map, steps: &mut Vec<Step>) {
    let levels = map.levels().into_iter().filter_map(|level| level.settings().next());
    let named = levels.flat_map(|it| it.prior_reads()).map(|(read, _)| read.operation.clone());
    let lost: HashSet<_> = named
        .filter(|endpoint| match api.operation(endpoint) {
            Some(read) => !fold::is_served(api, map, read),
            None => !api.has(endpoint),
        })
        .collect();
    for scope in scopes(map) {
        let mut report = |what: &str, read: PriorRead, then: &str| {
            let why = format!("{} is not served, so {then}", read.operation);
            steps.push(Step::Dropped { what: format!("{}: {what}", scope.name), why });
        };
        if let Some(read) = scope.settings.merge.take_if(|it| lost.contains(&it.operation)) {
            report("the merge", read, "a call replaces the whole object");
        }
        scope.settings.arguments.retain(|key, set| {
            let Some(lookup) = set.lookup.take_if(|it| lost.contains(&it.read.operation)) else {
                return true;
            };
            report(&format!("the lookup of {key}"), lookup.read, "a call must give ids");
            !set.is_empty()
        });
    }
}
