//! The envelopes of a result, each within the cap.

use serde_json::{Map, Value, json};

use super::content::Content;
use super::cut::{self, Cut};
use super::list::ListPath;
use super::narrow::narrow;
use super::paging::{Next, Sequel, overlay};
use crate::Call;
use crate::json::size;
use crate::surface::{NESTED, REPEAT_TOKEN, ResultRules};

/// Room for `more` with its counts and a call to continue.
const MORE_BYTES: usize = 220;
const AS_TEXT: &str = "`data` is a piece of JSON text; join the pieces of all pages to read it.";
const OUT_OF_REACH: &str =
    "The API has more, but no argument asks for its next page. Narrow the call to see the rest.";
const MAYBE_MORE: &str = "The list fills a page, so the API may have more. To see, ask for a \
    larger or later page, or narrow the call.";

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
}

/// The first envelope, and the JSON of those that follow. All but the last still lack `more.next`.
pub(super) fn envelopes(
    mut content: Content,
    mut view: View<'_>,
    cap: usize,
) -> (Value, Vec<String>) {
    let stated = view.rules.and_then(|rules| rules.paging.as_ref()?.items.as_deref());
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
    beside.into_iter().for_each(|(key, value)| first[key] = value);
    (first, pages.map(|page| page.to_string()).collect())
}

fn paginate(
    data: &Value,
    budget: usize,
    sequel: &Sequel,
    onward: &Map<String, Value>,
) -> Vec<Value> {
    let (Cut { pieces, total, is_list }, note) = match cut::cut(data, budget) {
        Some(cut) => (cut, None),
        None => (
            cut::cut_text(&data.to_string(), budget.saturating_sub(AS_TEXT.len() + 16)),
            Some(AS_TEXT),
        ),
    };
    let total = match (sequel.total, &sequel.next) {
        (Some(known), _) if is_list => Some(known),
        // The length of one of the API's pages is not the total.
        (None, next) if *next != Next::None && is_list => None,
        _ => Some(total as u64),
    };
    let last = pieces.len().saturating_sub(1);
    let pages = pieces.into_iter().enumerate().map(|(index, piece)| {
        let mut details = if index == last { onward.clone() } else { Map::new() };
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
    let ways = match next {
        Next::None => return Map::new(),
        Next::OutOfReach => [None, None],
        Next::Unknown => [None, Some(("note", MAYBE_MORE.into()))],
        Next::Arguments(changes) => {
            let note = format!("For the next page, repeat the call with {}.", json!(changes));
            let call = view.call.map(|call| json!(changed(call, changes, view.nested)));
            [call.map(|call| ("next", call)), Some(("note", note.into()))]
        }
    };
    let (key, way) = (ways.into_iter().flatten().find(|(_, way)| size(way) <= room))
        .unwrap_or(("note", OUT_OF_REACH.into()));
    Map::from_iter([(key.to_owned(), way)])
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
fn shrink_repeat(beside: &mut Map<String, Value>) {
    if let Some(repeat) = beside.shift_remove("repeat") {
        beside.insert(REPEAT_TOKEN.into(), repeat["arguments"][REPEAT_TOKEN].clone());
    }
}
