//! What an operation takes, on one line.

use serde_json::Value;

use crate::common::json::{branches, text, types};
use crate::common::words::{clip, listed};
use crate::model::catalog::Target;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Builtin};

/// How many references, lists and unions a type is followed through.
const DEEPEST: usize = 4;
const VALUES_ROOM: usize = 100;

/// What the action takes, in about `room` bytes, for a model that has to mend the call itself.
pub(crate) fn advice(target: &Target, room: usize) -> String {
    let (catalog, action) = (target.catalog, target.entry.action());
    let open = target.open_arguments();
    let takes_names = |it: &Argument| target.operation.lookups.iter().any(|of| of.at == it.name);
    let typed = |it: &&Argument| match kind(&catalog.schemas, &it.schema, DEEPEST) {
        Some(kind) if !takes_names(it) => format!("{}: {kind}", marked(it)),
        Some(kind) if kind.starts_with('[') => format!("{}: [name or id]", marked(it)),
        Some(_) => format!("{}: name or id", marked(it)),
        None => marked(it),
    };
    // A model that has met only the action's name needs all names more than the last types.
    let with_types = |count| {
        let spelled = open.iter().enumerate();
        spelled.map(move |(at, it)| if at < count { typed(it) } else { marked(it) })
    };
    let fits = |count: &usize| with_types(*count).map(|it| it.len() + 2).sum::<usize>() <= room;
    let count = [open.len(), 16, 8, 4].into_iter().find(fits).unwrap_or(4);
    let mut text = format!(" The action takes ({}).", listed(with_types(count), room));
    if target.job.is_some() {
        return text.replacen("action", "step", 1);
    }
    if action.by.is_none() && action.operations.len() > 1 {
        let others = (action.operations.iter())
            .filter(|other| other.endpoint != target.operation.endpoint)
            .map(|other| format!("({})", listed(other.demanded().map(|it| &it.name), 80)));
        text += &format!(" It can also be called with {}.", listed(others, 120));
    }
    if target.is_nested() {
        text += &format!(" Summary: {}.", clip(action.summary.trim_end_matches('.'), 120));
    }
    let search = Builtin::Search.name();
    if catalog.tool(search).is_some() {
        let name = catalog.full_name(target.entry);
        text += &format!(" {search} with action `{name}` shows its schema.");
    }
    text
}

fn marked(argument: &Argument) -> String {
    format!("{}{}", argument.name, if argument.is_demanded() { "" } else { "?" })
}

/// As in `integer`, `open|closed`, `[string]` and `{sku, count?}`.
fn kind(schemas: &Schemas, schema: &Value, depth: usize) -> Option<String> {
    let inner = |schema| kind(schemas, schema, depth.checked_sub(1)?);
    if let Some(values) = schema["enum"].as_array() {
        let values = values.iter().filter(|it| !it.is_null()).map(text);
        Some(clip(&values.collect::<Vec<_>>().join("|"), VALUES_ROOM))
    } else if let Some(properties) = schema["properties"].as_object() {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let (first, rest): (Vec<_>, Vec<_>) =
            properties.keys().partition(|name| required.iter().any(|it| it == *name));
        let names = first.into_iter().cloned().chain(rest.into_iter().map(|it| format!("{it}?")));
        Some(format!("{{{}}}", listed(names, VALUES_ROOM)))
    } else if let Some(item) = schema.get("items").and_then(inner) {
        Some(format!("[{item}]"))
    } else if schema["format"] == "binary" {
        Some("file".into())
    } else {
        let definition = schemas.referent(schema);
        let own = || types(schema).find(|it| *it != "null").map(str::to_owned);
        definition.into_iter().chain(branches(schema).take(DEEPEST)).find_map(inner).or_else(own)
    }
}
