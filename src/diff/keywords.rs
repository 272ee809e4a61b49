//! The keywords of one schema, without what lies beneath them.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::tooling::one_or_many;

use super::findings::{Findings, data};
use super::rules::Rule::*;

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
const LOWER_BOUNDS: [&str; 5] =
    ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] =
    ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/// Keywords that restrict a value, where two settings cannot be ranked.
const RESTRICTIONS: [&str; 8] = [
    "pattern",
    "multipleOf",
    "uniqueItems",
    "not",
    "if",
    "contains",
    "dependentRequired",
    "propertyNames",
];
/// Keywords that tell about a value, or that only matter beside another.
const OTHERS: [&str; 5] = ["format", "then", "else", "prefixItems", "patternProperties"];

/// Returns whether the two still have a type in common.
pub fn compare_types(old: &Value, new: &Value, found: &mut Findings) -> bool {
    let (before, after) = (types(old), types(new));
    let (rule, message) = match after.is_superset(&before) {
        true => (TypeWidened, "takes more types"),
        false => (TypeNarrowed, "no longer takes a type that it did"),
    };
    found.changed(rule, message, [&before, &after].map(spell));
    !before.is_disjoint(&after)
}

pub fn compare_values(old: &Value, new: &Value, found: &mut Findings) {
    let mut report = |rule, message: &str, values: BTreeSet<String>| {
        let values = values.iter().map(|it| format!("`{it}`")).join(", ");
        found.add(rule, format!("{message} {values}"));
    };
    match (values(old), values(new)) {
        (Some(before), Some(after)) => {
            if !after.is_superset(&before) {
                report(EnumNarrowed, "no longer takes", &before - &after);
            }
            if !before.is_superset(&after) {
                report(EnumWidened, "now also takes", &after - &before);
            }
        }
        (None, Some(after)) => report(EnumNarrowed, "now takes only", after),
        (Some(before), None) => report(EnumLifted, "is no longer held to", before),
        (None, None) => {}
    }
}

pub fn compare_constraints(old: &Value, new: &Value, found: &mut Findings) {
    let keywords = LOWER_BOUNDS.iter().chain(&UPPER_BOUNDS).chain(&RESTRICTIONS).chain(&OTHERS);
    for keyword in keywords {
        let [before, after] = [old, new].map(|schema| restriction(schema, keyword));
        let is_lower = LOWER_BOUNDS.contains(keyword);
        let rule = match (&before, &after) {
            _ if OTHERS.contains(keyword) => ConstraintChanged,
            (None, _) => ConstraintTightened,
            (_, None) => ConstraintLoosened,
            (Some(before), Some(after)) => match (before.as_f64(), after.as_f64()) {
                (Some(before), Some(after)) if before == after => continue,
                _ if RESTRICTIONS.contains(keyword) => ConstraintChanged,
                (before, after) if (after > before) == is_lower => ConstraintTightened,
                _ => ConstraintLoosened,
            },
        };
        found.changed(rule, &format!("has another `{keyword}`"), [before, after].map(data));
    }
}

/// The keyword's value, unless that restricts nothing.
fn restriction(schema: &Value, keyword: &str) -> Option<Value> {
    let value = schema.get(keyword)?;
    let is_size = ["minLength", "minItems", "minProperties"].contains(&keyword);
    (*value != false && !(is_size && *value == 0)).then(|| unordered(value))
}

/// The types that a schema admits. Every integer is a number.
pub fn types(schema: &Value) -> BTreeSet<&str> {
    let mut named = match (schema, &schema["type"]) {
        (Value::Bool(false), _) => BTreeSet::new(),
        (_, Value::Null) => TYPES.into(),
        (_, named) => strings(named),
    };
    if named.contains("number") {
        named.insert("integer");
    }
    named
}

pub fn spell(types: &BTreeSet<&str>) -> String {
    let mut shown = types.iter().filter(|name| **name != "integer" || !types.contains("number"));
    match types.len() {
        0 => "nothing".into(),
        count if count == TYPES.len() => "any".into(),
        _ => shown.join(" or "),
    }
}

fn values(schema: &Value) -> Option<BTreeSet<String>> {
    let listed = schema["enum"].as_array().map(Vec::as_slice);
    let values = listed.or(schema.get("const").map(std::slice::from_ref))?;
    Some(values.iter().map(|value| unordered(value).to_string()).collect())
}

pub fn property_names(schema: &Value) -> BTreeSet<&str> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| &**name).collect()
}

/// One string, or a list of them.
pub fn strings(value: &Value) -> BTreeSet<&str> {
    one_or_many(value).iter().filter_map(Value::as_str).collect()
}

/// The value with its keys and items sorted, to compare where order means nothing.
pub fn unordered(value: &Value) -> Value {
    match value {
        Value::Array(items) => {
            items.iter().map(unordered).sorted_by_cached_key(Value::to_string).collect()
        }
        Value::Object(members) => {
            let sorted = members.iter().sorted_by_key(|(key, _)| *key);
            sorted.map(|(key, value)| (key.clone(), unordered(value))).collect()
        }
        scalar => scalar.clone(),
    }
}
