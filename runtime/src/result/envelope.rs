//! The envelopes of a result, each within the cap.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::compact::Compact;
use super::content::Content;
use super::cut::{self, Cut};
use super::narrow::{View, narrow};
use super::paging::{Next, overlay};
use crate::Call;
use crate::common::json::size;
use crate::model::surface::{NESTED, REPEAT_TOKEN};

/// Room for `more` with its counts and a call to continue.
const MORE_BYTES: usize = 220;
const AS_TEXT: &str = "`data` is a piece of JSON text; join the pieces of all pages to read it.";
const OUT_OF_REACH: &str =
    "The API has more, but no argument asks for its next page. Narrow the call to see the rest.";
const MAYBE_MORE: &str = "The list may fill a page, so the API may have more. To see, ask for a \
    larger or later page, or narrow the call.";
const SHIFTED: &str = "This may have written only one page of what matches. Items that no longer \
    match have left the list, so a later page may skip some: read what is left, and write that.";

/// The JSON of the envelopes after the first, each made when it is asked for.
pub(super) type LaterPages = Box<dyn ExactSizeIterator<Item = String> + Send>;

/// The first envelope, and any that follow. All but the last still lack `more.next`.
pub(super) fn envelopes(
    mut content: Content,
    mut view: View<'_>,
    cap: usize,
) -> (Value, Option<LaterPages>) {
    let omitted = narrow(&mut content, &view, cap / 16);
    let Content { data, remainder, headers, note, derived_from, .. } = content;
    let mut extra = std::mem::take(&mut view.extra);
    extra.extend(omitted.map(|omitted| ("omitted".to_owned(), omitted)));
    extra.extend((!headers.is_empty()).then(|| ("headers".into(), fitted(headers, cap / 4))));
    let mut to_next_page = to_next_page(&remainder.next, &view, cap / 2);
    if let Some(note) = note.filter(|_| !to_next_page.is_empty()) {
        let way = to_next_page.get("note").and_then(Value::as_str).unwrap_or_default();
        let note = format!("{}. {way}", note.trim_end_matches('.'));
        to_next_page.insert("note".into(), note.trim_end().into());
    }
    let more = (!to_next_page.is_empty() && data.text().len() <= cap).then(|| {
        let shown = derived_from.or_else(|| Some(view.list(&data)?.node.items().count()));
        more(shown, remainder.total, &to_next_page)
    });

    let bytes = data.text().len() + size(&more) + r#"{"data":,"more":}"#.len();
    if bytes + size(&extra) > cap && size(&extra) > cap / 2 {
        shrink_repeat(&mut extra);
    }
    if bytes + size(&extra) <= cap {
        let mut envelope = Map::from_iter([("data".to_owned(), data.value())]);
        envelope.extend(more.map(|more| ("more".to_owned(), more)).into_iter().chain(extra));
        return (envelope.into(), None);
    }
    let budget = cap.saturating_sub(size(&extra) + size(&to_next_page) + MORE_BYTES);
    // The API's total does not count the items of what was computed from them.
    let stated_total = remainder.total.filter(|_| derived_from.is_none());
    let mut pages = paginate(data, budget, stated_total, to_next_page);
    let mut first = pages.next().and_then(|page| read(page.as_bytes())).unwrap_or_default();
    extra.into_iter().for_each(|(key, value)| first[key] = value);
    (first, Some(pages).filter(|pages| pages.len() > 0))
}

/// Parses each member apart, as the envelope may take the deepest data past the parser's limit.
pub(super) fn read(envelope: &[u8]) -> Option<Value> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_slice(envelope).ok()?;
    let value = |json: &str| serde_json::from_str(json).unwrap_or_else(|_| Value::from(json));
    Some(members.into_iter().map(|(key, raw)| (key, value(raw.get()))).collect())
}

fn paginate(
    mut data: Compact,
    budget: usize,
    stated_total: Option<u64>,
    to_next_page: Map<String, Value>,
) -> LaterPages {
    let mut encoding = String::new();
    let Cut { pieces, total, is_list } = cut::cut(&data, budget).unwrap_or_else(|| {
        (data, encoding) = (Compact::of(data.text()), format!(r#","encoding":"{AS_TEXT}""#));
        cut::cut_text(&data, data.root(), budget.saturating_sub(encoding.len()))
    });
    let total = match stated_total {
        Some(known) if is_list => Some(known),
        // The length of one of the API's pages is not the total.
        None if is_list && !to_next_page.is_empty() => None,
        _ => Some(total as u64),
    };
    let last = pieces.len().saturating_sub(1);
    Box::new(pieces.into_iter().enumerate().map(move |(index, piece)| {
        let mut details = if index == last { to_next_page.clone() } else { Map::new() };
        let continues = Some(piece.continues()).filter(|pointer| !pointer.is_empty());
        details.extend(continues.map(|pointer| ("continues".into(), pointer.into())));
        let more = (index < last || !details.is_empty())
            .then(|| format!(r#","more":{}"#, more(Some(piece.count), total, &details)));
        format!(r#"{{"data":{}{}{encoding}}}"#, piece.json(&data), more.unwrap_or_default())
    }))
}

/// Part of a header is of no use, so the longest are only counted until all fit.
fn fitted(mut headers: Map<String, Value>, room: usize) -> Value {
    let mut left_out = 0;
    while size(&headers) > room
        && let Some((name, _)) = headers.iter().max_by_key(|(_, value)| size(value))
    {
        headers.shift_remove(&name.clone());
        left_out += 1;
    }
    let note = (left_out > 0).then(|| format!("{left_out} did not fit --max-result-bytes."));
    headers.extend(note.map(|note| ("note".into(), note.into())));
    headers.into()
}

fn more(shown: Option<usize>, total: Option<u64>, details: &Map<String, Value>) -> Value {
    let mut more = Map::new();
    more.extend(shown.map(|shown| ("shown".to_owned(), shown.into())));
    more.extend(total.map(|total| ("total".to_owned(), total.into())));
    more.extend(details.clone());
    more.into()
}

/// The part of `more` that leads to the API's next page, within `room` bytes.
fn to_next_page(next: &Next, view: &View<'_>, room: usize) -> Map<String, Value> {
    let offer = |key, value: Value| (size(&value) <= room).then_some((key, value));
    let offered = match next {
        Next::None => return Map::new(),
        Next::OutOfReach => None,
        Next::Unknown => offer("note", MAYBE_MORE.into()),
        Next::Shifted => offer("note", SHIFTED.into()),
        Next::Arguments(changes) => {
            let note = || format!("For the next page, repeat the call with {}.", json!(changes));
            let call = view.call.map(|call| json!(changed(call, changes, view.nested)));
            call.and_then(|call| offer("next", call)).or_else(|| offer("note", note().into()))
        }
    };
    let (key, value) = offered.unwrap_or_else(|| ("note", OUT_OF_REACH.into()));
    Map::from_iter([(key.to_owned(), value)])
}

fn changed(call: &Call, changes: &Map<String, Value>, nested: bool) -> Call {
    let mut call = call.clone();
    if nested {
        let nest = call.arguments.entry(NESTED).or_insert(Value::Null);
        // Some hosts send an object as a JSON string.
        let parsed = nest.as_str().and_then(|text| serde_json::from_str(text).ok());
        let mut arguments: Map<_, _> = parsed.or(nest.as_object().cloned()).unwrap_or_default();
        overlay(&mut arguments, changes);
        *nest = arguments.into();
    } else {
        overlay(&mut call.arguments, changes);
    }
    call
}

/// A call that is too large to hand back is replaced by the one argument that it adds.
fn shrink_repeat(extra: &mut Map<String, Value>) {
    if let Some(repeat) = extra.shift_remove("repeat") {
        extra.insert(REPEAT_TOKEN.into(), repeat["arguments"][REPEAT_TOKEN].clone());
    }
}
