//! Reads a map as people type it, and reports every problem at once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::format::{Cursor, Keys, Origin};
use super::model::{Map, VERSION};
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::document::Document;

/// Whether a document is meant as a map, however faulty, rather than as a spec.
pub fn is_map(document: &Document) -> bool {
    let root = &document.root;
    let has = |key: &str| root.get(key).is_some();
    let lists_actions = root["tools"].is_object() || has("on_demand");
    !has("openapi") && !has("swagger") && (root["spec"].is_string() || lists_actions)
}

/// The map in `document`, with warnings. The map keeps the document, for the places of its parts.
pub fn read(document: impl Into<Arc<Document>>) -> Result<(Map, Vec<Diagnostic>)> {
    let document = &document.into();
    refuse_newer(document)?;
    let problems = RefCell::new(document.warnings.iter().map(forbid_duplicate).collect());
    let map = Cursor::root(document, &problems).members(|members| {
        members.unread.retain(|member| !is_ignored(member.key));
        Map::take(members)
    });
    // Only a map with an error is missing.
    let map = map.unwrap_or_default();

    let mut problems: Vec<Diagnostic> = problems.take();
    problems.extend(placed_twice(&map));
    let jobs = map.actions().map(|(_, action)| action).filter(|action| action.is_job());
    problems.extend(jobs.flat_map(super::job::mistakes));
    if document.root["version"].is_null() {
        let warning = Diagnostic::warning("missing-version", "the map does not give its version");
        let remedy = format!("it is read as `version: {VERSION}`; add that line");
        problems.push(warning.at(document.locate("")).remedy(remedy));
    }
    problems.sort_by(|a, b| a.location.cmp(&b.location));
    Ok((map, Error::check(problems)?))
}

/// A newer map may mean anything by its keys, so nothing else is said about it.
fn refuse_newer(document: &Document) -> Result<()> {
    let version = match &document.root["version"] {
        Value::String(text) => text.trim().parse().ok(),
        number => number.as_f64(),
    };
    let Some(version) = version.filter(|it| *it > VERSION as f64) else { return Ok(()) };
    let message = format!("the map is of version {version}; this toolfold reads {VERSION}");
    let remedy = format!(
        "upgrade toolfold, or write `version: {VERSION}` if this was the version of the API"
    );
    let error = Diagnostic::error("unsupported-version", message).remedy(remedy);
    Err(error.at(document.locate("/version")).into())
}

/// In a spec the last of two equal keys wins. In a map that would lose an operation or a pin.
fn forbid_duplicate(warning: &Diagnostic) -> Diagnostic {
    if warning.rule != "duplicate-key" {
        return warning.clone();
    }
    let error = Diagnostic { severity: Severity::Error, ..warning.clone() };
    error.remedy("rename one of the two, or merge them")
}

/// Whether a top-level key is the user's own.
pub fn is_ignored(key: &str) -> bool {
    key == "$schema" || key.starts_with("x-")
}

fn placed_twice(map: &Map) -> Vec<Diagnostic> {
    let mut first_places = HashMap::new();
    let mut problems = Vec::new();
    for (tool, action) in map.actions().filter(|(_, action)| !action.is_job()) {
        for placement in &action.placements {
            let Some(&(tool, action, origin)) = first_places.get(&placement.endpoint) else {
                let tool = tool.map_or("on_demand", |tool| &tool.name);
                first_places.insert(&placement.endpoint, (tool, &action.name, &placement.origin));
                continue;
            };
            let line = Origin::locate(origin).and_then(|location| location.line);
            let line = line.map(|line| format!(" on line {line}")).unwrap_or_default();
            let message =
                format!("`{}` is already placed in `{tool}.{action}`{line}", placement.endpoint);
            let error = Diagnostic::error("duplicate-operation", message)
                .remedy("keep one of the two; `aliases` gives an action a second name");
            problems.push(error.at(&placement.origin));
        }
    }
    problems
}
