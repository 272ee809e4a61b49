//! The schemas within a JSON Schema, as against data that only looks like one.

use serde_json::Value;

/// How a keyword holds further schemas.
pub(crate) enum Nesting {
    One,
    List,
    Named,
}

impl Nesting {
    pub fn of(keyword: &str) -> Option<Self> {
        match keyword {
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => Some(Self::List),
            "properties" | "patternProperties" | "dependentSchemas" => Some(Self::Named),
            "items" | "contains" | "additionalProperties" | "propertyNames" => Some(Self::One),
            "unevaluatedItems" | "unevaluatedProperties" => Some(Self::One),
            "not" | "if" | "then" | "else" => Some(Self::One),
            _ => None,
        }
    }
}

/// Visits each schema directly within `schema`, with the keyword that holds it.
pub fn each_subschema(schema: &mut Value, mut visit: impl FnMut(&str, &mut Value)) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        let mut visit = |inner: &mut Value| visit(keyword, inner);
        match (Nesting::of(keyword), value) {
            (Some(Nesting::One), inner) => visit(inner),
            (Some(Nesting::List), Value::Array(list)) => list.iter_mut().for_each(visit),
            (Some(Nesting::Named), Value::Object(named)) => named.values_mut().for_each(visit),
            _ => {}
        }
    }
}
