//! Paging inputs that sit inside an object, such as `options.offset`, seen as arguments of their own.

use serde_json::{Map, Value};

use super::names::{CURSORS, OFFSETS, PAGES, SIZES, has};
use crate::Request;
use crate::common::json::{at, branches};
use crate::common::words::plain_name;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Binding, Operation, Place, Wire, reference};

/// Parts of the names of objects that may hold paging. In a `filter`, `after` is something else.
const HOLDERS: [&str; 7] = ["data", "options", "pag", "param", "query", "request", "variables"];
/// Bounds the search, since schemas may refer to themselves.
const MOST_SCHEMAS: usize = 64;

pub(super) struct Member {
    /// Its name is the dotted path, from the argument that holds it.
    pub argument: Argument,
    pub given: Option<Value>,
}

/// The members that have the name of a paging input, and the one that the map has `stated`.
pub(super) fn members(
    operation: &Operation,
    schemas: &Schemas,
    request: &Request,
    stated: Option<&str>,
) -> Vec<Member> {
    let mut members = Vec::new();
    for holder in operation.arguments.iter().filter(|it| it.is_open()) {
        let is_searched = holder.wire.place == Place::WholeBody || may_hold(&holder.name);
        let is_filter = holder.name == "filter";
        let mut found = if is_searched || is_filter { search(holder, schemas) } else { Vec::new() };
        // A filter that sets a page's size and its offset is more than a filter.
        let holds = |names| found.iter().any(|(path, _)| has(names, &plain_name(&known_as(path))));
        if !(is_searched || holds("limit") && holds("offset skip")) {
            found.clear();
        }
        let stated =
            stated.filter(|path| path.split_once('.').is_some_and(|it| it.0 == holder.name));
        if let Some(path) = stated.filter(|path| found.iter().all(|(known, _)| known != path)) {
            found.push((path.to_owned(), &Value::Null));
        }
        members.extend(found.into_iter().map(|(path, schema)| {
            let inner = path.split_once('.').map_or("", |(_, inner)| inner);
            let given = request.arguments.get(&holder.name).and_then(|it| at(it, inner).cloned());
            let wire = Wire { place: holder.wire.place, name: known_as(&path), ..Wire::default() };
            let argument =
                Argument { name: path, wire, schema: schema.clone(), ..Argument::default() };
            Member { argument, given }
        }));
    }
    members
}

/// Turns changes by dotted path into changes to the arguments that hold them.
pub(super) fn wrap(
    changes: Map<String, Value>,
    operation: &Operation,
    request: &Request,
) -> Map<String, Value> {
    let mut wrapped = Map::new();
    for (path, value) in changes {
        let (name, inner) = path.split_once('.').unwrap_or((path.as_str(), ""));
        let holder = operation.arguments.iter().find(|it| it.name == name);
        let Some(holder) = holder.filter(|_| !inner.is_empty()) else {
            wrapped.insert(path, value);
            continue;
        };
        // A call that gives the argument no longer gets its default.
        if let Binding::Default(default) = &holder.binding
            && request.arguments.get(name) == Some(default)
        {
            wrapped.entry(name).or_insert_with(|| default.clone());
        }
        let change = (inner.rsplit('.'))
            .fold(value, |inner, key| Map::from_iter([(key.to_owned(), inner)]).into());
        overlay(&mut wrapped, &Map::from_iter([(name.to_owned(), change)]));
    }
    wrapped
}

/// Applies changes to arguments. An object keeps its other members, and a null removes.
pub(in crate::result) fn overlay(arguments: &mut Map<String, Value>, changes: &Map<String, Value>) {
    for (name, change) in changes {
        match (arguments.get_mut(name), change) {
            (Some(Value::Object(members)), Value::Object(inner)) => overlay(members, inner),
            (_, Value::Null) => drop(arguments.shift_remove(name)),
            _ => drop(arguments.insert(name.clone(), change.clone())),
        }
    }
}

/// The path and schema of each paging input in an argument, the shallowest first.
fn search<'s>(holder: &'s Argument, schemas: &'s Schemas) -> Vec<(String, &'s Value)> {
    let resolve = |schema: &'s Value| reference(schema).and_then(|it| schemas.get(it));
    let mut objects = vec![(holder.name.clone(), &holder.schema)];
    let mut found = Vec::new();
    for index in 0..MOST_SCHEMAS {
        let Some((path, schema)) = objects.get(index).cloned() else { break };
        objects.extend(branches(schema).chain(resolve(schema)).map(|it| (path.clone(), it)));
        for (key, member) in schema["properties"].as_object().into_iter().flatten() {
            let (path, member) = (format!("{path}.{key}"), resolve(member).unwrap_or(member));
            let name = plain_name(&known_as(&path));
            let is_input = [CURSORS, PAGES, OFFSETS, SIZES].iter().any(|names| has(names, &name));
            if is_input && member.get("properties").is_none() {
                found.push((path, member));
            } else if may_hold(key) {
                objects.push((path, member));
            }
        }
    }
    found
}

fn may_hold(name: &str) -> bool {
    let name = plain_name(name);
    HOLDERS.iter().any(|part| name.contains(part))
}

/// A member goes by its own key, but `number` means something only as `page[number]`.
fn known_as(path: &str) -> String {
    let mut keys = path.rsplit('.');
    match (keys.next().unwrap_or_default(), keys.next()) {
        (key, Some("page")) if !plain_name(key).contains("page") => format!("page[{key}]"),
        (key, _) => key.to_owned(),
    }
}
