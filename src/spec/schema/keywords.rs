//! Reads the keywords that hold plain values, so that whatever comes out is valid.

use itertools::Itertools;
use serde_json::{Number, Value, json};

use super::Schemas;
use super::merge::{distinct, explain};
use super::types::{Keywords, admit_listed, fits, set_types, strings, type_named};
use crate::spec::dialect::Dialect;
use crate::spec::media;
use crate::spec::node::Node;

const IGNORED: &str = "it was ignored";
/// Where generators of specs put the names of an enum's values.
const VALUE_NAMES: [&str; 3] = ["x-enum-varnames", "x-enumNames", "x-enum-names"];

/// The value of a keyword that constrains or explains. Examples and extensions have none.
pub(super) fn read_plain(owner: &Node<'_>, key: &str, schema: &Keywords) -> Option<Value> {
    Some(match key {
        "description" | "contentMediaType" | "contentEncoding" | "format" => {
            owner.stated(key)?.into()
        }
        "deprecated" | "uniqueItems" if owner.is(key) => true.into(),
        "minimum" | "maximum" => number(owner, key)?.into(),
        "multipleOf" => number(owner, key).filter(|it| it.as_f64() > Some(0.0))?.into(),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => count(owner, key)?.into(),
        "enum" => {
            let values = distinct(owner.list(key).iter().filter_map(|it| literal(it, schema)));
            // An empty list is a generator's way of saying that it knows no values.
            (!values.is_empty()).then_some(values)?.into()
        }
        "default" => literal(&owner.at(key), schema).filter(|value| fits(value, schema))?,
        "dependentRequired" => {
            let all = owner.get(key)?;
            let needs = |name| Value::from_iter(all.texts(name).into_iter().unique());
            all.members().into_iter().map(|(name, _)| (name, needs(name))).collect()
        }
        _ => return None,
    })
}

impl Schemas<'_> {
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

pub(super) fn read_type(owner: &Node<'_>, dialect: Dialect, schema: &mut Keywords) {
    let Some(declared) = owner.get("type") else { return };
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
        types.extend((!types.contains(&known)).then_some(known));
    }
    set_types(schema, types);
}

/// Reads the keywords that depend on others.
pub(super) fn read_dependent(node: &Node<'_>, dialect: Dialect, schema: &mut Keywords) {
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
    // Swagger 2.0 has no way to name two types, so this format stands in for one.
    if schema.get("format").is_some_and(|format| format == "int-or-string") {
        schema.shift_remove("format");
        set_types(schema, vec!["integer", "string"]);
    }
    if strings(schema.get("type")).eq(["array"]) {
        complete_array(schema);
    } else if schema.contains_key("type") && !strings(schema.get("type")).any(|it| it == "array") {
        schema.shift_remove("uniqueItems");
    }
    if admit_listed(schema) {
        node.warn("wrong-type", "`enum` lists values of another `type`", "they are allowed");
    }
    // A title mostly repeats the name, but some generators put the explanation there.
    let listed = schema.get("enum").and_then(Value::as_array);
    let is_constant = listed.is_some_and(|it| matches!(&it[..], [only] if !only.is_string()));
    let explains = |title: &String| is_constant || title.split_whitespace().count() > 4;
    if let Some(title) = node.text("title").filter(explains) {
        schema.entry("description").or_insert(title.into());
    }
    explain(schema, &named_numbers(node, schema).unwrap_or_default());
}

/// Such as `0: Low; 1: High`, unless the description has those names already.
fn named_numbers(node: &Node<'_>, schema: &Keywords) -> Option<String> {
    let names = VALUE_NAMES.iter().find_map(|key| node.raw(key))?.value.as_array()?;
    let names: Vec<&str> = names.iter().map(Value::as_str).collect::<Option<_>>()?;
    let values = schema.get("enum")?.as_array()?.iter().filter(|it| it.is_number()).collect_vec();
    let is_told = |name: &&str| strings(schema.get("description")).any(|it| it.contains(name));
    let meanings = values.iter().zip(&names).map(|(value, name)| format!("{value}: {name}"));
    (values.len() == names.len() && !names.iter().all(is_told))
        .then(|| meanings.collect_vec().join("; "))
}

/// Swagger's writers often list the values of the items on the array itself.
fn complete_array(schema: &mut Keywords) {
    let listed = schema.get("enum").and_then(Value::as_array);
    let misplaced = listed.is_some_and(|values| !values.iter().any(Value::is_array));
    let values = misplaced.then(|| schema.shift_remove("enum")).flatten();
    let items = schema.entry("items").or_insert(json!({}));
    if let (Value::Object(items), Some(values)) = (items, values) {
        items.entry("enum").or_insert(values);
        admit_listed(items);
    }
}

/// Reads a bound that is a number since OpenAPI 3.1, and was a flag on `inclusive` before.
fn exclusive_bound(owner: &Node, dialect: Dialect, keys: [&str; 2], schema: &mut Keywords) {
    let [key, inclusive] = keys;
    let Some(node) = owner.get(key) else { return };
    let flag = node.as_flag().filter(|_| !node.value.is_number());
    if flag.is_some() == (dialect == Dialect::OpenApi31) {
        let message = format!("`{key}` is a number since OpenAPI 3.1, and a boolean before");
        node.warn("wrong-version", message, "it was read as it was meant");
    }
    let bound = match flag {
        Some(true) => schema.shift_remove(inclusive),
        Some(false) => None,
        None => number(owner, key).map(Value::from),
    };
    schema.extend(bound.map(|bound| (key.to_owned(), bound)));
}

fn number(owner: &Node<'_>, key: &str) -> Option<Number> {
    let value = owner.get(key)?.value;
    value.as_number().cloned().or_else(|| {
        let parsed = value.as_str().and_then(|text| text.trim().parse().ok());
        let reading = if parsed.is_some() { "it was read without its quotes" } else { IGNORED };
        owner.at(key).mistyped(key, "a number", reading);
        parsed
    })
}

fn count(owner: &Node<'_>, key: &str) -> Option<u64> {
    let number = number(owner, key)?;
    let whole = number.as_u64().or_else(|| number.to_string().strip_suffix(".0")?.parse().ok());
    if whole.is_none() {
        owner.at(key).mistyped(key, "a whole number, zero or more", IGNORED);
    }
    whole
}

/// A value in the type of its schema: `1.10` among strings is text, and `"3"` among integers is not.
fn literal(node: &Node<'_>, schema: &Keywords) -> Option<Value> {
    if !node.files.spend_on_copy(node.value) {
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
