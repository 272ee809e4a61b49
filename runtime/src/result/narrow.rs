//! Chooses the fields of a result, and says which it left out.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::compact::Compact;
use super::content::Content;
use super::envelope::View;
use super::{fields, rows};
use crate::common::json::size;
use crate::common::words::shortened;

/// Applies the call's fields, or else the map's, or else the default rows. Returns `omitted`.
pub(super) fn narrow(content: &mut Content, view: &View<'_>, room: usize) -> Option<Value> {
    let (data, omitted) = narrowed(content, view, room)?;
    if let Some(data) = data {
        content.data = data;
    }
    omitted
}

fn narrowed(
    content: &Content,
    view: &View<'_>,
    room: usize,
) -> Option<(Option<Compact>, Option<Value>)> {
    const HOW: &str =
        "To get these, repeat the call with `fields` naming all you need, or [\"*\"].";
    let standing = view.rules.map_or(&[][..], |rules| &rules.fields);
    let wanted = if view.fields.is_empty() { standing } else { view.fields };
    let data = &content.data;
    if wanted.iter().any(|field| field.trim() == fields::ALL) {
        return None;
    }
    if wanted.is_empty() {
        let may_be_fat = content.is_read && data.text().len() >= rows::FAT_LIST_BYTES;
        let (rows, abridged) = rows::abridge(data, may_be_fat.then(|| view.list(data))??.node)?;
        let mut omitted = Map::new();
        for (key, paths) in [("fields", abridged.dropped), ("shortened", abridged.shortened)] {
            omitted.extend((!paths.0.is_empty()).then(|| (key.to_owned(), paths.within(room))));
        }
        omitted.insert("note".into(), format!("Empty values are left out too. {HOW}").into());
        return Some((Some(rows), Some(omitted.into())));
    }
    let fields::Selected { data, unknown, others } =
        fields::select(data, view.list(data).as_ref(), wanted);
    let omitted = if view.fields.is_empty() {
        let has_dropped = data.as_ref().is_some_and(|data| *data != content.data);
        has_dropped.then(|| json!({"fields": others.within(room), "note": HOW}))
    } else {
        let mut names = Names::default();
        unknown.iter().for_each(|field| names.add(field));
        (!unknown.is_empty()).then(
            || json!({"unknown_fields": names.within(room / 2), "other_fields": others.within(room)}),
        )
    };
    Some((data, omitted))
}

/// Names for `omitted`, of which a reply may have millions.
#[derive(Default)]
pub(super) struct Names(BTreeSet<String>);

impl Names {
    const MOST: usize = 1000;
    pub const MAX_CHARS: usize = 60;

    pub fn add(&mut self, name: &str) {
        if self.0.len() < Self::MOST && !self.0.contains(name) {
            self.0.insert(shortened(name, Self::MAX_CHARS));
        }
    }

    /// As many as fit, then how many more there are.
    fn within(&self, mut room: usize) -> Value {
        let fits = |name: &&String| room.checked_sub(size(name) + 1).map(|it| room = it).is_some();
        let mut names: Vec<_> = self.0.iter().take_while(fits).cloned().collect();
        match self.0.len() - names.len() {
            _ if self.0.len() == Self::MOST => names.push("and many more".into()),
            0 => {}
            left => names.push(format!("and {left} more")),
        }
        names.into()
    }
}
