//! Recognises the API's own paging, and works out the arguments for the next page.
//!
//! The clearest evidence wins: the map's word, a link to the next page, a cursor, and last the
//! counts from which a page number or offset follows.

mod clues;
mod counting;
mod link;
mod nested;

use serde_json::{Map, Value};

use self::clues::Clues;
use self::nested::Member;
pub(super) use self::nested::overlay;
use super::list::ListPath;
use crate::Request;
use crate::catalog::Schemas;
use crate::json::{self, at, text};
use crate::reply::Reply;
use crate::surface::{Argument, Operation, Paging, PagingStyle, Place};
use crate::words::plain_name;

// Names of parameters, in their plain form.
const CURSORS: &[&str] = &[
    "cursor",
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "nextcursor",
    "paginationtoken",
    "continuationtoken",
    "pagecursor",
    "startcursor",
    "pageafter",
    "after",
    "marker",
    "continue",
    "continuation",
    "scrollid",
    "skiptoken",
    "startingafter",
    "next",
];
const AFTER_ID: &[&str] = &["startingafter", "afterid", "after"];
const BEFORE_ID: &[&str] = &["endingbefore", "beforeid", "before"];
const PAGES: &[&str] = &["page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage"];
const OFFSETS: &[&str] =
    &["offset", "pageoffset", "skip", "startat", "startindex", "start", "from"];
const SIZES: &[&str] = &[
    "limit",
    "perpage",
    "pagesize",
    "pagelimit",
    "pagelen",
    "maxresults",
    "maxitems",
    "itemsperpage",
    "hitsperpage",
    "size",
    "count",
    "top",
    "take",
    "rows",
];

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
        operation,
        members: &members,
        request,
        rules,
        items: items.unwrap_or_default(),
        total: None,
        clues,
    };
    let stated_total = (rules.total.as_deref()).and_then(|path| text(at(data, path)?).parse().ok());
    let is_paged =
        [CURSORS, PAGES, OFFSETS, SIZES].iter().any(|names| pager.argument(names).is_some());
    pager.total = stated_total
        .or_else(|| pager.clues.total(is_paged))
        .filter(|&total| has_list && total >= pager.items.len() as u64);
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
    operation: &'a Operation,
    members: &'a [Member],
    request: &'a Request,
    rules: &'a Paging,
    items: &'a [Value],
    total: Option<u64>,
    clues: Clues<'a>,
}

impl<'a> Pager<'a> {
    fn next(&self, reply: &Reply, has_list: bool) -> Next {
        let is_counted = matches!(self.rules.style, PagingStyle::Page | PagingStyle::Offset);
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
            .or_else(|| self.by_last_id().filter(|_| is_promised));
        // With no way to ask for a later page, this is the first, so a larger total means more.
        let is_short = self.total.is_some_and(|total| total > self.items.len() as u64)
            && !self.is_positioned();
        match counted {
            Some(next) => next,
            None if is_promised || is_short || self.clues.has_live_cursor() => Next::OutOfReach,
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
        match self.stated().or_else(|| self.argument(&[CURSORS, PAGES, OFFSETS].concat())) {
            Some(argument) => self.change(argument, cursor).map_or(Next::None, Next::Arguments),
            None => Next::OutOfReach,
        }
    }

    /// The arguments whose values differ in a link, if one of them moves the position.
    fn by_link(&self, url: &str) -> Option<Map<String, Value>> {
        let mut changes = Map::new();
        let mut moves = false;
        for (name, value) in link::query(url) {
            let argument = (self.open().filter(|it| it.wire.place == Place::Query))
                .find(|it| it.wire.name == name && !matches!(kind(it), "array" | "object"));
            if let Some(change) = argument.and_then(|it| self.change(it, &value.as_ref().into())) {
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
                .or_else(|| self.argument(&namesakes))
                .or_else(|| self.argument(CURSORS).filter(|_| is_opaque))
                .or_else(|| self.argument(PAGES).filter(|_| name == "next"))?;
            self.change(argument, value)
        })
    }

    /// For lists that go on from the id of an item, in the direction that the call took.
    fn by_last_id(&self) -> Option<Next> {
        let (argument, item) = match self.argument(BEFORE_ID).filter(|it| self.given(it).is_some())
        {
            Some(backward) => (backward, self.items.first()?),
            None => (self.stated().or_else(|| self.argument(AFTER_ID))?, self.items.last()?),
        };
        self.change(argument, item.get("id")?).map(Next::Arguments)
    }

    fn is_positioned(&self) -> bool {
        let arguments = [CURSORS, PAGES, OFFSETS].map(|names| self.argument(names));
        arguments.into_iter().flatten().any(|argument| self.given(argument).is_some())
    }

    /// Sets an argument to a value in its own type, unless it has that value already.
    fn change(&self, argument: &Argument, value: &Value) -> Option<Map<String, Value>> {
        let spelled = text(value);
        if self.given(argument).is_some_and(|given| text(given) == spelled) {
            return None;
        }
        let parsed = || serde_json::from_str::<Value>(&spelled).ok();
        let value = match kind(argument) {
            "integer" | "number" => parsed().filter(Value::is_number)?,
            "boolean" => parsed().filter(Value::is_boolean)?,
            "string" => spelled.into(),
            _ => value.clone(),
        };
        Some(Map::from_iter([(argument.name.clone(), value)]))
    }

    fn open(&self) -> impl Iterator<Item = &'a Argument> + use<'a> {
        self.inputs().filter(|it| it.wire.place != Place::Path)
    }

    /// What a call may give, with the paging members of an object in place of the object.
    fn inputs(&self) -> impl Iterator<Item = &'a Argument> + use<'a> {
        let members = self.members;
        (self.operation.arguments.iter())
            .filter(move |it| it.is_open() && !members.iter().any(|member| member.is_inside(it)))
            .chain(members.iter().map(|member| &member.argument))
    }

    fn stated(&self) -> Option<&'a Argument> {
        let name = self.rules.parameter.as_deref()?;
        self.inputs().find(|it| it.wire.name == name || it.name == name)
    }

    /// The open argument with the earliest of these names, or else such a member of one.
    fn argument(&self, names: &[&str]) -> Option<&'a Argument> {
        let rank = |argument: &Argument| {
            let name = plain_name(&argument.wire.name);
            names.iter().position(|known| *known == name)
        };
        let ranked = self.open().filter_map(|argument| Some((rank(argument)?, argument)));
        ranked
            .min_by_key(|(rank, argument)| (argument.name.matches('.').count(), *rank))
            .map(|(_, argument)| argument)
    }

    fn given(&self, argument: &Argument) -> Option<&'a Value> {
        let mut members = self.members.iter();
        (self.request.arguments.get(&argument.name))
            .or_else(|| members.find(|it| it.argument.name == argument.name)?.given.as_ref())
            .filter(|value| !value.is_null())
    }
}

/// The JSON type of an argument, looking past a null alternative.
fn kind(argument: &Argument) -> &str {
    let schema = &argument.schema;
    let mut types = std::iter::once(schema).chain(json::branches(schema)).flat_map(json::types);
    types.find(|name| *name != "null").unwrap_or_default()
}
