//! Chooses the fields of a result, and says which it left out.

mod fields;
mod names;
mod rows;

use serde_json::{Map, Value, json};

use super::compact::Compact;
use super::content::Content;
use super::list::List;
use crate::Call;
use crate::model::surface::ResultRules;

const HOW: &str = "To get these, repeat the call with `fields` naming all you need, or [\"*\"].";

/// How a call wants its result.
#[derive(Default)]
pub(crate) struct View<'a> {
    pub rules: Option<&'a ResultRules>,
    pub fields: &'a [String],
    /// The call as it was made, from which the call for the API's next page is derived.
    pub call: Option<&'a Call>,
    /// Whether the call is a dispatcher's, with the action's arguments under one key.
    pub nested: bool,
    /// Whether to leave out nothing but what `fields` does not name, however large the rest is.
    pub whole: bool,
    /// Further keys of the envelope, which count against the cap.
    pub extra: Map<String, Value>,
}

impl View<'_> {
    pub(super) fn list<'d>(&self, data: &'d Compact) -> Option<List<'d>> {
        List::find(data.root(), self.rules.and_then(ResultRules::items))
    }
}

/// Applies the call's fields, or else the map's, or else the default rows. Returns `omitted`.
pub(super) fn narrow(content: &mut Content, view: &View<'_>, room: usize) -> Option<Value> {
    if view.fields.is_empty() && (view.whole || content.is_chosen) {
        return None;
    }
    let in_map = view.rules.map_or(&[][..], |rules| &rules.fields);
    let wanted = if view.fields.is_empty() { in_map } else { view.fields };
    if wanted.iter().any(|field| field.trim() == fields::ALL) {
        return None;
    }
    if wanted.is_empty() {
        return abridge(content, view, room);
    }
    let selection = fields::select(content.data.root(), view.list(&content.data), wanted)?;
    let narrowed = selection.applied_to(&content.data);
    let (unknown, others) = (&selection.unknown, || selection.others().within(room));
    let omitted = if view.fields.is_empty() {
        let has_dropped = narrowed.as_ref().is_some_and(|data| *data != content.data);
        has_dropped.then(|| json!({"fields": others(), "note": HOW}))
    } else {
        (!unknown.is_empty())
            .then(|| json!({"unknown_fields": unknown.within(room / 2), "other_fields": others()}))
    };
    if let Some(data) = narrowed {
        content.data = data;
    }
    omitted
}

fn abridge(content: &mut Content, view: &View<'_>, room: usize) -> Option<Value> {
    if !content.is_read || content.data.text().len() < rows::LARGE_LIST_BYTES {
        return None;
    }
    let abridged;
    (content.data, abridged) = rows::abridge(&content.data, view.list(&content.data)?.node)?;
    let mut omitted = Map::new();
    for (key, paths) in [("fields", abridged.dropped), ("shortened", abridged.shortened)] {
        omitted.extend((!paths.is_empty()).then(|| (key.to_owned(), paths.within(room))));
    }
    omitted.insert("note".into(), format!("Empty values are left out too. {HOW}").into());
    Some(omitted.into())
}
