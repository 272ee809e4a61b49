//! A cursor in the reply, which the next call hands back.

use serde_json::{Map, Value};

use super::link;
use crate::common::json::is_nested;
use crate::common::words::plain_name;
use crate::model::surface::Argument;
use crate::result::paging::links;
use crate::result::paging::metadata::{Field, as_number, leads_on};
use crate::result::paging::names::{CURSORS, OFFSETS, PAGES, POSITIONS, SIZES, has};
use crate::result::paging::page::{Next, Page};

pub(super) fn next(page: &Page) -> Option<Next> {
    page.metadata.cursors(page.shown > 0).find_map(|Field { name, value }| {
        let stem = name.strip_prefix("next").unwrap_or(name);
        let is_number = as_number(value).is_some();
        let kinds: &[&str] = match stem {
            _ if is_nested(value) => &[CURSORS],
            "batch" => &[CURSORS, "since from"],
            "" if value.is_number() => &[PAGES, OFFSETS, CURSORS],
            "" => &[CURSORS, PAGES, OFFSETS],
            _ if is_number && has(PAGES, stem) => &[PAGES],
            _ if is_number && has(OFFSETS, stem) => &[OFFSETS],
            // The position is an id, which an offset takes only if it is no number.
            "pageoffset" => &[CURSORS, "offset"],
            _ => &[CURSORS],
        };
        let argument = (page.stated_argument().or_else(|| page.inputs.named(name)))
            .or_else(|| kinds.iter().find_map(|names| page.inputs.named(names)))
            .or_else(|| page.inputs.described_with(name))?;
        // The members of `next_page` are fields of their own.
        let is_holder = is_nested(value) && matches!(stem, "" | "page");
        let is_echo = !name.starts_with("next") && page.inputs.has_value(argument, value);
        move_to(page, argument, value).filter(|_| !is_holder && !is_echo)
    })
}

/// A position may have several parts, each named after its argument.
pub(super) fn next_in_parts(page: &Page) -> Option<Next> {
    let (mut changes, mut moves) = (Map::new(), false);
    for Field { name, value } in page.metadata.said_to_be_next() {
        let stem = name.strip_prefix("next").unwrap_or(name);
        // Where there is a cursor, a plain `token` or `from` is something else.
        let is_vague = matches!(stem, "" | "key" | "token") && page.inputs.have_any(&[CURSORS]);
        let names =
            if is_vague { name.clone() } else { format!("{name} {stem} start{stem} from{stem}") };
        let is_part = !value.is_null() && !value.as_str().is_some_and(links::is_url);
        let argument = page.inputs.named(&names).filter(|_| is_part && !has(SIZES, stem));
        if let Some(change) = argument.and_then(|it| page.inputs.change(it, value)) {
            moves |= leads_on(value);
            changes.extend(change);
        }
    }
    (moves && page.stated_argument().is_none()).then_some(Next::Arguments(changes))
}

/// A 0 mostly ends a list. Where positions are the numbers of items that count down, it is the last.
pub(super) fn next_at_zero(page: &Page) -> Option<Next> {
    let zero = page.metadata.positions().find(|it| it.value == 0)?;
    let argument = page.inputs.named(&POSITIONS.join(" "))?;
    let start = page.metadata.number(&plain_name(&argument.wire.name))?;
    let (first, last) = (page.list?.items().next()?, page.list?.items().last()?);
    let key = first.members().find(|it| it.value.text().parse() == Ok(start))?.key();
    let end: u64 = last.child(&key)?.text().parse().ok()?;
    move_to(page, argument, &zero.value).filter(|_| (1..start).contains(&end))
}

/// For a cursor whose place the map states.
pub(in crate::result::paging) fn as_stated(page: &Page, cursor: Option<Value>) -> Next {
    let is_due = |it: &Value| leads_on(it) && page.metadata.has_more() != Some(false);
    let Some(cursor) = cursor.filter(is_due) else { return Next::None };
    let url = cursor.as_str().filter(|it| links::is_url(it));
    let argument = page.stated_argument().or_else(|| page.inputs.named(&POSITIONS.join(" ")));
    (url.and_then(|url| link::from_url(page, url)))
        .or_else(|| move_to(page, argument?, &cursor))
        .unwrap_or(Next::OutOfReach)
}

/// A reply that leads to where the call already was is the last.
fn move_to(page: &Page, argument: &Argument, position: &Value) -> Option<Next> {
    match page.inputs.change(argument, position) {
        Some(change) => Some(Next::Arguments(change)),
        None if page.metadata.has_more() == Some(true) => None,
        None => page.inputs.has_value(argument, position).then_some(Next::None),
    }
}
