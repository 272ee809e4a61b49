//! A successful reply, decoded: JSON, text, an image or sound, or other bytes.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::compact::{Compact, Entry};
use super::list::List;
use super::paging::{self, Evidence, Next, Remainder};
use super::text::text;
use super::{headers, xml};
use crate::common::english::words;
use crate::common::media::{self, OCTET_STREAM};
use crate::model::reply::{OVERWRITTEN, Reply};
use crate::model::schemas::Schemas;
use crate::model::surface::{Operation, ResultRules};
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
    pub(super) remainder: Remainder,
    /// What `more` says of the remainder, such as why it was not read.
    pub note: Option<String>,
    /// How many of the API's items the data was computed from, if it is not those items.
    pub(super) derived_from: Option<usize>,
    /// Whether the caller has said just what it wants, so that nothing is left out for it.
    pub is_chosen: bool,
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
        let (data, media) = decode(reply, operation).unwrap_or_else(|| {
            // Without a body, the headers are the data.
            let mut summary = Map::from_iter([("status".into(), reply.status.into())]);
            summary.append(&mut headers);
            (Compact::of(&summary), None)
        });
        let remainder = paging::remainder(operation, schemas, request, reply, data.root());
        let is_read = operation.effect == Effect::Read;
        Self { headers, media, remainder, is_read, ..data.into() }
    }

    /// Replaces the data with what was computed from it. What the API has left stays as it is.
    pub fn derive(&mut self, data: Compact, rules: &ResultRules) {
        self.derived_from = self.derived_from.or_else(|| Some(self.items(rules).unwrap_or(1)));
        (self.data, self.media) = (data, None);
        self.note = self.shortfall().map(str::to_owned);
    }

    /// The length of the list that the data is or holds.
    pub fn items(&self, rules: &ResultRules) -> Option<usize> {
        Some(List::find(self.data.root(), rules.items())?.node.items().count())
    }

    /// The list that the data is or holds, or else null.
    pub fn list(&self, rules: &ResultRules) -> Value {
        List::find(self.data.root(), rules.items()).map_or(Value::Null, |list| list.node.value())
    }

    /// What a program for a list runs on: the list in a page, or data that is all items. Any other
    /// object has none, since its members are no items.
    pub fn as_items<'a>(&'a self, rules: &ResultRules) -> Option<Cow<'a, Compact>> {
        let root = self.data.root();
        let list = List::find(root, rules.items()).filter(|list| !list.keys.is_empty());
        if let Some(list) = list.filter(|it| rules.items().is_some() || it.stands_out_in(root)) {
            return Some(Cow::Owned(Compact::written(list.node.text().into())));
        }
        // The records of a table start alike, and the members of an envelope do not.
        let kind = |it: Entry<'a>| match it.value.is_list() {
            true => Some(""),
            false => Some(it.value.members().next()?.label),
        };
        let kinds: Vec<_> = root.members().map(kind).collect();
        let is_table =
            kinds.len() != 1 && kinds.windows(2).all(|it| it[0].is_some() && it[0] == it[1]);
        is_table.then_some(Cow::Borrowed(&self.data))
    }

    /// Why the API has, or may have, more of the list than this.
    pub fn shortfall(&self) -> Option<&str> {
        let usual = match self.remainder.next {
            Next::None => return None,
            Next::Unknown | Next::OutOfReach | Next::Shifted => {
                "Perhaps only part of the list was read"
            }
            Next::Arguments(_) => "Only one page was read; `all_pages` reads all",
        };
        Some(self.note.as_deref().unwrap_or(usual))
    }

    /// Changes a call's arguments to those for the API's next page, if there are any.
    pub fn turn_page(&self, arguments: &mut Map<String, Value>) -> bool {
        if let Next::Arguments(changes) = &self.remainder.next {
            paging::overlay(arguments, changes);
        }
        self.has_next_page()
    }

    /// The arguments for pages 0 and 1, if the API does not say from which it counts.
    pub fn first_pages(&self, given: &Map<String, Value>) -> Option<[Map<String, Value>; 2]> {
        let changed = |changes| {
            let mut arguments = given.clone();
            paging::overlay(&mut arguments, changes);
            arguments
        };
        Some(self.remainder.first_pages.as_ref()?.each_ref().map(changed))
    }

    /// Whether its next page is only right for an API that counts from 1.
    pub fn guesses_next_page(&self) -> bool {
        self.remainder.first_pages.is_some()
    }

    /// Makes page 1 the next, in place of that guess.
    pub fn count_from_zero(&mut self) {
        if let Some([_, one]) = self.remainder.first_pages.take() {
            self.remainder.next = Next::Arguments(one);
        }
    }

    /// Makes page 1 the next although it may be this page again, as page 2 might skip one.
    pub fn leave_numbering_open(&mut self) {
        self.count_from_zero();
        self.note =
            Some("If this API counts its pages from 1, `next` gives this page again.".into());
    }

    /// Why the API surely has more of the list than `all_pages` has read.
    pub fn sure_shortfall(&self) -> Option<&str> {
        let unreachable = "The API has more pages, for which no argument can ask";
        self.note.as_deref().or((self.remainder.next == Next::OutOfReach).then_some(unreachable))
    }

    pub fn evidence_of_more(&self) -> Evidence {
        self.remainder.evidence
    }

    /// Takes back a guess that there is more.
    pub fn end_list(&mut self) {
        self.remainder.next = Next::None;
    }

    /// Whether other arguments would get the API's next page.
    pub fn has_next_page(&self) -> bool {
        matches!(self.remainder.next, Next::Arguments(_))
    }
}

/// For data of the server's own making.
impl From<Compact> for Content {
    fn from(data: Compact) -> Self {
        Self {
            data,
            headers: Map::new(),
            media: None,
            remainder: Remainder::default(),
            note: None,
            derived_from: None,
            is_chosen: false,
            is_read: false,
        }
    }
}

/// None for a reply without a body.
fn decode(reply: &Reply, operation: &Operation) -> Option<(Compact, Option<Media>)> {
    let label = reply.header("content-type").unwrap_or_default();
    let is_head = operation.endpoint.method == "HEAD";
    let is_empty_text = reply.status == 200 && label.starts_with("text/plain") && !is_head;
    if reply.body.is_empty() && !is_empty_text {
        return None;
    }
    let Some(text) = text(reply) else { return Some(binary(reply, label)) };
    // A download is wanted as it is written.
    let is_download = reply.header("content-disposition").is_some();
    // Frameworks call anything text or HTML for which a handler has set no type.
    let is_default = || matches!(&*media::essence(label), "text/plain" | "text/html");
    let is_promised = operation.accept.as_deref().is_some_and(media::is_json) && !is_download;
    let is_mislabelled = is_promised && is_default() && text.trim_start().starts_with(['{', '[']);
    let says_nothing = !label.contains('/') || label.starts_with('*');
    let json = if xml::is_data(label) && !is_download {
        xml::to_json(&text, &operation.result.xml_lists).map(|json| Compact::parse(&json))
    } else {
        (says_nothing || is_mislabelled || is_one_json_value(label)).then(|| Compact::parse(&text))
    };
    Some((json.flatten().unwrap_or_else(|| Compact::of(&text)), None))
}

/// Takes in labels such as `application/x-amz-json-1.1`, but none of a value on each line.
fn is_one_json_value(label: &str) -> bool {
    let words = words(&media::essence(label));
    words.iter().any(|it| it == "json") && !words.iter().any(|it| it == "seq" || it == "lines")
}

fn binary(reply: &Reply, label: &str) -> (Compact, Option<Media>) {
    let bytes = &*reply.body;
    let sniffed = media::sniff(bytes);
    let media_type =
        media::essence(sniffed.unwrap_or(if label.is_empty() { OCTET_STREAM } else { label }));
    let kind = match sniffed {
        Some(sniffed) if IMAGES.contains(&sniffed) => Some(MediaKind::Image),
        _ => media_type.starts_with("audio/").then_some(MediaKind::Audio),
    };
    let base64 = BASE64_STANDARD.encode(bytes);
    let mut data = json!({"media_type": media_type, "bytes": bytes.len()});
    if reply.header(OVERWRITTEN).is_some() {
        // It goes as plain bytes, since a host fails the whole turn on a damaged image.
        data["note"] = "A credential in these bytes was overwritten, so checksums may fail.".into();
    } else if let Some(kind) = kind.filter(|_| bytes.len() <= MAX_MEDIA_BYTES) {
        return (Compact::of(&data), Some(Media { kind, media_type, base64 }));
    }
    data["base64"] = base64.into();
    (Compact::of(&data), None)
}
