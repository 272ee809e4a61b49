//! What each operation does, to which resource.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::Effect;

use super::resources::{Resources, Trail};
use super::route::{Company, Route, Step};
use super::vocabulary::{MANY, MASS_NOUNS, PREPOSITIONS, many, one, plain_verb};
use super::{exclude, importance};
use crate::api::{Api, Operation};
use crate::infer::{self, Inferred, Lexicon, Verb, Wording, snake, words};

/// The root under which paths that open with a reading verb are filed.
pub(super) const SEARCH: &str = "search";
static SEARCHES: Lexicon = Lexicon::new("autocomplete discover find lookup search");

/// An API as the proposer sees it.
pub(super) struct Survey<'a> {
    pub api: &'a Api,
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

/// The parts of an action's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Deed {
    pub verb: String,
    pub trail: Trail,
    /// The last noun of the trail, in the number that the verb asks for.
    pub object: String,
    /// The rest of a command, as `purpose` is of `setPurpose`.
    pub rest: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn of(api: &'a Api) -> Self {
        let callable = api
            .operations
            .iter()
            .filter(|operation| exclude::reason(operation).is_none());
        let read: Vec<_> = callable
            .map(|operation| (operation, infer::effect(operation), Wording::of(operation)))
            .collect();
        let mut routes = routes(&read);
        let resources = Resources::of(&mut routes);
        let mut outlines: Vec<Outline<'a>> = (read.into_iter().zip(routes))
            .map(|((operation, inferred, wording), route)| Outline {
                deed: Deed::of(operation, &route, &wording, inferred.effect),
                operation,
                inferred,
                route,
                importance: 0.0,
            })
            .collect();
        rehome(&mut outlines, &resources);
        importance::rank(&mut outlines, &resources);
        Self {
            api,
            resources,
            outlines,
        }
    }
}

fn routes(read: &[(&Operation, Inferred, Wording)]) -> Vec<Route> {
    let mut routes: Vec<Route> = read
        .iter()
        .map(|(operation, ..)| Route::of(operation))
        .collect();
    let mut with_items = HashSet::new();
    let mut with_reads = HashSet::new();
    for (route, (operation, ..)) in routes.iter().zip(read) {
        if route.steps.last().is_some_and(|step| step.is_identified) {
            with_items.insert(route.nouns());
        }
        if operation.endpoint.method == "GET" {
            with_reads.insert(route.nouns());
        }
    }
    for (route, (operation, inferred, wording)) in routes.iter_mut().zip(read) {
        let nouns = route.nouns();
        if inferred.effect == Effect::Read
            && nouns.len() > 1
            && nouns.first().is_some_and(|first| SEARCHES.has(first))
        {
            route.command = vec![route.steps.remove(0).noun];
            route.steps.insert(0, Step::new(SEARCH.to_owned()));
            continue;
        }
        let company = Company {
            has_items: with_items.contains(&nouns),
            is_read: with_reads.contains(&nouns),
        };
        route.find_command(operation, wording, inferred.effect, company);
        route.find_subject(operation);
    }
    routes
}

impl Deed {
    fn of(operation: &Operation, route: &Route, wording: &Wording, effect: Effect) -> Self {
        let fallback = Step::new("record".to_owned());
        let last = route.steps.last().unwrap_or(&fallback);
        let (manner, mut rest): (Vec<_>, Vec<_>) = route
            .command
            .iter()
            .skip(1)
            .cloned()
            .partition(|word| MANY.has(word));
        let verb = match route.command.first() {
            Some(command) => plain_verb(command).to_owned(),
            None if effect == Effect::Read => reading_verb(operation, last, wording).to_owned(),
            None => writing_verb(operation, wording, effect),
        };
        // `UserService/GetUser` names its object twice.
        let repeated = (1..=rest.len()).find(|length| {
            rest.get(..*length)
                .is_some_and(|run| one(&run.join("_")) == last.noun)
        });
        rest.drain(..repeated.unwrap_or(0));
        let has_own_object = rest.first().is_some_and(|word| !PREPOSITIONS.has(word));
        let is_said_of_many = || {
            last.is_plural()
                && words(&operation.summary)
                    .iter()
                    .any(|word| last.spelling.ends_with(word.as_str()) && infer::is_plural(word))
        };
        let object = match verb.as_str() {
            _ if has_own_object => last.noun.clone(),
            _ if MASS_NOUNS.has(&last.spelling) => last.spelling.clone(),
            _ if last.is_identified && !(verb == "list" && route.command.is_empty()) => {
                last.noun.clone()
            }
            "list" | "search" | "discover" | "find" | "count" | "prune"
                if !route.command.is_empty() =>
            {
                many(&last.noun)
            }
            _ if !manner.is_empty() || is_said_of_many() => many(&last.noun),
            _ if effect == Effect::Create || !route.command.is_empty() => last.noun.clone(),
            _ => last.spelling.clone(),
        };
        Self {
            verb: manner
                .into_iter()
                .chain([verb])
                .collect::<Vec<_>>()
                .join("_"),
            trail: route.nouns(),
            object,
            rest,
        }
    }
}

fn reading_verb<'w>(operation: &Operation, last: &Step, wording: &'w Wording) -> &'w str {
    let stated = wording
        .prose
        .as_ref()
        .or(wording.id.as_ref())
        .filter(|verb| verb.effect == Effect::Read);
    let stated = stated.map(|verb| plain_verb(&verb.word));
    let response = &operation.response;
    let is_collection = !last.is_identified && last.is_plural() && !MASS_NOUNS.has(&last.spelling);
    let checks = snake(&operation.summary).starts_with("check") && response.fields.is_empty();
    match stated {
        _ if operation.endpoint.method == "HEAD" || checks => "check",
        Some("list") if response.is_list || !last.is_identified => "list",
        Some(verb @ ("compare" | "download" | "render" | "validate" | "preview")) => verb,
        Some("search") if !last.is_identified => "search",
        _ if is_collection
            || response.is_list && !last.is_identified && !MASS_NOUNS.has(&last.spelling) =>
        {
            "list"
        }
        _ => "get",
    }
}

fn writing_verb(operation: &Operation, wording: &Wording, effect: Effect) -> String {
    let method = operation.endpoint.method.as_str();
    let suits = |verb: &&Verb| match method {
        "DELETE" => {
            verb.effect == Effect::Delete
                || verb.word.starts_with("un")
                || verb.word.starts_with("dis")
        }
        _ => verb.effect != Effect::Read && !matches!(verb.word.as_str(), "put" | "post"),
    };
    let stated = wording.prose.iter().chain(&wording.id).find(suits);
    let says = |word| wording.all().any(|verb| plain_verb(&verb.word) == word);
    match (stated, effect) {
        _ if wording
            .joined
            .iter()
            .any(|verb| matches!(verb.word.as_str(), "create" | "update"))
            && says("create")
            && says("update") =>
        {
            "create_or_update"
        }
        (Some(verb), _)
            if verb.is_also_noun()
                && effect == Effect::Create
                && wording.id.as_ref().is_some_and(|id| id.word == "create") =>
        {
            "create"
        }
        (Some(verb), _) => plain_verb(&verb.word),
        (None, Effect::Delete) if method == "DELETE" => "delete",
        (None, Effect::Create | Effect::Delete) => "create",
        (None, _) => "update",
    }
    .to_owned()
}

/// Files `/customers/{id}/orders` under orders, where orders have a home of their own.
fn rehome(outlines: &mut [Outline<'_>], resources: &Resources) {
    let mut entities: HashMap<Trail, HashSet<Option<String>>> = HashMap::new();
    for outline in outlines.iter() {
        let entity = outline.operation.response.entity.clone();
        entities
            .entry(outline.deed.trail.clone())
            .or_default()
            .insert(entity);
    }
    for outline in outlines {
        let deed = &mut outline.deed;
        let Some(noun) = deed.trail.last() else {
            continue;
        };
        let is_stray =
            deed.trail.len() <= 2 && !resources.is_thing(&deed.trail) && deed.rest.is_empty();
        let home = resources
            .home(noun)
            .filter(|home| home.len() <= 2 && resources.size(home) >= 3);
        let entity = &outline.operation.response.entity;
        let holds_the_same = |home: &&Trail| {
            entities
                .get(*home)
                .is_some_and(|known| known.contains(entity))
                || entity
                    .as_deref()
                    .is_none_or(|entity| snake(entity).contains(noun.as_str()))
        };
        let is_collection = outline.route.steps.last().is_some_and(Step::is_plural);
        if let Some(home) = home.filter(holds_the_same)
            && is_stray
            && is_collection
            && matches!(deed.verb.as_str(), "list" | "create")
        {
            deed.trail = home.clone();
        }
    }
}
