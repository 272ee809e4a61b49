//! Keeps an excluded operation excluded when it moves.

use std::collections::BTreeSet;

use toolfold_runtime::surface::Endpoint;

use super::Step;
use super::moves::Moves;
use crate::api::Api;
use crate::fold;
use crate::map::{Exclude, Lock, Map, Pattern};

/// The operations that the map is known to have excluded.
pub fn known(map: &Map, lock: &Lock) -> BTreeSet<Endpoint> {
    let named = map.exclude.iter().filter_map(|exclude| literal(&exclude.pattern));
    named.chain(lock.excluded.keys().cloned()).collect()
}

/// Gives each pattern its twin for the new paths, which replaces it if nothing else needs it.
pub fn follow(api: &Api, moves: &Moves, map: &mut Map) {
    let placed: BTreeSet<Endpoint> = map.placements().map(|it| it.endpoint.clone()).collect();
    let mut superseded = Vec::new();
    for (from, to) in moves.iter().filter(|(_, to)| !placed.contains(to)) {
        let Some(operation) = api.operation(to).filter(|it| fold::excluding(map, it).is_none())
        else {
            continue;
        };
        let former = map.exclude.iter().position(|it| fold::matches(&it.pattern, from, &[]));
        let Some((index, former)) = former.and_then(|index| Some((index, map.exclude.get(index)?)))
        else {
            // It was a tag that excluded it.
            let reason = format!("excluded as {from} before it moved");
            map.exclude.push(Exclude::endpoint(to, reason));
            continue;
        };
        let twin =
            twin(&former.pattern, from, to).filter(|it| fold::matches(it, to, &operation.tags));
        let pattern = twin.unwrap_or_else(|| Pattern::Glob(to.to_string()));
        superseded.push(former.pattern.clone());
        map.exclude.insert(index + 1, Exclude { pattern, ..former.clone() });
    }
    let is_idle = |pattern: &Pattern| {
        !api.operations.iter().any(|it| fold::matches(pattern, &it.endpoint, &it.tags))
    };
    (map.exclude).retain(|it| !(superseded.contains(&it.pattern) && is_idle(&it.pattern)));
}

/// `pattern`, with the segments before its first star moved as `from` was to `to`.
fn twin(pattern: &Pattern, from: &Endpoint, to: &Endpoint) -> Option<Pattern> {
    let Pattern::Glob(glob) = pattern else {
        return None;
    };
    let (method, path) = glob.split_once(' ')?;
    let [glob, from, to]: [Vec<&str>; 3] =
        [path, &from.path, &to.path].map(|it| it.split('/').collect());
    let fixed = glob.iter().position(|segment| segment.contains('*'))?;
    let moved =
        to.len().checked_sub(from.len().checked_sub(fixed)?).filter(|length| *length > 1)?;
    let segments = [to.get(..moved)?, glob.get(fixed..)?].concat();
    Some(Pattern::Glob(format!("{method} {}", segments.join("/"))))
}

/// Removes exclusions of single operations that are gone. A pattern with a star stays on guard.
pub fn prune(api: &Api, lock: &Lock, map: &mut Map, steps: &mut Vec<Step>) {
    map.exclude.retain(|exclude| {
        // One that never matched is a slip, for its author to mend.
        let is_gone = |it: &Endpoint| !api.has(it) && lock.excluded.contains_key(it);
        let Some(gone) = literal(&exclude.pattern).filter(is_gone) else {
            return true;
        };
        steps.push(Step::Removed { endpoint: gone, place: "exclude".into() });
        false
    });
}

fn literal(pattern: &Pattern) -> Option<Endpoint> {
    match pattern {
        Pattern::Glob(glob) if !glob.contains('*') => glob.parse().ok(),
        _ => None,
    }
}
