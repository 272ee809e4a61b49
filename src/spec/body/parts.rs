//! The fields of forms and multipart bodies.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place, Wire};

use super::alternatives::BodyInputs;
use super::uploads::{file, holds_files, is_file, is_untyped};
use crate::api::Input;
use crate::spec::node::Node;
use crate::spec::parameters::Parameters;
use crate::spec::schema::{self, Schemas};
use crate::spec::{media, style};

/// Settles how a property travels in a form or as a part.
pub(super) fn encode(
    schemas: &mut Schemas,
    input: &mut Input,
    format: BodyFormat,
    encoding: Option<Node>,
) {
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
