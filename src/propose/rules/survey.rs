//! What each operation does, to which resource.

use std::collections::HashSet;

use rayon::prelude::*;
use toolfold_runtime::surface::Effect;

use super::clues::Clues;
use super::command::{self, Context};
use super::phrase::Phrase;
use super::resources::{Resources, Trail, root};
use super::route::Route;
use super::{nouns, own_name, rank};
use crate::api::Api;
use crate::infer::snake;
use crate::propose::exclude;

/// An API as the proposer sees it.
pub(super) struct Survey<'a> {
    pub resources: Resources,
    /// The operations that can be called, the most wanted first.
    pub readings: Vec<Reading<'a>>,
}

pub(super) struct Reading<'a> {
    pub clues: Clues<'a>,
    pub route: Route,
    pub phrase: Phrase,
    /// A name in the API's own words, if that is better than the phrase.
    pub own_name: Option<String>,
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
            Reading { clues, route, phrase, own_name: None, weight: 0.0 }
        });
        let mut readings: Vec<Reading<'a>> = readings.collect();
        rehome(&mut readings, &resources);
        own_name::choose(&mut readings, &resources);
        rank::rank(&mut readings, &resources);
        Self { resources, readings }
    }
}

impl Reading<'_> {
    pub fn effect(&self) -> Effect {
        self.clues.inferred.effect
    }

    /// The name of its reply's schema.
    pub fn entity(&self) -> Option<&String> {
        self.clues.operation.response.entity.as_ref()
    }

    /// Whether the name of its reply's schema says that it is a `noun`, and no special kind of one.
    pub fn returns_a(&self, noun: &str) -> bool {
        let nouns = self.route.steps.iter().map(|step| &step.noun);
        let mut owners = nouns.filter(|it| !self.phrase.trail.contains(it) && *it != noun);
        let entity = self.entity().map(|it| snake(it)).unwrap_or_default();
        entity.contains(noun) && !owners.any(|owner| entity.contains(owner))
    }
}

fn routes(clues: &[Clues<'_>]) -> Vec<Route> {
    let mut routes: Vec<Route> = clues.par_iter().map(|it| Route::of(it.operation)).collect();
    nouns::respell(&mut routes, clues);
    let picked: HashSet<_> = routes.iter().filter(|it| it.picks_one()).map(Route::nouns).collect();
    let gets = routes.iter().zip(clues).filter(|(_, clues)| clues.method() == "GET");
    let fetched: HashSet<_> = gets.map(|(route, _)| route.nouns()).collect();
    let parents =
        routes.iter().flat_map(|it| it.nouns().into_iter().rev().skip(1)).collect::<HashSet<_>>();
    let is_rpc = routes.iter().filter(|route| route.is_method()).count() * 2 > routes.len();
    routes.par_iter_mut().zip(clues).for_each(|(route, clues)| {
        let nouns = route.nouns();
        route.has_items = picked.contains(&nouns);
        let is_parent = nouns.last().is_some_and(|noun| parents.contains(noun));
        let context = Context { clues, is_rpc, is_fetched: fetched.contains(&nouns), is_parent };
        command::extract(route, &context);
    });
    nouns::refile(&mut routes);
    routes
}

/// Files `/customers/{id}/orders` under orders, where orders have a home of their own.
fn rehome(readings: &mut [Reading<'_>], resources: &Resources) {
    let entity = |it: &Reading<'_>| (it.phrase.trail.clone(), it.entity().cloned());
    let entities: HashSet<_> = readings.iter().map(entity).collect();
    for reading in readings {
        let Some(home) = home_of_a_stray(reading, resources) else { continue };
        let trail = std::mem::replace(&mut reading.phrase.trail, home.clone());
        let is_alike = reading.entity().is_none() || entities.contains(&entity(reading));
        if !is_alike && !home.last().is_some_and(|noun| reading.returns_a(noun)) {
            reading.phrase.trail = trail;
        }
    }
}

/// Where the things live that `reading` lists or creates, if that is somewhere else.
fn home_of_a_stray<'r>(reading: &Reading<'_>, resources: &'r Resources) -> Option<&'r Trail> {
    let Reading { route, phrase, .. } = reading;
    let (last, parents) = route.steps.split_last().filter(|(last, _)| last.is_plural())?;
    // `/archived/orders` are other orders, and not those of some owner.
    let has_owner = route.is_own || parents.iter().all(|parent| parent.is_identified);
    let is_plain = phrase.rest.is_empty() && matches!(phrase.verb.as_str(), "list" | "create");
    let is_stray = phrase.trail.len() <= 2 && !resources.is_thing(&phrase.trail);
    let home = resources.home(&last.noun).filter(|it| it.len() <= 2 && resources.size(it) >= 3);
    home.filter(|home| has_owner && is_plain && is_stray && resources.is_thing(root(home)))
}
