//! Makes an input of each property of a body.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, Place};

use super::declared::Declared;
use super::parts::encode;
use super::shape::Shape;
use super::uploads::is_file;
use crate::api::Input;
use crate::spec::schema::{self, Schemas};

/// The rules that no single input can carry go into `body`.
pub(super) fn inputs(
    schemas: &mut Schemas,
    mut shape: Shape,
    declared: &Declared,
    body: &mut Body,
) -> Vec<Input> {
    let read_only = declared.schema.as_ref().map(schema::read_only_names).unwrap_or_default();
    shape.required.retain(|name| !read_only.contains(name.as_str()));
    shape.properties.retain(|name, _| !read_only.contains(name.as_str()));
    for name in &shape.required {
        shape.properties.entry(name.clone()).or_insert_with(|| json!({}));
    }
    // The further fields have the key `body:*`, so a property of that name goes among them.
    if shape.extra.is_some()
        && shape.properties.shift_remove("*").is_some()
        && shape.required.iter().any(|name| name == "*")
    {
        shape.constraints.push(json!({"required": ["*"]}));
    }
    if body.is_merge_patch() {
        make_partial(schemas, &mut shape);
    }
    // Most specs that need a body forget to say so; one that denies it is believed.
    let is_optional = declared.owner.flag("required") == Some(false);
    if is_optional && !shape.required.is_empty() {
        shape.constraints.push(json!({"required": std::mem::take(&mut shape.required)}));
    }
    let rule = match shape.constraints.len() {
        0 | 1 => shape.constraints.pop(),
        _ => Some(json!({"allOf": shape.constraints})),
    };
    let once_begun = |rule| json!({"if": {"minProperties": 1}, "then": rule});
    body.constraint = if is_optional { rule.map(once_begun) } else { rule };
    let mut inputs = Vec::new();
    for (name, schema) in shape.properties {
        let mut input = schema::input(Place::Body, &name, schemas.resolve(schema));
        // A list of files must be known as one in every media type.
        if let Some(items) = input.schema.get_mut("items").filter(|it| it["$ref"].is_number()) {
            let resolved = schemas.resolve(items.clone());
            if is_file(&resolved) {
                *items = resolved;
            }
        }
        input.required = shape.required.contains(&name);
        let encoding = declared.encoding.as_ref().and_then(|all| all.get(&name));
        encode(schemas, &mut input, body.format, encoding);
        inputs.push(input);
    }
    if let Some(values) = shape.extra {
        let about = "Further fields of the body, by name.";
        let schema =
            json!({"type": "object", "additionalProperties": values, "description": about});
        inputs.push(schema::input(Place::ExtraFields, "", schema));
    }
    inputs
}

/// A merge patch may leave out any property, and may delete those that are optional.
fn make_partial(schemas: &mut Schemas, shape: &mut Shape) {
    let mut kept = schema::Keywords::new();
    for (name, property) in &mut shape.properties {
        *property = schemas.resolve(property.take());
        if shape.required.contains(name) {
            kept.extend(property.get("type").map(|it| (name.clone(), json!({"type": it}))));
        } else if let Value::Object(keywords) = property {
            schema::allow_null(keywords);
        }
    }
    shape.required.clear();
    shape.constraints.extend((!kept.is_empty()).then(|| json!({"properties": kept})));
}
