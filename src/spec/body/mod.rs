//! Turns a request body into inputs.

mod alternatives;
mod declared;
mod fields;
mod shape;
mod uploads;

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place};

use super::parameters::Parameters;
use super::schema::{self, Schemas, Seen};
use super::{media, xml};
use alternatives::BodyInputs;
use declared::{Declared, body_parameter, format_and_media_type, request_body};
use shape::Shape;
use uploads::{file, is_file, is_untyped};

/// `consumes` has the media types that Swagger lists apart from the body.
pub(super) fn read<'a>(
    schemas: &mut Schemas<'a>,
    method: &str,
    parameters: &Parameters<'a>,
    consumes: &[String],
) -> Option<BodyInputs> {
    let offered =
        request_body(&parameters.operation).or_else(|| body_parameter(parameters, consumes));
    let all = match offered.as_deref() {
        Some([best, others @ ..]) => {
            let mut reader = Reader { schemas, method, best, is_alone: others.is_empty() };
            let mut all = reader.read(best);
            for other in others {
                if reader.may_add(other, &all.body) {
                    all.join(reader.read(other));
                }
            }
            all
        }
        _ => fields::form_parameters(schemas, parameters, consumes)?,
    };
    // Some generators give every operation a body, with nothing in it.
    let needs_empty = all.body.required && !matches!(method, "GET" | "HEAD");
    (!all.inputs.is_empty() || needs_empty).then_some(all)
}

/// Reads the media types of one body.
struct Reader<'r, 'a> {
    schemas: &'r mut Schemas<'a>,
    method: &'r str,
    best: &'r Declared<'a>,
    /// Whether the body has no media type but the best.
    is_alone: bool,
}

impl<'a> Reader<'_, 'a> {
    /// Whether a further media type may carry what those `known` cannot. Generators list every type
    /// that their framework reads, each with the same schema.
    fn may_add(&mut self, other: &Declared<'a>, known: &Body) -> bool {
        let [theirs, ours] = [other, self.best].map(|it| it.schema.as_ref().map(|it| it.value));
        let body = Body { media_type: other.media_type.clone(), ..Body::default() };
        let mut whole = || self.schemas.input(other.schema.clone());
        match media::format_of(&other.media_type) {
            Some(BodyFormat::Json) => {
                let is_first = || !known.with_alternatives().any(Body::is_merge_patch);
                let is_patch = body.is_json_patch() || body.is_merge_patch() && is_first();
                self.method == "PATCH" && is_patch
            }
            Some(BodyFormat::Multipart) => known.format != BodyFormat::Multipart,
            format if known.format == BodyFormat::Binary => {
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

    fn read(&mut self, declared: &Declared<'a>) -> BodyInputs {
        let written = declared.schema.as_ref().map_or(json!({}), |it| self.schemas.body(it));
        let shape = Shape::of(self.schemas, written.clone(), Seen::default(), &declared.owner);
        let is_flat = shape.is_flat();
        let whole = if is_flat { Value::Null } else { self.schemas.resolve(written.clone()) };
        let (format, media_type) = format_and_media_type(&declared.media_type, &whole);
        let required = declared.owner.is("required");
        let mut body = Body { media_type, format, required, ..Body::default() };
        if let (BodyFormat::Xml, Some(schema)) = (format, &declared.schema) {
            body.xml = xml::layout(schema);
        }
        let has = |name| shape.properties.contains_key(name);
        // Generators describe a JSON Patch as the class that holds it, as one change or as what is
        // patched. ASP.NET also lists its media type for bodies that are none.
        let is_patch = body.is_json_patch() && shape.may_be_object && !shape.may_be_other;
        let is_patch_evident = match self.method {
            "PATCH" => self.is_alone || !is_flat || has("operations"),
            _ => self.is_alone && !is_flat && shape.extra.is_none(),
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
                let inputs = fields::inputs(self.schemas, shape, declared, &mut body);
                let mut all = BodyInputs { body, inputs };
                if format == BodyFormat::Xml {
                    all.join(self.whole_body(declared, as_text, json!({"type": "string"})));
                }
                return all;
            }
            BodyFormat::Xml => {
                let as_text = json!({"type": "string", "pattern": r"^\s*<"});
                described_as(&whole, json!({"anyOf": [whole, as_text]}))
            }
            _ => whole,
        };
        self.whole_body(declared, body, whole)
    }

    /// A body that is one input.
    fn whole_body(&self, declared: &Declared<'_>, body: Body, schema: Value) -> BodyInputs {
        let mut input = schema::input(Place::WholeBody, "", schema);
        // A bare object is how RPC gateways describe a message with no fields, and `{}` is sent unasked.
        let may_be_empty =
            body.format == BodyFormat::Json && input.schema == json!({"type": "object"});
        input.required = body.required && !(may_be_empty && self.method == "POST");
        input.description =
            declared.owner.stated("description").map_or(input.description, Into::into);
        // Nothing else tells a model to write XML or CSV into the string.
        if body.format == BodyFormat::Text && !body.media_type.starts_with("text/plain") {
            let told = format!("Text in {}. {}", body.media_type, &*input.description);
            input.description = told.trim_end().into();
        }
        BodyInputs { body, inputs: vec![input] }
    }
}

/// RFC 6902. Some APIs add operations of their own.
fn json_patch() -> Value {
    let op = json!({"type": "string", "description": "add, remove, replace, move, copy or test"});
    let pointer = json!({"type": "string", "description": "A JSON pointer, such as /tags/0"});
    let properties = json!({"op": op, "path": pointer, "value": {}, "from": pointer});
    json!({"type": "array", "items": {"type": "object", "required": ["op", "path"], "properties": properties}})
}

fn described_as(original: &Value, mut schema: Value) -> Value {
    if let (Some(keywords), Some(text)) = (schema.as_object_mut(), original.get("description")) {
        keywords.insert("description".into(), text.clone());
    }
    schema
}
