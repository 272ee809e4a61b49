//! What each operation does, to which resource.

use std::collections::{HashMap, HashSet};

use super::command::{self, Context};
use super::deed::Deed;
use super::resources::{Resources, Trail};
use super::route::Route;
use super::{exclude, importance};
use crate::api::{Api, Operation};
use crate::infer::{self, Inferred, Wording, snake};

/// An API as the proposer sees it.
pub(super) struct Survey<'a> {
    pub resources: Resources,
    /// The operations that can be called, the most important first.
    pub outlines: Vec<Outline<'a>>,
}

pub(super) struct Outline<'a> {
    pub operation: &'a Operation,
    pub inferred: Inferred,
    pub route: Route,
    pub deed: Deed,
    /// From 0 to 1.
    pub importance: f64,
}

type Reading<'a> = (&'a Operation, Inferred, Wording);

impl<'a> Survey<'a> {
    pub fn of(api: &'a Api) -> Self {
        let callable =
            api.operations.iter().filter(|operation| exclude::reason(operation).is_none());
        let readings: Vec<Reading<'a>> = callable
            .map(|operation| {
                let wording = Wording::of(operation);
                (operation, infer::effect_by(operation, &wording), wording)
            })
            .collect();
        let mut routes = routes(&readings);
        let resources = Resources::of(&mut routes);
        let mut outlines: Vec<Outline<'a>> = (readings.into_iter().zip(routes))
            .map(|((operation, inferred, wording), route)| Outline {
                deed: Deed::of(operation, &route, &wording, inferred.effect),
                operation,
                inferred,
                route,
                importance: 0.0,
            })
            .collect();
        rehome(&mut outlines, &resources);
        importance::rank(&mut outlines, &resources, api);
        Self { resources, outlines }
    }
}

impl Outline<'_> {
    /// Whether the name of its reply's schema says that it is a `noun`, and no special kind of one.
    pub fn returns_a(&self, noun: &str) -> bool {
        let mut owners = self
            .route
            .steps
            .iter()
            .filter(|step| !self.deed.trail.contains(&step.noun) && step.noun != noun);
        let entity = self.operation.response.entity.as_deref().map(snake).unwrap_or_default();
        entity.contains(noun) && !owners.any(|owner| entity.contains(&owner.noun))
    }
}

fn routes(readings: &[Reading<'_>]) -> Vec<Route> {
    let mut routes: Vec<Route> =
        readings.iter().map(|(operation, ..)| Route::of(operation)).collect();
    let mut with_items = HashSet::new();
    let mut fetched = HashSet::new();
    let mut parents = HashSet::new();
    for (route, (operation, ..)) in routes.iter().zip(readings) {
        if route.steps.last().is_some_and(|step| step.is_identified) {
            with_items.insert(route.nouns());
        }
        if operation.endpoint.method == "GET" {
            fetched.insert(route.nouns());
        }
        parents.extend(route.steps.iter().rev().skip(1).map(|step| step.noun.clone()));
    }
    for (route, (operation, inferred, wording)) in routes.iter_mut().zip(readings) {
        let nouns = route.nouns();
        let context = Context {
            operation,
            wording,
            effect: inferred.effect,
            has_items: with_items.contains(&nouns),
            is_fetched: fetched.contains(&nouns),
            is_parent: nouns.last().is_some_and(|noun| parents.contains(noun)),
        };
        command::extract(route, &context);
    }
    routes
}

/// Files `/customers/{id}/orders` under orders, where orders have a home of their own.
fn rehome(outlines: &mut [Outline<'_>], resources: &Resources) {
    let mut entities: HashMap<Trail, HashSet<&String>> = HashMap::new();
    for outline in outlines.iter() {
        let known = entities.entry(outline.deed.trail.clone()).or_default();
        known.extend(&outline.operation.response.entity);
    }
    for outline in outlines {
        let Some(home) = home_of_a_stray(outline, resources) else {
            continue;
        };
        let is_at_home =
            |entity: &String| entities.get(home).is_some_and(|known| known.contains(entity));
        let entity = outline.operation.response.entity.as_ref();
        let trail = std::mem::replace(&mut outline.deed.trail, home.clone());
        if !entity.is_none_or(is_at_home)
            && !home.last().is_some_and(|noun| outline.returns_a(noun))
        {
            outline.deed.trail = trail;
        }
    }
}

/// Where the things live that `outline` lists or creates, if that is somewhere else.
fn home_of_a_stray<'r>(outline: &Outline<'_>, resources: &'r Resources) -> Option<&'r Trail> {
    let deed = &outline.deed;
    let last = outline.route.steps.last()?;
    let is_stray = deed.trail.len() <= 2
        && !resources.is_thing(&deed.trail)
        && last.is_plural()
        && deed.rest.is_empty()
        && matches!(deed.verb.as_str(), "list" | "create");
    resources
        .home(&last.noun)
        .filter(|home| is_stray && home.len() <= 2 && resources.size(home) >= 3)
}
