//! Finds an operation's body in either dialect, in each of its media types.

use serde_json::Value;
use toolfold_runtime::surface::{BodyFormat, Place};

use super::uploads::{is_file, is_untyped};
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
}

/// The best first.
pub(super) fn request_body<'a>(operation: &Node<'a>) -> Option<Vec<Declared<'a>>> {
    let written = operation.raw("requestBody").filter(Node::is_object)?;
    // Behind a broken reference there is still a body to send.
    let owner = written.followed().unwrap_or(written);
    let mut offered = media::content(&owner);
    if offered.is_empty() && (owner.reference().is_some() || owner.has("schema")) {
        if owner.reference().is_none() {
            let message = "the schema of a `requestBody` belongs under `content` and a media type";
            owner.warn("wrong-version", message, "it was read as JSON");
        }
        offered.push((media::JSON, owner.clone()));
    }
    let declared = offered.iter().map(|(media_type, entry)| Declared {
        owner: owner.clone(),
        media_type: (*media_type).into(),
        schema: media::schema(entry),
        encoding: entry.followed().and_then(|it| it.get("encoding")),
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
    });
    Some(declared.collect())
}

/// The format of a body and the media type to send, where a wildcard leaves it to the schema.
pub(super) fn format_and_media_type(media_type: &str, whole: &Value) -> (BodyFormat, String) {
    let is_text = schema::is_type(whole, "string");
    let (format, for_wildcard) = match media::format_of(media_type) {
        None if is_file(whole) => return (BodyFormat::Binary, media::BYTES.into()),
        None => return (BodyFormat::Json, media::JSON.into()),
        Some(_) if is_file(whole) => (BodyFormat::Binary, None),
        Some(BodyFormat::Form) if is_text => (BodyFormat::Text, None),
        Some(BodyFormat::Multipart) if is_text && media_type.contains("boundary=") => {
            (BodyFormat::Text, None)
        }
        // `multipart/data` and `multipart/formdata` are slips, which a server would not parse.
        Some(BodyFormat::Multipart) if media_type.ends_with("data") => {
            return (BodyFormat::Multipart, media::MULTIPART.into());
        }
        Some(BodyFormat::Xml) if is_text || is_untyped(whole) => (BodyFormat::Text, None),
        Some(BodyFormat::Xml) => (BodyFormat::Xml, Some("application/xml")),
        Some(BodyFormat::Json) => (BodyFormat::Json, Some(media::JSON)),
        Some(BodyFormat::Text) => (BodyFormat::Text, Some("text/plain")),
        Some(BodyFormat::Multipart) => (BodyFormat::Multipart, Some(media::MULTIPART)),
        Some(format) => (format, None),
    };
    (format, for_wildcard.filter(|_| media_type.contains('*')).unwrap_or(media_type.trim()).into())
}
