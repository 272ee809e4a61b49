//! Schemas written out for a model: references inlined, down to a chosen depth.

use serde_json::{Map, Value, json};

use super::inquiry::size;
use crate::common::json::branches;
use crate::common::subschemas::Nesting;
use crate::common::words::clip;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Binding};

/// Bounds the work on schemas whose references fan out or loop.
const MOST_NODES: usize = 2000;
const MOST_NESTING: usize = 40;
const FILE_FORMS: &str = "a file: its text, or {text|base64|path, filename?, media_type?}";
/// How many values of an enum an outline without depth shows.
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

    fn shows(self, keyword: &str, value: &Value) -> bool {
        match keyword {
            "$ref" | "title" | "examples" => false,
            "description" | "default" => self.prose > 0,
            "enum" => self.depth > 0 || value.as_array().is_some_and(|it| it.len() <= FEW_VALUES),
            "type" | "items" | "const" | "format" | "allOf" | "anyOf" | "oneOf" => true,
            _ => self.depth > 0,
        }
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

/// None if it would take much more than `room` bytes, which also bounds the work.
pub(super) fn outline(
    schemas: &Schemas,
    schema: &Value,
    detail: Detail,
    room: usize,
) -> Option<Value> {
    Writer { schemas, room }.write(schema, detail, 0)
}

/// The schema of the property `name` of an object, or of the objects in a list or a union.
pub(super) fn property(schemas: &Schemas, schema: &Value, name: &str) -> Option<Value> {
    let mut pending = vec![schema];
    for _ in 0..MOST_NODES {
        let schema = pending.pop()?;
        if let Some(found) = schema["properties"].get(name) {
            return Some(found.clone());
        }
        pending.extend(schemas.referent(schema));
        pending.extend(schema.get("items"));
        pending.extend(branches(schema).rev());
    }
    None
}

struct Writer<'s> {
    schemas: &'s Schemas,
    room: usize,
}

impl Writer<'_> {
    fn write(&mut self, schema: &Value, detail: Detail, nesting: usize) -> Option<Value> {
        self.spend(2)?;
        if !schema.is_object() || nesting > MOST_NESTING {
            return Some(schema.as_bool().map_or_else(|| json!({}), Value::Bool));
        }
        // What is written beside a reference wins over its definition.
        let schemas = self.schemas;
        let definition = |it: &&Value| schemas.referent(it);
        let layers = || std::iter::successors(Some(schema), definition).take(MOST_NESTING);
        if layers().any(|layer| layer["format"] == "binary") {
            return Some(json!({"type": ["string", "object"], "description": FILE_FORMS}));
        }
        let mut written = Map::new();
        if layers().any(|it| it.get("properties").is_some())
            && layers().all(|it| it.get("type").is_none())
        {
            written.insert("type".into(), "object".into());
        }
        for (keyword, value) in layers().filter_map(Value::as_object).flatten() {
            if detail.shows(keyword, value) && !written.contains_key(keyword) {
                let value = self.write_keyword(keyword, value, detail, nesting + 1)?;
                written.insert(keyword.clone(), value);
            }
        }
        Some(written.into())
    }

    fn write_keyword(
        &mut self,
        keyword: &str,
        value: &Value,
        mut detail: Detail,
        nesting: usize,
    ) -> Option<Value> {
        self.spend(keyword.len() + 3)?;
        if keyword.to_ascii_lowercase().ends_with("properties") {
            detail.depth = detail.depth.saturating_sub(1);
        }
        let plain = match (Nesting::of(keyword), value) {
            (Some(Nesting::One), inner) => return self.write(inner, detail, nesting),
            (Some(Nesting::List), Value::Array(list)) => {
                return list.iter().map(|it| self.write(it, detail, nesting)).collect();
            }
            (Some(Nesting::Named), Value::Object(named)) => {
                let members = named.iter().map(|(name, inner)| {
                    self.spend(name.len() + 3)?;
                    Some((name.clone(), self.write(inner, detail, nesting)?))
                });
                return members.collect();
            }
            (_, Value::String(text)) if keyword == "description" => clip(text, detail.prose).into(),
            _ => value.clone(),
        };
        self.spend(size(&plain)).map(|()| plain)
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room.checked_sub(bytes)?;
        Some(())
    }
}
