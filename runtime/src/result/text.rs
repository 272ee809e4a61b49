//! The body of a reply as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::xml;
use crate::common::media;
use crate::model::reply::Reply;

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
    let decode = |encoding, bytes| {
        Encoding::decode_without_bom_handling_and_without_replacement(encoding, bytes)
    };
    let text = match stated.filter(|encoding| *encoding != UTF_8) {
        // JSON is UTF-8, whatever a framework's default label says.
        Some(encoding) if media::is_json(label) && encoding.is_ascii_compatible() => {
            decode(UTF_8, body).or_else(|| decode(encoding, body))?
        }
        Some(encoding) => {
            let (encoding, mark) = Encoding::for_bom(body).unwrap_or((encoding, 0));
            decode(encoding, body.get(mark..)?)?
        }
        None => decode(UTF_8, body).or_else(|| {
            let is_unlabelled_text = stated.is_none() && label.starts_with("text/");
            decode(WINDOWS_1252, body).filter(|text| is_unlabelled_text && is_printable(text))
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
