//! The envelope of a result, within its cap, and the stored pages that follow it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::content::{Content, Media};
use super::cut::{self, Cut};
use super::list::ListPath;
use super::paging::{Next, Sequel};
use super::{fields, rows, shortened, size};
use crate::store::{Owner, Store};
use crate::surface::{Builtin, NESTED, REPEAT_TOKEN, ResultRules};
use crate::{Call, Code, Failure};

pub(crate) const DEFAULT_MAX_BYTES: usize = 20_000;
/// Below this, the envelope would leave no room for data.
const LEAST_MAX_BYTES: usize = 2000;
/// Room for `more` with its counts and a call to continue.
const MORE_BYTES: usize = 220;
/// Pages are stored together up to this size, so that a long result takes few writes.
const BUNDLE_BYTES: usize = 256 << 10;
const AS_TEXT: &str = "`data` is a piece of JSON text; join the pieces of all pages to read it.";

/// How a call wants its result.
#[derive(Default)]
pub(crate) struct View<'a> {
    pub rules: Option<&'a ResultRules>,
    pub fields: &'a [String],
    /// The call as it was made, from which the call for the API's next page is derived.
    pub call: Option<&'a Call>,
    /// Whether the call is a dispatcher's, with the action's arguments under one key.
    pub nested: bool,
    /// Further keys of the envelope, which count against the cap.
    pub extra: Map<String, Value>,
    /// What the result is of. It is kept with the pages, so that policy can judge a continuation.
    pub origin: Value,
}

/// One answer.
#[derive(Debug)]
pub(crate) struct Page {
    pub envelope: Value,
    pub media: Option<Media>,
    /// For a later page, the `origin` of its first.
    pub origin: Value,
}

pub(crate) struct Pages {
    store: Store,
    max_bytes: usize,
}

impl Pages {
    pub fn new(store: Store, max_bytes: usize) -> Self {
        Self { store, max_bytes }
    }

    /// Returns a result, or its first page, and keeps the rest for its owner.
    pub async fn first(&self, mut content: Content, mut view: View<'_>, owner: &Owner) -> Page {
        let (media, origin) = (content.media.take(), view.origin.take());
        let cap = view
            .rules
            .and_then(|rules| rules.max_bytes)
            .unwrap_or(self.max_bytes);
        let (mut envelope, rest) = envelopes(content, view, cap.max(LEAST_MAX_BYTES));
        if let Some(id) = self.keep(rest, &origin, owner).await {
            lead_on(&mut envelope, &id, 0);
        }
        Page {
            envelope,
            media,
            origin,
        }
    }

    /// Returns the page that a cursor names, without asking the API again.
    pub async fn resume(&self, cursor: &str, owner: &Owner) -> Result<Page, Failure> {
        let gone = || {
            let message = "No page has this cursor: pages are kept for an hour, for the caller \
                that got them. Make the first call again.";
            Failure::new(Code::NotFound, message)
        };
        let (id, index) = cursor.trim().rsplit_once('.').ok_or_else(gone)?;
        let index: usize = index.parse().map_err(|_| gone())?;
        let bundle = self.store.page(owner, id).await.map_err(|error| {
            Failure::new(
                Code::Unavailable,
                format!("The stored pages cannot be read: {error}"),
            )
        })?;
        let bundle = bundle.ok_or_else(gone)?;
        let mut lines = str::from_utf8(&bundle).map_err(|_| gone())?.split('\n');
        let head = lines
            .next()
            .and_then(|head| serde_json::from_str(head).ok());
        let (following, origin): (Option<String>, Value) = head.ok_or_else(gone)?;
        let mut envelope = lines.nth(index).and_then(read_page).ok_or_else(gone)?;
        if lines.next().is_some() {
            lead_on(&mut envelope, id, index + 1);
        } else if let Some(following) = following {
            lead_on(&mut envelope, &following, 0);
        }
        Ok(Page {
            envelope,
            media: None,
            origin,
        })
    }

    /// Stores pages in bundles, the last first. A bundle has a line with the id of the one that
    /// follows and the origin, then a page on each line. Returns the id of the first.
    async fn keep(&self, mut pages: Vec<Value>, origin: &Value, owner: &Owner) -> Option<String> {
        let mut following = None;
        while !pages.is_empty() {
            let (mut lines, mut bytes) = (Vec::new(), 0);
            while bytes < BUNDLE_BYTES
                && let Some(page) = pages.pop()
            {
                let line = page.to_string();
                bytes += line.len();
                lines.push(line);
            }
            lines.push(json!([following, origin]).to_string());
            lines.reverse();
            following = Some(self.store.put_page(owner, lines.join("\n").into()).await);
        }
        following
    }
}

/// Parses each member apart, as the envelope may take the deepest data past the parser's limit.
fn read_page(line: &str) -> Option<Value> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(line).ok()?;
    (members.into_iter())
        .map(|(key, raw)| Some((key, serde_json::from_str::<Value>(raw.get()).ok()?)))
        .collect()
}

fn lead_on(envelope: &mut Value, id: &str, index: usize) {
    let arguments = json!({"cursor": format!("{id}.{index}")});
    envelope["more"]["next"] = json!({"tool": Builtin::Continue.name(), "arguments": arguments});
}

/// The first envelope and those that follow it. All but the last still lack `more.next`.
fn envelopes(mut content: Content, mut view: View<'_>, cap: usize) -> (Value, Vec<Value>) {
    let stated = view
        .rules
        .and_then(|rules| rules.paging.as_ref()?.items.as_deref());
    let list = ListPath::find(&content.data, stated);
    let omitted = narrow(&mut content, list.as_ref(), &view, cap / 16);
    let mut beside = std::mem::take(&mut view.extra);
    beside.extend(omitted.map(|omitted| ("omitted".to_owned(), omitted)));
    let Content { data, sequel, .. } = content;
    let onward = onward(&sequel.next, &view, cap / 2);
    let shown = list.map(|list| list.items(&data).len());
    let more = (!onward.is_empty()).then(|| more(shown, sequel.total, &onward));

    let bytes = size(&data) + size(&more) + r#"{"data":,"more":}"#.len();
    if bytes + size(&beside) > cap && size(&beside) > cap / 2 {
        shrink_repeat(&mut beside);
    }
    if bytes + size(&beside) <= cap {
        return (envelope(data, more, beside), Vec::new());
    }
    let budget = cap.saturating_sub(size(&beside) + size(&onward) + MORE_BYTES);
    let mut pages = paginate(&data, budget, &sequel, &onward).into_iter();
    let mut first = pages.next().unwrap_or_else(|| json!({"data": data}));
    beside
        .into_iter()
        .for_each(|(key, value)| first[key] = value);
    (first, pages.collect())
}

fn paginate(
    data: &Value,
    budget: usize,
    sequel: &Sequel,
    onward: &Map<String, Value>,
) -> Vec<Value> {
    let (
        Cut {
            pieces,
            total,
            is_list,
        },
        note,
    ) = match cut::cut(data, budget) {
        Some(cut) => (cut, None),
        None => (
            cut::cut_text(&data.to_string(), budget.saturating_sub(AS_TEXT.len() + 16)),
            Some(AS_TEXT),
        ),
    };
    let total = match (sequel.total, &sequel.next) {
        (Some(known), _) if is_list => Some(known),
        // The length of one of the API's pages is not the total.
        (None, Next::Arguments(_) | Next::OutOfReach) if is_list => None,
        _ => Some(total as u64),
    };
    let last = pieces.len().saturating_sub(1);
    let pages = pieces.into_iter().enumerate().map(|(index, piece)| {
        let mut details = if index == last {
            onward.clone()
        } else {
            Map::new()
        };
        if !piece.continues.is_empty() {
            details.insert("continues".into(), piece.continues.into());
        }
        let more =
            (index < last || !details.is_empty()).then(|| more(Some(piece.count), total, &details));
        let beside = note.map(|note| ("encoding".to_owned(), note.into()));
        envelope(piece.value, more, beside.into_iter().collect())
    });
    pages.collect()
}

fn envelope(data: Value, more: Option<Value>, beside: Map<String, Value>) -> Value {
    let mut envelope = Map::from_iter([("data".to_owned(), data)]);
    envelope.extend(more.map(|more| ("more".to_owned(), more)));
    envelope.extend(beside);
    envelope.into()
}

fn more(shown: Option<usize>, total: Option<u64>, details: &Map<String, Value>) -> Value {
    let mut more = Map::new();
    more.extend(shown.map(|shown| ("shown".to_owned(), shown.into())));
    more.extend(total.map(|total| ("total".to_owned(), total.into())));
    more.extend(details.clone());
    more.into()
}

/// The part of `more` that leads to the API's next page, within `room` bytes.
fn onward(next: &Next, view: &View<'_>, room: usize) -> Map<String, Value> {
    let note = |note: String| Map::from_iter([("note".to_owned(), note.into())]);
    let changes = match next {
        Next::None => return Map::new(),
        Next::Arguments(changes) if size(changes) < room / 2 || view.call.is_some() => changes,
        Next::Arguments(_) | Next::OutOfReach => return note(OUT_OF_REACH.into()),
    };
    let call = view.call.map(|call| {
        let mut call = call.clone();
        // A dispatcher's arguments may have come as a JSON string.
        let nest = view
            .nested
            .then(|| call.arguments.entry(NESTED).or_insert(Value::Null));
        match nest {
            Some(nest) => {
                let parsed = nest
                    .as_str()
                    .and_then(|text| serde_json::from_str(text).ok());
                let mut arguments: Map<_, _> =
                    parsed.or(nest.as_object().cloned()).unwrap_or_default();
                arguments.extend(changes.clone());
                *nest = arguments.into();
            }
            None => call.arguments.extend(changes.clone()),
        }
        json!(call)
    });
    match call.filter(|call| size(call) <= room) {
        Some(call) => Map::from_iter([("next".to_owned(), call)]),
        None if size(changes) < room / 2 => note(format!(
            "For the next page, repeat the call with {}.",
            json!(changes)
        )),
        None => note(OUT_OF_REACH.into()),
    }
}

const OUT_OF_REACH: &str =
    "The API has more, but no argument asks for its next page. Narrow the call to see the rest.";

/// A call that is too large to hand back is replaced by the one argument that it adds.
fn shrink_repeat(beside: &mut Map<String, Value>) {
    if let Some(repeat) = beside.shift_remove("repeat") {
        beside.insert(
            REPEAT_TOKEN.into(),
            repeat["arguments"][REPEAT_TOKEN].clone(),
        );
    }
}

/// Applies the call's fields, or else the map's, or else the default rows. Returns `omitted`.
fn narrow(
    content: &mut Content,
    list: Option<&ListPath>,
    view: &View<'_>,
    room: usize,
) -> Option<Value> {
    const HOW: &str =
        "To get these, repeat the call with `fields` naming all you need, or [\"*\"].";
    let is_all = |fields: &[String]| fields.iter().any(|field| field.trim() == fields::ALL);
    let standing = view.rules.map_or(&[][..], |rules| &rules.fields);
    let data = &mut content.data;
    if is_all(view.fields) || (view.fields.is_empty() && is_all(standing)) {
        None
    } else if !view.fields.is_empty() {
        let selected = fields::select(data, list, view.fields);
        let unknown = Some(selected.unknown).filter(|unknown| !unknown.is_empty())?;
        let unknown = names(unknown.into_iter().collect(), room / 2);
        Some(json!({"unknown_fields": unknown, "other_fields": names(selected.others, room)}))
    } else if !standing.is_empty() {
        let selected = fields::select(data, list, standing);
        let has_dropped = selected.unknown.len() < standing.len() && !selected.others.is_empty();
        has_dropped.then(|| json!({"fields": names(selected.others, room), "note": HOW}))
    } else {
        let abridged = rows::abridge(list.filter(|_| content.is_read)?.items_mut(data))?;
        let mut omitted = Map::new();
        for (key, paths) in [
            ("fields", abridged.dropped),
            ("shortened", abridged.shortened),
        ] {
            omitted.extend((!paths.is_empty()).then(|| (key.to_owned(), names(paths, room))));
        }
        omitted.insert(
            "note".into(),
            format!("Empty values are left out too. {HOW}").into(),
        );
        Some(omitted.into())
    }
}

/// As many names as fit, then how many more there are.
fn names(all: BTreeSet<String>, mut room: usize) -> Value {
    let mut names: Vec<_> = (all.iter().map(|name| shortened(name, 60)))
        .take_while(|name| {
            room.checked_sub(size(name) + 1)
                .inspect(|left| room = *left)
                .is_some()
        })
        .collect();
    if names.len() < all.len() {
        names.push(format!("and {} more", all.len() - names.len()));
    }
    names.into()
}
