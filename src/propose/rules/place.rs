//! Finds places for new operations in a map that someone already relies on.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::{Access, Endpoint};

use super::areas::Areas;
use super::merge::Action;
use super::names::Namer;
use super::survey::{Reading, Survey};
use crate::api::Api;
use crate::fold::{Draft, is_served};
use crate::map::{self, Layers, Lock, Map, Tool};
use crate::propose::{exclude, outline, settings};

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

/// Places the `new` operations of `api`, the most wanted first. Nothing in `map` is renamed.
pub(crate) fn place(api: &Api, map: &Map, lock: &Lock, new: &[Endpoint]) -> Vec<Placed> {
    let (survey, draft) = (Survey::of(api), Draft::new(api));
    let areas = Areas::of(&survey);
    let readings =
        (survey.readings.iter().map(|reading| (&reading.operation.endpoint, reading))).collect();
    let mut hosts: Vec<Host<'_>> =
        map.tools.iter().filter_map(|tool| Host::of(map, tool, &readings, lock)).collect();
    let mut on_demand = Namer::avoiding(names(&map.on_demand));
    let is_new: HashSet<&Endpoint> = new.iter().collect();
    let mut placed = Vec::new();
    for reading in
        survey.readings.iter().filter(|reading| is_new.contains(&reading.operation.endpoint))
    {
        let action = Action::single(reading);
        let rows =
            super::rows(&action, &on_demand.name(&action, &survey.resources), &areas, &draft);
        let Some(row) = rows.first() else { continue };
        let mut overflow = outline::action(&[row]);
        settings::add_to(&mut overflow, api, &|read| is_served(api, map, read));
        let offers =
            hosts.iter_mut().rev().filter_map(|host| Some((host.kinship(reading, map)?, host)));
        placed.push(match offers.max_by_key(|(kinship, _)| *kinship) {
            Some((_, host)) => {
                let is_of_area = |it: &&Reading<'_>| areas.area(&Action::single(it)) == row.area;
                let short = host.residents.iter().all(is_of_area).then(|| row.short_name());
                let name =
                    host.namer.first_free(short.into_iter().chain([row.action.clone()]), reading);
                let area = overflow.area.clone().filter(|_| !map.on_demand.is_empty());
                let action = map::Action { name, area, ..overflow.clone() };
                Placed::Resident {
                    tool: host.tool.name.clone(),
                    action,
                    overflow: Box::new(overflow),
                }
            }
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
    residents: Vec<&'s Reading<'s>>,
    namer: Namer<'s>,
}

impl<'s> Host<'s> {
    fn of(
        map: &Map,
        tool: &'s Tool,
        readings: &HashMap<&Endpoint, &'s Reading<'s>>,
        lock: &Lock,
    ) -> Option<Self> {
        let placements = || {
            (tool.actions.iter().filter(|action| !action.is_job())).flat_map(|action| {
                action.placements.iter().map(move |placement| (action, placement))
            })
        };
        let effect = placements().find_map(|(action, placement)| {
            let layers = Layers { tool: Some(tool), ..Layers::of(map) }.at(action, placement);
            let chosen = layers.find(|set| set.effect);
            let locked = lock.operations.get(&placement.endpoint).map(|locked| locked.effect);
            chosen
                .or(locked)
                .or(readings.get(&placement.endpoint).map(|reading| reading.inferred.effect))
        })?;
        Some(Self {
            tool,
            access: effect.access(),
            residents: placements()
                .filter_map(|(_, placement)| readings.get(&placement.endpoint).copied())
                .collect(),
            namer: Namer::avoiding(names(&tool.actions)),
        })
    }

    /// How close `reading` is to what the tool holds, if it belongs there at all.
    fn kinship(&self, reading: &Reading<'_>, map: &Map) -> Option<(usize, usize)> {
        let effect = reading.inferred.effect;
        let would_mislabel = self.tool.settings.effect.is_some_and(|set| set != effect);
        // Where not everything is resident, a newcomer must be wanted as much as one that is.
        let earns_it = map.on_demand.is_empty()
            || self.residents.iter().any(|resident| reading.weight >= resident.weight);
        if effect.access() != self.access
            || would_mislabel
            || reading.operation.deprecated
            || !earns_it
        {
            return None;
        }
        let closeness = |resident: &&Reading<'_>| {
            let tag = reading.operation.tags.first();
            let shares_tag = tag.is_some() && tag == resident.operation.tags.first();
            2 * shared_length(&resident.phrase.trail, &reading.phrase.trail)
                + usize::from(shares_tag)
        };
        let closest = self.residents.iter().map(closeness).max().filter(|closest| *closest > 0)?;
        Some((closest, self.residents.len()))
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
