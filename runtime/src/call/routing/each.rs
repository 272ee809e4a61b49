//! The argument `each`, by which one call runs its action for several items.

use serde_json::{Map, Value};

use super::{Destination, Picked, parsed, wire_names};
use crate::Failure;
use crate::common::json::{is_filler, size};
use crate::model::catalog::{Catalog, Target};
use crate::model::surface::EACH;

/// Items are taken in turn, and hosts give a call about a minute.
const MOST_ITEMS: usize = 50;
/// Bounds the copies that the items get of the call's other arguments.
const MOST_SHARED_BYTES: usize = 4 << 20;

/// Gives each item the call's other arguments, with its own laid over them.
pub(super) fn split<'c>(
    catalog: &'c Catalog,
    mut picked: Picked<'c>,
) -> Result<Destination<'c>, Failure> {
    let entry = picked.named.entry;
    let name = Target::new(catalog, entry, 0).map_or(EACH.into(), |it| it.free_name(EACH));
    // Strict hosts fill in what the tool lists for its other actions.
    let is_meant = |list: &Value| !(is_filler(list) && catalog.lists_beside(entry, &name));
    let Some(list) = picked.arguments.shift_remove(&*name).filter(is_meant) else {
        return Ok(Destination::Action(picked));
    };
    // A blank is refused, as the other arguments alone may name a whole collection.
    let items = parsed::<Vec<Map<String, Value>>>(list)
        .filter(|it| (1..=MOST_ITEMS).contains(&it.len()))
        .ok_or_else(|| {
            Failure::invalid(format!(
                "Nothing was sent. `{name}` must list 1 to {MOST_ITEMS} objects, each with the \
             arguments of one item."
            ))
        })?;
    if size(&picked.arguments) * items.len() > MOST_SHARED_BYTES {
        return Err(Failure::invalid(format!(
            "Nothing was sent. Repeated for every item, the arguments beside `{name}` would take \
             over {} MiB. Send fewer items at a time.",
            MOST_SHARED_BYTES >> 20
        )));
    }
    let items = items.into_iter().map(|mut own| {
        wire_names::replace(catalog, entry, &mut own);
        let mut item = picked.clone();
        item.arguments.extend(own);
        item
    });
    Ok(Destination::Each(items.collect()))
}
