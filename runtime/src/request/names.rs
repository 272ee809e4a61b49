//! The names that a value brings with it, such as the keys of an object that is spread out.

use serde_json::Value;
use url::form_urlencoded;

use super::{file, style};
use crate::model::surface::{Argument, Body, BodyFormat, Operation, Place, Style, Wire};

/// The place in which a value may travel under names of its own choosing, and those names.
pub(crate) fn names_within(
    operation: &Operation,
    argument: &Argument,
    value: &Value,
) -> Option<(Place, Vec<String>)> {
    let wire = &argument.wire;
    let has_fields = (operation.body.iter().flat_map(Body::with_alternatives)).any(|body| {
        matches!(body.format, BodyFormat::Form | BodyFormat::Multipart) && body.carries(argument)
    });
    let is_styled = wire.style.is_some() || wire.explode.is_some();
    Some(match (wire.place, value) {
        (Place::Query | Place::Cookie, Value::Object(_)) => (wire.place, spread(wire, value)),
        (Place::Header, Value::Object(members)) if wire.style == Some(Style::DeepObject) => {
            (Place::Header, members.keys().map(|key| format!("{}-{key}", wire.name)).collect())
        }
        (Place::QueryString, _) => {
            (Place::Query, in_form(&style::query_string(wire, value).join("&")))
        }
        (Place::Body, Value::Object(_))
            if has_fields && is_styled && !file::is_file(&argument.schema, value) =>
        {
            (Place::Body, spread(wire, value))
        }
        (Place::ExtraFields | Place::WholeBody, Value::Object(members)) if has_fields => {
            let nested = (members.iter())
                .flat_map(|(name, member)| spread(&style::free_field(name, member), member));
            (Place::Body, members.keys().cloned().chain(nested).collect())
        }
        (Place::ExtraFields | Place::WholeBody, Value::Object(members))
            if !file::is_given_as_file(argument, value) =>
        {
            (Place::Body, members.keys().cloned().collect())
        }
        (Place::WholeBody, Value::String(form)) if has_fields => {
            (Place::Body, in_form(&style::ready_made(form)))
        }
        _ => return None,
    })
}

fn spread(wire: &Wire, value: &Value) -> Vec<String> {
    style::fields(wire, value).into_iter().map(|(name, _)| name).collect()
}

/// Some servers end a pair at `;` as well as at `&`.
fn in_form(form: &str) -> Vec<String> {
    (form.split(';'))
        .flat_map(|pairs| form_urlencoded::parse(pairs.as_bytes()))
        .map(|(name, _)| name.into_owned())
        .collect()
}
