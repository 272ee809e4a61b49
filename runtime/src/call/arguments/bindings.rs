//! The values that the map or the operator decides, and their protection from the call.

use serde_json::{Map, Value};

use crate::common::json;
use crate::common::words::clip;
use crate::model::surface::{Argument, Binding, Operation, Place, spelling};
use crate::request::names_within;
use crate::{Code, Failure};

/// The field by which many frameworks let a request take another method.
const METHOD_OVERRIDE: &str = "_method";

/// Adds defaults and pins to the arguments of a call.
pub(crate) fn bind(
    operation: &Operation,
    mut arguments: Map<String, Value>,
) -> Result<Map<String, Value>, Failure> {
    for argument in &operation.arguments {
        let value = match &argument.binding {
            Binding::Default(value) if !arguments.contains_key(&argument.name) => value.clone(),
            Binding::Pin(value) => value.clone(),
            Binding::PinEnv(variable) => from_environment(argument, variable)?,
            Binding::Open | Binding::Default(_) | Binding::Hidden => continue,
        };
        arguments.insert(argument.name.clone(), value);
    }
    Ok(arguments)
}

/// The names of the arguments whose values may be the operator's secrets.
pub(crate) fn pinned_from_environment(operation: &Operation) -> impl Iterator<Item = &str> {
    (operation.arguments.iter())
        .filter(|argument| matches!(argument.binding, Binding::PinEnv(_)))
        .map(|argument| argument.name.as_str())
}

/// A pin confines the call, so a missing one stops it even where the API could do without.
fn from_environment(argument: &Argument, variable: &str) -> Result<Value, Failure> {
    let value = std::env::var(variable).unwrap_or_default();
    // A file or a paste leaves a line end on it.
    let text = value.trim_end_matches(['\r', '\n']);
    if text.is_empty() {
        let message = format!(
            "Nothing was sent: the operator must set the environment variable {variable} for this \
             server. Retrying will not help until then."
        );
        return Err(Failure::new(Code::Rejected, message));
    }
    let schema = &argument.schema;
    let is_text = schema["type"].is_null() || json::types(schema).any(|kind| kind == "string");
    let parsed = (!is_text).then(|| serde_json::from_str(text).ok());
    Ok(parsed.flatten().unwrap_or_else(|| text.into()))
}

/// Finds names inside values that the API would take for another argument, and that would so get
/// round its pin or a policy's rule about it.
pub(super) fn smuggled(operation: &Operation, given: &Map<String, Value>) -> Vec<String> {
    let mut problems = Vec::new();
    for carrier in &operation.arguments {
        let within = (given.get(&carrier.name)).and_then(|it| names_within(operation, carrier, it));
        let Some((place, names)) = within else {
            continue;
        };
        for name in names {
            let remedy = match impersonated(operation, carrier, place, &name) {
                Some(other) if other.is_open() => format!("give it as `{}`", other.name),
                Some(_) => "the server sets it".into(),
                None if spelling(&name) == METHOD_OVERRIDE => "it would change the action".into(),
                None => continue,
            };
            let (carrier, name) = (&carrier.name, clip(&name, 64));
            problems.push(format!("`{carrier}` cannot hold `{name}`; {remedy}."));
        }
    }
    problems.dedup();
    problems
}

/// The other argument that a name in this place may be read as.
fn impersonated<'o>(
    operation: &'o Operation,
    carrier: &Argument,
    place: Place,
    name: &str,
) -> Option<&'o Argument> {
    // Many APIs read `name[…]` as `name`, and pool the query with the body.
    let stem = name.split('[').next().filter(|it| *it != carrier.wire.name);
    let readings = [Some(name), stem].map(|it| it.map(spelling));
    let is_pooled = |place| matches!(place, Place::Query | Place::Body);
    operation.arguments.iter().find(|other| {
        let is_near = other.wire.place == place
            || (!other.is_open() && is_pooled(place) && is_pooled(other.wire.place));
        is_near
            && other.name != carrier.name
            && readings.contains(&Some(spelling(&other.wire.name)))
    })
}
