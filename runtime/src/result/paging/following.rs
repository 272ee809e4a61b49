//! Paging by the reply's own word: the arguments that follow from a link or a cursor.

use serde_json::{Map, Value};

use super::clues::{self, Clue};
use super::inputs::kind;
use super::names::{CURSORS, OFFSETS, PAGES, POSITIONS, SIZES};
use super::{Next, Pager, link};
use crate::common::json::{is_nested, text};
use crate::common::words::plain_name;
use crate::model::surface::{Argument, Place};

impl<'a> Pager<'a> {
    pub(super) fn by_stated_cursor(&self, cursor: Option<Value>) -> Next {
        let is_due = |it: &Value| clues::is_live(it) && self.clues.has_more() != Some(false);
        let Some(cursor) = cursor.filter(is_due) else {
            return Next::None;
        };
        let url = cursor.as_str().filter(|it| link::is_url(it));
        let argument = self.stated().or_else(|| self.inputs.named(&POSITIONS.concat()));
        (url.and_then(|url| self.by_link(url)))
            .or_else(|| self.move_to(argument?, &cursor))
            .unwrap_or(Next::OutOfReach)
    }

    /// The arguments whose values differ in a link, if they carry its position.
    pub(super) fn by_link(&self, url: &str) -> Option<Next> {
        let is_position = |name: &str| POSITIONS.iter().any(|names| names.contains(&name));
        let (mut changes, mut linked) = (Map::new(), Vec::new());
        let (mut moves, mut may_move, mut loses_position) = (false, false, false);
        for (key, value) in link::query(url) {
            let name = plain_name(&key);
            let is_size = SIZES.contains(&&*name);
            let argument =
                (self.inputs.find(|it| it.wire.place == Place::Query && it.wire.name == key))
                    .or_else(|| self.inputs.named(&[&name]))
                    .filter(|it| !matches!(kind(it), "array" | "object"));
            let Some(argument) = argument else {
                let hints = ["cursor", "offset", "page", "skip"].iter().any(|it| name.contains(it));
                loses_position |= !is_size && (hints || is_position(&name));
                continue;
            };
            linked.push(&argument.name);
            if let Some(change) = self.inputs.change(argument, &value.as_ref().into()) {
                let is_new = !is_size && text(&argument.schema["default"]) != value;
                // `skip=0` beside a token is where the list starts.
                moves |= is_new && is_position(&name) && value != "0";
                may_move |= is_new;
                changes.extend(change);
            }
        }
        // An offset of the call would count again from the link's cursor.
        let stale = [&["offset", "skip"], PAGES].map(|names| self.inputs.named(names));
        for argument in stale.into_iter().flatten().filter(|it| !linked.contains(&&it.name)) {
            if moves && !argument.required && self.inputs.given(argument).is_some() {
                changes.insert(argument.name.clone(), Value::Null);
            }
        }
        (moves || (may_move && !loses_position)).then_some(Next::Arguments(changes))
    }

    /// A position may have several parts, each named after its argument.
    pub(super) fn by_namesakes(&self) -> Option<Next> {
        let (mut changes, mut moves) = (Map::new(), false);
        for Clue { name, value } in self.clues.said_to_be_next() {
            let stem = name.strip_prefix("next").unwrap_or(name);
            let names = [name, stem, &format!("start{stem}"), &format!("from{stem}")];
            // Where there is a cursor, a plain `token` or `from` is something else.
            let is_vague = matches!(stem, "" | "key" | "token") && self.inputs.have_any(&[CURSORS]);
            let names = &names[..if is_vague { 1 } else { names.len() }];
            let is_part = !value.is_null() && !value.as_str().is_some_and(link::is_url);
            let argument = self.inputs.named(names).filter(|_| is_part && !SIZES.contains(&stem));
            if let Some(change) = argument.and_then(|it| self.inputs.change(it, value)) {
                moves |= clues::is_live(value);
                changes.extend(change);
            }
        }
        (moves && self.stated().is_none()).then_some(Next::Arguments(changes))
    }

    pub(super) fn by_cursor(&self) -> Option<Next> {
        self.clues.cursors(self.shown > 0).find_map(|Clue { name, value }| {
            let stem = name.strip_prefix("next").unwrap_or(name);
            let is_number = text(value).parse::<u64>().is_ok();
            let kinds: &[&[&str]] = match stem {
                _ if is_nested(value) => &[CURSORS],
                "batch" => &[CURSORS, &["since", "from"]],
                "" if value.is_number() => &[PAGES, OFFSETS, CURSORS],
                "" => &[CURSORS, PAGES, OFFSETS],
                _ if is_number && PAGES.contains(&stem) => &[PAGES],
                _ if is_number && OFFSETS.contains(&stem) => &[OFFSETS],
                // The position is an id, which an offset takes only if it is no number.
                "pageoffset" => &[CURSORS, &["offset"]],
                _ => &[CURSORS],
            };
            let argument = (self.stated().or_else(|| self.inputs.named(&[name])))
                .or_else(|| kinds.iter().find_map(|names| self.inputs.named(names)))?;
            // The members of `next_page` are clues of their own.
            let is_holder = is_nested(value) && matches!(stem, "" | "page");
            let is_echo = !name.starts_with("next") && self.inputs.has_value(argument, value);
            self.move_to(argument, value).filter(|_| !is_holder && !is_echo)
        })
    }

    /// A reply that leads to where the call already was is the last.
    fn move_to(&self, argument: &'a Argument, position: &Value) -> Option<Next> {
        match self.inputs.change(argument, position) {
            Some(change) => Some(Next::Arguments(change)),
            None if self.clues.has_more() == Some(true) => None,
            None => self.inputs.has_value(argument, position).then_some(Next::None),
        }
    }
}
