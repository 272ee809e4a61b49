//! The styles of paging, and the order in which they are tried.

pub(super) mod cursor;
mod last_id;
mod link;
mod number;

use serde_json::{Map, Value};

use super::metadata::{Field, leads_on};
use super::names::{CURSORS, PAGES, SIZES};
use super::page::{Evidence, Next, Page};

/// Gives `None` for a page that is not of its style.
type Style = fn(&Page) -> Option<Next>;

/// Styles in which the reply says where its next page starts.
const FOLLOWED: &[Style] = &[link::next, cursor::next_in_parts, cursor::next, cursor::next_at_zero];
/// Styles in which that is worked out from the items. They never stand in for a link or a cursor
/// that no argument takes, as they would lead somewhere else.
const DERIVED: &[Style] = &[number::next_page, number::next_offset, last_id::next];

/// Unless it `may_guess`, only the reply's own word shows that there is more.
pub(super) fn next(page: &Page, may_guess: bool) -> Next {
    let Page { inputs, metadata, links, .. } = page;
    let (has_more, has_link) = (metadata.has_more(), page.next_link().is_some());
    if links.next.is_none() && (has_more == Some(false) || (links.is_paged && !has_link)) {
        return Next::None;
    }
    if !page.is_counted() {
        if let Some(next) = FOLLOWED.iter().find_map(|style| style(page)) {
            return next;
        }
        if has_link || names_a_position(page) {
            return Next::OutOfReach;
        }
        if has_more.is_none() && metadata.has_empty_cursor() {
            return Next::None;
        }
    }
    let is_promised = page.promises_more();
    let derived = match page.shown {
        _ if !is_promised && !may_guess && page.total.is_none() => return Next::None,
        // A filter may leave a page in the middle empty.
        0 if is_promised || metadata.page_count().is_some() => number::next_page(page),
        0 => return Next::None,
        _ => DERIVED.iter().find_map(|style| style(page)),
    };
    // With no way to ask for a later page, this is the first, so a larger count means more.
    let is_first_of_many = metadata.page_count() > Some(1) && metadata.number(PAGES) == Some(1);
    let is_short = (page.total > Some(page.shown) || is_first_of_many) && !inputs.are_positioned();
    let may_be_cut = inputs.have_any(&[CURSORS, PAGES, SIZES]) || page.stated_size().is_some();
    match derived {
        Some(next) => next,
        None if is_promised || is_short => Next::OutOfReach,
        None if page.may_go_on() && may_be_cut => Next::Unknown,
        None => Next::None,
    }
}

/// The pages that may be the first, if the next is reached by counting from it.
pub(super) fn first_pages(page: &Page) -> Option<[Map<String, Value>; 2]> {
    number::first_pages(page).filter(|_| !is_followed(page))
}

fn is_followed(page: &Page) -> bool {
    !page.is_counted() && FOLLOWED.iter().any(|style| style(page).is_some())
}

pub(super) fn evidence(page: &Page) -> Evidence {
    let is_stated = page.promises_more()
        || page.rules.next.is_some()
        || page.total.or(page.metadata.page_count()).is_some()
        || is_followed(page);
    match (is_stated, page.looks_full()) {
        (true, _) => Evidence::Stated,
        (false, true) => Evidence::FullPage,
        (false, false) => Evidence::None,
    }
}

/// Whether the reply says where its next page starts.
fn names_a_position(page: &Page) -> bool {
    // A list that is called `next` may be the items themselves.
    let is_position =
        |it: &Field| leads_on(&it.value) && (it.name != "next" || !it.value.is_array());
    // A cursor may be an echo of the call's, but not if that gave none.
    let is_cursor =
        |it: &Field| ["cursor", "marker", "token"].iter().any(|end| it.name.ends_with(end));
    page.metadata.positions().any(is_position)
        || (page.metadata.has_more().is_none()
            && !page.inputs.are_positioned()
            && page.metadata.cursors(false).any(is_cursor))
}
