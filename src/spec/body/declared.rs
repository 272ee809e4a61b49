//! Finds an operation's body in either dialect, and picks the media type to send.

use serde_json::Value;
use toolfold_runtime::surface::{BodyFormat, Place};

use super::is_file;
use crate::spec::node::Node;
use crate::spec::parameters::Parameters;
use crate::spec::{media, schema};

/// A body in the one media type that will be sent.
pub(super) struct Declared<'a> {
    /// The `requestBody`, or Swagger's parameter.
    pub owner: Node<'a>,
    pub media_type: String,
    pub schema: Option<Node<'a>>,
    pub encoding: Option<Node<'a>>,
}

pub(super) fn request_body<'a>(operation: &Node<'a>) -> Option<Declared<'a>> {
    let written = operation.raw("requestBody").filter(Node::is_object)?;
    // Behind a broken reference there is still a body to send.
    let owner = written.followed().unwrap_or(written);
    let best = (owner.entries("content").into_iter()).min_by_key(|(name, _)| media::rank(name));
    let (media_type, content) = match best {
        Some((media_type, content)) => (media_type, content.followed()),
        None if owner.reference().is_some() => (media::JSON, None),
        None if owner.has("schema") => {
            let message = "the schema of a `requestBody` belongs under `content` and a media type";
            owner.warn("wrong-version", message, "it was read as JSON");
            (media::JSON, Some(owner.clone()))
        }
        None => return None,
    };
    Some(Declared {
        owner,
        media_type: media_type.into(),
        schema: content.as_ref().and_then(|it| it.raw("schema")),
        encoding: content.and_then(|it| it.get("encoding")),
    })
}

pub(super) fn body_parameter<'a>(
    parameters: &Parameters<'a>,
    consumes: &[String],
) -> Option<Declared<'a>> {
    let owner = parameters.at(Place::WholeBody).next()?.node.clone();
    let schema = owner.get("schema");
    // `consumes` is often the whole API's list, so the schema says which entry is meant here.
    let is_binary =
        schema.is_some_and(|it| it.prose("format") == "binary" || it.prose("type") == "file");
    let unfit = |name: &str| is_binary && media::format_of(name) != Some(BodyFormat::Binary);
    let best = consumes.iter().min_by_key(|name| (unfit(name), media::rank(name)));
    Some(Declared {
        media_type: best.map_or("*/*", String::as_str).into(),
        schema: owner.raw("schema"),
        encoding: None,
        owner,
    })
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
        Some(BodyFormat::Json) => (BodyFormat::Json, is_wildcard.then_some(media::JSON)),
        Some(BodyFormat::Text) => (BodyFormat::Text, is_wildcard.then_some("text/plain")),
        Some(BodyFormat::Multipart) => {
            (BodyFormat::Multipart, is_wildcard.then_some(media::MULTIPART))
        }
        Some(format) => (format, None),
    };
    (format, replacement.unwrap_or(media_type.trim()).to_owned())
}
