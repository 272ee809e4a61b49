//! One operation as an answer shows it: what it does, what it takes, and the call that runs it.

use serde_json::{Map, Value, json};

use super::inquiry::{Inquiry, size};
use super::outline::{Detail, outline, schema_of};
use crate::common::words::{clip, listed, shortened};
use crate::model::catalog::{Extras, Target};
use crate::model::surface::Argument;

/// The room in which a hit can still name its required arguments.
pub(super) const LEAST_BYTES: usize = 600;

/// The first hit is the likeliest to be called, and may say the most.
pub(super) fn most_bytes(place: usize) -> usize {
    if place == 0 { 2000 } else { 1000 }
}

/// The fullest hit that fits in `room` bytes, or else the least that a call needs.
pub(super) fn with_schema(target: &Target, room: usize) -> Value {
    const BARE: Detail = Detail { depth: 0, prose: 0 };
    let all = target.open_arguments();
    let demanded = target.operation.demanded().count();
    let details = [Detail::new(3, 160), Detail::new(1, 80), Detail::new(0, 50), BARE];
    let whole = details.map(|detail| (all.len(), detail));
    let counts = [12, 8, 4].into_iter().filter(|it| (demanded..all.len()).contains(it));
    (whole.into_iter().chain(counts.map(|count| (count, BARE))))
        .map(|(count, detail)| describe(target, &all, count, detail))
        .find(|hit| size(hit) <= room)
        .unwrap_or_else(|| describe(target, &all, demanded, BARE))
}

/// Shows the first `count` arguments. A hit that leaves something out says how to get it.
fn describe(target: &Target, arguments: &[&Argument], count: usize, detail: Detail) -> Value {
    let (shown, rest) = arguments.split_at_checked(count).unwrap_or((arguments, &[]));
    let mut is_whole = rest.is_empty();
    let described = shown.iter().map(|argument| {
        let (schemas, schema) = (&target.catalog.schemas, schema_of(argument));
        let at = |depth| outline(schemas, &schema, Detail { depth, ..detail }, most_bytes(0));
        let outlined = at(detail.depth);
        is_whole = is_whole && outlined.is_some() && outlined == at(detail.depth + 1);
        (*argument, outlined.or_else(|| at(0)).unwrap_or_else(|| json!({})))
    });
    let mut hit = head(target);
    hit["schema"] = assemble(described);
    if !rest.is_empty() {
        hit["also_takes"] = listed(rest.iter().map(|it| &it.name), 150).into();
    }
    if !is_whole {
        let in_full = Inquiry { action: Some(target.name()), ..Inquiry::default() };
        hit["details"] = json!(in_full.call());
    }
    hit
}

/// A line of an area's contents.
pub(super) fn brief(target: &Target) -> Value {
    let mut hit = head(target);
    let demanded: Vec<_> = target.operation.demanded().map(|it| &it.name).collect();
    if !demanded.is_empty() {
        hit["required"] = json!(demanded);
    }
    hit
}

/// A line of a search's index: `call_read get_order(id, …): Get an order`.
pub(super) fn line(target: &Target) -> String {
    let case = target.entry.action().by.as_ref().zip(target.operation.case.as_ref());
    let has_optional =
        target.operation.arguments.iter().any(|it| it.is_open() && !it.is_demanded());
    let arguments = (case.map(|(by, case)| format!("{by}={case}")).into_iter())
        .chain(target.operation.demanded().map(|it| it.name.clone()))
        .chain(has_optional.then(|| "…".into()));
    let (home, name) = (target.catalog.home_of(target.entry), &target.entry.name);
    format!("{home} {name}({}): {}", listed(arguments, 80), shortened(summary(target), 60))
}

fn summary<'c>(target: &Target<'c>) -> &'c str {
    let own = Some(&target.operation.summary).filter(|it| !it.is_empty());
    own.unwrap_or(&target.entry.action().summary)
}

/// What every hit begins with.
pub(super) fn head(target: &Target) -> Value {
    let operation = target.operation;
    let mut hit = json!({
        "operation": operation.endpoint,
        "summary": clip(summary(target), 160),
        "effect": operation.effect,
        "call": target.call(Map::new(), &Extras::default()),
    });
    if operation.deprecated {
        hit["deprecated"] = true.into();
    }
    hit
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
