//! Accounts for every operation: placed, excluded with a reason, or reported as neither.

use std::collections::{BTreeMap, HashSet};

use toolfold_runtime::surface::{Endpoint, Exclusion};
use toolfold_runtime::tooling::template;
use wildmatch::WildMatchPattern;

use crate::api::{Api, Operation};
use crate::diagnostic::Diagnostic;
use crate::map::{Exclude, Lock, Map, Pattern, Placement};
use crate::text::prose;

/// A suggestion costs a pass over the API, so a map for quite another API gets only a few.
const MAX_SUGGESTIONS: usize = 20;
const MAX_NAMED: usize = 3;

/// The operations that are excluded, and those of which the map says nothing.
pub(super) fn account(
    api: &Api,
    map: &Map,
    problems: &mut Vec<Diagnostic>,
) -> (Vec<Exclusion>, Vec<Endpoint>) {
    let unknown = map.placements().filter(|placement| api.operation(&placement.endpoint).is_none());
    problems.extend(unknown.enumerate().map(|(earlier, it)| unknown_operation(api, it, earlier)));
    let placed: HashSet<&Endpoint> =
        map.placements().map(|placement| &placement.endpoint).collect();
    let (mut excluded, mut unplaced) = (api.unreadable.clone(), Vec::new());
    for operation in api.operations.iter().filter(|operation| !placed.contains(&operation.endpoint))
    {
        let endpoint = operation.endpoint.clone();
        match excluding(api, map, operation) {
            Some(exclude) => {
                excluded.push(Exclusion { operation: endpoint, reason: exclude.reason.clone() })
            }
            None => unplaced.push(endpoint),
        }
    }
    problems.extend(map.exclude.iter().filter_map(|exclude| idle_pattern(api, exclude)));
    problems.extend(unplaced_warning(&unplaced).map(|warning| warning.at(map.origin.clone())));
    (excluded, unplaced)
}

/// The excluded operations for the lock. One that is gone stays while it may be among the unplaced.
pub(super) fn remembered(
    api: &Api,
    lock: &Lock,
    excluded: &[Exclusion],
    unplaced: &[Endpoint],
) -> BTreeMap<Endpoint, Option<String>> {
    let mut remembered = lock.excluded.clone();
    remembered.retain(|endpoint, _| !unplaced.is_empty() && !api.has(endpoint));
    let operations = excluded.iter().filter_map(|it| api.operation(&it.operation));
    remembered.extend(operations.map(|it| (it.endpoint.clone(), it.id.clone())));
    remembered
}

/// The tag that excludes each operation. One that has lost it keeps its entry until it is placed.
pub(super) fn by_tag(
    api: &Api,
    map: &Map,
    lock: &Lock,
    unplaced: &[Endpoint],
) -> BTreeMap<Endpoint, String> {
    let mut tags = lock.excluded_by_tag.clone();
    tags.retain(|endpoint, _| unplaced.contains(endpoint));
    tags.extend(api.operations.iter().filter_map(|it| match &excluding(api, map, it)?.pattern {
        Pattern::Tag(tag) => Some((it.endpoint.clone(), tag.clone())),
        Pattern::Glob(_) => None,
    }));
    tags
}

/// All that the API has and no action runs.
pub(super) fn unserved(
    api: &Api,
    excluded: &[Exclusion],
    unplaced: Vec<Endpoint>,
) -> Vec<Endpoint> {
    let any_method = |path: &String| Endpoint { method: "*".into(), path: path.clone() };
    let excluded = excluded.iter().map(|it| it.operation.clone());
    excluded.chain(unplaced).chain(api.unreadable_paths.iter().map(any_method)).collect()
}

/// The first of the map's exclusions that holds for an operation which is not placed.
pub(crate) fn excluding<'m>(api: &Api, map: &'m Map, operation: &Operation) -> Option<&'m Exclude> {
    map.exclude.iter().find(|exclude| holds(api, exclude, operation))
}

/// The same for one that is placed. A pattern for everything can only mean all the rest.
pub(crate) fn overruling<'m>(
    api: &Api,
    map: &'m Map,
    operation: &Operation,
) -> Option<&'m Exclude> {
    let is_for_the_rest = |it: &Exclude| it.pattern.to_string().chars().all(|c| "* /".contains(c));
    map.exclude.iter().find(|it| !is_for_the_rest(it) && holds(api, it, operation))
}

fn holds(api: &Api, exclude: &Exclude, operation: &Operation) -> bool {
    let fits = |pattern: &Pattern| matches(pattern, &operation.endpoint, &operation.tags);
    // A slip in the spelling must not leave the operation that was meant in reach.
    let is_meant = || match &exclude.pattern {
        Pattern::Glob(glob) => {
            let (method, path) = glob.split_once(' ').unwrap_or(("*", glob));
            let stem = path.split(['*', '{', ':']).next().unwrap_or_default().trim_end_matches('/');
            (method == "*" || method == operation.endpoint.method)
                && operation
                    .endpoint
                    .path
                    .get(..stem.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(stem))
                && WildMatchPattern::<'*', '\0'>::new(&outline(path))
                    .matches(&outline(&operation.endpoint.path))
                && is_idle(api, &exclude.pattern)
        }
        Pattern::Tag(_) => false,
    };
    (fits(&exclude.pattern) || is_meant()) && !exclude.except.iter().any(fits)
}

/// A path without its case, its last slash and the names of its parameters.
fn outline(path: &str) -> String {
    let unnamed = |segment: &str| match segment.starts_with(':') {
        true => "{}".into(),
        false => template::fill(segment, |_| "{}"),
    };
    path.to_lowercase().trim_end_matches('/').split('/').map(unnamed).collect::<Vec<_>>().join("/")
}

pub(crate) fn matches(pattern: &Pattern, endpoint: &Endpoint, tags: &[String]) -> bool {
    match pattern {
        Pattern::Tag(tag) => tags.iter().any(|own| own.eq_ignore_ascii_case(tag)),
        Pattern::Glob(glob) => {
            let (method, path) = glob.split_once(' ').unwrap_or(("*", glob));
            (method == "*" || method.eq_ignore_ascii_case(&endpoint.method))
                && matches_path(path.trim_start(), &endpoint.path)
        }
    }
}

fn matches_path(glob: &str, path: &str) -> bool {
    match glob.split_once('*') {
        // A question mark is part of some paths, so only the star is wild.
        Some((start, _)) => {
            path.starts_with(start) && WildMatchPattern::<'*', '\0'>::new(glob).matches(path)
        }
        None => glob == path,
    }
}

fn is_idle(api: &Api, pattern: &Pattern) -> bool {
    let readable =
        api.operations.iter().map(|operation| (&operation.endpoint, operation.tags.as_slice()));
    let unreadable = api.unreadable.iter().map(|unreadable| (&unreadable.operation, [].as_slice()));
    !readable.chain(unreadable).any(|(endpoint, tags)| matches(pattern, endpoint, tags))
}

fn idle_pattern(api: &Api, exclude: &Exclude) -> Option<Diagnostic> {
    is_idle(api, &exclude.pattern).then(|| {
        let message = match &exclude.pattern {
            Pattern::Glob(glob) => format!("no operation matches `{glob}`"),
            Pattern::Tag(tag) => format!("no operation has the tag `{tag}`"),
        };
        Diagnostic::warning("unused-exclude", message)
            .at(exclude.origin.clone())
            .remedy("correct the pattern, or remove it")
    })
}

fn unplaced_warning(unplaced: &[Endpoint]) -> Option<Diagnostic> {
    let named = prose::first_few(unplaced, MAX_NAMED);
    (!named.is_empty()).then(|| {
        let message = format!("not in the map, and so not exposed: {}", prose::list(&named));
        Diagnostic::warning("unplaced-operation", message)
            .remedy("run `toolfold sync` on the map, or add a pattern under `exclude`")
    })
}

/// The error for a placement that names no operation, with `earlier` such before it.
fn unknown_operation(api: &Api, placement: &Placement, earlier: usize) -> Diagnostic {
    let wanted = &placement.endpoint;
    let problem =
        |message| Diagnostic::error("unknown-operation", message).at(placement.origin.clone());
    if api.has(wanted) {
        let unreadable = api.unreadable.iter().find(|unreadable| unreadable.operation == *wanted);
        let reason = unreadable.map_or("its path leads to no operations", |it| &it.reason);
        return problem(format!("`{wanted}` cannot be read from the spec: {reason}"))
            .remedy("mend the spec, with an overlay if it is not yours, or take the operation out of the map");
    }
    let known = api.operations.iter().map(|operation| operation.endpoint.to_string());
    let nearest =
        (earlier < MAX_SUGGESTIONS).then(|| prose::nearest(&wanted.to_string(), known)).flatten();
    let guess = nearest.map(|nearest| format!("did you mean `{nearest}`? ")).unwrap_or_default();
    problem(format!("the spec has no operation `{wanted}`"))
        .remedy(format!("{guess}If the spec has changed, run `toolfold sync` on the map"))
}
