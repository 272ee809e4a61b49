//! Makes up values that a schema is likely to accept.

use serde_json::{Map, Value, json};
use toolfold_runtime::surface::{Argument, Definitions, Endpoint, Operation, Place, reference};

/// Bounds the work on a schema that requires itself, or a great many things.
const MAX_VALUES: usize = 200;

/// A value for each argument that a call must give.
pub(super) fn arguments(operation: &Operation, definitions: &Definitions) -> Map<String, Value> {
    let merged = operation.merge.iter().flat_map(|merge| &merge.required);
    let is_needed = |it: &&Argument| {
        it.is_demanded() || it.is_open() && merged.clone().any(|name| *name == it.name)
    };
    let demanded = operation.arguments.iter().filter(is_needed);
    (demanded.map(|it| (it.name.clone(), value(&it.schema, definitions)))).collect()
}

/// A reply to each read that comes before the request, with which a call of made-up values goes on.
pub(super) fn prior_replies(operation: &Operation) -> impl Iterator<Item = (&Endpoint, Value)> {
    let id = text(&Value::Null);
    let lists = (operation.lookups.iter())
        .map(move |it| (&it.read.operation, json!([{&it.by: "Example", &it.value: id}])));
    let object = operation.merge.iter().map(|merge| {
        let body = operation.arguments.iter().filter(|it| it.wire.place == Place::Body);
        let object: Value = body.map(|it| (&*it.wire.name, Value::Null)).collect();
        let wrapped = merge.within.as_ref().map(|field| json!({field: object}));
        (&merge.read.operation, wrapped.unwrap_or(object))
    });
    lists.chain(object)
}

pub(super) fn value(schema: &Value, definitions: &Definitions) -> Value {
    let mut left = MAX_VALUES;
    bounded(schema, definitions, &mut left)
}

fn bounded(schema: &Value, definitions: &Definitions, left: &mut usize) -> Value {
    if *left == 0 {
        return Value::Null;
    }
    *left -= 1;
    let mut value = |inner| bounded(inner, definitions, left);
    let given = ["/enum/0", "/examples/0", "/default"].map(|it| schema.pointer(it));
    if let Some(given) = given.into_iter().flatten().find(|it| !it.is_null()) {
        return given.clone();
    }
    let referred = reference(schema).and_then(|name| definitions.get(name));
    let branch = ["/anyOf/0", "/allOf/0"].iter().find_map(|it| schema.pointer(it));
    if let Some(inner) = referred.or(branch.filter(|_| schema.get("type").is_none())) {
        return value(inner);
    }
    let least = |key: &str| schema[key].as_u64().unwrap_or(1).clamp(1, 64) as usize;
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(schema["minimum"].as_i64().unwrap_or(1).max(1)),
        Some("array") => (0..least("minItems")).map(|_| value(&schema["items"])).collect(),
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten();
            let names = required.filter_map(Value::as_str);
            names.map(|name| (name, value(&schema["properties"][name]))).collect()
        }
        _ => json!(format!("{:x<1$}", text(&schema["format"]), least("minLength"))),
    }
}

fn text(format: &Value) -> &'static str {
    match format.as_str() {
        Some("date") => "2026-01-31",
        Some("date-time") => "2026-01-31T12:00:00Z",
        Some("email") => "ada@example.com",
        Some("uri" | "url") => "https://example.com/",
        Some("uuid") => "00000000-0000-4000-8000-000000000000",
        _ => "example",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_that_requires_itself_still_gets_a_value() {
        let node = json!({"$ref": "#/$defs/Node"});
        let schema =
            json!({"type": "object", "required": ["a", "b"], "properties": {"a": node, "b": node}});
        let definitions = Definitions::from([("Node".to_owned(), schema)]);
        assert!(value(&node, &definitions)["a"]["a"].is_object());
    }
}
