//! The fields that a schema declares, whatever it is composed of.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;
use toolfold_runtime::surface::{Definitions, reference};
use toolfold_runtime::tooling::one_or_many;

pub(super) const COMPOSING: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// A schema with all that it refers to or is composed of, and those of its items.
pub(crate) fn parts<'a>(schema: &'a Value, all: &'a Definitions) -> Vec<&'a Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![schema]);
    while let Some(part) = pending.pop() {
        pending.extend(reference(part).filter(|it| seen.insert(*it)).and_then(|it| all.get(it)));
        let inner = COMPOSING.into_iter().chain(["items"]).filter_map(|keyword| part.get(keyword));
        pending.extend(inner.flat_map(one_or_many));
        found.push(part);
    }
    found
}

/// The fields of a value or, if it is a list, of its items.
pub(crate) fn fields<'a>(schema: &'a Value, all: &'a Definitions) -> IndexMap<&'a str, &'a Value> {
    let tables = parts(schema, all).into_iter().filter_map(|it| it["properties"].as_object());
    let mut found = IndexMap::new();
    for (name, field) in tables.flatten() {
        found.entry(name.as_str()).or_insert(field);
    }
    found
}

/// Whether a value, or an item of it, may be of this type.
pub(crate) fn may_be(kind: &str, schema: &Value, all: &Definitions) -> bool {
    parts(schema, all).iter().any(|it| one_or_many(&it["type"]).iter().any(|it| it == kind))
}
