//! Finds places for new operations in a map that someone already relies on.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::{Access, Endpoint};

use super::exclude;
use super::merge::Action;
use super::names::Namer;
use super::outline::{Outline, Survey};
use crate::api::Api;
use crate::map::{self, Lock, Map, Tool};

/// Where a new operation belongs. Each action is new and holds only that operation, since
/// joining an existing one could change where its calls go.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Placed {
    Resident {
        tool: String,
        action: map::Action,
        /// The same action named for `on_demand`, in case the budget is spent.
        overflow: Box<map::Action>,
    },
    OnDemand(map::Action),
    Excluded {
        endpoint: Endpoint,
        reason: String,
    },
}

/// Places the `new` operations of `api`, the most important first. Nothing in `map` is renamed.
pub(crate) fn place(api: &Api, map: &Map, lock: &Lock, new: &[Endpoint]) -> Vec<Placed> {
    let survey = Survey::of(api);
    let outlines =
        (survey.outlines.iter().map(|outline| (&outline.operation.endpoint, outline))).collect();
    let mut hosts: Vec<Host<'_>> =
        map.tools.iter().filter_map(|tool| Host::of(tool, &outlines, lock)).collect();
    let mut on_demand = Namer::avoiding(names(&map.on_demand));
    let is_new: HashSet<&Endpoint> = new.iter().collect();
    let mut placed = Vec::new();
    for outline in
        survey.outlines.iter().filter(|outline| is_new.contains(&outline.operation.endpoint))
    {
        let action = Action::single(outline);
        let overflow = action.on_demand(on_demand.on_demand(&action, &survey.resources));
        let offers =
            hosts.iter_mut().rev().filter_map(|host| Some((host.kinship(outline, map)?, host)));
        placed.push(match offers.max_by_key(|(kinship, _)| *kinship) {
            Some((_, host)) => Placed::Resident {
                tool: host.tool.name.clone(),
                action: action.resident(host.namer.resident(&action, host.implied(outline))),
                overflow: Box::new(overflow),
            },
            None => Placed::OnDemand(overflow),
        });
    }
    placed.extend(new.iter().filter_map(|endpoint| {
        let reason = exclude::reason(api.operation(endpoint)?)?.to_owned();
        Some(Placed::Excluded { endpoint: endpoint.clone(), reason })
    }));
    placed
}

/// An existing tool, known by what it holds, as its name may be anything.
struct Host<'s> {
    tool: &'s Tool,
    access: Access,
    residents: Vec<&'s Outline<'s>>,
    namer: Namer<'s>,
}

impl<'s> Host<'s> {
    fn of(
        tool: &'s Tool,
        outlines: &HashMap<&Endpoint, &'s Outline<'s>>,
        lock: &Lock,
    ) -> Option<Self> {
        let placements = || {
            (tool.actions.iter()).flat_map(|action| {
                action.placements.iter().map(move |placement| (action, placement))
            })
        };
        let effect = placements().find_map(|(action, placement)| {
            let chosen =
                placement.settings.effect.or(action.settings.effect).or(tool.settings.effect);
            let locked = lock.operations.get(&placement.endpoint).map(|locked| locked.effect);
            chosen
                .or(locked)
                .or(outlines.get(&placement.endpoint).map(|outline| outline.inferred.effect))
        })?;
        Some(Self {
            tool,
            access: effect.access(),
            residents: placements()
                .filter_map(|(_, placement)| outlines.get(&placement.endpoint).copied())
                .collect(),
            namer: Namer::avoiding(names(&tool.actions)),
        })
    }

    /// How close `outline` is to what the tool holds, if it belongs there at all.
    fn kinship(&self, outline: &Outline<'_>, map: &Map) -> Option<(usize, usize)> {
        let effect = outline.inferred.effect;
        let would_mislabel = self.tool.settings.effect.is_some_and(|set| set != effect);
        // Where not everything is resident, a newcomer must matter about as much as those that are.
        let earns_it = map.on_demand.is_empty()
            || self
                .residents
                .iter()
                .any(|resident| outline.importance >= 0.9 * resident.importance);
        if effect.access() != self.access
            || would_mislabel
            || outline.operation.deprecated
            || !earns_it
        {
            return None;
        }
        let closeness = |resident: &&Outline<'_>| {
            let tag = outline.operation.tags.first();
            let shares_tag = tag.is_some() && tag == resident.operation.tags.first();
            2 * shared_length(&resident.deed.trail, &outline.deed.trail) + usize::from(shares_tag)
        };
        let closest = self.residents.iter().map(closeness).max().filter(|closest| *closest > 0)?;
        Some((closest, self.residents.len()))
    }

    /// How many nouns of `outline` go without saying, as all in the tool share them.
    fn implied(&self, outline: &Outline<'_>) -> usize {
        let trail = &outline.deed.trail;
        let shared =
            self.residents.iter().map(|resident| shared_length(&resident.deed.trail, trail));
        shared.min().unwrap_or(0).min(2)
    }
}

fn shared_length(a: &[String], b: &[String]) -> usize {
    a.iter().zip(b).take_while(|(first, second)| first == second).count()
}

/// The names that `actions` answer to, former ones included.
fn names(actions: &[map::Action]) -> impl Iterator<Item = String> {
    let names = actions.iter().flat_map(|action| action.aliases.iter().chain([&action.name]));
    names.filter_map(|name| name.rsplit('.').next()).map(str::to_owned)
}
