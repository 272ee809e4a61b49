//! Brings a map up to date with its spec, and changes nothing else in it.

mod additions;
mod carry;
mod exclusions;
mod moves;
mod offers;
mod prune;
mod reads;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use toolfold_runtime::surface::Endpoint;

pub use offers::{Offer, offer};

use crate::api::{Api, Operation};
use crate::diagnostic::Result;
use crate::fold::{self, Folded};
use crate::map::{Budget, Editor, Layers, Lock, Map, Settings};

/// One thing that was done to the map. What is `Dropped` was the user's, and no longer applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Moved { from: Endpoint, to: Endpoint },
    Removed { endpoint: Endpoint, place: String },
    Dropped { what: String, why: String },
    Added { endpoint: Endpoint, place: String },
    Excluded { endpoint: Endpoint, reason: String },
}

pub struct Synced {
    pub steps: Vec<Step>,
    /// The new map's surface and lock.
    pub folded: Folded,
}

/// Edits the map in `editor` to fit `api`. It fails where only a person can decide, as when a
/// pinned value is no longer valid. `lifted` names the vanished inputs whose pin, hide or enum may go.
pub fn sync(
    api: &Api,
    lock: &Lock,
    budget: Budget,
    lifted: &[String],
    editor: &mut Editor,
) -> Result<Synced> {
    let (mut map, mut steps) = (editor.map().clone(), Vec::new());

    let moves = moves::find(api, &map, lock);
    let mut carried = carry::follow(api, &moves, &mut map, lock);
    reads::follow(&moves, &mut map);
    exclusions::follow(api, &moves, &mut map);
    steps.extend(moves.into_iter().map(|(from, to)| Step::Moved { from, to }));
    let after_moves = snapshot(&mut map);

    let before = map.clone();
    prune::prune(api, lock, &mut carried, lifted, &mut map, &mut steps);
    exclusions::prune(api, lock, &mut map, &mut steps);
    carried.proposed.follow_listed(&before, &map);
    let after_removals = snapshot(&mut map);

    exclusions::exclude_new(api, lock, &before, &mut map, &mut steps);
    reads::prune(api, &mut map, &mut steps);
    let folded = additions::place(api, &carried, budget, &mut map, &mut steps)?;
    [after_moves, after_removals, map].iter().try_for_each(|stage| editor.apply(stage))?;
    Ok(Synced { steps, folded })
}

/// The map as it stands. It takes the notes for review along, so that each is written once.
fn snapshot(map: &mut Map) -> Map {
    let stage = map.clone();
    map.placements_mut().for_each(|placement| placement.review = None);
    stage
}

/// The operations that `map` neither places nor excludes.
fn unmentioned<'a>(api: &'a Api, map: &'a Map) -> impl Iterator<Item = &'a Operation> {
    let placed: HashSet<&Endpoint> = map.placements().map(|it| &it.endpoint).collect();
    let unplaced = api.operations.iter().filter(move |it| !placed.contains(&it.endpoint));
    unplaced.filter(|it| fold::excluding(api, map, it).is_none())
}

/// Visits each placed operation with its own settings, which are its action's if it is alone there.
fn each_own_settings(map: &mut Map, mut visit: impl FnMut(&Endpoint, &mut Settings)) {
    for action in map.actions_mut() {
        match action.placements.as_mut_slice() {
            [only] => visit(&only.endpoint, &mut action.settings),
            all => all.iter_mut().for_each(|it| visit(&it.endpoint, &mut it.settings)),
        }
    }
}

/// How a report names the place of an action.
fn place_of(tool: Option<&str>, action: &str) -> String {
    format!("{}.{action}", tool.unwrap_or("on_demand"))
}

/// Settings of the map, with the operations that they apply to.
struct Scope<'a> {
    name: String,
    is_default: bool,
    settings: &'a mut Settings,
    reach: Vec<Endpoint>,
}

/// Every set of settings in the map, the general before the particular.
fn scopes(map: &mut Map) -> Vec<Scope<'_>> {
    let describe = |level: Layers| {
        let tool = level.tool.map(|tool| &*tool.name);
        let name = match level.action {
            Some(action) => place_of(tool, &action.name),
            None => tool.unwrap_or("defaults").to_owned(),
        };
        let reach = level.reach(map).into_iter().map(|placed| placed.endpoint.clone());
        (name, level.is_top(), reach.collect())
    };
    let levels: Vec<_> = map.levels().into_iter().map(describe).collect();
    let scope = |((name, is_default, reach), settings)| Scope { name, is_default, settings, reach };
    levels.into_iter().zip(map.settings_mut()).map(scope).collect()
}
