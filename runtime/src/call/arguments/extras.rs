//! The arguments that are the server's own.

use serde_json::{Map, Value};

use crate::Effect;
use crate::common::json::{is_filler, text};
use crate::model::catalog::{Extras, Target};
use crate::model::surface::{ALL_PAGES, Argument, FIELDS, JQ, Operation, Place, REPEAT_TOKEN};

/// Bounds the work of narrowing a result, which looks for each field in each item.
const MOST_FIELDS: usize = 500;

/// Takes them out of a call's arguments, and says what is wrong with them.
pub(super) fn take(target: &Target, given: &mut Map<String, Value>) -> (Extras, Vec<String>) {
    let (mut extras, mut problems) = (Extras::default(), Vec::new());
    let token = given.shift_remove(REPEAT_TOKEN).filter(|it| !is_filler(it));
    extras.repeat_token = token.and_then(|token| token.as_str().map(str::to_owned));

    let fields = (!means_own_fields(target.operation, given)).then(|| given.shift_remove(FIELDS));
    match fields.flatten().map_or(Some(Vec::new()), field_paths) {
        Some(fields) => extras.fields = fields,
        None => problems.push(format!(
            "`{FIELDS}` must list up to {MOST_FIELDS} names, such as [\"id\", \"user.name\"]."
        )),
    }
    if target.operation.effect != Effect::Read {
        return (extras, problems);
    }

    let mut take = |name| given.shift_remove(&*target.free_name(name)).filter(|it| !is_filler(it));
    match take(ALL_PAGES).map_or(Ok(false), |it| text(&it).to_lowercase().parse()) {
        Ok(all_pages) => extras.all_pages = all_pages,
        Err(_) => problems.push(format!("`{ALL_PAGES}` must be true or false.")),
    }
    match take(JQ) {
        None => {}
        Some(Value::String(program)) => {
            extras.jq = Some(program).filter(|it| !it.trim().is_empty())
        }
        Some(_) => problems.push(format!("`{JQ}` must be a jq program, such as \"map(.id)\".")),
    }
    (extras, problems)
}

/// Whether `fields` is evidently meant for the API's argument of that name, which was renamed.
fn means_own_fields(operation: &Operation, given: &Map<String, Value>) -> bool {
    let is_unset = |it: &&Argument| given.get(&it.name).is_none_or(is_filler);
    let own = operation.arguments.iter().filter(|it| it.is_open() && it.wire.name == FIELDS);
    given.get(FIELDS).is_some_and(|value| {
        own.filter(is_unset).any(|own| {
            let is_written = operation.effect != Effect::Read && own.wire.place == Place::Body;
            own.is_demanded() || is_written || field_paths(value.clone()).is_none()
        })
    })
}

fn field_paths(value: Value) -> Option<Vec<String>> {
    let paths: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.starts_with('[') => serde_json::from_str(&text).ok()?,
        Value::String(text) => text.split(',').map(|path| path.trim().into()).collect(),
        other => serde_json::from_value(other).ok()?,
    };
    (paths.len() <= MOST_FIELDS).then(|| paths.into_iter().filter(|it| !it.is_empty()).collect())
}
