//! Turns a request body into inputs.

mod alternatives;
mod declared;
mod parts;
mod shape;
mod xml;

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Endpoint, Place, Wire};

use super::node::Node;
use super::parameters::Parameters;
use super::schema::{self, Seen};
use super::{Reader, media};
use crate::api::Input;
use alternatives::Offer;
use declared::{Declared, body_parameter, request_body, settle_format};
use parts::{file, is_file, is_untyped};
use shape::Shape;

impl<'a> Reader<'a> {
    pub(super) fn body(
        &mut self,
        endpoint: &Endpoint,
        operation: &Node<'a>,
        parameters: &Parameters<'a>,
    ) -> Option<(Body, Vec<Input>)> {
        let method = endpoint.method.as_str();
        let mut consumes = self.inherited(operation, "consumes");
        consumes.extend(parameters.header_value("content-type"));
        let offered = request_body(operation).or_else(|| body_parameter(parameters, &consumes));
        let Offer { body, inputs } = match offered.as_deref() {
            Some([best, others @ ..]) => {
                let mut offer = self.declared_body(method, best);
                for other in others {
                    if self.may_add(method, other, best, &offer) {
                        offer.join(self.declared_body(method, other));
                    }
                }
                offer
            }
            _ => self.form_parameters(parameters, &consumes)?,
        };
        // Some generators give every operation a body, with nothing in it.
        let needs_empty = body.required && !matches!(method, "GET" | "HEAD");
        (!inputs.is_empty() || needs_empty).then_some((body, inputs))
    }

    /// Whether a further media type may carry what the best cannot. Generators list every type that
    /// their framework reads, each with the same schema.
    fn may_add(
        &mut self,
        method: &str,
        other: &Declared<'a>,
        best: &Declared<'a>,
        offer: &Offer,
    ) -> bool {
        let [theirs, ours] = [other, best].map(|it| it.schema.as_ref().map(|it| it.value));
        let body = Body { media_type: other.media_type.clone(), ..Body::default() };
        let mut whole = || self.schemas.input(other.schema.clone());
        match media::format_of(&other.media_type) {
            Some(BodyFormat::Json) => {
                let is_first = || !offer.body.with_alternatives().any(Body::is_merge_patch);
                method == "PATCH" && (body.is_json_patch() || body.is_merge_patch() && is_first())
            }
            Some(BodyFormat::Multipart) => offer.body.format != BodyFormat::Multipart,
            format if offer.body.format == BodyFormat::Binary => {
                format == Some(BodyFormat::Binary) || is_file(&whole())
            }
            _ if theirs == ours => false,
            Some(BodyFormat::Form) => true,
            format => {
                let whole = whole();
                let is_opaque = is_untyped(&whole) || schema::is_type(&whole, "string");
                is_file(&whole) || (is_opaque && format.is_some())
            }
        }
    }

    fn declared_body(&mut self, method: &str, declared: &Declared<'a>) -> Offer {
        let written =
            (declared.schema.as_ref()).map_or_else(|| json!({}), |it| self.schemas.body(it));
        let shape = Shape::of(&mut self.schemas, written.clone(), Seen::default(), &declared.owner);
        let is_flat = shape.is_flat();
        let whole = if is_flat { Value::Null } else { self.schemas.resolve(written.clone()) };
        let (format, media_type) = settle_format(&declared.media_type, &whole);
        let required = declared.owner.is("required");
        let mut body = Body { media_type, format, required, ..Body::default() };
        if let (BodyFormat::Xml, Some(schema)) = (format, &declared.schema) {
            body.xml = xml::layout(schema);
        }
        let has = |name| shape.properties.contains_key(name);
        // Generators describe a JSON Patch as the class that holds it, as one change or as what is
        // patched. ASP.NET also lists its media type for bodies that are none.
        let is_patch = body.is_json_patch() && shape.may_be_object && !shape.may_be_other;
        let is_patch_evident = match method {
            "PATCH" => declared.is_alone || !is_flat || has("operations"),
            _ => declared.is_alone && !is_flat && shape.extra.is_none(),
        };
        let whole = match format {
            _ if is_patch && has("op") && has("path") => json!({"type": "array", "items": written}),
            _ if is_patch && is_patch_evident => described_as(&whole, json_patch()),
            BodyFormat::Binary => described_as(&whole, file()),
            BodyFormat::Text if !schema::is_type(&whole, "string") => {
                let whole = if is_flat { self.schemas.resolve(written) } else { whole };
                described_as(&whole, json!({"type": "string"}))
            }
            _ if is_flat => {
                let as_text = Body { format: BodyFormat::Text, xml: Vec::new(), ..body.clone() };
                let inputs = self.fields(shape, declared, &mut body);
                let mut offer = Offer { body, inputs };
                if format == BodyFormat::Xml {
                    offer.join(whole_body(method, declared, as_text, json!({"type": "string"})));
                }
                return offer;
            }
            BodyFormat::Xml => {
                let as_text = json!({"type": "string", "pattern": r"^\s*<"});
                described_as(&whole, json!({"anyOf": [whole, as_text]}))
            }
            _ => whole,
        };
        whole_body(method, declared, body, whole)
    }

    fn fields(&mut self, mut shape: Shape, declared: &Declared<'a>, body: &mut Body) -> Vec<Input> {
        let read_only = declared.schema.as_ref().map(schema::read_only_names).unwrap_or_default();
        shape.required.retain(|name| !read_only.contains(name.as_str()));
        shape.properties.retain(|name, _| !read_only.contains(name.as_str()));
        for name in &shape.required {
            shape.properties.entry(name.clone()).or_insert_with(|| json!({}));
        }
        if body.is_merge_patch() {
            self.make_partial(&mut shape);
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
            // A list of files must be known as one in every media type.
            if let Some(items) = input.schema.get_mut("items").filter(|it| it["$ref"].is_number()) {
                let resolved = self.schemas.resolve(items.clone());
                if is_file(&resolved) {
                    *items = resolved;
                }
            }
            input.required = shape.required.contains(&name);
            let encoding = declared.encoding.as_ref().and_then(|all| all.get(&name));
            self.encode(&mut input, body.format, encoding.as_ref());
            inputs.push(input);
        }
        inputs.extend(shape.extra.map(extra_fields));
        inputs
    }

    /// A merge patch may leave out any property, and may delete those that are optional.
    fn make_partial(&mut self, shape: &mut Shape) {
        let mut kept = schema::Keywords::new();
        for (name, property) in &mut shape.properties {
            *property = self.schemas.resolve(property.take());
            if shape.required.contains(name) {
                kept.extend(property.get("type").map(|it| (name.clone(), json!({"type": it}))));
            } else if let Value::Object(keywords) = property {
                schema::allow_null(keywords);
            }
        }
        shape.required.clear();
        shape.constraints.extend((!kept.is_empty()).then(|| json!({"properties": kept})));
    }
}

/// A body that is one input.
fn whole_body(method: &str, declared: &Declared<'_>, body: Body, schema: Value) -> Offer {
    let mut input = schema::input(wire(Place::WholeBody, ""), schema);
    // A bare object is how RPC gateways describe a message with no fields, and `{}` is sent unasked.
    let may_be_empty = body.format == BodyFormat::Json && input.schema == json!({"type": "object"});
    input.required = body.required && !(may_be_empty && method == "POST");
    if let Some(description) = declared.owner.text("description").filter(|it| !it.is_empty()) {
        input.description = description;
    }
    // Nothing else tells a model to write XML or CSV into the string.
    if body.format == BodyFormat::Text && !body.media_type.starts_with("text/plain") {
        let told = format!("Text in {}. {}", body.media_type, input.description);
        input.description = told.trim_end().to_owned();
    }
    Offer { body, inputs: vec![input] }
}

/// RFC 6902. Some APIs add operations of their own.
fn json_patch() -> Value {
    let op = json!({"type": "string", "description": "add, remove, replace, move, copy or test"});
    let pointer = json!({"type": "string", "description": "A JSON pointer, such as /tags/0"});
    let properties = json!({"op": op, "path": pointer, "value": {}, "from": pointer});
    json!({"type": "array", "items": {"type": "object", "required": ["op", "path"], "properties": properties}})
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
