//! Request bodies, assembled from the arguments that are placed in them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::Value;

use super::file::Upload;
use super::input::{Fault, Input, invalid};
use super::multipart::{self, Part};
use super::uploads::Uploads;
use super::{style, xml};
use crate::Failure;
use crate::common::json::{is_nested, text};
use crate::common::media::{FORM, JSON, OCTET_STREAM, essence};
use crate::model::surface::{Body, BodyFormat, Place, Wire, XmlNode};

/// A body and its media type, kept in pieces so that a credential or a key can still join it.
#[derive(Clone, Debug)]
pub(super) struct Payload {
    media_type: Cow<'static, str>,
    pieces: Pieces,
    /// Whether there is a body to send at all.
    present: bool,
}

#[derive(Clone, Debug)]
enum Pieces {
    /// The value, and by name the digits of its members that no float holds.
    Json(Value, BTreeMap<String, String>),
    Form(Vec<String>),
    Multipart(Vec<Part>),
    /// The layout, the value, and the document that they make.
    Xml(Vec<XmlNode>, Value, Bytes),
    Raw(Bytes),
}

/// One named member of a body.
struct Field<'a> {
    input: &'a Input<'a>,
    wire: Wire,
    value: &'a Value,
    files: Option<&'a [Upload]>,
}

impl Payload {
    pub fn new(body: Option<&Body>, inputs: &[Input], uploads: &Uploads) -> Result<Self, Failure> {
        let Some(body) = body else {
            let pieces = Pieces::Form(Vec::new());
            return Ok(Self { media_type: FORM.into(), pieces, present: false });
        };
        let whole = inputs.iter().find(|input| input.wire().place == Place::WholeBody);
        let fields = fields(inputs, uploads)?;
        let file = whole.and_then(|whole| uploads.of(whole.argument, None)?.first());
        let loose = whole.filter(|whole| !whole.value.is_object() && !whole.value.is_null());
        let assembled = || match whole {
            Some(whole) if !whole.value.is_object() => Ok(whole.value.clone()),
            _ => object(&fields),
        };
        let pieces = match (body.format, file, loose) {
            (_, Some(file), _) => Pieces::Raw(file.content.clone()),
            (BodyFormat::Json, _, _) => {
                let digits = |it: &Field| Some((it.wire.name.clone(), it.input.digits.clone()?));
                Pieces::Json(assembled()?, fields.iter().filter_map(digits).collect())
            }
            (BodyFormat::Xml, _, _) => match assembled()? {
                Value::String(ready) => Pieces::Raw(ready.into()),
                value => {
                    let document = xml::document(&body.xml, &value)
                        .map_err(|fault| invalid(&format!("The body {fault}.")))?;
                    Pieces::Xml(body.xml.clone(), value, document.into())
                }
            },
            (BodyFormat::Form, _, None) => Pieces::Form(form(&fields)?),
            (BodyFormat::Form, _, Some(whole)) => {
                Pieces::Form(vec![style::ready_made(&text(&whole.value))])
            }
            (BodyFormat::Multipart, _, None) => Pieces::Multipart(parts(&fields)?),
            (BodyFormat::Multipart, _, Some(whole)) => {
                return Err(whole.invalid("must be an object with one member for each part"));
            }
            (BodyFormat::Text | BodyFormat::Binary, _, _) => {
                let content = whole.map(|whole| text(&whole.value).into_owned());
                Pieces::Raw(content.unwrap_or_default().into())
            }
        };
        Ok(Self {
            media_type: media_type(body, file).into(),
            present: body.required || whole.is_some() || !fields.is_empty(),
            pieces,
        })
    }

    pub fn supply(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        match &mut self.pieces {
            Pieces::Json(Value::Object(members), _) => {
                members.insert(name.to_owned(), value.into());
            }
            Pieces::Form(pairs) => style::set_pair(pairs, name, value),
            Pieces::Multipart(parts) => parts.push(Part::text(name, value.to_owned(), None)?),
            Pieces::Xml(layout, Value::Object(members), document) => {
                members.insert(name.to_owned(), value.into());
                *document = xml::document(layout, &members.clone().into())?.into();
            }
            Pieces::Json(..) | Pieces::Xml(..) | Pieces::Raw(_) => {
                return Err("has no field to go in".into());
            }
        }
        self.present = true;
        Ok(())
    }

    /// A `label` replaces the media type, except that of a multipart body: a boundary is ours to name.
    pub fn render(&self, label: Option<&str>) -> Option<(String, Bytes)> {
        let labelled = |bytes| (label.unwrap_or(&self.media_type).to_owned(), bytes);
        self.present.then(|| match &self.pieces {
            Pieces::Json(value, digits) => labelled(json(value, digits).into()),
            Pieces::Form(pairs) => labelled(pairs.join("&").into()),
            Pieces::Xml(.., bytes) | Pieces::Raw(bytes) => labelled(bytes.clone()),
            Pieces::Multipart(parts) => multipart::render(&essence(&self.media_type), parts),
        })
    }
}

fn json(value: &Value, digits: &BTreeMap<String, String>) -> String {
    let Some(members) = value.as_object().filter(|_| !digits.is_empty()) else {
        return value.to_string();
    };
    let members = members.iter().map(|(name, value)| {
        let written = digits.get(name).cloned().unwrap_or_else(|| value.to_string());
        format!("{}:{written}", Value::from(name.as_str()))
    });
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

/// The declared media type, unless an upload knows better or it is only a range such as `image/*`.
fn media_type(body: &Body, file: Option<&Upload>) -> String {
    if let Some(file) = file {
        return file.media_type(Some(&body.media_type));
    }
    if !body.media_type.contains(['*', ',']) && !body.media_type.is_empty() {
        return body.media_type.clone();
    }
    let usual = match body.format {
        BodyFormat::Json => JSON,
        BodyFormat::Form => FORM,
        BodyFormat::Multipart => "multipart/form-data",
        BodyFormat::Xml => "application/xml",
        BodyFormat::Text => "text/plain; charset=utf-8",
        BodyFormat::Binary => OCTET_STREAM,
    };
    usual.into()
}

fn fields<'a>(inputs: &'a [Input], uploads: &'a Uploads) -> Result<Vec<Field<'a>>, Failure> {
    let mut fields = Vec::new();
    let declared = || inputs.iter().map(Input::wire).filter(|wire| wire.place == Place::Body);
    for input in inputs {
        let files = |member| uploads.of(input.argument, member);
        match (input.wire().place, &input.value) {
            (Place::Body, value) => {
                fields.push(Field { input, wire: input.wire().clone(), value, files: files(None) });
            }
            (Place::ExtraFields | Place::WholeBody, Value::Object(members)) => {
                for (name, value) in members {
                    // Otherwise a free field could overrule a pinned or validated one.
                    if declared().any(|wire| wire.name == *name) {
                        let fault = format!("cannot hold `{name}`, which is already set");
                        return Err(input.invalid(&fault));
                    }
                    let wire = style::free_field(name, value);
                    fields.push(Field { input, wire, value, files: files(Some(name.as_str())) });
                }
            }
            _ => {}
        }
    }
    Ok(fields)
}

impl Field<'_> {
    /// The value for a body that is text throughout, where a file is its text.
    fn inline(&self) -> Result<Value, Failure> {
        let Some(files) = self.files else { return Ok(self.value.clone()) };
        let fault = "must be UTF-8 text, as the API takes it inside a text body";
        let texts = files.iter().map(|file| str::from_utf8(&file.content).map(Value::from));
        let texts: Vec<_> =
            texts.collect::<Result<_, _>>().map_err(|_| self.input.invalid(fault))?;
        Ok(match self.value {
            Value::Array(_) => texts.into(),
            _ => texts.into_iter().next().unwrap_or_default(),
        })
    }
}

fn object(fields: &[Field]) -> Result<Value, Failure> {
    fields.iter().map(|field| Ok((field.wire.name.clone(), field.inline()?))).collect()
}

fn form(fields: &[Field]) -> Result<Vec<String>, Failure> {
    let mut pairs = Vec::new();
    for field in fields.iter().filter(|field| !field.value.is_null()) {
        let value = field.inline()?;
        let Wire { style, explode, media_type, .. } = &field.wire;
        let is_unstyled = style.is_none() && explode.is_none() && media_type.is_none();
        let has_structure = value.is_object()
            || (value.as_array()).is_some_and(|items| items.iter().any(is_nested));
        // OpenAPI's default for a structure is JSON, which Slack and Twilio rely on.
        let is_json = is_unstyled && has_structure && field.input.wire().place == Place::Body;
        let value = if is_json { value.to_string().into() } else { value };
        pairs.extend(style::query(&field.wire, &value));
    }
    Ok(pairs)
}

fn parts(fields: &[Field]) -> Result<Vec<Part>, Failure> {
    let mut parts = Vec::new();
    for field in fields.iter().filter(|field| !field.value.is_null()) {
        let Field { input, wire, value, files } = field;
        let made = match files {
            Some(files) => files.iter().map(|file| Part::file(wire, file)).collect(),
            None if input.wire().place == Place::Body => Part::values(wire, value),
            None => Part::values(&Wire { style: None, ..wire.clone() }, value),
        };
        parts.extend(made.map_err(|fault| input.invalid(&fault))?);
    }
    Ok(parts)
}
