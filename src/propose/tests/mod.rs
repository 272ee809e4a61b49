//! Small APIs, and what is proposed for them.

mod naming;
mod packing;

use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Endpoint};
use toolfold_runtime::tooling::template;

use super::{Placed, outline, pack, place, propose};
use crate::api::Api;
use crate::fold::{Draft, fold, listing_tokens};
use crate::map::{Action, Budget, Lock, Map, Tool};

/// An API of one operation a line: `METHOD /path | summary | operationId, or further members as JSON`.
pub(crate) fn api(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Api {
    let mut paths = json!({});
    for line in lines {
        let mut parts = line.as_ref().split('|').map(str::trim);
        let endpoint: Endpoint = parts.next().unwrap().parse().unwrap();
        let parameters = template::variables(&endpoint.path)
            .map(|name| json!({"name": name, "in": "path", "required": true}));
        let mut operation = json!({
            "summary": parts.next().unwrap_or_default(),
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": {"200": {"description": "OK"}},
        });
        let extra: Value = match parts.next().unwrap_or("{}") {
            members if members.starts_with('{') => serde_json::from_str(members).unwrap(),
            id => json!({"operationId": id}),
        };
        operation.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        paths[&endpoint.path][endpoint.method.to_lowercase()] = operation;
    }
    let spec =
        json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"}, "paths": paths});
    crate::spec::from_text(&spec.to_string())
}

/// The five usual operations on the collection at `path`.
fn crud(path: &str) -> Vec<String> {
    let item = format!("{path}/{{id}}");
    let all = [("GET", path), ("POST", path), ("GET", &item), ("PATCH", &item), ("DELETE", &item)];
    all.map(|(method, path)| format!("{method} {path}")).into()
}

fn with(mut lines: Vec<String>, more: &[&str]) -> Vec<String> {
    lines.extend(more.iter().map(ToString::to_string));
    lines
}

/// Proposes a map, and checks that it folds whole and within its budget.
#[track_caller]
fn proposed_within(api: &Api, budget: Budget) -> Map {
    let map = propose(api, budget).unwrap();
    let folded = fold(api, &map, &Lock::default()).unwrap();
    assert_eq!(folded.warnings, []);
    assert!(folded.surface.tools.len() <= budget.max_tools);
    assert!(listing_tokens(&folded.surface.tools) <= budget.max_tokens);
    map
}

#[track_caller]
fn proposed(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Map {
    proposed_within(&api(lines), Budget::default())
}

const BUILTINS_ONLY: Budget = Budget { max_tools: 5, max_tokens: 500 };

fn action<'m>(map: &'m Map, endpoint: &str) -> (Option<&'m str>, &'m Action) {
    let holds = |it: &Action| it.placements.iter().any(|it| it.endpoint.to_string() == endpoint);
    let (tool, action) = map.actions().find(|(_, action)| holds(action)).unwrap();
    (tool.map(|tool| tool.name.as_str()), action)
}

/// Checks where endpoints went: `tool.action`, or the bare name of an on-demand action.
#[track_caller]
fn check(map: &Map, expected: &[(&str, &str)]) {
    let found =
        expected.iter().map(|(line, _)| match action(map, line.split(" |").next().unwrap()) {
            (Some(tool), action) => format!("{tool}.{}", action.name),
            (None, action) => action.name.clone(),
        });
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.iter().map(|it| it.1)));
}

/// Projects with issues, and a long tail of lesser things.
fn large() -> Vec<String> {
    let kinds = ["hooks", "secrets", "keys", "badges", "mirrors", "widgets", "banners", "themes"];
    let parents = ["/projects/{project}", "/teams/{team}", "/admin"];
    let tail = parents.iter().flat_map(|parent| kinds.map(|kind| format!("{parent}/{kind}")));
    let issues = ["/projects/{project}/issues", "/projects/{project}/issues/{issue}/comments"];
    let core = ["/projects", "/teams"].into_iter().chain(issues);
    core.map(str::to_owned).chain(tail).flat_map(|path| crud(&path)).collect()
}
