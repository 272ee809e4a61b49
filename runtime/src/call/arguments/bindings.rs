//! The values that the map or the operator decides, and their protection from the call.

use serde_json::Value;

use crate::common::json;
use crate::common::words::clip;
use crate::model::call::Arguments;
use crate::model::surface::{Argument, Binding, Operation, Place, spelling};
use crate::request::names_within;
use crate::{Code, Failure};

/// The field by which many frameworks let a request take another method.
const METHOD_OVERRIDE: &str = "_method";

/// Adds defaults and pins to the arguments of a call.
pub(crate) fn bind(operation: &Operation, mut arguments: Arguments) -> Result<Arguments, Failure> {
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

/// The value of a variable that the operator has set to something.
pub(crate) fn variable(name: &str) -> Option<String> {
    // A file or a paste leaves a line end on it.
    let value = std::env::var(name).ok()?.trim_end_matches(['\r', '\n']).to_owned();
    (!value.is_empty()).then_some(value)
}

/// A pin confines the call, so a missing one stops it even where the API could do without.
fn from_environment(argument: &Argument, name: &str) -> Result<Value, Failure> {
    let text = variable(name).ok_or_else(|| {
        let message = format!(
            "Nothing was sent: the operator must set the environment variable {name} for this \
             server. Retrying will not help until then."
        );
        Failure::new(Code::Rejected, message)
    })?;
    let schema = &argument.schema;
    let is_text = schema["type"].is_null() || json::types(schema).any(|kind| kind == "string");
    let parsed = (!is_text).then(|| serde_json::from_str(&text).ok());
    Ok(parsed.flatten().unwrap_or_else(|| text.into()))
}

/// Finds names inside values that the API would take for another argument, and that would so get
/// round its pin or a policy's rule about it.
pub(super) fn overrides(operation: &Operation, given: &Arguments) -> Vec<String> {
    let mut problems = Vec::new();
    for outer in &operation.arguments {
        let within = (given.get(&outer.name)).and_then(|it| names_within(operation, outer, it));
        let Some((place, names)) = within else { continue };
        for name in names {
            let remedy = match read_as(operation, outer, place, &name) {
                Some(other) if other.is_open() => format!("give it as `{}`", other.name),
                Some(_) => "the server sets it".into(),
                None if spelling(&name) == METHOD_OVERRIDE => "it would change the action".into(),
                None => continue,
            };
            let (outer, name) = (&outer.name, clip(&name, 64));
            problems.push(format!("`{outer}` cannot hold `{name}`; {remedy}."));
        }
    }
    problems.dedup();
    problems
}

/// The other argument that a name in this place may be read as.
fn read_as<'o>(
    operation: &'o Operation,
    outer: &Argument,
    place: Place,
    name: &str,
) -> Option<&'o Argument> {
    // Many APIs read `name[…]` as `name`, and pool the query with the body.
    let stem = name.split('[').next().filter(|it| *it != outer.wire.name);
    let readings = [Some(name), stem].map(|it| it.map(spelling));
    let is_pooled = |place| matches!(place, Place::Query | Place::Body);
    operation.arguments.iter().find(|other| {
        let is_near = other.wire.place == place
            || (!other.is_open() && is_pooled(place) && is_pooled(other.wire.place));
        is_near && other.name != outer.name && readings.contains(&Some(spelling(&other.wire.name)))
    })
}
