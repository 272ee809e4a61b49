//! Tells which schemas stand for files.

use serde_json::{Value, json};
use toolfold_runtime::surface::BodyFormat;

use crate::spec::media;

/// A file in the form that the runtime knows.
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
