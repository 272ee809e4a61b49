//! Finds an operation's body in either dialect, in each of its media types.

use serde_json::Value;
use toolfold_runtime::surface::{BodyFormat, Place};

use super::parts::{is_file, is_untyped};
use crate::spec::node::Node;
use crate::spec::parameters::Parameters;
use crate::spec::{media, schema};

/// A body in one media type.
pub(super) struct Declared<'a> {
    /// The `requestBody`, or Swagger's parameter.
    pub owner: Node<'a>,
    pub media_type: String,
    pub schema: Option<Node<'a>>,
    pub encoding: Option<Node<'a>>,
    /// Whether the body has no other media type.
    pub is_alone: bool,
}

/// The best first.
pub(super) fn request_body<'a>(operation: &Node<'a>) -> Option<Vec<Declared<'a>>> {
    let written = operation.raw("requestBody").filter(Node::is_object)?;
    // Behind a broken reference there is still a body to send.
    let owner = written.followed().unwrap_or(written);
    let mut offered = owner.entries("content");
    offered.sort_by_cached_key(|(name, _)| media::rank(name));
    if offered.is_empty() && (owner.reference().is_some() || owner.has("schema")) {
        if owner.reference().is_none() {
            let message = "the schema of a `requestBody` belongs under `content` and a media type";
            owner.warn("wrong-version", message, "it was read as JSON");
        }
        offered.push((media::JSON, owner.clone()));
    }
    let declared = offered.iter().map(|(media_type, content)| {
        let content = content.followed();
        Declared {
            owner: owner.clone(),
            media_type: (*media_type).into(),
            schema: content.as_ref().and_then(|it| it.raw("schema")),
            encoding: content.and_then(|it| it.get("encoding")),
            is_alone: offered.len() == 1,
        }
    });
    (!offered.is_empty()).then(|| declared.collect())
}

/// The best first.
pub(super) fn body_parameter<'a>(
    parameters: &Parameters<'a>,
    consumes: &[String],
) -> Option<Vec<Declared<'a>>> {
    let owner = &parameters.at(Place::WholeBody).next()?.node;
    let schema = owner.get("schema");
    // `consumes` is often the whole API's list, so the schema says which entries are meant here.
    let is_binary =
        schema.is_some_and(|it| it.prose("format") == "binary" || it.prose("type") == "file");
    let is_for_files = |name: &&str| media::format_of(name) == Some(BodyFormat::Binary);
    let mut offered: Vec<&str> = consumes.iter().map(String::as_str).collect();
    if is_binary && offered.iter().any(is_for_files) {
        offered.retain(is_for_files);
    }
    offered.sort_by_cached_key(|name| media::rank(name));
    offered.dedup();
    offered.extend(consumes.is_empty().then_some("*/*"));
    let declared = offered.iter().map(|media_type| Declared {
        owner: owner.clone(),
        media_type: (*media_type).into(),
        schema: owner.raw("schema"),
        encoding: None,
        is_alone: offered.len() == 1,
    });
    Some(declared.collect())
}

/// The format of a body and the media type to send, where a wildcard leaves it to the schema.
pub(super) fn settle_format(media_type: &str, whole: &Value) -> (BodyFormat, String) {
    let declared = media::format_of(media_type);
    let is_wildcard = media_type.contains('*');
    let is_text = schema::is_type(whole, "string");
    let (format, replacement) = match declared {
        None if is_file(whole) => (BodyFormat::Binary, Some(media::BYTES)),
        None => (BodyFormat::Json, Some(media::JSON)),
        Some(_) if is_file(whole) => (BodyFormat::Binary, None),
        Some(BodyFormat::Form) if is_text => (BodyFormat::Text, None),
        Some(BodyFormat::Xml) if is_text || is_untyped(whole) => (BodyFormat::Text, None),
        Some(BodyFormat::Xml) => (BodyFormat::Xml, is_wildcard.then_some("application/xml")),
        Some(BodyFormat::Json) => (BodyFormat::Json, is_wildcard.then_some(media::JSON)),
        Some(BodyFormat::Text) => (BodyFormat::Text, is_wildcard.then_some("text/plain")),
        Some(BodyFormat::Multipart) => {
            (BodyFormat::Multipart, is_wildcard.then_some(media::MULTIPART))
        }
        Some(format) => (format, None),
    };
    (format, replacement.unwrap_or(media_type.trim()).to_owned())
}
