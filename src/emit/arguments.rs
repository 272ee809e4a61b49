//! The constants by which hooks name an action's arguments.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use toolfold_runtime::surface::{Action, Binding, Definitions, reference};

use super::names::Names;

const ANY_VALUE: &str = "super::Value";

#[derive(Serialize)]
pub(super) struct TypedArgument<'a> {
    name: &'a str,
    constant: String,
    rust_type: &'static str,
}

/// Each argument that a request of the action may hold.
pub(super) fn typed<'a>(action: &'a Action, definitions: &Definitions) -> Vec<TypedArgument<'a>> {
    let mut types = IndexMap::new();
    let all = action.operations_and_steps().flat_map(|operation| &operation.arguments);
    for argument in all.filter(|argument| argument.binding != Binding::Hidden) {
        let own = rust_type(argument.id_schema.as_deref().unwrap_or(&argument.schema), definitions);
        let shared = types.entry(argument.name.as_str()).or_insert(own);
        if *shared != own {
            *shared = ANY_VALUE;
        }
    }
    let mut constants = Names::default();
    let typed =
        |(name, rust_type)| TypedArgument { name, constant: constants.constant(name), rust_type };
    types.into_iter().map(typed).collect()
}

fn rust_type(schema: &Value, definitions: &Definitions) -> &'static str {
    let schema = reference(schema).and_then(|name| definitions.get(name)).unwrap_or(schema);
    // Null is read as no value.
    let kind = match schema["type"].as_array().map(Vec::as_slice) {
        Some([kind, null] | [null, kind]) if null == "null" => kind,
        _ => &schema["type"],
    };
    match kind.as_str() {
        // An upload may also be an object.
        Some("string") if schema["format"] != "binary" => "String",
        Some("integer") => "i64",
        Some("number") => "f64",
        Some("boolean") => "bool",
        Some("array") => "Vec<super::Value>",
        _ => ANY_VALUE,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_gets_a_type_that_holds_all_its_values() {
        let definitions = Definitions::from([("Id".to_owned(), json!({"type": "integer"}))]);
        for (schema, expected) in [
            (json!({"$ref": "#/$defs/Id"}), "i64"),
            (json!({"type": ["null", "string"]}), "String"),
            (json!({"type": ["integer", "string"]}), ANY_VALUE),
            (json!({"type": "string", "format": "binary"}), ANY_VALUE),
            (json!(true), ANY_VALUE),
        ] {
            assert_eq!(rust_type(&schema, &definitions), expected, "{schema}");
        }
    }
}
