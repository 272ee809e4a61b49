//! Chooses the fields of a result, and says which it left out.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::content::Content;
use super::envelope::View;
use super::list::ListPath;
use super::{fields, rows};
use crate::json::size;
use crate::words::shortened;

/// Applies the call's fields, or else the map's, or else the default rows. Returns `omitted`.
pub(super) fn narrow(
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
        for (key, paths) in [("fields", abridged.dropped), ("shortened", abridged.shortened)] {
            omitted.extend((!paths.is_empty()).then(|| (key.to_owned(), names(paths, room))));
        }
        omitted.insert("note".into(), format!("Empty values are left out too. {HOW}").into());
        Some(omitted.into())
    }
}

/// As many names as fit, then how many more there are.
fn names(all: BTreeSet<String>, mut room: usize) -> Value {
    let mut names: Vec<_> = (all.iter().map(|name| shortened(name, 60)))
        .take_while(|name| room.checked_sub(size(name) + 1).inspect(|left| room = *left).is_some())
        .collect();
    if names.len() < all.len() {
        names.push(format!("and {} more", all.len() - names.len()));
    }
    names.into()
}
