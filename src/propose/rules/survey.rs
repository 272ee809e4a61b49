//! What each operation does, to which resource.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::command::{self, Context};
use super::phrase::{Phrase, is_preflight};
use super::resources::{Resources, Trail};
use super::route::Route;
use super::stated::Stated;
use super::{nouns, own_name, rank};
use crate::api::{Api, Operation};
use crate::infer::{self, Inferred, Wording, snake};
use crate::propose::exclude;

/// An API as the proposer sees it.
pub(super) struct Survey<'a> {
    pub resources: Resources,
    /// The operations that can be called, the most wanted first.
    pub readings: Vec<Reading<'a>>,
}

pub(super) struct Reading<'a> {
    pub operation: &'a Operation,
    pub inferred: Inferred,
    pub route: Route,
    pub phrase: Phrase,
    pub stated: Option<Stated>,
    /// A name in the API's own words, if that is better than the phrase.
    pub own_name: Option<String>,
    /// In proportion to how often it is asked for.
    pub weight: f64,
}

type Worded<'a> = (&'a Operation, Inferred, Wording);

impl<'a> Survey<'a> {
    pub fn of(api: &'a Api) -> Self {
        let callable =
            api.operations.par_iter().filter(|operation| exclude::reason(operation).is_none());
        let worded: Vec<Worded<'a>> = callable
            .map(|operation| {
                let wording = Wording::of(operation);
                (operation, infer::effect_by(operation, &wording), wording)
            })
            .collect();
        let mut routes = routes(&worded);
        let operations: Vec<&Operation> = worded.iter().map(|(operation, ..)| *operation).collect();
        nouns::even_out(&mut routes, &operations);
        let resources = Resources::of(&routes);
        let mut readings: Vec<Reading<'a>> = (worded.into_par_iter().zip(routes))
            .map(|((operation, inferred, wording), route)| Reading {
                phrase: Phrase::of(operation, &route, &wording, inferred.effect),
                stated: Stated::of(operation).filter(|_| !is_preflight(operation)),
                own_name: None,
                operation,
                inferred,
                route,
                weight: 0.0,
            })
            .collect();
        rehome(&mut readings, &resources);
        own_name::choose(&mut readings, &resources);
        rank::rank(&mut readings, &resources);
        Self { resources, readings }
    }
}

impl Reading<'_> {
    /// Whether the name of its reply's schema says that it is a `noun`, and no special kind of one.
    pub fn returns_a(&self, noun: &str) -> bool {
        let mut owners = self
            .route
            .steps
            .iter()
            .filter(|step| !self.phrase.trail.contains(&step.noun) && step.noun != noun);
        let entity = self.operation.response.entity.as_deref().map(snake).unwrap_or_default();
        entity.contains(noun) && !owners.any(|owner| entity.contains(&owner.noun))
    }
}

fn routes(worded: &[Worded<'_>]) -> Vec<Route> {
    let mut routes: Vec<Route> =
        worded.par_iter().map(|(operation, ..)| Route::of(operation)).collect();
    let mut with_items = HashSet::new();
    let mut fetched = HashSet::new();
    let mut parents = HashSet::new();
    for (route, (operation, ..)) in routes.iter().zip(worded) {
        if route.steps.last().is_some_and(|step| step.is_identified) {
            with_items.insert(route.nouns());
        }
        if operation.endpoint.method == "GET" {
            fetched.insert(route.nouns());
        }
        parents.extend(route.steps.iter().rev().skip(1).map(|step| step.noun.clone()));
    }
    let is_rpc = routes.iter().filter(|route| route.is_method()).count() * 2 > routes.len();
    for (route, (operation, inferred, wording)) in routes.iter_mut().zip(worded) {
        let nouns = route.nouns();
        route.has_items = with_items.contains(&nouns);
        let context = Context {
            operation,
            wording,
            effect: inferred.effect,
            is_rpc,
            is_fetched: fetched.contains(&nouns),
            is_parent: nouns.last().is_some_and(|noun| parents.contains(noun)),
        };
        command::extract(route, &context);
    }
    routes
}

/// Files `/customers/{id}/orders` under orders, where orders have a home of their own.
fn rehome(readings: &mut [Reading<'_>], resources: &Resources) {
    let mut entities: HashMap<Trail, HashSet<&String>> = HashMap::new();
    for reading in readings.iter() {
        let known = entities.entry(reading.phrase.trail.clone()).or_default();
        known.extend(&reading.operation.response.entity);
    }
    for reading in readings {
        let Some(home) = home_of_a_stray(reading, resources) else {
            continue;
        };
        let is_at_home =
            |entity: &String| entities.get(home).is_some_and(|known| known.contains(entity));
        let entity = reading.operation.response.entity.as_ref();
        let trail = std::mem::replace(&mut reading.phrase.trail, home.clone());
        if !entity.is_none_or(is_at_home)
            && !home.last().is_some_and(|noun| reading.returns_a(noun))
        {
            reading.phrase.trail = trail;
        }
    }
}

/// Where the things live that `reading` lists or creates, if that is somewhere else.
fn home_of_a_stray<'r>(reading: &Reading<'_>, resources: &'r Resources) -> Option<&'r Trail> {
    let phrase = &reading.phrase;
    let (last, parents) = reading.route.steps.split_last()?;
    // `/archived/orders` are other orders, and not those of some owner.
    let has_owner = reading.route.is_own || parents.iter().all(|parent| parent.is_identified);
    let is_stray = has_owner
        && phrase.trail.len() <= 2
        && !resources.is_thing(&phrase.trail)
        && last.is_plural()
        && phrase.rest.is_empty()
        && matches!(phrase.verb.as_str(), "list" | "create");
    resources
        .home(&last.noun)
        .filter(|home| is_stray && home.len() <= 2 && resources.size(home) >= 3)
}
