//! Schemas written out for a model: references inlined, down to a chosen depth.

use serde_json::{Map, Value, json};

use crate::catalog::{Schemas, each_subschema};
use crate::surface::{Argument, Binding};
use crate::words::clip;

/// Bounds the work on schemas whose references fan out or loop.
const MOST_NODES: usize = 2000;
const MOST_NESTING: usize = 40;
/// How many values of an enum an account without depth shows.
const FEW_VALUES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// How many levels of properties are shown.
    pub depth: usize,
    /// The bytes of each description.
    pub prose: usize,
}

impl Detail {
    pub fn new(depth: usize, prose: usize) -> Self {
        Self { depth, prose }
    }
}

/// An argument's schema with its description, and the default that the map gives it.
pub(super) fn schema_of(argument: &Argument) -> Value {
    let mut keywords = argument.schema.as_object().cloned().unwrap_or_default();
    if !argument.description.is_empty() {
        keywords.insert("description".into(), argument.description.as_str().into());
    }
    if let Binding::Default(value) = &argument.binding {
        keywords.insert("default".into(), value.clone());
    }
    keywords.into()
}

pub(super) fn outline(schemas: &Schemas, schema: &Value, detail: Detail) -> Value {
    let mut schema = schema.clone();
    let mut writer = Writer {
        schemas,
        fuel: MOST_NODES,
    };
    writer.write_out(&mut schema, detail, 0);
    schema
}

/// The schema of the property `name` of an object, or of the objects in a list or a union.
pub(super) fn property(schemas: &Schemas, schema: &Value, name: &str) -> Option<Value> {
    let mut pending = vec![schema];
    for _ in 0..MOST_NODES {
        let schema = pending.pop()?;
        if let Some(found) = schema["properties"].get(name) {
            return Some(found.clone());
        }
        pending.extend(Schemas::reference(schema).and_then(|name| schemas.get(name)));
        pending.extend(schema.get("items"));
        let branches = ["allOf", "anyOf", "oneOf"].map(|keyword| schema[keyword].as_array());
        pending.extend(branches.into_iter().flatten().flatten().rev());
    }
    None
}

struct Writer<'s> {
    schemas: &'s Schemas,
    fuel: usize,
}

impl Writer<'_> {
    fn write_out(&mut self, schema: &mut Value, detail: Detail, nesting: usize) {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 || nesting > MOST_NESTING {
            *schema = json!({});
            return;
        }
        self.inline(schema);
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        if keywords
            .get("format")
            .is_some_and(|format| format == "binary")
        {
            let forms = "a file: its text, or {text|base64|path, filename?, media_type?}";
            *schema = json!({"type": ["string", "object"], "description": forms});
            return;
        }
        thin(keywords, detail);
        let opens =
            keywords.contains_key("properties") || keywords.contains_key("additionalProperties");
        let inner = Detail::new(detail.depth.saturating_sub(opens.into()), detail.prose);
        each_subschema(schema, &mut |it| self.write_out(it, inner, nesting + 1));
    }

    /// Replaces a reference with its definition, keeping what was written beside it.
    fn inline(&self, schema: &mut Value) {
        for _ in 0..MOST_NESTING {
            let definition = Schemas::reference(schema).and_then(|name| self.schemas.get(name));
            let Some(keywords) = schema.as_object_mut() else {
                return;
            };
            if keywords.shift_remove("$ref").is_none() {
                return;
            }
            for (keyword, value) in definition.and_then(Value::as_object).into_iter().flatten() {
                keywords.entry(keyword).or_insert_with(|| value.clone());
            }
        }
    }
}

/// Drops from one schema what this much detail has no room for.
fn thin(keywords: &mut Map<String, Value>, detail: Detail) {
    if keywords.contains_key("properties") && !keywords.contains_key("type") {
        keywords.insert("type".into(), "object".into());
    }
    keywords.retain(|keyword, value| match keyword.as_str() {
        "title" | "examples" => false,
        "description" => {
            *value = clip(value.as_str().unwrap_or(""), detail.prose).into();
            detail.prose > 0
        }
        "enum" => detail.depth > 0 || value.as_array().is_some_and(|it| it.len() <= FEW_VALUES),
        "type" | "items" | "const" | "format" | "allOf" | "anyOf" | "oneOf" => true,
        "default" => detail.prose > 0,
        _ => detail.depth > 0,
    });
}
