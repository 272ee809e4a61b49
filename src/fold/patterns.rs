//! Tells which operations a pattern of the map names.

use itertools::Itertools;
use toolfold_runtime::surface::{Effect, Endpoint};
use toolfold_runtime::tooling::template;
use wildmatch::WildMatchPattern;

use crate::api::{Api, Operation};
use crate::infer;
use crate::map::{Exclude, Layers, Map, Pattern};

/// A question mark is part of some paths, so only the star is wild.
type Glob = WildMatchPattern<'*', '\0'>;

/// The first of the map's exclusions that holds for an operation which is not placed.
pub(crate) fn excluding<'m>(api: &Api, map: &'m Map, operation: &Operation) -> Option<&'m Exclude> {
    map.exclude.iter().find(|exclude| holds(api, exclude, operation, None))
}

/// The same for one that is placed, with the effect that the map or the lock gives it. A pattern
/// for everything can only mean all the rest.
pub(crate) fn overruling<'m>(
    api: &Api,
    map: &'m Map,
    placed: &Operation,
    effect: Option<Effect>,
) -> Option<&'m Exclude> {
    let is_for_the_rest = |it: &Exclude| it.pattern.to_string().chars().all(|c| "* /".contains(c));
    map.exclude.iter().find(|it| !is_for_the_rest(it) && holds(api, it, placed, effect))
}

fn holds(api: &Api, exclude: &Exclude, operation: &Operation, effect: Option<Effect>) -> bool {
    let Exclude { pattern, except, .. } = exclude;
    let fits = |pattern: &Pattern| match (pattern, effect) {
        (Pattern::Effect(wanted), Some(effect)) => *wanted == effect,
        _ => matches(pattern, operation),
    };
    // A slip in the spelling must not leave the operation that was meant in reach.
    let is_meant = || nearly_matches(pattern, &operation.endpoint) && is_unused(api, pattern);
    (fits(pattern) || is_meant()) && !except.iter().any(fits)
}

pub(crate) fn matches(pattern: &Pattern, operation: &Operation) -> bool {
    match pattern {
        Pattern::Tag(tag) => operation.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)),
        Pattern::Effect(effect) => infer::effect(operation) == *effect,
        Pattern::Glob(_) => matches_endpoint(pattern, &operation.endpoint),
    }
}

/// For an operation of which nothing else is known.
pub(crate) fn matches_endpoint(pattern: &Pattern, endpoint: &Endpoint) -> bool {
    let Some(glob) = path_for(pattern, endpoint) else { return false };
    // Most paths differ at their start, which is quicker to see.
    let start = glob.split('*').next().unwrap_or_default();
    endpoint.path.starts_with(start) && Glob::new(glob).matches(&endpoint.path)
}

/// The path of a glob whose method is that of `endpoint`.
fn path_for<'p>(pattern: &'p Pattern, endpoint: &Endpoint) -> Option<&'p str> {
    let Pattern::Glob(glob) = pattern else { return None };
    let (method, path) = glob.split_once(' ').unwrap_or(("*", glob));
    (method == "*" || method.eq_ignore_ascii_case(&endpoint.method)).then(|| path.trim_start())
}

fn nearly_matches(pattern: &Pattern, endpoint: &Endpoint) -> bool {
    let Some(glob) = path_for(pattern, endpoint) else { return false };
    let stem = glob.split(['*', '{', ':']).next().unwrap_or_default().trim_end_matches('/');
    endpoint.path.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
        && Glob::new(&outline(glob)).matches(&outline(&endpoint.path))
}

/// A path without its case, its last slash and the names of its parameters.
fn outline(path: &str) -> String {
    let unnamed = |segment: &str| match segment.starts_with(':') {
        true => "{}".into(),
        false => template::fill(segment, |_| "{}"),
    };
    path.to_lowercase().trim_end_matches('/').split('/').map(unnamed).join("/")
}

pub(super) fn is_unused(api: &Api, pattern: &Pattern) -> bool {
    !api.operations.iter().any(|it| matches(pattern, it))
        && !api.unreadable.iter().any(|it| matches_endpoint(pattern, &it.operation))
}

/// Whether `map` serves an operation, or will once `sync` has placed it.
pub(crate) fn is_served(api: &Api, map: &Map, operation: &Operation) -> bool {
    match Layers::of_placements(map).find(|(it, _)| it.endpoint == operation.endpoint) {
        Some((_, layers)) => overruling(api, map, operation, layers.find(|it| it.effect)).is_none(),
        None => excluding(api, map, operation).is_none(),
    }
}
