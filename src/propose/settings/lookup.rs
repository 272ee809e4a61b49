//! Finds the list in which an id could be looked up by name.

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, Place};

use super::Reads;
use crate::api::{Input, Operation};
use crate::fold::{fields, may_be, parts};
use crate::infer::{is_plural, plural, segments, singular, words};
use crate::map::Lookup;

/// The fields by which people know a thing, the likeliest first.
const NAMES: [&str; 6] = ["name", "title", "display_name", "displayName", "login", "username"];

pub(super) fn of(reads: &Reads, operation: &Operation, input: &Input) -> Option<Lookup> {
    let (api, path) = (reads.api, &operation.endpoint.path);
    if !matches!(input.wire.place, Place::Body | Place::Query) || input.deprecated {
        return None;
    }
    let kind = id_kind(&input.schema, &api.schemas)?;
    let mut noun = words(&input.wire.name);
    let is_id = |word: &String| word == "id" || word == "ids";
    let is_named_id = noun.pop_if(|last| is_id(last)).is_some();
    let last = noun.pop()?;
    // `milestone: 3` may be a count or a rank, unless the reply has a record by that name.
    let comes_back_as_record = || {
        let reply = operation.response.schema.as_ref().map(|it| fields(it, &api.reply_schemas));
        let record = reply.and_then(|it| it.get(&*input.wire.name).copied());
        record.is_some_and(|it| fields(it, &api.reply_schemas).contains_key("id"))
    };
    if !(is_named_id || words(&input.description).iter().any(is_id) || comes_back_as_record()) {
        return None;
    }
    // A command such as `transfer` may mean things in another place than its path's.
    let subject = segments(path).into_iter().rev().find_map(|it| words(it.literal()?).pop())?;
    if !is_plural(&subject) && !path.ends_with('}') {
        return None;
    }

    noun.push(plural(&singular(&last)));
    let starts = path.rmatch_indices('/').filter_map(|(at, _)| path.get(..at));
    let lists =
        starts.flat_map(|start| ["_", "-", ""].map(|it| format!("{start}/{}", noun.join(it))));
    let list = lists.filter(|list| list != path).find_map(|list| reads.at(&list, operation))?;
    let has = |field: &str| list.response.fields.iter().any(|it| it == field);
    let by = NAMES.into_iter().find(|name| has(name)).filter(|_| list.response.is_list)?;
    let top = fields(list.response.schema.as_ref()?, &api.reply_schemas);
    let wrapped = top.values().find_map(|it| fields(it, &api.reply_schemas).get("id").copied());
    let id = top.get("id").copied().or(wrapped).filter(|_| has("id"))?;
    may_be(kind, id, &api.reply_schemas).then(|| Lookup {
        read: list.endpoint.clone().into(),
        by: by.to_owned(),
        value: "id".to_owned(),
    })
}

/// The type of an id that cannot be taken for a name. Any other would cost every call a list.
fn id_kind(schema: &Value, all: &Definitions) -> Option<&'static str> {
    let parts = parts(schema, all);
    match (may_be("integer", schema, all), may_be("string", schema, all)) {
        _ if parts.iter().any(|it| it.get("enum").is_some()) => None,
        (true, false) => Some("integer"),
        (false, true) => parts.iter().any(|it| it["format"] == "uuid").then_some("string"),
        _ => None,
    }
}
