//! The `type` of a translated schema, and the values that it admits.

use serde_json::{Map, Value};
use toolfold_runtime::tooling::one_or_many;

pub(in crate::spec) type Keywords = Map<String, Value>;

/// The text of a keyword such as `type` or `required`, be it one string or a list.
pub(in crate::spec) fn strings(declared: Option<&Value>) -> impl Iterator<Item = &str> {
    declared.into_iter().flat_map(one_or_many).filter_map(Value::as_str)
}

pub(in crate::spec) fn is_type(schema: &Value, name: &str) -> bool {
    strings(schema.get("type")).any(|it| it == name)
}

pub(super) fn type_named(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "string" | "str" | "text" | "file" | "date" | "datetime" | "date-time" | "uuid" => "string",
        "integer" | "int" | "long" | "int32" | "int64" => "integer",
        "number" | "float" | "double" | "decimal" => "number",
        "boolean" | "bool" => "boolean",
        "array" | "list" => "array",
        "object" | "dict" | "map" => "object",
        "null" => "null",
        _ => return None,
    })
}

pub(super) fn set_types(schema: &mut Keywords, types: Vec<&str>) {
    match types[..] {
        [] => None,
        [only] => schema.insert("type".into(), only.into()),
        _ => schema.insert("type".into(), types.into()),
    };
}

/// Makes `type` admit every value of `enum`, and tells whether it refused one besides null.
pub(super) fn admit_listed(schema: &mut Keywords) -> bool {
    let listed = schema.get("enum").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let refused: Vec<_> = listed.iter().filter(|it| !fits(it, schema)).map(type_of).collect();
    if refused.is_empty() {
        return false;
    }
    let is_wrong = refused.iter().any(|it| *it != "null");
    schema.shift_remove("type");
    if is_wrong {
        schema.shift_remove("format");
    }
    infer_type(schema);
    is_wrong
}

pub(super) fn fits(value: &Value, schema: &Keywords) -> bool {
    let actual = type_of(value);
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let fits = |name| {
        name == actual || (name == "number" && value.is_number()) || (name == "integer" && is_whole)
    };
    !schema.contains_key("type") || strings(schema.get("type")).any(fits)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

pub(super) fn infer_type(schema: &mut Keywords) {
    let mut types = match schema.get("enum") {
        _ if schema.contains_key("type") || schema.contains_key("anyOf") => return,
        Some(Value::Array(values)) => values.iter().map(type_of).collect(),
        _ if schema.contains_key("properties") => vec!["object"],
        _ if schema.contains_key("items") => vec!["array"],
        _ => return,
    };
    types.sort_by_key(|name| (*name == "null", *name));
    types.dedup();
    set_types(schema, types);
}
