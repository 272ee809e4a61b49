//! Results in pages: the first is answered at once, and the rest are kept for their caller.

use bytes::Bytes;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::content::{Content, Media};
use super::envelope::{self, LaterPages, envelopes};
use super::narrow::View;
use crate::model::surface::Builtin;
use crate::state::store::{Owner, Store};
use crate::{Code, Failure};

pub(crate) const DEFAULT_MAX_BYTES: usize = 20_000;
/// Below this, the envelope would leave no room for data.
pub(crate) const LEAST_MAX_BYTES: usize = 2000;
/// Pages are stored in bundles of this many, one on each line, so that a long result takes few rows.
const BUNDLE: usize = 12;
/// How many bundles are in memory at once, on their way to the store.
const BATCH: usize = 32;
const FORMAT: u32 = 1;

/// One answer.
#[derive(Debug)]
pub(crate) struct Page {
    pub envelope: Value,
    pub media: Option<Media>,
}

/// For an envelope that is within the cap already.
impl From<Value> for Page {
    fn from(envelope: Value) -> Self {
        Self { envelope, media: None }
    }
}

pub(crate) struct Pages {
    store: Store,
    max_bytes: usize,
}

/// The line before the first bundle. A cursor is that bundle's id and the number of a page.
#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    origin: Value,
    pages: usize,
    /// The ids of the bundles after the first.
    later: Vec<String>,
}

impl Pages {
    pub fn new(store: Store, max_bytes: usize) -> Self {
        Self { store, max_bytes }
    }

    /// Returns a result, or its first page. Only then is it asked for whom to keep the rest, and
    /// with which origin, by which policy can judge a continuation.
    pub async fn first(
        &self,
        mut content: Content,
        view: View<'_>,
        owner_and_origin: impl FnOnce() -> (Owner, Value),
    ) -> Page {
        let mut media = content.media.take();
        let cap = view.rules.and_then(|rules| rules.max_bytes).unwrap_or(self.max_bytes);
        let cap = if view.whole { usize::MAX } else { cap.max(LEAST_MAX_BYTES) };
        // A hook has no content blocks.
        let base64 = media.take_if(|_| view.whole).map(|media| media.base64);
        let (mut envelope, rest) = envelopes(content, view, cap);
        if let Some((data, base64)) = envelope["data"].as_object_mut().zip(base64) {
            data.insert("base64".into(), base64.into());
        }
        if let Some(rest) = rest {
            let (owner, origin) = owner_and_origin();
            offer_next(&mut envelope, &self.keep(rest, origin, &owner).await, 0);
        }
        Page { envelope, media }
    }

    /// Returns the page that a cursor names and its origin, without asking the API again.
    pub async fn resume(&self, cursor: &str, owner: &Owner) -> Result<(Page, Value), Failure> {
        let (id, number) = cursor.trim().rsplit_once('.').ok_or_else(gone)?;
        let number: usize = number.parse().map_err(|_| gone())?;
        let first = self.bundle(id, owner).await?;
        let index = line(&first, 0).and_then(|line| serde_json::from_slice::<Index>(line).ok());
        let index = index.filter(|index| index.format == FORMAT).ok_or_else(gone)?;
        let page = match (number / BUNDLE).checked_sub(1) {
            None => line(&first, number + 1).and_then(envelope::read),
            Some(later) => {
                let bundle = self.bundle(index.later.get(later).ok_or_else(gone)?, owner).await?;
                line(&bundle, number % BUNDLE).and_then(envelope::read)
            }
        };
        let mut envelope = page.ok_or_else(gone)?;
        if number + 1 < index.pages {
            offer_next(&mut envelope, id, number + 1);
        }
        Ok((envelope.into(), index.origin))
    }

    async fn keep(&self, mut rest: LaterPages, origin: Value, owner: &Owner) -> String {
        let mut index = Index { format: FORMAT, origin, pages: rest.len(), later: Vec::new() };
        let bundle = |rest: &mut LaterPages| rest.take(BUNDLE).collect::<Vec<_>>().join("\n");
        let first = bundle(&mut rest);
        while rest.len() > 0 {
            let batch = 0..rest.len().div_ceil(BUNDLE).min(BATCH);
            let batch: Vec<_> =
                batch.map(|_| self.store.put_page(owner, bundle(&mut rest).into())).collect();
            index.later.extend(join_all(batch).await);
        }
        self.store.put_page(owner, format!("{}\n{first}", json!(index)).into()).await
    }

    async fn bundle(&self, id: &str, owner: &Owner) -> Result<Bytes, Failure> {
        let bundle = self.store.page(owner, id).await.map_err(|error| {
            Failure::new(Code::Unavailable, format!("The stored pages cannot be read: {error}"))
        })?;
        bundle.ok_or_else(gone)
    }
}

fn line(bundle: &[u8], number: usize) -> Option<&[u8]> {
    bundle.split(|&byte| byte == b'\n').nth(number)
}

fn offer_next(envelope: &mut Value, id: &str, number: usize) {
    let arguments = json!({"cursor": format!("{id}.{number}")});
    envelope["more"]["next"] = json!({"tool": Builtin::Continue.name(), "arguments": arguments});
}

fn gone() -> Failure {
    let message = "No page has this cursor: pages are kept for an hour, for the caller that got \
        them. Make the first call again if it only reads.";
    Failure::new(Code::NotFound, message)
}
