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
    // Some specs give a file's type as its format.
    let as_format = || schema["format"].as_str().filter(|it| is_media_type(it));
    let media_type = schema["contentMediaType"].as_str().or_else(as_format);
    let is_raw = schema.get("contentEncoding").is_none_or(|it| it == "binary");
    let is_content = media_type.is_some_and(|it| media::format_of(it) != Some(BodyFormat::Json));
    is_raw && (is_content || schema.get("contentEncoding").is_some())
}

fn is_media_type(text: &str) -> bool {
    matches!(text.split_once('/'), Some(("application" | "audio" | "image" | "text" | "video", _)))
}

pub(super) fn holds_files(schema: &Value) -> bool {
    is_file(schema) || schema.get("items").is_some_and(is_file)
}

pub(super) fn is_untyped(schema: &Value) -> bool {
    let is_about_size = |key: &String| matches!(&**key, "description" | "minLength" | "maxLength");
    schema.as_object().is_some_and(|keywords| keywords.keys().all(is_about_size))
}
