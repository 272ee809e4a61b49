//! Recognises the API's own paging, and works out the arguments for the next page.
//!
//! A new paging style is a function in [`styles`], and an entry in one of its two lists. It reads
//! a [`Page`]: the call's [`inputs`], and the reply's [`metadata`] and [`links`]. Another name for
//! a known style's parameter or field only needs a word in [`names`]. Fields that start with `prev`
//! are not gathered.

mod inputs;
pub(super) mod links;
mod metadata;
mod names;
mod nested;
mod page;
mod styles;

use serde_json::{Map, Value};

use self::inputs::Inputs;
use self::metadata::{Metadata, as_number};
use self::names::{OFFSETS, PAGES, POSITIONS, SIZES};
pub(super) use self::nested::overlay;
pub(crate) use self::page::Evidence;
pub(super) use self::page::Next;
use self::page::Page;
use super::compact::{Compact, Node};
use super::list::List;
use crate::model::reply::Reply;
use crate::model::schemas::Schemas;
use crate::model::surface::{Operation, Paging, PagingStyle};
use crate::{Effect, Request};

/// The part of a list that a reply does not hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Remainder {
    pub next: Next,
    pub evidence: Evidence,
    /// The arguments to change for pages 0 and 1, if `next` only assumes which this one is.
    pub first_pages: Option<[Map<String, Value>; 2]>,
    /// The length of the whole list, where the API states it.
    pub total: Option<u64>,
}

pub(super) fn remainder(
    operation: &Operation,
    schemas: &Schemas,
    request: &Request,
    reply: &Reply,
    data: Node<'_>,
) -> Remainder {
    let auto = Paging::default();
    let rules = operation.result.paging.as_ref().unwrap_or(&auto);
    if rules.style == PagingStyle::None {
        return Remainder::default();
    }
    let members = nested::members(operation, schemas, request, rules.parameter.as_deref());
    let inputs = Inputs::new(operation, &members, request);
    let is_read = operation.effect == Effect::Read;
    let is_paged = inputs.have_any(&POSITIONS) || inputs.have_any(&[SIZES]);
    // A question by POST may pass for a write, and a delete of many may stop after one page.
    let may_be_page = inputs.have_any(&POSITIONS) || is_paged && operation.effect == Effect::Delete;
    if !is_read && !may_be_page && *rules == auto {
        return Remainder::default();
    }
    // A page may be XML, or JSON that is labelled as text.
    let document = is_paged.then(|| data.as_str()).flatten();
    let parsed = document.as_deref().and_then(Compact::parse);
    let data = parsed.as_ref().map_or(data, Compact::root);
    let list = List::find(data, rules.items.as_deref()).map(|list| list.node);
    // Some APIs leave an empty list out.
    let is_truncated = data.child("truncated").is_some_and(|it| it.text() == "true")
        && data.members().any(|it| it.value.is_list());
    let is_page = list.is_some() || is_paged || is_truncated || rules.next.is_some();
    let links = links::in_headers(reply);
    if !is_page && links.next.is_none() {
        return Remainder::default();
    }
    let mut metadata = Metadata::gather(reply, is_page.then_some(data));
    if let Some(xml) = document.filter(|it| it.trim_start().starts_with('<')) {
        metadata.add_xml(&xml);
    }
    let holder = list.or_else(|| is_paged.then(|| keyed_table(data)).flatten());
    let length = holder.map(|holder| holder.entries().count());
    let shown = length.unwrap_or_default() as u64;
    let stated = |path: &str| data.at(path).map(Node::sample);
    let total = (rules.total.as_deref().and_then(|path| as_number(&stated(path)?)))
        .or_else(|| metadata.total(is_paged, shown))
        .filter(|&total| length.is_some() && total >= shown);
    let page = Page { inputs, rules, list, shown, total, metadata, links };
    let changes_items = operation.effect == Effect::Delete
        || matches!(&*operation.endpoint.method, "DELETE" | "PATCH" | "PUT");
    let next = match rules.next.as_deref() {
        Some(path) => styles::cursor::as_stated(&page, stated(path)),
        None => styles::next(&page, is_read || changes_items && page.looks_full()),
    };
    let counters = [OFFSETS, PAGES].map(|names| page.inputs.named(names));
    let counts = |name: &String| counters.iter().flatten().any(|it| it.name == *name);
    let next = match next {
        Next::Arguments(changes) if changes_items && changes.keys().any(counts) => Next::Shifted,
        Next::Arguments(changes) => Next::Arguments(nested::wrap(changes, operation, request)),
        other => other,
    };
    let evidence = if next == Next::None { Evidence::Stated } else { styles::evidence(&page) };
    let is_guessed = matches!(next, Next::Arguments(_)) && rules.next.is_none();
    let first_pages = is_guessed.then(|| styles::first_pages(&page)).flatten();
    let first_pages = first_pages.map(|both| both.map(|it| nested::wrap(it, operation, request)));
    Remainder { next, evidence, first_pages, total }
}

/// The object in a page that has each record under its id.
pub(super) fn keyed_table(data: Node<'_>) -> Option<Node<'_>> {
    let tables = data.members().map(|it| it.value).filter(|it| it.is_object());
    let is_record = |value: Node<'_>| value.is_object() && value.child("id").is_some();
    let tables = tables.filter(|table| table.members().all(|it| is_record(it.value)));
    tables.max_by_key(|table| table.members().count()).filter(|table| !table.is_blank())
}
