//! Keeps an operation out of reach when it moves, loses its tag or effect, or may come back without its pins.

use std::collections::BTreeSet;

use toolfold_runtime::surface::Endpoint;

use super::moves::Moves;
use super::{Step, unmentioned};
use crate::api::{Api, Operation};
use crate::fold;
use crate::map::{Exclude, Layers, Lock, Map, Pattern};

/// Gives each pattern a copy for the new paths, which replaces it if nothing else needs it.
pub fn follow(api: &Api, moves: &Moves, map: &mut Map) {
    let placed: BTreeSet<Endpoint> = map.placements().map(|it| it.endpoint.clone()).collect();
    for except in map.exclude.iter_mut().flat_map(|exclude| &mut exclude.except) {
        if let Some(to) = except.endpoint().and_then(|from| moves.get(&from)) {
            *except = Pattern::Glob(to.to_string());
        }
    }
    let mut superseded = Vec::new();
    for (from, to) in moves.iter().filter(|(_, to)| !placed.contains(to)) {
        let is_covered =
            |it: &&Operation| map.exclude.iter().any(|exclude| fold::matches(&exclude.pattern, it));
        let Some(operation) = api.operation(to).filter(|it| !is_covered(it)) else { continue };
        let mut all = map.exclude.iter().enumerate();
        let Some((index, former)) = all.find(|(_, it)| fold::matches_endpoint(&it.pattern, from))
        else {
            // It was a tag or an effect that excluded it.
            let reason = format!("excluded as {from} before it moved");
            map.exclude.push(Exclude::endpoint(to, reason));
            continue;
        };
        let moved =
            moved_pattern(&former.pattern, from, to).filter(|it| fold::matches(it, operation));
        let pattern = moved.unwrap_or_else(|| Pattern::Glob(to.to_string()));
        superseded.push(former.pattern.clone());
        map.exclude.insert(index + 1, Exclude { pattern, ..former.clone() });
    }
    let is_idle = |pattern: &Pattern| !api.operations.iter().any(|it| fold::matches(pattern, it));
    (map.exclude).retain(|it| !(superseded.contains(&it.pattern) && is_idle(&it.pattern)));
}

/// Excludes the operations that would arrive as new, but that the owner had ruled on. `before` is
/// the map with the placements that are gone.
pub fn exclude_new(api: &Api, lock: &Lock, before: &Map, map: &mut Map, steps: &mut Vec<Step>) {
    let gone: Vec<_> =
        Layers::of_placements(before).filter(|(it, _)| !api.has(&it.endpoint)).collect();
    let defaults = Layers::of(before);
    let lapsed = |new: &Operation| {
        let tag = lock.excluded_by_tag.get(&new.endpoint).cloned().map(Pattern::Tag);
        let former =
            tag.or(lock.excluded_by_effect.get(&new.endpoint).copied().map(Pattern::Effect))?;
        let exclude = before.exclude.iter().find(|it| it.pattern == former)?;
        let is_excepted = exclude.except.iter().any(|it| fold::matches(it, new));
        let cause = former.to_string().replacen(':', " ", 1);
        (!is_excepted).then(|| format!("excluded by the {cause}, which it no longer has"))
    };
    // A move that was not recognised must not shed the settings of its action.
    let unconfined = |new: &Operation| {
        gone.iter().find_map(|(old, layers)| {
            let wires = new.inputs.iter().map(|input| &input.wire);
            let mut open = wires.filter(|wire| defaults.confining(wire, "").is_none());
            let (wire, set) = open.find_map(|wire| Some((wire, layers.confining(wire, "")?)))?;
            let (old, name, state) = (&old.endpoint, &wire.name, set.restraint());
            Some(format!("new in the spec, and may replace {old}, where `{name}` was {state}"))
        })
    };
    // Moves are followed within one method, but a PUT may become a PATCH.
    let other_method = |new: &Operation| {
        let reads = |it: &Endpoint| it.method == "GET";
        let (old, _) = lock.excluded.iter().find(|(old, id)| {
            let is_in_its_place =
                old.path == new.endpoint.path && reads(old) == reads(&new.endpoint);
            let has_its_id = id.is_some() && **id == new.id;
            old.method != new.endpoint.method && (is_in_its_place || has_its_id) && !api.has(old)
        })?;
        Some(format!("new in the spec, and may replace {old}, which was excluded"))
    };
    for new in unmentioned(api, before) {
        let reason = lapsed(new).or_else(|| unconfined(new)).or_else(|| other_method(new));
        if let Some(reason) = reason {
            map.exclude.push(Exclude::endpoint(&new.endpoint, reason.clone()));
            steps.push(Step::Excluded { endpoint: new.endpoint.clone(), reason });
        }
    }
}

/// `pattern`, with the segments before its first star moved as `from` was to `to`.
fn moved_pattern(pattern: &Pattern, from: &Endpoint, to: &Endpoint) -> Option<Pattern> {
    let Pattern::Glob(glob) = pattern else { return None };
    let (method, path) = glob.split_once(' ')?;
    let [glob, from, to]: [Vec<&str>; 3] =
        [path, &from.path, &to.path].map(|it| it.split('/').collect());
    let fixed = glob.iter().position(|segment| segment.contains('*'))?;
    let moved =
        to.len().checked_sub(from.len().checked_sub(fixed)?).filter(|length| *length > 1)?;
    let segments = [to.get(..moved)?, glob.get(fixed..)?].concat();
    Some(Pattern::Glob(format!("{method} {}", segments.join("/"))))
}

/// Removes exclusions of single operations that are gone. A pattern with a star stays, for later ones.
pub fn prune(api: &Api, lock: &Lock, map: &mut Map, steps: &mut Vec<Step>) {
    map.exclude.retain(|exclude| {
        // One that never matched is a slip, for its author to mend.
        let is_gone = |it: &Endpoint| !api.has(it) && lock.excluded.contains_key(it);
        let Some(gone) = exclude.pattern.endpoint().filter(is_gone) else { return true };
        steps.push(Step::Removed { endpoint: gone, place: "exclude".into() });
        false
    });
}
