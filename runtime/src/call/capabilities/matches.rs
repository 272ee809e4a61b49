//! The answer to a query: the best few operations in full, then an index of those that follow.

use serde_json::{Value, json};

use super::hit;
use super::inquiry::{ANSWER_BYTES, FEWEST_HITS, FRAME_BYTES, Inquiry, size};
use crate::call::policy::Grants;
use crate::call::routing;
use crate::call::search::Hit;
use crate::model::catalog::{Catalog, Target};

const INDEX_LINES: usize = 15;
/// The room that the full hits leave for the index.
const INDEX_BYTES: usize = 1000;

/// The actions that the query calls by name, as a whole or in a word such as `get_order`.
pub(super) fn named(catalog: &Catalog, query: &str) -> Vec<Hit> {
    const MOST: usize = 5;
    let words = query.split_whitespace().map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_alone = !query.contains(char::is_whitespace);
    let names = words.filter(|word| is_alone || word.contains(['_', '.', '-'])).take(MOST);
    let hits = names.filter_map(|name| routing::find(catalog, name)).flat_map(|named| {
        let action = named.entry.index;
        named.operations().map(move |operation| Hit { action, operation, is_unasked: false })
    });
    hits.collect()
}

pub(super) fn answer(grants: &Grants, mut ranked: Vec<Hit>, inquiry: &Inquiry) -> Value {
    let catalog = grants.catalog;
    let target = |it: &Hit| Target::new(catalog, catalog.entries.get(it.action)?, it.operation);
    let Some(best) = ranked.iter().position(|hit| !hit.is_unasked) else {
        return nothing(index(ranked.iter().filter_map(target), ANSWER_BYTES - FRAME_BYTES));
    };
    ranked[..=best].rotate_right(1);

    let mut targets = ranked.iter().skip(inquiry.offset).filter_map(target);
    // Each hit may use what those before it left, short of the room kept for what follows it.
    let mut room = ANSWER_BYTES - FRAME_BYTES;
    let hits = targets.by_ref().take(FEWEST_HITS).enumerate().map(|(place, target)| {
        let kept = (FEWEST_HITS - place - 1) * hit::LEAST_BYTES + INDEX_BYTES;
        let hit = hit::with_schema(&target, room.saturating_sub(kept).min(hit::most_bytes(place)));
        room = room.saturating_sub(size(&hit));
        hit
    });
    let hits: Vec<_> = hits.collect();
    with_index(inquiry.envelope(hits.len(), hits, ranked.len()), index(targets, room))
}

fn nothing(deletes: Vec<String>) -> Value {
    let finding = match deletes.is_empty() {
        true => "No action matches.",
        false => "Only the deletes in `index` match, and the words ask for none.",
    };
    let message = format!("{finding} Try other words, or browse the areas with `more.next`.");
    let more = json!({"shown": 0, "total": 0, "next": Inquiry::default().call()});
    with_index(json!({"data": [], "message": message, "more": more}), deletes)
}

fn index<'c>(targets: impl Iterator<Item = Target<'c>>, room: usize) -> Vec<String> {
    let lines = targets.take(INDEX_LINES).map(|target| hit::line(&target));
    let fitting = lines.scan(room, |room, line| {
        *room = room.checked_sub(line.len() + r#""","#.len())?;
        Some(line)
    });
    fitting.collect()
}

fn with_index(mut envelope: Value, lines: Vec<String>) -> Value {
    if !lines.is_empty() {
        envelope["index"] = lines.into();
    }
    envelope
}
