//! A page number or an offset, which follows from the counts in a reply.

use serde_json::{Map, Value};

use crate::common::words::plain_name;
use crate::model::surface::{Argument, PagingStyle};
use crate::result::paging::inputs::kind;
use crate::result::paging::metadata::as_number;
use crate::result::paging::names::{OFFSETS, PAGES};
use crate::result::paging::page::{Next, Page};

pub(super) fn next_page(page: &Page) -> Option<Next> {
    let argument = counter(page, PagingStyle::Page, PAGES)?;
    let echoed = echoed_number(page).filter(|_| page.inputs.given(argument).is_none());
    let first = echoed.or_else(|| stated_first(argument)).map_or(1, |first| first.min(1));
    let first = if page.given_number(argument) == Some(0) { 0 } else { first };
    let current = page.given_number(argument).or(echoed).unwrap_or(first);
    let (before, shown) = (current.saturating_sub(first), page.shown);
    let has_more = match (page.metadata.page_count(), page.total) {
        _ if page.promises_more() => true,
        (Some(pages), _) => before.saturating_add(1) < pages,
        // The API may use a smaller size than was asked for, so only an exact fit ends the list.
        (None, Some(total)) => {
            let ends_here = |size: u64| before.saturating_mul(size).saturating_add(shown) == total;
            before.saturating_add(1).saturating_mul(shown) < total
                && !page.stated_size().or(page.asked_size()).is_some_and(ends_here)
        }
        (None, None) => page.is_full(),
    };
    Some(step(page, argument, current.checked_add(1).filter(|_| has_more)))
}

/// The changes that ask for pages 0 and 1, where nothing says which of them this page is.
pub(super) fn first_pages(page: &Page) -> Option<[Map<String, Value>; 2]> {
    let argument = counter(page, PagingStyle::Page, PAGES)?;
    let is_known = page.inputs.given(argument).is_some()
        || echoed_number(page).or_else(|| stated_first(argument)).is_some();
    let asking_for = |number: u8| page.inputs.change(argument, &number.into());
    Some([asking_for(0)?, asking_for(1)?]).filter(|_| !is_known)
}

pub(super) fn next_offset(page: &Page) -> Option<Next> {
    let argument = counter(page, PagingStyle::Offset, OFFSETS)?;
    let bounds = ["default", "minimum"].map(|key| argument.schema[key].as_u64());
    // SCIM and OpenSearch, which answer with these two names, count items from 1.
    let echoed = page.metadata.number("totalresults").and(page.metadata.number("startindex"));
    let first = bounds[0].or(bounds[1]).or(echoed).map_or(0, |first| first.min(1));
    let next = page.given_number(argument).unwrap_or(first).checked_add(page.shown)?;
    let has_more = page.promises_more()
        || page.total.map_or(page.is_full(), |total| next.saturating_sub(first) < total);
    Some(step(page, argument, has_more.then_some(next)))
}

fn echoed_number(page: &Page) -> Option<u64> {
    // Beside a count of pages, a plain `number` is that of the page.
    let numbered = || page.metadata.page_count().and(page.metadata.number("number"));
    page.metadata.number(PAGES).or_else(numbered)
}

/// The number of the first page, by the spec's word.
fn stated_first(argument: &Argument) -> Option<u64> {
    let said = argument.description.to_lowercase().replace('-', " ").replace("zero", "0");
    let phrases = ["0 based", "0 indexed", "at 0", "from 0", "with 0", "first page is 0", "(0.."];
    let starts_at_zero = phrases.iter().any(|phrase| said.contains(phrase));
    let starts_at_one = ["1 based", "1 indexed"].iter().any(|phrase| said.contains(phrase))
        || argument.schema["minimum"] == 1;
    argument.schema["default"]
        .as_u64()
        .or(starts_at_zero.then_some(0))
        .or(starts_at_one.then_some(1))
}

fn step(page: &Page, argument: &Argument, position: Option<u64>) -> Next {
    (position.and_then(|position| page.inputs.change(argument, &position.into())))
        .map_or(Next::None, Next::Arguments)
}

/// The argument that counts pages or items.
fn counter<'a>(page: &Page<'a>, style: PagingStyle, names: &str) -> Option<&'a Argument> {
    if page.rules.style == style {
        return page.stated_argument().or_else(|| page.inputs.named(names));
    }
    // A call that has chosen an offset goes on by it, as a page would overlap what it got.
    let given = |names| page.given_number(page.inputs.named(names)?);
    let is_in_list = |offset| (1..page.total.unwrap_or(0)).contains(&offset);
    if style == PagingStyle::Page
        && given(PAGES).is_none()
        && given("offset skip").is_some_and(is_in_list)
    {
        return None;
    }
    // `start` and `from` are as often times, and a `page` that is a string is a cursor unless
    // it is seen to hold numbers.
    let counts = |argument: &&Argument| {
        let name = plain_name(&argument.wire.name);
        let is_vague = matches!(&*name, "start" | "from");
        let is_number = matches!(kind(argument), "integer" | "number");
        let is_unset_or_number =
            page.inputs.given(argument).is_none_or(|it| as_number(it).is_some());
        let holds_numbers = as_number(&argument.schema["default"]).is_some()
            || (style == PagingStyle::Page && page.metadata.page_count().is_some())
            || (style == PagingStyle::Offset && page.total.is_some() && is_unset_or_number)
            || page.metadata.number(&name).is_some_and(|echoed| {
                page.total.is_some() || echoed == page.given_number(argument).unwrap_or(0)
            });
        let is_in_list = |total| page.metadata.number(&name).is_some_and(|echoed| echoed <= total);
        match is_vague {
            true => page.total.is_some_and(|total| is_number || is_in_list(total)),
            false => is_number || holds_numbers,
        }
    };
    page.inputs.named(names).filter(|_| page.rules.style == PagingStyle::Auto).filter(counts)
}
