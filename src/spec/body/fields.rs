//! Makes an input of each field of a body, be it a property, a form's field or a part.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place, Wire};

use super::alternatives::BodyInputs;
use super::declared::Declared;
use super::shape::Shape;
use super::uploads::{file, holds_files, is_file, is_untyped};
use crate::api::Input;
use crate::spec::node::Node;
use crate::spec::parameters::Parameters;
use crate::spec::schema::{self, Schemas};
use crate::spec::{media, style};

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

/// Settles how a property travels in a form or as a part.
fn encode(schemas: &mut Schemas, input: &mut Input, format: BodyFormat, encoding: Option<Node>) {
    let content_type = encoding.as_ref().and_then(|it| it.text("contentType"));
    if let Some(encoding) = encoding.filter(|_| format != BodyFormat::Json) {
        style::read_style(&encoding, &mut input.wire);
        // Of several types, the upload itself tells which it is.
        let is_styled = input.wire.style.is_some() || input.wire.explode.is_some();
        input.wire.media_type =
            content_type.clone().filter(|it| !is_styled && !it.contains([',', '*']));
    }
    if format != BodyFormat::Multipart {
        return;
    }
    if let Some(upload) = upload(schemas, &input.schema) {
        input.schema = upload;
        return;
    }
    // OpenAPI 3.1 gives a file no type. Where that is the only sign, a string stays a field.
    let untyped = match content_type.map(|it| media::format_of(&it)) {
        Some(Some(BodyFormat::Json)) => return,
        Some(Some(BodyFormat::Binary) | None) => file(),
        _ => json!({"anyOf": [file(), {}]}),
    };
    if let Some(items) = input.schema.get_mut("items") {
        if is_untyped(&schemas.resolve(items.clone())) {
            *items = untyped;
        }
    } else if is_untyped(&input.schema) {
        input.schema = untyped;
    }
}

/// The schema of a part that is a file or several, in the form that the runtime knows.
fn upload(schemas: &mut Schemas, schema: &Value) -> Option<Value> {
    let branches = schema::alternatives(schema.get("anyOf").cloned());
    let mut forms: Vec<_> = branches.into_iter().map(|it| schemas.resolve(it)).collect();
    forms.push(schema.clone());
    let mut items = forms.iter().filter_map(|form| form.get("items"));
    if items.any(|items| is_file(&schemas.resolve(items.clone()))) {
        return Some(json!({"type": "array", "items": file()}));
    }
    forms.iter().any(is_file).then(file)
}

/// Swagger's `formData`.
pub(super) fn form_parameters<'a>(
    schemas: &mut Schemas<'a>,
    parameters: &Parameters<'a>,
    consumes: &[String],
) -> Option<BodyInputs> {
    let fields = parameters.at(Place::Body).map(|it| it.input(schemas, Place::Body));
    let mut inputs: Vec<Input> = fields.collect();
    let takes = |format| consumes.iter().any(|it| media::format_of(it) == Some(format));
    let has_files = inputs.iter().any(|input| holds_files(&input.schema));
    let is_multipart = has_files || (takes(BodyFormat::Multipart) && !takes(BodyFormat::Form));
    let media_type = if is_multipart { media::MULTIPART } else { media::FORM };
    let format = media::format_of(media_type)?;
    for input in &mut inputs {
        if holds_files(&input.schema) {
            let name = input.wire.name.clone();
            input.wire = Wire { place: Place::Body, name, ..Wire::default() };
        }
        encode(schemas, input, format, None);
    }
    let required = inputs.iter().any(|input| input.required);
    let body = Body { media_type: media_type.into(), format, required, ..Body::default() };
    (!inputs.is_empty()).then_some(BodyInputs { body, inputs })
}
