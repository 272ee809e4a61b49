//! Folds `lookup` and `encode`, which let a call give a value in another form than the API takes.

use itertools::Itertools;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Argument, Definitions, Lookup, Operation, Wire, reference};

use super::operation::FoldedOperation;
use super::reads;
use super::schema::{COMPOSING, fields, tidied};
use super::settings::names_input;
use crate::api::Api;
use crate::map::Layers;
use crate::text::prose;

const TAKES_NAME: &str = "Name or id.";
const TAKES_TEXT: &str = "Plain text, not base64.";
/// Bounds the work on unions that contain themselves.
const MOST_STEPS: usize = 1000;

/// What widens a schema, and what rewrites its description.
type Conversion = (fn(&mut Value), fn(&str) -> String);

/// Adds the conversions that `layers` ask for, and tells the model of them.
pub(super) fn add(api: &Api, layers: Layers, folded: &mut FoldedOperation) {
    let FoldedOperation { operation, problems, .. } = folded;
    let converting = layers.arguments().filter(|(_, set)| set.converts());
    let wanted = converting.cartesian_product(0..operation.arguments.len());
    let wanted = wanted.filter_map(|((key, set), index)| {
        let Argument { wire, schema, .. } = operation.arguments.get(index)?;
        Some((index, path_within(key, wire, schema, &api.schemas)?, set))
    });
    let wanted = wanted.unique_by(|(index, path, _)| (*index, *path));
    // A read may need the id of an argument before it, as those in a path are.
    for (index, path, set) in wanted.sorted_by_key(|(index, ..)| *index) {
        let lookup = set.lookup.as_ref().map(|it| {
            let origin = set.origin.child("lookup");
            (it, reads::fold(api, &it.read, operation, Some(index), &origin, problems))
        });
        let Some(argument) = operation.arguments.get_mut(index) else { continue };
        let at = [&*argument.name, path].iter().filter(|it| !it.is_empty()).join(".");
        let is_described =
            layers.of_input(&argument.wire).iter().any(|it| it.description.is_some());
        let (widen, tell): Conversion = match lookup {
            Some((lookup, Some(read))) if argument.is_open() => {
                let (by, value) = (lookup.by.clone(), lookup.value.clone());
                operation.lookups.push(Lookup { at, read, by, value });
                argument.id_schema.get_or_insert_with(|| argument.schema.clone().into());
                (admit_names, tell_of_names)
            }
            Some(_) => continue,
            None => {
                operation.encoded.push(at);
                (admit_text, tell_of_text)
            }
        };
        let mut change = |schema: &mut Value| {
            let said = schema.as_object_mut().and_then(|it| it.shift_remove("description"));
            widen(schema);
            if !path.is_empty() {
                schema["description"] =
                    tell(said.as_ref().and_then(Value::as_str).unwrap_or("")).into();
            }
        };
        let mut steps = MOST_STEPS;
        change_at(&mut argument.schema, path, &api.schemas, &mut change, &mut steps);
        if path.is_empty() && !is_described {
            argument.description = tell(&argument.description);
        }
    }
}

/// What a listing says of an argument that is converted as a whole, in place of its description.
pub(super) fn note(operation: &Operation, argument: &Argument) -> Option<&'static str> {
    let name = operation.lookups.iter().any(|it| it.at == argument.name).then_some(TAKES_NAME);
    name.or(operation.encoded.contains(&argument.name).then_some(TAKES_TEXT))
}

/// The path within an input that a key such as `files.content` names; empty for the input itself.
pub(super) fn path_within<'k>(
    key: &'k str,
    wire: &Wire,
    schema: &Value,
    all: &Definitions,
) -> Option<&'k str> {
    if names_input(key, wire) {
        return Some("");
    }
    let (start, path) = key.match_indices('.').find_map(|(at, _)| {
        Some((key.get(..at)?, key.get(at + 1..)?)).filter(|(start, _)| names_input(start, wire))
    })?;
    path.split('.').try_fold(schema, |schema, name| fields(schema, all).get(name).copied())?;
    (!start.is_empty()).then_some(path)
}

/// Changes the schema of the values at a path. Definitions on the way are copied, as others share them.
fn change_at(
    schema: &mut Value,
    path: &str,
    all: &Definitions,
    change: &mut dyn FnMut(&mut Value),
    steps: &mut usize,
) {
    let Some(left) = steps.checked_sub(1).filter(|_| schema["type"] != "null") else { return };
    *steps = left;
    if let Some(definition) = reference(schema).and_then(|name| all.get(name)) {
        *schema = tidied(definition);
        return change_at(schema, path, all, change, steps);
    }
    if let Some(items) = schema.get_mut("items") {
        return change_at(items, path, all, change, steps);
    }
    let is_composed =
        schema.get("type").is_none() && COMPOSING.iter().any(|it| schema[it].is_array());
    if path.is_empty() && !is_composed {
        if !schema.is_object() {
            *schema = json!({});
        }
        return change(schema);
    }
    for keyword in COMPOSING {
        for branch in schema.get_mut(keyword).and_then(Value::as_array_mut).into_iter().flatten() {
            change_at(branch, path, all, change, steps);
        }
    }
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    if let Some(field) = schema.get_mut("properties").and_then(|it| it.get_mut(name)) {
        change_at(field, rest, all, change, steps);
    }
}

fn admit_names(schema: &mut Value) {
    // `""` stays what hosts send for no value.
    *schema = json!({"anyOf": [schema.take(), {"type": "string", "minLength": 1}]});
}

/// The spec's rules are about the base64, and so go. An enum admits no upload.
fn admit_text(schema: &mut Value) {
    let kind = schema.get("type").cloned().unwrap_or("string".into());
    let string = json!({"type": "string"});
    let upload = json!({"type": "object", "properties": {"base64": string, "path": string}});
    *schema = match schema.get("enum") {
        Some(values) => json!({"type": kind, "enum": values}),
        None => json!({"anyOf": [{"type": kind}, upload]}),
    };
}

fn tell_of_names(said: &str) -> String {
    format!("{TAKES_NAME} {said}").trim_end().to_owned()
}

fn tell_of_text(said: &str) -> String {
    let is_true =
        |sentence: &&str| !sentence.to_lowercase().replace([' ', '-'], "").contains("base64");
    let other_forms = "Other bytes go in as {\"base64\": …}.";
    [TAKES_TEXT, other_forms].into_iter().chain(prose::split(said).filter(is_true)).join(" ")
}
