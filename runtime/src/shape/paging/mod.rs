//! Recognises the API's own paging, and works out the arguments for the next page.
//!
//! The clearest evidence wins: the map's word, a link to the next page, a cursor, and last the
//! counts from which a page number or offset follows.

mod clues;
mod counting;
mod inputs;
mod link;
mod names;
mod nested;

use serde_json::{Map, Value};

use self::clues::Clues;
use self::inputs::{Inputs, kind};
use self::names::{AFTER_ID, BEFORE_ID, CURSORS, OFFSETS, PAGES, SIZES, SURELY_IDS};
pub(super) use self::nested::overlay;
use super::list::ListPath;
use crate::Request;
use crate::json::{at, text};
use crate::reply::Reply;
use crate::schemas::Schemas;
use crate::surface::{Argument, Operation, Paging, PagingStyle, Place};
use crate::words::plain_name;

/// What lies beyond a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sequel {
    pub next: Next,
    /// The length of the whole list, where the API states it.
    pub total: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Next {
    #[default]
    None,
    /// The arguments to change for the next page.
    Arguments(Map<String, Value>),
    /// The API has more, and no argument can ask for it.
    OutOfReach,
    /// The page is full, and nothing says whether there is more or how to ask for it.
    Unknown,
}

pub(super) fn sequel(
    operation: &Operation,
    schemas: &Schemas,
    request: &Request,
    reply: &Reply,
    data: &Value,
) -> Sequel {
    let auto = Paging::default();
    let rules = operation.result.paging.as_ref().unwrap_or(&auto);
    if rules.style == PagingStyle::None {
        return Sequel::default();
    }
    let items = ListPath::find(data, rules.items.as_deref()).map(|list| list.items(data));
    let has_list = items.is_some() || rules.next.is_some();
    let clues = Clues::gather(reply, has_list.then_some(data));
    let members = nested::members(operation, schemas, request, rules.parameter.as_deref());
    let mut pager = Pager {
        inputs: Inputs::new(operation, &members, request),
        rules,
        items: items.unwrap_or_default(),
        total: None,
        clues,
    };
    let stated_total = (rules.total.as_deref()).and_then(|path| text(at(data, path)?).parse().ok());
    let is_paged = pager.inputs.have_any(&[CURSORS, PAGES, OFFSETS, SIZES]);
    pager.total = stated_total
        .or_else(|| pager.clues.total(is_paged, pager.shown()))
        .filter(|&total| has_list && total >= pager.shown());
    let next = match rules.next.as_deref() {
        Some(path) => pager.by_stated_cursor(at(data, path)),
        None => pager.next(reply, has_list),
    };
    let next = match next {
        Next::Arguments(changes) => Next::Arguments(nested::wrap(changes, operation, request)),
        other => other,
    };
    Sequel { next, total: pager.total }
}

struct Pager<'a> {
    inputs: Inputs<'a>,
    rules: &'a Paging,
    items: &'a [Value],
    total: Option<u64>,
    clues: Clues<'a>,
}

impl<'a> Pager<'a> {
    fn next(&self, reply: &Reply, has_list: bool) -> Next {
        let is_counted = self.is_counted();
        let has_more = self.clues.has_more();
        let links = link::in_headers(reply);
        let next_link = links.next.or_else(|| self.clues.next_link());
        if has_more == Some(false) || (next_link.is_none() && (links.is_paged || !has_list)) {
            return Next::None;
        }
        let changes = (next_link.filter(|_| !is_counted).and_then(|url| self.by_link(url)))
            .or_else(|| self.by_cursor().filter(|_| !is_counted));
        if let Some(changes) = changes {
            return Next::Arguments(changes);
        }
        let is_promised = next_link.is_some() || has_more == Some(true);
        if !is_promised && !is_counted && self.clues.has_spent_cursor() {
            return Next::None;
        }
        if self.items.is_empty() {
            return if is_promised { Next::OutOfReach } else { Next::None };
        }
        let counted = (self.by_page(is_promised).or_else(|| self.by_offset(is_promised)))
            .or_else(|| self.by_last_id(is_promised));
        // With no way to ask for a later page, this is the first, so a larger total means more.
        let is_short =
            self.total.is_some_and(|total| total > self.shown()) && !self.inputs.are_positioned();
        match counted {
            Some(next) => next,
            None if is_promised || is_short || self.clues.has_live_cursor() => Next::OutOfReach,
            None if self.may_go_on() && self.inputs.have_any(&[CURSORS, PAGES, SIZES]) => {
                Next::Unknown
            }
            None => Next::None,
        }
    }

    fn by_stated_cursor(&self, cursor: Option<&Value>) -> Next {
        let Some(cursor) =
            cursor.filter(|it| clues::is_live(it) && self.clues.has_more() != Some(false))
        else {
            return Next::None;
        };
        if let Some(changes) =
            cursor.as_str().filter(|it| link::is_url(it)).and_then(|url| self.by_link(url))
        {
            return Next::Arguments(changes);
        }
        match self.stated().or_else(|| self.inputs.named(&[CURSORS, PAGES, OFFSETS].concat())) {
            Some(argument) => {
                self.inputs.change(argument, cursor).map_or(Next::None, Next::Arguments)
            }
            None => Next::OutOfReach,
        }
    }

    /// The arguments whose values differ in a link, if one of them moves the position.
    fn by_link(&self, url: &str) -> Option<Map<String, Value>> {
        let mut changes = Map::new();
        let mut moves = false;
        for (name, value) in link::query(url) {
            let argument = self.inputs.find(|it| {
                let is_plain = !matches!(kind(it), "array" | "object");
                it.wire.place == Place::Query && it.wire.name == name && is_plain
            });
            if let Some(change) =
                argument.and_then(|it| self.inputs.change(it, &value.as_ref().into()))
            {
                let is_default = argument.is_some_and(|it| text(&it.schema["default"]) == value);
                moves |= !is_default && !SIZES.contains(&&*plain_name(&name));
                changes.extend(change);
            }
        }
        moves.then_some(changes)
    }

    fn by_cursor(&self) -> Option<Map<String, Value>> {
        self.clues.cursors(!self.items.is_empty()).find_map(|(name, value)| {
            let stem = name.strip_prefix("next").unwrap_or(name);
            let is_position =
                |name: &&str| [CURSORS, PAGES, OFFSETS].iter().any(|names| names.contains(name));
            let namesakes: Vec<_> = [name, stem].into_iter().filter(is_position).collect();
            let is_opaque =
                clues::is_cursor_name(name) && (value.is_string() || stem.contains("cursor"));
            let argument = (self.stated())
                .or_else(|| self.inputs.named(&namesakes))
                .or_else(|| self.inputs.named(CURSORS).filter(|_| is_opaque))
                .or_else(|| self.inputs.named(PAGES).filter(|_| name == "next"))?;
            self.inputs.change(argument, value)
        })
    }

    /// For lists that go on from the id of an item, in the direction that the call took.
    fn by_last_id(&self, is_promised: bool) -> Option<Next> {
        let inputs = &self.inputs;
        let (argument, item) = match inputs.named(BEFORE_ID) {
            Some(backward) if inputs.given(backward).is_some() => (backward, self.items.first()?),
            _ => (self.stated().or_else(|| inputs.named(AFTER_ID))?, self.items.last()?),
        };
        let takes_id = SURELY_IDS.contains(&&*plain_name(&argument.wire.name));
        let is_due = is_promised || (takes_id && self.may_go_on());
        inputs.change(argument, item.get("id").filter(|_| is_due)?).map(Next::Arguments)
    }

    fn shown(&self) -> u64 {
        self.items.len() as u64
    }

    fn stated(&self) -> Option<&'a Argument> {
        let name = self.rules.parameter.as_deref()?;
        self.inputs.find(|it| it.wire.name == name || it.name == name)
    }
}
