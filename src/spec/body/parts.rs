//! The fields of forms and multipart bodies, and which of them are files.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place};

use super::{Offer, wire};
use crate::api::Input;
use crate::spec::node::Node;
use crate::spec::parameters::Parameters;
use crate::spec::{Reader, media, schema, style};

impl<'a> Reader<'a> {
    /// Settles how a property travels in a form or as a part.
    pub(super) fn encode(
        &mut self,
        input: &mut Input,
        format: BodyFormat,
        encoding: Option<&Node<'a>>,
    ) {
        let content_type = encoding.and_then(|it| it.text("contentType"));
        if let Some(encoding) = encoding.filter(|_| format != BodyFormat::Json) {
            style::read_style(encoding, &mut input.wire);
            // Of several types, the upload itself tells which it is.
            let is_styled = input.wire.style.is_some() || input.wire.explode.is_some();
            input.wire.media_type =
                content_type.clone().filter(|it| !is_styled && !it.contains([',', '*']));
        }
        if format != BodyFormat::Multipart {
            return;
        }
        if let Some(upload) = self.upload(&input.schema) {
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
            if is_untyped(&self.schemas.resolve(items.clone())) {
                *items = untyped;
            }
        } else if is_untyped(&input.schema) {
            input.schema = untyped;
        }
    }

    /// The schema of a part that is a file or several, in the form that the runtime knows.
    fn upload(&mut self, schema: &Value) -> Option<Value> {
        let branches = schema::alternatives(schema.get("anyOf").cloned());
        let mut forms: Vec<Value> =
            branches.into_iter().map(|it| self.schemas.resolve(it)).collect();
        forms.push(schema.clone());
        let mut items = forms.iter().filter_map(|form| form.get("items"));
        if items.any(|items| is_file(&self.schemas.resolve(items.clone()))) {
            return Some(json!({"type": "array", "items": file()}));
        }
        forms.iter().any(is_file).then(file)
    }

    /// Swagger's `formData`.
    pub(super) fn form_parameters(
        &mut self,
        parameters: &Parameters<'a>,
        consumes: &[String],
    ) -> Option<Offer> {
        let fields = parameters.at(Place::Body).map(|it| self.input(Place::Body, it));
        let mut inputs: Vec<Input> = fields.collect();
        let takes = |format| consumes.iter().any(|it| media::format_of(it) == Some(format));
        let has_files = inputs.iter().any(|input| holds_files(&input.schema));
        let (format, media_type) =
            if has_files || (takes(BodyFormat::Multipart) && !takes(BodyFormat::Form)) {
                (BodyFormat::Multipart, media::MULTIPART)
            } else {
                (BodyFormat::Form, media::FORM)
            };
        for input in &mut inputs {
            if holds_files(&input.schema) {
                input.wire = wire(Place::Body, &input.wire.name);
            }
            self.encode(input, format, None);
        }
        let required = inputs.iter().any(|input| input.required);
        let body = Body { media_type: media_type.into(), format, required, ..Body::default() };
        (!inputs.is_empty()).then_some(Offer { body, inputs })
    }
}

pub(super) fn file() -> Value {
    json!({"type": "string", "format": "binary"})
}

/// Encoded content, such as base64, is text to the request.
pub(super) fn is_file(schema: &Value) -> bool {
    let media_type = schema.get("contentMediaType").and_then(Value::as_str);
    let is_raw = schema.get("contentEncoding").is_none_or(|it| it == "binary");
    let is_content = media_type.is_some_and(|it| media::format_of(it) != Some(BodyFormat::Json));
    is_raw && (is_content || schema.get("contentEncoding").is_some())
}

pub(super) fn holds_files(schema: &Value) -> bool {
    is_file(schema) || schema.get("items").is_some_and(is_file)
}

pub(super) fn is_untyped(schema: &Value) -> bool {
    let is_about_size = |key: &String| matches!(&**key, "description" | "minLength" | "maxLength");
    schema.as_object().is_some_and(|keywords| keywords.keys().all(is_about_size))
}
