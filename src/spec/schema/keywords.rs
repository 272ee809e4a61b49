//! Reads the keywords that hold plain values, so that whatever comes out is valid.

use std::collections::HashSet;

use serde_json::{Number, Value, json};

use super::compose::infer_type;
use super::{Keywords, Schemas, strings};
use crate::document::limits::Size;
use crate::spec::dialect::Dialect;
use crate::spec::media;
use crate::spec::node::Node;

const IGNORED: &str = "it was ignored";

impl Schemas<'_> {
    /// Keeps a keyword that constrains or explains a value. Examples and extensions are dropped.
    pub(super) fn assertion(
        &mut self,
        owner: &Node<'_>,
        key: &str,
        member: &Node<'_>,
        schema: &mut Keywords,
    ) {
        let value = match key {
            "description" | "contentMediaType" | "contentEncoding" | "format" => {
                (owner.text(key).filter(|text| !text.is_empty())).map(Value::from)
            }
            "pattern" => {
                (owner.text(key).filter(|it| self.is_pattern(it, member))).map(Value::from)
            }
            "deprecated" | "uniqueItems" => owner.is(key).then_some(true.into()),
            "minimum" | "maximum" => number(key, member).map(Value::from),
            "multipleOf" => {
                (number(key, member).filter(|it| it.as_f64() > Some(0.0))).map(Value::from)
            }
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" | "minContains" | "maxContains" => count(key, member),
            "enum" => values(owner.list(key), schema),
            "default" => literal(member, schema).filter(|value| fits(value, schema)),
            "dependentRequired" => owner.get(key).map(|all| dependencies(&all)),
            _ => None,
        };
        schema.extend(value.map(|value| (key.to_owned(), value)));
    }

    pub(super) fn is_pattern(&mut self, pattern: &str, node: &Node<'_>) -> bool {
        let compiles = || jsonschema::draft202012::new(&json!({"pattern": pattern})).is_ok();
        // Between slashes it is a literal of some language, and would match nothing.
        let valid = || !pattern.starts_with("/^") && compiles();
        let valid = *self.patterns.entry(pattern.to_owned()).or_insert_with(valid);
        if !valid {
            let message = format!("`{pattern}` is not a regular expression of JSON Schema");
            node.warn("pattern", message, "it was ignored, so the API alone checks the value");
        }
        valid
    }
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

pub(super) fn read_type(owner: &Node<'_>, dialect: Dialect, schema: &mut Keywords) {
    let Some(declared) = owner.get("type") else {
        return;
    };
    if declared.value.is_array() && dialect != Dialect::OpenApi31 {
        let message = "a list of types needs OpenAPI 3.1";
        declared.warn("wrong-version", message, "each of them is allowed");
    }
    let mut types = Vec::new();
    for node in declared.items() {
        let name = if node.value.is_null() { "null" } else { node.as_str().unwrap_or_default() };
        let known = type_named(name);
        if name == "file" {
            schema.insert("contentMediaType".into(), media::BYTES.into());
        } else if known != Some(name) {
            let reading =
                known.map_or("any value is allowed".into(), |it| format!("it was read as `{it}`"));
            node.warn("unknown-type", format!("`{name}` is not a type"), &reading);
        }
        let Some(known) = known else { return };
        if !types.contains(&known) {
            types.push(known);
        }
    }
    set_types(schema, &types);
}

pub(super) fn set_types(schema: &mut Keywords, types: &[&str]) {
    match types {
        [] => None,
        [only] => schema.insert("type".into(), (*only).into()),
        several => schema.insert("type".into(), several.into()),
    };
}

/// Reads the keywords that depend on others.
pub(super) fn settle(node: &Node<'_>, dialect: Dialect, schema: &mut Keywords) {
    exclusive_bound(node, dialect, ["exclusiveMinimum", "minimum"], schema);
    exclusive_bound(node, dialect, ["exclusiveMaximum", "maximum"], schema);
    if let Some(only) = node.raw("const").and_then(|it| literal(&it, schema)) {
        schema.insert("enum".into(), json!([only]));
    }
    // A file is known as in 2020-12 until a body says that it travels as one.
    if schema.get("format").is_some_and(|format| format == "binary") {
        schema.shift_remove("format");
        schema.entry("contentMediaType").or_insert(media::BYTES.into());
    }
    if strings(schema.get("type")).eq(["array"]) {
        settle_array(schema);
    } else if schema.contains_key("type") && !strings(schema.get("type")).any(|it| it == "array") {
        schema.shift_remove("uniqueItems");
    }
    if admit_listed(schema) {
        node.warn("wrong-type", "`enum` lists values of another `type`", "they are allowed");
    }
    // A title mostly repeats the name, but some generators put the explanation there.
    let is_constant = schema
        .get("enum")
        .and_then(Value::as_array)
        .is_some_and(|it| it.len() == 1 && !it.iter().any(Value::is_string));
    let explains = |title: &String| is_constant || title.split_whitespace().count() > 4;
    if let Some(title) = node.text("title").filter(explains) {
        schema.entry("description").or_insert(title.into());
    }
}

/// Swagger's writers often list the values of the items on the array itself.
fn settle_array(schema: &mut Keywords) {
    let listed = schema.get("enum").and_then(Value::as_array);
    let misplaced = listed.is_some_and(|values| !values.iter().any(Value::is_array));
    let values = misplaced.then(|| schema.shift_remove("enum")).flatten();
    if let (Value::Object(items), Some(values)) =
        (schema.entry("items").or_insert(json!({})), values)
    {
        items.entry("enum").or_insert(values);
        admit_listed(items);
    }
}

/// Makes `type` admit every value of `enum`, and tells whether it refused one besides null.
pub(super) fn admit_listed(schema: &mut Keywords) -> bool {
    let listed = schema.get("enum").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let strays: Vec<_> = listed.iter().filter(|it| !fits(it, schema)).map(type_of).collect();
    if strays.is_empty() {
        return false;
    }
    let is_wrong = strays.iter().any(|it| *it != "null");
    schema.shift_remove("type");
    if is_wrong {
        schema.shift_remove("format");
    }
    infer_type(schema);
    is_wrong
}

fn exclusive_bound(
    owner: &Node<'_>,
    dialect: Dialect,
    [key, inclusive]: [&str; 2],
    schema: &mut Keywords,
) {
    let Some(node) = owner.get(key) else { return };
    let flag = node.as_flag().filter(|_| !node.value.is_number());
    if flag.is_some() == (dialect == Dialect::OpenApi31) {
        let message = format!("`{key}` is a number since OpenAPI 3.1, and a boolean before");
        node.warn("wrong-version", message, "it was read as it was meant");
    }
    let bound = match flag {
        Some(true) => schema.shift_remove(inclusive),
        Some(false) => None,
        None => number(key, &node).map(Value::from),
    };
    schema.extend(bound.map(|bound| (key.to_owned(), bound)));
}

fn number(key: &str, node: &Node<'_>) -> Option<Number> {
    match node.followed()?.value {
        Value::Number(number) => Some(number.clone()),
        Value::Null => None,
        other => {
            let parsed = other.as_str().and_then(|text| text.trim().parse().ok());
            let reading = if parsed.is_some() { "it was read without its quotes" } else { IGNORED };
            node.mistyped(key, "a number", reading);
            parsed
        }
    }
}

fn count(key: &str, node: &Node<'_>) -> Option<Value> {
    let number = number(key, node)?;
    let whole = number.as_u64().or_else(|| number.to_string().strip_suffix(".0")?.parse().ok());
    if whole.is_none() {
        node.mistyped(key, "a whole number, zero or more", IGNORED);
    }
    whole.map(Value::from)
}

fn dependencies(all: &Node<'_>) -> Value {
    let names = |name: &str| all.texts(name).into_iter().collect::<indexmap::IndexSet<_>>();
    let members = all.members().into_iter();
    members.map(|(name, _)| (name, names(name).into_iter().collect::<Value>())).collect()
}

/// An empty list is a generator's way of saying that it knows no values.
fn values(nodes: Vec<Node<'_>>, schema: &Keywords) -> Option<Value> {
    let values = distinct(nodes.iter().filter_map(|node| literal(node, schema)));
    (!values.is_empty()).then(|| values.into())
}

pub(in crate::spec) fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.to_string())).collect()
}

/// A value in the type of its schema: `1.10` among strings is text, and `"3"` among integers is not.
fn literal(node: &Node<'_>, schema: &Keywords) -> Option<Value> {
    if !node.files.spend(Size::of(node.value).weight) {
        return None;
    }
    let wants_text = strings(schema.get("type")).any(|it| it == "string");
    let converted = match node.value {
        value if fits(value, schema) => None,
        Value::Number(_) | Value::Bool(_) if wants_text => node.as_text().map(Value::from),
        Value::String(text) => (serde_json::from_str(text).ok())
            .filter(|parsed| fits(parsed, schema))
            .or_else(|| node.as_flag().map(Value::from).filter(|flag| fits(flag, schema))),
        _ => None,
    };
    Some(converted.unwrap_or_else(|| node.value.clone()))
}

fn fits(value: &Value, schema: &Keywords) -> bool {
    let actual = type_of(value);
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let fits = |name| {
        name == actual || (name == "number" && value.is_number()) || (name == "integer" && is_whole)
    };
    !schema.contains_key("type") || strings(schema.get("type")).any(fits)
}

pub(super) fn type_of(value: &Value) -> &'static str {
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
