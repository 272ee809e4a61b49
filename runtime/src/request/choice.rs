//! Which of an operation's media types carries a call.

use serde_json::{Map, Value};

use super::file::is_given_as_file;
use crate::common::json::is_blank;
use crate::common::words::listed;
use crate::model::surface::{Argument, Binding, Body, BodyFormat, Operation, Place};

/// The body that takes all that is given, or else a sentence that says why none does.
pub(crate) fn body_for<'o>(
    operation: &'o Operation,
    arguments: &Map<String, Value>,
) -> Result<Option<&'o Body>, String> {
    let Some(usual) = operation.body.as_ref().filter(|it| !it.alternatives.is_empty()) else {
        return Ok(operation.body.as_ref());
    };
    let in_body = || operation.arguments.iter().filter(|it| it.wire.place.is_in_body());
    let given: Vec<_> = in_body().filter_map(|it| Some((it, arguments.get(&it.name)?))).collect();
    // What a host or the map filled in decides nothing.
    let meant = || {
        given.iter().filter(|(argument, value)| match &argument.binding {
            Binding::Open => !is_blank(value),
            Binding::Default(default) => default != *value,
            _ => true,
        })
    };
    let fitting: Vec<&Body> =
        usual.with_alternatives().filter(|body| meant().all(|(it, _)| body.carries(it))).collect();
    let is_whole = |argument: &Argument| argument.wire.place == Place::WholeBody;
    // A body that is given whole could set what the map has decided.
    if let Some((whole, _)) = meant().find(|(it, _)| is_whole(it) && it.is_open())
        && in_body().any(|it| !it.is_open())
    {
        let name = &whole.name;
        return Err(format!("`{name}` cannot be given, as the server decides a part of the body."));
    }
    let missing = |body: &Body| -> Vec<String> {
        let needed = in_body().filter(|it| body.takes.get(&it.wire.key()) == Some(&true));
        let absent = needed.filter(|it| !arguments.contains_key(&it.name));
        absent.map(|it| format!("`{}`", it.name)).collect()
    };
    let is_called_for = |body: &&&Body| match body.format {
        BodyFormat::Multipart | BodyFormat::Binary => {
            meant().any(|(it, value)| is_given_as_file(it, value))
        }
        _ if body.is_json_patch() => meant().any(|(it, value)| is_whole(it) && value.is_array()),
        _ => body.is_merge_patch() && given.iter().any(|(_, value)| holds_null(value)),
    };
    let complete = || fitting.iter().find(|body| missing(body).is_empty());
    let Some(chosen) = fitting.iter().find(is_called_for).or_else(complete).or(fitting.first())
    else {
        let parts = usual.with_alternatives().filter_map(|body| {
            let own = meant().filter(|(it, _)| body.carries(it)).map(|(it, _)| &it.name);
            let own = listed(own, 120);
            (!own.is_empty()).then(|| format!("({own}) as {}", body.media_type))
        });
        let parts = parts.collect::<Vec<_>>().join(", or ");
        return Err(format!("These arguments do not go into one body. It takes {parts}."));
    };
    match missing(chosen).as_slice() {
        [] => Ok(Some(chosen)),
        [only] => Err(format!("{only} is required.")),
        several => Err(format!("{} are required.", listed(several, 200))),
    }
}

fn holds_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|members| members.values().any(holds_null))
}
