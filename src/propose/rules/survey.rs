//! What each operation does, to which resource.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::clues::Clues;
use super::phrase::Phrase;
use super::resources::{Resources, root};
use super::route::Route;
use super::{areas, command, nouns, preference, rank};
use crate::api::Api;
use crate::infer::snake;
use crate::propose::exclude;

/// An API as the proposer sees it.
pub(super) struct Survey<'a> {
    pub resources: Resources,
    /// The tags that tell one part of the API from others, each as a name.
    pub tags: HashMap<&'a String, String>,
    /// The operations that can be called, the most wanted first.
    pub readings: Vec<Reading<'a>>,
}

pub(super) struct Reading<'a> {
    pub clues: Clues<'a>,
    pub route: Route,
    pub phrase: Phrase,
    /// What it may be called as an action by itself, the best first.
    pub names: Vec<String>,
    /// In proportion to how often it is asked for.
    pub weight: f64,
}

impl<'a> Survey<'a> {
    pub fn of(api: &'a Api) -> Self {
        let callable = api.operations.par_iter().filter(|it| exclude::reason(it).is_none());
        let clues: Vec<Clues<'a>> = callable.map(Clues::of).collect();
        let routes = routes(&clues);
        let resources = Resources::of(&routes);
        let readings = clues.into_par_iter().zip(routes).map(|(clues, route)| {
            let phrase = Phrase::of(&clues, &route);
            Reading { clues, route, phrase, names: Vec::new(), weight: 0.0 }
        });
        let mut readings: Vec<Reading<'a>> = readings.collect();
        readings.iter_mut().for_each(|reading| reading.rehome(&resources));
        preference::order(&mut readings, &resources);
        rank::rank(api, &mut readings, &resources);
        Self { resources, tags: areas::tags(&readings), readings }
    }
}

impl Reading<'_> {
    /// Files `/customers/{id}/orders` under orders, where orders have a home of their own.
    fn rehome(&mut self, resources: &Resources) {
        let entity = self.clues.operation.response.entity.as_deref().map(snake);
        let Self { route, phrase, .. } = self;
        let Some((last, parents)) = route.steps.split_last() else { return };
        let Some(home) = resources.homes.get(&last.noun).filter(|it| it.len() <= 2) else { return };
        let is_main = resources.size(home) >= 3 && resources.is_thing(root(home));
        // `/archived/orders` are other orders, and not those of some owner.
        let has_owner = route.is_own || parents.iter().all(|parent| parent.is_identified);
        let is_plain = phrase.rest.is_empty() && matches!(phrase.verb.as_str(), "list" | "create");
        let is_stray = phrase.trail.len() <= 2 && !resources.is_thing(&phrase.trail);
        // Nor is a reply that is called `CustomerOrder` a plain order.
        let is_alike = entity.is_none_or(|entity| {
            let mut owners = parents.iter().filter(|it| !home.contains(&it.noun));
            entity.contains(&last.noun) && !owners.any(|owner| entity.contains(&owner.noun))
        });
        if last.is_plural() && is_main && has_owner && is_plain && is_stray && is_alike {
            phrase.trail.clone_from(home);
        }
    }
}

fn routes(clues: &[Clues<'_>]) -> Vec<Route> {
    let mut routes: Vec<Route> = clues.par_iter().map(|it| Route::of(it.operation)).collect();
    nouns::respell(&mut routes, clues);
    let picked: HashSet<_> = routes.iter().filter(|it| it.picks_one()).map(Route::nouns).collect();
    let gets = routes.iter().zip(clues).filter(|(_, clues)| clues.method() == "GET");
    let fetched: HashSet<_> = gets.map(|(route, _)| route.nouns()).collect();
    let parents: HashSet<_> =
        routes.iter().flat_map(|it| it.nouns().into_iter().rev().skip(1)).collect();
    let is_rpc = routes.iter().filter(|route| route.is_method()).count() * 2 > routes.len();
    routes.par_iter_mut().zip(clues).for_each(|(route, clues)| {
        let nouns = route.nouns();
        route.has_items = picked.contains(&nouns);
        route.is_parent = nouns.last().is_some_and(|noun| parents.contains(noun));
        route.is_fetched = fetched.contains(&nouns);
        command::extract(route, clues, is_rpc);
    });
    nouns::split_compounds(&mut routes);
    while nouns::drop_scope(&mut routes) {}
    routes
}
