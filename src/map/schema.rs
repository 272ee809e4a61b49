//! The JSON Schema of a map, for editors.

use serde_json::{Map as Object, Value, json};

use super::format::Keys;
use super::model::Map;

pub fn schema() -> Value {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "description": "How toolfold folds the operations of an API into MCP tools.",
        "type": "object",
        "additionalProperties": false,
        "patternProperties": {r"^(x-.*|\$schema)$": {}},
    });
    Map::describe(&mut schema);
    let mut definitions = Object::new();
    define_titled(&mut schema, &mut definitions);
    schema["definitions"] = definitions.into();
    schema["title"] = "toolfold map".into();
    schema
}

/// Moves each schema that has a title to `definitions`, and leaves a reference in its place.
fn define_titled(schema: &mut Value, definitions: &mut Object<String, Value>) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|it| define_titled(it, definitions)),
        Value::Object(keywords) => {
            keywords.values_mut().for_each(|it| define_titled(it, definitions));
            let Some(Value::String(title)) = keywords.get("title").cloned() else { return };
            let (here, shared): (Object<_, _>, _) = (std::mem::take(keywords).into_iter())
                .partition(|(keyword, _)| keyword == "description" || keyword == "default");
            *keywords = here;
            keywords.insert("$ref".into(), format!("#/definitions/{title}").into());
            definitions.insert(title, shared.into());
        }
        _ => {}
    }
}
