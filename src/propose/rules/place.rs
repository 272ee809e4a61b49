//! Finds places for new operations in a map that someone already relies on.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::{Access, Endpoint};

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
    let readings = survey.readings.iter().map(|it| (&it.clues.operation.endpoint, it)).collect();
    let mut hosts: Vec<Host<'_>> =
        map.tools.iter().filter_map(|tool| Host::of(map, tool, &readings, lock)).collect();
    let mut on_demand = Namer::avoiding(&map.on_demand);
    let added: HashSet<&Endpoint> = new.iter().collect();
    let is_new = |it: &&Reading<'_>| added.contains(&it.clues.operation.endpoint);
    let mut placed = Vec::new();
    for reading in survey.readings.iter().filter(is_new) {
        let action = Action::single(reading);
        let name = on_demand.name(&action, &survey.resources);
        let Some(row) = super::rows(&action, &name, &survey, &draft).pop() else { continue };
        let mut overflow = outline::action(&[&row]);
        settings::add_to(&mut overflow, api, &|read| is_served(api, map, read));
        let offers = hosts.iter_mut().rev().filter_map(|it| Some((it.kinship(reading, map)?, it)));
        let Some((_, host)) = offers.max_by_key(|(kinship, _)| *kinship) else {
            placed.push(Placed::OnDemand(overflow));
            continue;
        };
        let is_of_area = |it: &&Reading<'_>| survey.area(&Action::single(it)) == row.area;
        let short = host.residents.iter().all(is_of_area).then(|| row.short_name());
        let name = host.namer.first_free(short.into_iter().chain([name]).collect(), reading);
        let area = overflow.area.clone().filter(|_| !map.on_demand.is_empty());
        let (tool, action) =
            (host.tool.name.clone(), map::Action { name, area, ..overflow.clone() });
        placed.push(Placed::Resident { tool, action, overflow: Box::new(overflow) });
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
        let actions = tool.actions.iter().filter(|action| !action.is_job());
        let placements = actions.flat_map(|it| std::iter::repeat(it).zip(&it.placements));
        let effect = placements.clone().find_map(|(action, placement)| {
            let layers = Layers { tool: Some(tool), ..Layers::of(map) }.at(action, placement);
            let locked = lock.operations.get(&placement.endpoint).map(|locked| locked.effect);
            let inferred = readings.get(&placement.endpoint).map(|reading| reading.clues.effect);
            layers.find(|set| set.effect).or(locked).or(inferred)
        })?;
        let residents = placements.filter_map(|(_, it)| readings.get(&it.endpoint).copied());
        let namer = Namer::avoiding(&tool.actions);
        Some(Self { tool, access: effect.access(), residents: residents.collect(), namer })
    }

    /// How close `reading` is to what the tool holds, if it belongs there at all.
    fn kinship(&self, reading: &Reading<'_>, map: &Map) -> Option<(usize, usize)> {
        let (effect, tag) = (reading.clues.effect, reading.clues.tag());
        let would_mislabel = self.tool.settings.effect.is_some_and(|set| set != effect);
        // Where not everything is resident, a newcomer must be wanted as much as one that is.
        let earns_it = map.on_demand.is_empty()
            || self.residents.iter().any(|resident| reading.weight >= resident.weight);
        let is_current = !reading.clues.operation.deprecated;
        let fits = effect.access() == self.access && !would_mislabel && is_current;
        let closeness = |resident: &&Reading<'_>| {
            let shares_tag = tag.is_some() && tag == resident.clues.tag();
            let nouns = resident.phrase.trail.iter().zip(&reading.phrase.trail);
            2 * nouns.take_while(|(one, other)| one == other).count() + usize::from(shares_tag)
        };
        let closest = self.residents.iter().map(closeness).max()?;
        (fits && earns_it && closest > 0).then_some((closest, self.residents.len()))
    }
}
