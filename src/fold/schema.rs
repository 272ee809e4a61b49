//! The full schemas, by which the server validates calls and a model discovers the details.

use serde_json::{Map, Value};
use toolfold_runtime::surface::{Body, DEFINITION_PREFIX, Definitions, Surface};

use crate::text::prose;

const NESTED_DESCRIPTION_CHARS: usize = 200;
/// Keywords that hold a schema, or a list of them.
const APPLICATORS: [&str; 14] = [
    "items",
    "additionalProperties",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "prefixItems",
    "contains",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Keywords that hold schemas by name.
const TABLES: [&str; 3] = ["properties", "patternProperties", "dependentSchemas"];

/// A copy of `schema` whose prose is short and plain.
pub(super) fn tidied(schema: &Value) -> Value {
    let mut tidy = schema.clone();
    let mut pending = vec![&mut tidy];
    while let Some(next) = pending.pop() {
        let keywords = match next {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => {
                pending.extend(schemas);
                continue;
            }
            _ => continue,
        };
        for (keyword, value) in keywords {
            let keyword = keyword.as_str();
            if TABLES.contains(&keyword) {
                pending.extend(value.as_object_mut().into_iter().flat_map(Map::values_mut));
            } else if APPLICATORS.contains(&keyword) {
                pending.push(value);
            } else if let ("description" | "title", Value::String(text)) = (keyword, value) {
                *text = prose::sentences(text, NESTED_DESCRIPTION_CHARS);
            }
        }
    }
    tidy
}

/// The definitions that the operations of `surface` refer to, directly or not.
pub(super) fn definitions_of(surface: &Surface, all: &Definitions) -> Definitions {
    let operations = surface.actions().flat_map(|(_, action)| &action.operations);
    let roots = operations.flat_map(|operation| {
        let bodies = operation.body.iter().flat_map(Body::with_alternatives);
        let constraints = bodies.filter_map(|body| body.constraint.as_ref());
        operation.arguments.iter().map(|argument| &argument.schema).chain(constraints)
    });
    reachable(roots.collect(), all)
}

fn reachable<'a>(mut pending: Vec<&'a Value>, all: &'a Definitions) -> Definitions {
    let mut found = Definitions::new();
    while let Some(next) = pending.pop() {
        match next {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => {
                pending.extend(members.values());
                if let Some((name, schema)) = referent(members, all)
                    && !found.contains_key(name)
                {
                    found.insert(name.clone(), tidied(schema));
                    pending.push(schema);
                }
            }
            _ => {}
        }
    }
    found
}

/// The definition that a schema's `$ref` names.
pub(super) fn referent<'a>(
    schema: &Map<String, Value>,
    all: &'a Definitions,
) -> Option<(&'a String, &'a Value)> {
    all.get_key_value(schema.get("$ref")?.as_str()?.strip_prefix(DEFINITION_PREFIX)?)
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
