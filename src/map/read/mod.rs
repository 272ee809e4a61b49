//! Reads a map as people type it, and reports every problem at once.

mod actions;
mod node;
mod settings;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use toolfold_runtime::surface::HeaderSource;

use self::node::{Fields, Node};
use super::{Budget, Exclude, Map, Origin, Pattern, VERSION};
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
    let root = Node::root(document, &problems);
    let map = root.fields("`version`, `spec` and `tools`", |fields| map(&root, fields));

    let mut problems: Vec<Diagnostic> = problems.take();
    problems.extend(placed_twice(&map));
    problems.sort_by(|a, b| a.location.cmp(&b.location));
    Ok((map, Error::check(problems)?))
}

/// A newer map may mean anything by its keys, so nothing else is said about it.
fn refuse_newer(document: &Document) -> Result<()> {
    let version = match &document.root["version"] {
        Value::String(text) => text.trim().parse().ok(),
        number => number.as_f64(),
    };
    match version {
        Some(version) if version > VERSION as f64 => {
            let message = format!("the map is of version {version}; this toolfold reads {VERSION}");
            let remedy = format!(
                "upgrade toolfold, or write `version: {VERSION}` if this was the version of the API"
            );
            let error = Diagnostic::error("unsupported-version", message).remedy(remedy);
            Err(error.at(document.locate("/version")).into())
        }
        _ => Ok(()),
    }
}

/// In a spec the last of two equal keys wins. In a map that would lose an operation or a pin.
fn forbid_duplicate(warning: &Diagnostic) -> Diagnostic {
    let mut problem = warning.clone();
    if problem.rule == "duplicate-key" {
        problem.severity = Severity::Error;
        problem = problem.remedy("rename one of the two, or merge them");
    }
    problem
}

/// Whether a top-level key is the user's own.
pub fn is_ignored(key: &str) -> bool {
    key == "$schema" || key.starts_with("x-")
}

fn map(root: &Node, fields: &mut Fields) -> Map {
    fields.ignore(is_ignored);
    match fields.get("version") {
        Some(version) => drop(version.count()),
        None => root.report(
            Diagnostic::warning("missing-version", "the map does not give its version")
                .remedy(format!("it is read as `version: {VERSION}`; add that line")),
        ),
    }
    let spec = fields.get("spec");
    if spec.is_none() && !fields.has_slip_for("spec") {
        let remedy = "add `spec:` with the path of the OpenAPI description, relative to the map";
        root.error("missing-key", "the map names no spec", remedy);
    }
    Map {
        spec: spec.and_then(|spec| spec.text()).unwrap_or_default(),
        overlays: (fields.get("overlays").map(|list| list.texts())).unwrap_or_default(),
        name: fields.text("name"),
        env_prefix: (fields.get("env_prefix")).and_then(|node| settings::variable(&node)),
        base_url: fields.text("base_url"),
        instructions: fields.text("instructions"),
        headers: fields.each("headers", "`Header-Name: value`", header),
        budget: (fields.get("budget").map(|node| budget(&node))).unwrap_or_default(),
        operation_aliases: fields.flag("operation_aliases").unwrap_or_default(),
        defaults: (fields.get("defaults"))
            .map(|node| node.fields("settings such as `max_bytes: 8000`", settings::settings))
            .unwrap_or_default(),
        tools: fields.each("tools", "each tool under its name", actions::tool),
        on_demand: fields.each("on_demand", actions::ACTIONS, |it| actions::action(it, false)),
        exclude: (fields.get("exclude").map(|node| exclusions(&node))).unwrap_or_default(),
        origin: root.origin(),
    }
}

fn header(node: &Node) -> Option<(String, HeaderSource)> {
    const WANTED: &str = "a value on one line, or `{env: VARIABLE}`";
    if reqwest::header::HeaderName::try_from(node.key).is_err() {
        let message = format!("`{}` cannot be the name of a header", node.key);
        node.error("invalid-name", message, "use letters, digits and `-`");
    }
    let source = if node.value.as_object().is_some_and(|keys| !keys.is_empty()) {
        HeaderSource::Env(node.fields(WANTED, |fields| settings::variable(&fields.take("env")?))?)
    } else {
        let one_line = |text: &str| (!text.contains(char::is_control)).then(|| text.to_owned());
        HeaderSource::Value(node.parsed(WANTED, one_line)?)
    };
    Some((node.key.to_owned(), source))
}

fn budget(node: &Node) -> Budget {
    let usual = Budget::default();
    node.fields("`{tools: 12, tokens: 5000}`", |fields| {
        let mut limit = |key| fields.get(key)?.count();
        Budget {
            max_tools: limit("tools").unwrap_or(usual.max_tools),
            max_tokens: limit("tokens").unwrap_or(usual.max_tokens),
        }
    })
}

/// Patterns with their reasons, or a plain list of patterns.
fn exclusions(node: &Node) -> Vec<Exclude> {
    let exclusion = |node: &Node, written: &str, (reason, except): (Option<String>, _)| {
        Some(Exclude {
            pattern: pattern(node, written)?,
            reason: reason.unwrap_or_else(|| "excluded by the map".into()),
            except,
            origin: node.origin(),
        })
    };
    let mut found = Vec::new();
    for item in node.items() {
        if item.value.is_object() {
            let entries = item.entries("");
            found.extend(entries.iter().filter_map(|it| exclusion(it, it.key, terms(it))));
        } else if let Some(written) = item.text() {
            found.extend(exclusion(&item, &written, Default::default()));
        }
    }
    found
}

/// The reason for an exclusion, and its exceptions.
fn terms(node: &Node) -> (Option<String>, Vec<Pattern>) {
    if !node.value.is_object() {
        return ((!node.value.is_null()).then(|| node.text()).flatten(), Vec::new());
    }
    node.fields("", |fields| {
        let items = fields.get("except").map(|list| list.items()).unwrap_or_default();
        let except = items.iter().filter_map(|item| pattern(item, &item.text()?));
        (fields.text("reason"), except.collect())
    })
}

fn pattern(node: &Node, written: &str) -> Option<Pattern> {
    let pattern = Pattern::parse(written);
    if pattern.is_none() {
        let message = format!("`{written}` is not a pattern");
        let remedy = "write `POST /admin/*: why`, `\"* /admin/*\": why` or `\"tag:admin\": why`";
        node.error("invalid-pattern", message, remedy);
    }
    pattern
}

impl Pattern {
    /// Reads a key of `exclude`. A path alone stands for every method.
    pub fn parse(written: &str) -> Option<Self> {
        let written = written.trim();
        if let Some(tag) = written.strip_prefix("tag:") {
            return Some(Self::Tag(tag.trim().to_owned()));
        }
        if written.starts_with('/') {
            return Some(Self::Glob(format!("* {written}")));
        }
        match written.parse::<toolfold_runtime::surface::Endpoint>() {
            Ok(endpoint) => Some(Self::Glob(endpoint.to_string())),
            Err(_) => written.contains('*').then(|| Self::Glob(written.to_owned())),
        }
    }
}

fn placed_twice(map: &Map) -> Vec<Diagnostic> {
    let mut first_places = HashMap::new();
    let mut problems = Vec::new();
    for (tool, action) in map.actions() {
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
            problems.push(
                Diagnostic::error("duplicate-operation", message)
                    .at(placement.origin.clone())
                    .remedy("keep one of the two; `aliases` gives an action a second name"),
            );
        }
    }
    problems
}
