//! The full schemas, by which the server validates calls and a model discovers the details.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexMap;
use serde_json::Value;
use toolfold_runtime::surface::{Body, Definitions, Surface, reference};
use toolfold_runtime::tooling::{each_subschema, one_or_many};

use crate::text::prose;

const NESTED_DESCRIPTION_CHARS: usize = 200;
pub(super) const COMPOSING: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// A copy of `schema` whose prose is short and plain.
pub(super) fn tidied(schema: &Value) -> Value {
    let mut copy = schema.clone();
    tidy(&mut copy);
    copy
}

fn tidy(schema: &mut Value) {
    for keyword in ["description", "title"] {
        if let Some(Value::String(text)) = schema.get_mut(keyword) {
            *text = prose::sentences(text, NESTED_DESCRIPTION_CHARS);
        }
    }
    each_subschema(schema, |_, inner| tidy(inner));
}

/// The definitions that the operations of `surface` refer to, directly or not.
pub(super) fn definitions_of(surface: &Surface, all: &Definitions) -> Definitions {
    let operations = surface.operations();
    let roots = operations.flat_map(|operation| {
        let bodies = operation.body.iter().flat_map(Body::with_alternatives);
        let constraints = bodies.filter_map(|body| body.constraint.as_ref());
        let of_ids = operation.arguments.iter().filter_map(|it| it.id_schema.as_deref());
        operation.arguments.iter().map(|it| &it.schema).chain(of_ids).chain(constraints)
    });
    reachable(roots.collect(), all)
}

fn reachable<'a>(mut pending: Vec<&'a Value>, all: &'a Definitions) -> Definitions {
    let mut found = Definitions::new();
    while let Some(next) = pending.pop() {
        for (name, schema) in references(next).filter_map(|name| all.get_key_value(name)) {
            found.entry(name.clone()).or_insert_with(|| {
                pending.push(schema);
                tidied(schema)
            });
        }
    }
    found
}

/// The name in each `$ref` at any depth of `schema`.
pub(crate) fn references(schema: &Value) -> impl Iterator<Item = &str> {
    let mut pending = vec![schema];
    let values = std::iter::from_fn(move || {
        let value = pending.pop()?;
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(|members| members.values()));
        Some(value)
    });
    values.filter_map(reference)
}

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

/// Keywords whose schemas describe the same value, or an item of it, and what they add to a path.
const BENEATH: [(&str, &str); 8] = [
    ("allOf", ""),
    ("anyOf", ""),
    ("oneOf", ""),
    ("then", ""),
    ("else", ""),
    ("items", "[]"),
    ("prefixItems", "[]"),
    ("additionalProperties", ".*"),
];

pub(crate) struct Property<'a> {
    pub name: &'a str,
    /// The way to it, as in `items[].owner`.
    pub path: String,
    pub schema: &'a Value,
}

/// The properties that are declared at any depth of the value called `root`, the nearest first.
pub(crate) fn properties_within<'a>(
    root: &str,
    schema: &'a Value,
    all: &'a Definitions,
) -> Vec<Property<'a>> {
    let mut pending = VecDeque::from([(root.to_owned(), schema)]);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((path, schema)) = pending.pop_front() {
        let referent = reference(schema).filter(|it| seen.insert(*it)).and_then(|it| all.get(it));
        pending.extend(referent.map(|schema| (path.clone(), schema)));
        for (keyword, step) in BENEATH {
            let schemas = schema.get(keyword).map_or(&[][..], one_or_many);
            pending.extend(schemas.iter().map(|schema| (format!("{path}{step}"), schema)));
        }
        // `false` is how a schema forbids a property.
        let properties = schema["properties"].as_object().into_iter().flatten();
        for (name, schema) in properties.filter(|(_, schema)| **schema != false) {
            found.push(Property { name, path: format!("{path}.{name}"), schema });
            pending.push_back((format!("{path}.{name}"), schema));
        }
    }
    found
}

/// Whether `schema` admits nothing but plain values, or lists of them.
pub(super) fn is_plain(schema: &Value) -> bool {
    let is_plain =
        |kind: &Value| *kind != "object" && (*kind != "array" || is_plain(&schema["items"]));
    schema.get("type").is_some_and(|kinds| one_or_many(kinds).iter().all(is_plain))
}

/// Why `value` does not meet `schema`. A schema that cannot be compiled refuses nothing.
pub(crate) fn fault(value: &Value, schema: &Value, all: &Definitions) -> Option<String> {
    let mut whole = schema.as_object()?.clone();
    if whole.get("format").is_some_and(|format| format == "binary") {
        return None;
    }
    whole.insert("$defs".into(), reachable(vec![schema], all).into_iter().collect());
    let validator = jsonschema::draft202012::new(&whole.into()).ok()?;
    let fault = validator.validate(value).err()?;
    Some(prose::cut(&prose::line(&fault.to_string()), 200))
}
