//! A successful reply, decoded: JSON, text, an image or sound, or other bytes.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde_json::{Map, Value, json};

use super::compact::Compact;
use super::paging::{self, Next, Sequel};
use super::{headers, xml};
use crate::common::media::{self, OCTET_STREAM};
use crate::model::reply::Reply;
use crate::model::schemas::Schemas;
use crate::model::surface::Operation;
use crate::{Effect, Request};

/// Hosts refuse an image whose base64 is over 5 MB. A larger one is paged like any other bytes.
const MAX_MEDIA_BYTES: usize = 3_750_000;
/// The images that models can see. Hosts fail the whole turn on others.
const IMAGES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/// A whole result, before it is narrowed and cut.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub data: Compact,
    /// Those that go beside the data.
    pub(super) headers: Map<String, Value>,
    pub media: Option<Media>,
    pub(super) sequel: Sequel,
    /// Whether asking again is free of effect, so that fields may be left for later.
    pub(super) is_read: bool,
}

/// What goes beside the JSON as a content block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Media {
    pub kind: MediaKind,
    pub media_type: String,
    pub base64: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MediaKind {
    Image,
    Audio,
}

impl Content {
    pub fn read(
        operation: &Operation,
        schemas: &Schemas,
        request: &Request,
        reply: &Reply,
    ) -> Self {
        let mut headers = headers::shown(operation, reply);
        let mut content = Self::decode(reply, operation).unwrap_or_else(|| {
            // Without a body, the headers are the data.
            let mut summary = Map::from_iter([("status".into(), reply.status.into())]);
            summary.append(&mut headers);
            Compact::of(&summary).into()
        });
        content.headers = headers;
        content.is_read = operation.effect == Effect::Read;
        content.sequel = paging::sequel(operation, schemas, request, reply, content.data.root());
        content
    }

    /// Whether other arguments would get the API's next page.
    pub fn has_next_page(&self) -> bool {
        matches!(self.sequel.next, Next::Arguments(_))
    }

    fn decode(reply: &Reply, operation: &Operation) -> Option<Self> {
        let label = reply.header("content-type").unwrap_or_default();
        let is_head = operation.endpoint.method == "HEAD";
        let is_empty_text = reply.status == 200 && label.starts_with("text/plain") && !is_head;
        if reply.body.is_empty() && !is_empty_text {
            return None;
        }
        let Some(text) = text(reply) else {
            return Some(Self::binary(&reply.body, label));
        };
        // A download is wanted as it is written.
        let json = if xml::is_data(label) && reply.header("content-disposition").is_none() {
            xml::to_json(&text).map(|json| Compact::parse(&json))
        } else {
            (label.is_empty() || media::is_json(label)).then(|| Compact::parse(&text))
        };
        Some(json.flatten().unwrap_or_else(|| Compact::of(&text)).into())
    }

    fn binary(bytes: &[u8], label: &str) -> Self {
        let media_type = match (media::sniff(bytes), label) {
            (Some(sniffed), _) => sniffed.to_owned(),
            (None, "") => OCTET_STREAM.to_owned(),
            (None, label) => media::essence(label),
        };
        let kind = match media::sniff(bytes) {
            Some(sniffed) if IMAGES.contains(&sniffed) => Some(MediaKind::Image),
            _ => media_type.starts_with("audio/").then_some(MediaKind::Audio),
        };
        let base64 = BASE64_STANDARD.encode(bytes);
        let mut data = json!({"media_type": media_type, "bytes": bytes.len()});
        let mut media = None;
        match kind.filter(|_| bytes.len() <= MAX_MEDIA_BYTES) {
            Some(kind) => media = Some(Media { kind, media_type, base64 }),
            None => data["base64"] = base64.into(),
        }
        Self { media, ..Compact::of(&data).into() }
    }
}

impl From<Compact> for Content {
    fn from(data: Compact) -> Self {
        Self { data, headers: Map::new(), media: None, sequel: Sequel::default(), is_read: false }
    }
}

/// The body as text, if it is text and decodes without loss.
pub(crate) fn text(reply: &Reply) -> Option<Cow<'_, str>> {
    let label = reply.header("content-type").unwrap_or_default();
    let body = &*reply.body;
    let is_text = media::is_text(label);
    if !is_text && (media::sniff(body).is_some() || label.starts_with("audio/")) {
        return None;
    }
    let stated = charset(label).or_else(|| Some(Encoding::for_bom(body).filter(|_| is_text)?.0));
    let stated = stated.or_else(|| xml::encoding(body));
    let decode = |encoding: &'static Encoding| {
        encoding.decode_without_bom_handling_and_without_replacement(body)
    };
    let text = match stated.filter(|encoding| *encoding != UTF_8) {
        // JSON is UTF-8, whatever a framework's default label says.
        Some(encoding) if media::is_json(label) && encoding.is_ascii_compatible() => {
            decode(UTF_8).or_else(|| decode(encoding))?
        }
        Some(encoding) => match Encoding::for_bom(body) {
            Some((marked, length)) => {
                marked.decode_without_bom_handling_and_without_replacement(body.get(length..)?)?
            }
            None => decode(encoding)?,
        },
        None => decode(UTF_8).or_else(|| {
            let is_unlabelled_text = stated.is_none() && label.starts_with("text/");
            decode(WINDOWS_1252).filter(|text| is_unlabelled_text && is_printable(text))
        })?,
    };
    (media::is_json(label) || (is_text && !text.contains('\0')) || is_printable(&text))
        .then_some(text)
}

fn charset(label: &str) -> Option<&'static Encoding> {
    let (_, name) = (label.split(';').filter_map(|parameter| parameter.split_once('=')))
        .find(|(key, _)| key.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label_no_replacement(name.trim().trim_matches('"').as_bytes())
}

fn is_printable(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace() && c != '\u{1b}')
}
