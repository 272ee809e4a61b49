//! The values that the map or the operator decides, and their protection from the call.

use serde_json::{Map, Value};

use crate::surface::{Argument, Binding, Operation, Place, Style};
use crate::words::clip;
use crate::{Code, Failure};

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
    let Some(text) = std::env::var(variable).ok().filter(|it| !it.is_empty()) else {
        let message = format!(
            "Nothing was sent: the operator must set the environment variable {variable} for this \
             server. Retrying will not help until then."
        );
        return Err(Failure::new(Code::Rejected, message));
    };
    let kinds = &argument.schema["type"];
    let is_text = kinds.is_null()
        || kinds == "string"
        || (kinds.as_array()).is_some_and(|kinds| kinds.iter().any(|kind| kind == "string"));
    let parsed = (!is_text).then(|| serde_json::from_str(&text).ok());
    Ok(parsed.flatten().unwrap_or(Value::String(text)))
}

/// Finds keys of free-form objects that would land on the wire as another argument, and so get
/// round its pin or a policy's rule about it.
pub(super) fn smuggled(operation: &Operation, given: &Map<String, Value>) -> Vec<String> {
    let mut problems = Vec::new();
    for carrier in &operation.arguments {
        let Some((place, keys)) = given.get(&carrier.name).and_then(|it| spread(carrier, it))
        else {
            continue;
        };
        let others = || {
            (operation.arguments.iter())
                .filter(|it| it.wire.place == place && it.name != carrier.name)
        };
        for key in keys {
            // Some APIs ignore case, and many read `name[…]` as `name`.
            let stem = key.split('[').next().unwrap_or_default();
            let hit = others().find(|other| match other.is_open() {
                true => other.wire.name == key,
                false => [&key, stem]
                    .iter()
                    .any(|it| other.wire.name.eq_ignore_ascii_case(it)),
            });
            problems.extend(hit.map(|other| {
                let remedy = match other.is_open() {
                    true => format!("give it as `{}`", other.name),
                    false => "the server sets it".into(),
                };
                format!(
                    "`{}` cannot hold `{}`; {remedy}.",
                    carrier.name,
                    clip(&key, 64)
                )
            }));
        }
    }
    problems
}

/// The place in which a value's own keys become names, and those keys.
fn spread(argument: &Argument, value: &Value) -> Option<(Place, Vec<String>)> {
    let wire = &argument.wire;
    let explodes = wire.media_type.is_none()
        && wire.explode != Some(false)
        && wire.style != Some(Style::DeepObject);
    let place = match wire.place {
        Place::ExtraFields => Place::Body,
        Place::QueryString => Place::Query,
        Place::Query | Place::Cookie if explodes => wire.place,
        _ => return None,
    };
    Some((place, value.as_object()?.keys().cloned().collect()))
}
