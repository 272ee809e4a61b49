//! The argument `each`, by which one call runs its action for several items.

use serde_json::{Map, Value};

use super::{Destination, Picked, parsed, unnest};
use crate::Failure;
use crate::common::json::{is_filler, size};
use crate::model::catalog::{Catalog, Target};
use crate::model::surface::{EACH, NESTED};

/// Items are taken in turn, and hosts give a call about a minute.
const MOST_ITEMS: usize = 50;
/// Bounds the copies that the items get of the call's other arguments.
const MOST_SHARED_BYTES: usize = 4 << 20;

/// Gives each item the call's other arguments, with its own laid over them.
pub(super) fn split<'c>(
    catalog: &'c Catalog,
    mut picked: Picked<'c>,
) -> Result<Destination<'c>, Failure> {
    let target = Target::new(catalog, picked.named.entry, 0);
    let name = target.map_or(EACH.into(), |it| it.free_name(EACH));
    let Some(list) = picked.arguments.shift_remove(&*name).filter(|it| !is_filler(it)) else {
        return Ok(Destination::Action(picked));
    };
    // An empty list is refused, as the other arguments alone may name a whole collection.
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
    let items = items.into_iter().map(|own| {
        let mut item = picked.clone();
        item.arguments.extend(if own.contains_key(NESTED) { unnest(own)? } else { own });
        Ok(item)
    });
    items.collect::<Result<_, _>>().map(Destination::Each)
}
