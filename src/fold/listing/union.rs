//! Unites portable schemas into one that admits the values of each.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::portable::Schema;

/// One schema for each type, under `anyOf` if there are several. The empty schema admits anything.
pub(super) fn union(schemas: Vec<Schema>) -> Schema {
    let mut by_type: Vec<Schema> = Vec::new();
    for schema in schemas.into_iter().flat_map(branches) {
        if !schema.contains_key("type") {
            return Schema::new();
        }
        match by_type.iter_mut().find(|known| family(known) == family(&schema)) {
            Some(known) => widen(known, schema),
            None => by_type.push(schema),
        }
    }
    if by_type.len() > 1 {
        return Schema::from_iter([("anyOf".into(), json!(by_type))]);
    }
    by_type.pop().unwrap_or_default()
}

fn branches(mut schema: Schema) -> Vec<Schema> {
    match schema.shift_remove("anyOf") {
        Some(Value::Array(branches)) => branches.into_iter().map(into_schema).collect(),
        _ => vec![schema],
    }
}

pub(super) fn into_schema(value: Value) -> Schema {
    match value {
        Value::Object(schema) => schema,
        _ => Schema::new(),
    }
}

fn family(schema: &Schema) -> Option<&str> {
    schema.get("type")?.as_str().map(|kind| if kind == "integer" { "number" } else { kind })
}

/// Makes `known` admit what `other`, which is of the same family, does.
fn widen(known: &mut Schema, mut other: Schema) {
    known.retain(|keyword, own| match (keyword.as_str(), own, other.shift_remove(keyword)) {
        (_, own, Some(theirs)) if *own == theirs => true,
        ("type", own, _) => {
            *own = "number".into();
            true
        }
        ("enum", Value::Array(own), Some(Value::Array(theirs))) => {
            let mut seen: HashSet<Value> = own.iter().cloned().collect();
            own.extend(theirs.into_iter().filter(|value| seen.insert(value.clone())));
            true
        }
        ("required", Value::Array(own), Some(Value::Array(theirs))) => {
            own.retain(|name| theirs.contains(name));
            !own.is_empty()
        }
        ("items", own, Some(theirs)) => {
            unite(own, theirs);
            true
        }
        ("properties", Value::Object(own), theirs) => {
            for (name, field) in theirs.map(into_schema).unwrap_or_default() {
                match own.get_mut(&name) {
                    Some(known) => unite(known, field),
                    None => drop(own.insert(name, field)),
                }
            }
            true
        }
        _ => false,
    });
    known.extend(other.shift_remove_entry("properties"));
}

fn unite(own: &mut Value, theirs: Value) {
    *own = union(vec![into_schema(own.take()), into_schema(theirs)]).into();
}
