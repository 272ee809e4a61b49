//! Turns a request body into inputs.

mod declared;
mod shape;

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Endpoint, Place, Wire};

use super::node::Node;
use super::parameters::Parameters;
use super::schema::{self, Seen};
use super::{Reader, media, style};
use crate::api::Input;
use declared::{Declared, body_parameter, request_body, settle_format};
use shape::Shape;

impl<'a> Reader<'a> {
    pub(super) fn body(
        &mut self,
        endpoint: &Endpoint,
        operation: &Node<'a>,
        parameters: &Parameters<'a>,
    ) -> Option<(Body, Vec<Input>)> {
        let mut consumes = self.inherited(operation, "consumes");
        consumes.extend(parameters.header_value("content-type"));
        let declared = request_body(operation).or_else(|| body_parameter(parameters, &consumes));
        let Some(declared) = declared else {
            return self.form_parameters(parameters, &consumes);
        };
        let (body, inputs) = self.declared_body(&endpoint.method, &declared);
        // Some generators give every operation a body, with nothing in it.
        let needs_empty = body.required && !matches!(endpoint.method.as_str(), "GET" | "HEAD");
        (!inputs.is_empty() || needs_empty).then_some((body, inputs))
    }

    fn declared_body(&mut self, method: &str, declared: &Declared<'a>) -> (Body, Vec<Input>) {
        let written =
            (declared.schema.as_ref()).map_or_else(|| json!({}), |it| self.with_subtypes(it));
        let shape = Shape::of(&mut self.schemas, written.clone(), Seen::default(), &declared.owner);
        let is_flat = shape.is_flat();
        let whole = if is_flat { Value::Null } else { self.schemas.resolve(written.clone()) };
        let (format, media_type) = settle_format(&declared.media_type, &whole);
        let mut body =
            Body { media_type, format, required: declared.owner.is("required"), constraint: None };
        let whole = match format {
            BodyFormat::Binary => described_as(&whole, file()),
            BodyFormat::Text if !schema::is_type(&whole, "string") => {
                let whole = if is_flat { self.schemas.resolve(written) } else { whole };
                described_as(&whole, json!({"type": "string"}))
            }
            _ if is_flat => {
                let inputs = self.fields(shape, declared, &mut body);
                return (body, inputs);
            }
            _ => whole,
        };
        let mut input = schema::input(wire(Place::WholeBody, ""), whole);
        // A bare object is how RPC gateways describe a message with no fields, and `{}` is sent unasked.
        let may_be_empty = format == BodyFormat::Json && input.schema == json!({"type": "object"});
        input.required = body.required && !(may_be_empty && method == "POST");
        if let Some(description) = declared.owner.text("description").filter(|it| !it.is_empty()) {
            input.description = description;
        }
        // Nothing else tells a model to write XML or CSV into the string.
        if format == BodyFormat::Text && !body.media_type.starts_with("text/plain") {
            let told = format!("Text in {}. {}", body.media_type, input.description);
            input.description = told.trim_end().to_owned();
        }
        (body, vec![input])
    }

    /// A base schema whose discriminator lists its subtypes stands for any of them.
    fn with_subtypes(&mut self, written: &Node<'a>) -> Value {
        let schema = self.schemas.translate(written);
        let base = written.followed().filter(|it| !it.has("oneOf") && !it.has("anyOf"));
        let mapping = base.and_then(|it| it.get("discriminator")).map(|it| it.entries("mapping"));
        let subtypes = mapping.into_iter().flatten().filter_map(|(_, name)| {
            let reference = match name.as_str()? {
                reference if reference.contains(['#', '/']) => reference.to_owned(),
                bare => format!("#/components/schemas/{bare}"),
            };
            Some(json!({"$ref": self.schemas.index_of(name.target(&reference).ok()?)}))
        });
        match subtypes.collect::<Vec<_>>() {
            none if none.is_empty() => schema,
            subtypes => json!({"allOf": [schema], "anyOf": subtypes}),
        }
    }

    fn fields(&mut self, mut shape: Shape, declared: &Declared<'a>, body: &mut Body) -> Vec<Input> {
        let read_only = declared.schema.as_ref().map(schema::read_only_names).unwrap_or_default();
        shape.required.retain(|name| !read_only.contains(name.as_str()));
        shape.properties.retain(|name, _| !read_only.contains(name.as_str()));
        for name in &shape.required {
            shape.properties.entry(name.clone()).or_insert_with(|| json!({}));
        }
        // Most specs that need a body forget to say so; one that denies it is believed.
        let is_optional = declared.owner.flag("required") == Some(false);
        if is_optional && !shape.required.is_empty() {
            shape.constraints.push(json!({"required": std::mem::take(&mut shape.required)}));
        }
        body.constraint = match shape.constraints.len() {
            0 | 1 => shape.constraints.pop(),
            _ => Some(json!({"allOf": shape.constraints})),
        };
        if is_optional {
            let once_begun = |rule| json!({"if": {"minProperties": 1}, "then": rule});
            body.constraint = body.constraint.take().map(once_begun);
        }
        let mut inputs = Vec::new();
        for (name, schema) in shape.properties {
            let mut input = schema::input(wire(Place::Body, &name), self.schemas.resolve(schema));
            input.required = shape.required.contains(&name);
            let encoding = declared.encoding.as_ref().and_then(|all| all.get(&name));
            self.encode(&mut input, body.format, encoding.as_ref());
            inputs.push(input);
        }
        inputs.extend(shape.extra.map(extra_fields));
        inputs
    }

    /// Settles how a property travels in a form or as a part.
    fn encode(&mut self, input: &mut Input, format: BodyFormat, encoding: Option<&Node<'a>>) {
        if let Some(encoding) = encoding.filter(|_| format != BodyFormat::Json) {
            style::read_style(encoding, &mut input.wire);
            // Of several types, the upload itself tells which it is.
            let is_styled = input.wire.style.is_some() || input.wire.explode.is_some();
            input.wire.media_type =
                (encoding.text("contentType")).filter(|it| !is_styled && !it.contains([',', '*']));
        }
        if format != BodyFormat::Multipart {
            return;
        }
        let is_untyped_media = input.schema == json!({})
            && (encoding.and_then(|it| it.text("contentType")))
                .is_some_and(|it| media::format_of(&it) == Some(BodyFormat::Binary));
        if let Some(upload) = self.upload(&input.schema).or(is_untyped_media.then(file)) {
            input.schema = upload;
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
    fn form_parameters(
        &mut self,
        parameters: &Parameters<'a>,
        consumes: &[String],
    ) -> Option<(Body, Vec<Input>)> {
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
        let body = Body {
            media_type: media_type.into(),
            format,
            required: inputs.iter().any(|input| input.required),
            constraint: None,
        };
        (!inputs.is_empty()).then_some((body, inputs))
    }
}

fn wire(place: Place, name: &str) -> Wire {
    Wire { place, name: name.into(), ..Wire::default() }
}

fn extra_fields(values: Value) -> Input {
    let schema = json!({
        "type": "object",
        "additionalProperties": values,
        "description": "Further fields of the body, by name.",
    });
    schema::input(wire(Place::ExtraFields, ""), schema)
}

fn described_as(original: &Value, mut schema: Value) -> Value {
    if let (Some(keywords), Some(text)) = (schema.as_object_mut(), original.get("description")) {
        keywords.insert("description".into(), text.clone());
    }
    schema
}

fn file() -> Value {
    json!({"type": "string", "format": "binary"})
}

/// Encoded content, such as base64, is text to the request.
fn is_file(schema: &Value) -> bool {
    let media_type = schema.get("contentMediaType").and_then(Value::as_str);
    let is_raw = schema.get("contentEncoding").is_none_or(|it| it == "binary");
    let is_content = media_type.is_some_and(|it| media::format_of(it) != Some(BodyFormat::Json));
    is_raw && (is_content || schema.get("contentEncoding").is_some())
}

fn holds_files(schema: &Value) -> bool {
    is_file(schema) || schema.get("items").is_some_and(is_file)
}
