//! Recognises the API's own paging, and works out the arguments for the next page.
//!
//! The clearest evidence wins: the map's word, a link to the next page, a cursor, and last the
//! counts from which a page number or offset follows. Counting never stands in for a link or a
//! cursor that no argument takes.

mod clues;
mod counting;
mod following;
mod inputs;
mod link;
mod names;
mod nested;

use serde_json::{Map, Value};

use self::clues::{Clue, Clues};
use self::inputs::Inputs;
pub(super) use self::link::links_to_pages;
use self::names::{AFTER_ID, BEFORE_ID, CURSORS, PAGES, POSITIONS, SIZES, SURELY_IDS};
pub(super) use self::nested::overlay;
use super::compact::{Compact, Node};
use super::list::List;
use crate::common::json::text;
use crate::common::words::plain_name;
use crate::model::reply::Reply;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Operation, Paging, PagingStyle};
use crate::{Effect, Request};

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
    data: Node<'_>,
) -> Sequel {
    let auto = Paging::default();
    let rules = operation.result.paging.as_ref().unwrap_or(&auto);
    if rules.style == PagingStyle::None {
        return Sequel::default();
    }
    let members = nested::members(operation, schemas, request, rules.parameter.as_deref());
    let inputs = Inputs::new(operation, &members, request);
    let is_read = operation.effect == Effect::Read;
    // A question by POST may pass for a write.
    if !is_read && !inputs.have_any(&POSITIONS) && *rules == auto {
        return Sequel::default();
    }
    let is_paged = inputs.have_any(&POSITIONS) || inputs.have_any(&[SIZES]);
    // A page may be XML, or JSON that is labelled as text.
    let document = is_paged.then(|| data.as_str()).flatten();
    let parsed = document.as_deref().and_then(Compact::parse);
    let data = parsed.as_ref().map_or(data, Compact::root);
    let list = List::find(data, rules.items.as_deref()).map(|list| list.node);
    // Some APIs leave an empty list out.
    let is_page = list.is_some() || is_paged || rules.next.is_some();
    if !is_page && link::in_headers(reply).next.is_none() {
        return Sequel::default();
    }
    let mut clues = Clues::gather(reply, is_page.then_some(data));
    if let Some(xml) = document.filter(|it| it.trim_start().starts_with('<')) {
        clues.add_xml(&xml);
    }
    let shown = list.map_or(0, |list| list.items().count() as u64);
    let stated = |path: &str| data.at(path).map(Node::sample);
    let total = (rules.total.as_deref().and_then(|path| text(&stated(path)?).parse().ok()))
        .or_else(|| clues.total(is_paged, shown))
        .filter(|&total| list.is_some() && total >= shown);
    let pager = Pager { inputs, rules, list, shown, total, clues };
    let next = match rules.next.as_deref() {
        Some(path) => pager.by_stated_cursor(stated(path)),
        None => pager.next(reply, is_read),
    };
    let next = match next {
        Next::Arguments(changes) => Next::Arguments(nested::wrap(changes, operation, request)),
        other => other,
    };
    Sequel { next, total }
}

struct Pager<'a> {
    inputs: Inputs<'a>,
    rules: &'a Paging,
    list: Option<Node<'a>>,
    /// The length of the list.
    shown: u64,
    total: Option<u64>,
    clues: Clues,
}

impl<'a> Pager<'a> {
    fn next(&self, reply: &Reply, is_read: bool) -> Next {
        let has_more = self.clues.has_more();
        let links = link::in_headers(reply);
        let next_link = links.next.or_else(|| self.clues.next_link());
        if links.next.is_none()
            && (has_more == Some(false) || (links.is_paged && next_link.is_none()))
        {
            return Next::None;
        }
        if !self.is_counted() {
            let followed = (next_link.and_then(|url| self.by_link(url)))
                .or_else(|| self.by_namesakes())
                .or_else(|| self.by_cursor());
            if let Some(next) = followed {
                return next;
            }
            // A count of ours would lead somewhere else than the reply does.
            if next_link.is_some() || self.names_a_position() {
                return Next::OutOfReach;
            }
            if has_more.is_none() && self.clues.has_spent_cursor() {
                return Next::None;
            }
        }
        let is_promised = next_link.is_some() || has_more == Some(true);
        let counted = match self.shown {
            _ if !is_promised && !is_read && self.total.is_none() => return Next::None,
            // A filter may leave a page in the middle empty.
            0 if is_promised || self.clues.page_count().is_some() => self.by_page(is_promised),
            0 => return Next::None,
            _ => (self.by_page(is_promised).or_else(|| self.by_offset(is_promised)))
                .or_else(|| self.by_last_id(is_promised)),
        };
        // With no way to ask for a later page, this is the first, so a larger count means more.
        let is_short = (self.total > Some(self.shown)
            || self.clues.page_count() > Some(1) && self.clues.number(PAGES) == Some(1))
            && !self.inputs.are_positioned();
        match counted {
            Some(next) => next,
            None if is_promised || is_short => Next::OutOfReach,
            None if self.may_go_on() && self.inputs.have_any(&[CURSORS, PAGES, SIZES]) => {
                Next::Unknown
            }
            None => Next::None,
        }
    }

    /// Whether the reply says where its next page starts.
    fn names_a_position(&self) -> bool {
        // A list that is called `next` may be the items themselves.
        let is_position =
            |it: &Clue| clues::is_live(&it.value) && (it.name != "next" || !it.value.is_array());
        // A cursor may be an echo of the call's, but not if that gave none.
        let is_cursor =
            |it: &Clue| ["cursor", "marker", "token"].iter().any(|end| it.name.ends_with(end));
        self.clues.positions().any(is_position)
            || (self.clues.has_more().is_none()
                && !self.inputs.are_positioned()
                && self.clues.cursors(false).any(is_cursor))
    }

    /// For lists that go on from the id of an item, in the direction that the call took.
    fn by_last_id(&self, is_promised: bool) -> Option<Next> {
        let (inputs, mut items) = (&self.inputs, self.list?.items());
        let (argument, item) = match inputs.named(BEFORE_ID) {
            Some(backward) if inputs.given(backward).is_some() => (backward, items.next()?),
            _ => (self.stated().or_else(|| inputs.named(AFTER_ID))?, items.last()?),
        };
        let takes_id = SURELY_IDS.contains(&&*plain_name(&argument.wire.name));
        let is_due = is_promised || (takes_id && self.may_go_on());
        inputs.change(argument, &item.child("id").filter(|_| is_due)?.sample()).map(Next::Arguments)
    }

    fn stated(&self) -> Option<&'a Argument> {
        let name = self.rules.parameter.as_deref()?;
        self.inputs.find(|it| it.wire.name == name || it.name == name)
    }
}
