//! Multipart bodies (RFC 7578).

use bytes::Bytes;
use ring::digest::{Context, SHA256};
use serde_json::Value;

use super::file::Upload;
use super::input::Fault;
use super::style;
use crate::common::ids::hex;
use crate::common::json::{self, is_nested, one_or_many};
use crate::common::media::{JSON, is_json};
use crate::model::surface::Wire;

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// The header lines, each with its line end.
    head: String,
    content: Bytes,
}

impl Part {
    pub fn text(name: &str, text: String, media_type: Option<&str>) -> Result<Self, Fault> {
        Self::new(name, None, media_type, text.into())
    }

    pub fn file(wire: &Wire, file: &Upload) -> Result<Self, Fault> {
        // Without a filename, most servers take a part for a plain field.
        let filename = file.filename.as_deref().unwrap_or(&wire.name);
        let media_type = file.media_type(wire.media_type.as_deref());
        Self::new(&wire.name, Some(filename), Some(&media_type), file.content.clone())
    }

    /// The parts of a value that is no file: one for each item of a list, and JSON for an object.
    pub fn values(wire: &Wire, value: &Value) -> Result<Vec<Self>, Fault> {
        let name = &wire.name;
        let declared = (wire.media_type.as_deref())
            .and_then(|listed| listed.split(',').map(str::trim).find(|one| !one.contains('*')));
        if declared.is_some_and(is_json) {
            return Ok(vec![Self::text(name, value.to_string(), declared)?]);
        }
        if declared.is_none() && (wire.style.is_some() || wire.explode.is_some()) {
            return (style::fields(wire, value).into_iter())
                .map(|(name, text)| Self::text(&name, text, None))
                .collect();
        }
        (one_or_many(value).iter().filter(|item| !item.is_null()))
            .map(|item| {
                let media_type = declared.or(is_nested(item).then_some(JSON));
                Self::text(name, json::text(item).into_owned(), media_type)
            })
            .collect()
    }

    fn new(
        name: &str,
        filename: Option<&str>,
        media_type: Option<&str>,
        content: Bytes,
    ) -> Result<Self, Fault> {
        let mut head = format!("Content-Disposition: form-data; name={}", quoted(name)?);
        if let Some(filename) = filename {
            head += &format!("; filename={}", quoted(filename)?);
        }
        if let Some(media_type) = media_type {
            style::header_value(media_type)?;
            head += &format!("\r\nContent-Type: {media_type}");
        }
        Ok(Self { head: head + "\r\n", content })
    }
}

/// Returns the content type, with its boundary, and the body.
pub(super) fn render(media_type: &str, parts: &[Part]) -> (String, Bytes) {
    let boundary = boundary(parts);
    let mut body = Vec::new();
    for part in parts {
        body.extend_from_slice(format!("--{boundary}\r\n{}\r\n", part.head).as_bytes());
        body.extend_from_slice(&part.content);
        body.extend_from_slice(b"\r\n");
    }
    body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    (format!("{media_type}; boundary={boundary}"), body.into())
}

/// A digest of the parts: no content can hold it, and a resent request keeps its exact bytes.
fn boundary(parts: &[Part]) -> String {
    let mut digest = Context::new(&SHA256);
    for part in parts {
        digest.update(part.head.as_bytes());
        digest.update(&part.content);
    }
    hex(digest.finish().as_ref().iter().take(20))
}

/// Servers disagree on how a quote or backslash is escaped here, so neither is sent.
fn quoted(name: &str) -> Result<String, Fault> {
    if name.contains(|c: char| c.is_control() || c == '"' || c == '\\') {
        return Err(
            "cannot have a quote, backslash or control character in a filename or part name".into(),
        );
    }
    Ok(format!("\"{name}\""))
}
