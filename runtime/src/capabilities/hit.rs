//! One operation as an answer shows it: what it does, what it takes, and the call that runs it.

use serde_json::{Map, Value, json};

use super::outline::{Detail, outline};
use super::{Inquiry, size};
use crate::routing::{Extras, Target};
use crate::surface::Argument;
use crate::words::{clip, listed};

/// The room in which a hit can still name its required arguments.
pub(super) const LEAST_BYTES: usize = 600;

/// The first hit is the likeliest to be called, and may say the most.
pub(super) fn most_bytes(place: usize) -> usize {
    if place == 0 { 2000 } else { 1000 }
}

/// The fullest account that fits in `room` bytes. One that leaves arguments out says how to get them.
pub(super) fn with_schema(target: &Target, room: usize) -> Value {
    let all = open_arguments(target);
    let with = |arguments: &[&Argument], detail| {
        let mut hit = head(target);
        hit["schema"] = object_schema(target, arguments, detail);
        let rest = all.get(arguments.len()..).unwrap_or_default();
        if !rest.is_empty() {
            hit["also_takes"] = listed(rest.iter().map(|it| &it.name), 150).into();
        }
        if !rest.is_empty()
            || detail.depth < 2
                && hit["schema"] != object_schema(target, arguments, Detail::new(2, detail.prose))
        {
            hit["details"] = json!(details(target).call());
        }
        hit
    };
    let demanded = all.iter().filter(|it| it.is_demanded()).count();
    let details = [
        Detail::new(2, 160),
        Detail::new(1, 80),
        Detail::new(0, 50),
        Detail::new(0, 0),
    ];
    let whole = details.into_iter().map(|detail| with(&all, detail));
    let counts = [12, 8, 4]
        .into_iter()
        .filter(|count| (demanded..all.len()).contains(count));
    let partial = counts.filter_map(|count| Some(with(all.get(..count)?, Detail::new(0, 0))));
    (whole.chain(partial).find(|hit| size(hit) <= room))
        .unwrap_or_else(|| with(all.get(..demanded).unwrap_or_default(), Detail::new(0, 0)))
}

/// A line of an area's contents.
pub(super) fn brief(target: &Target) -> Value {
    let mut hit = head(target);
    let demanded: Vec<_> = (target
        .operation
        .arguments
        .iter()
        .filter(|it| it.is_demanded()))
    .map(|it| &it.name)
    .collect();
    if !demanded.is_empty() {
        hit["required"] = json!(demanded);
    }
    hit
}

/// What every account of an operation begins with.
pub(super) fn head(target: &Target) -> Value {
    let operation = target.operation;
    let summary = Some(&operation.summary).filter(|it| !it.is_empty());
    let mut hit = json!({
        "operation": operation.endpoint,
        "summary": clip(summary.unwrap_or(&target.entry.action().summary), 160),
        "effect": operation.effect,
        "call": target.call(Map::new(), &Extras::default()),
    });
    if operation.deprecated {
        hit["deprecated"] = true.into();
    }
    hit
}

/// The arguments that a call may give, the required ones first.
pub(super) fn open_arguments<'c>(target: &Target<'c>) -> Vec<&'c Argument> {
    let mut open: Vec<_> = (target.operation.arguments.iter().filter(|it| it.is_open())).collect();
    open.sort_by_key(|argument| !argument.is_demanded());
    open
}

fn object_schema(target: &Target, arguments: &[&Argument], detail: Detail) -> Value {
    let schemas = &target.catalog.schemas;
    let described = (arguments.iter()).map(|it| {
        (
            *it,
            outline(schemas, &super::outline::schema_of(it), detail),
        )
    });
    assemble(described)
}

/// The schema of an object with these arguments as its properties.
pub(super) fn assemble<'a>(arguments: impl IntoIterator<Item = (&'a Argument, Value)>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (argument, schema) in arguments {
        properties.insert(argument.name.clone(), schema);
        required.extend(argument.is_demanded().then_some(&argument.name));
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

/// The inquiry that shows an action in full.
pub(super) fn details(target: &Target) -> Inquiry {
    Inquiry {
        action: Some(target.name()),
        ..Inquiry::default()
    }
}
