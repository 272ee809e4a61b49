//! One of the API's pages, with all that a paging style may look at.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::inputs::Inputs;
use super::links::Links;
use super::metadata::{Metadata, as_number};
use super::names::{CURSORS, OFFSETS, PAGES, SIZES, SURELY_IDS};
use crate::model::surface::{Argument, Paging, PagingStyle};
use crate::result::compact::Node;

/// The lengths at which an API may cut a list whose size no call can choose.
const FIXED_SIZES: RangeInclusive<u64> = 2..=1000;

/// The way to the API's next page.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Next {
    #[default]
    None,
    /// The arguments to change.
    Arguments(Map<String, Value>),
    /// The API has more, and no argument can ask for it.
    OutOfReach,
    /// The page is full, and nothing says whether there is more or how to ask for it.
    Unknown,
    /// A write has changed one page, which may have moved the rest to earlier ones.
    Shifted,
}

/// What speaks for a next page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Evidence {
    /// A link, a cursor or a count in the reply.
    #[default]
    Stated,
    /// Only that this one has a length at which lists are cut.
    FullPage,
    /// Only that the API's page size is unknown.
    None,
}

pub(super) struct Page<'a> {
    pub inputs: Inputs<'a>,
    pub rules: &'a Paging,
    pub list: Option<Node<'a>>,
    /// The length of the list.
    pub shown: u64,
    pub total: Option<u64>,
    pub metadata: Metadata,
    pub links: Links<'a>,
}

impl<'a> Page<'a> {
    /// The argument that the map names for paging.
    pub fn stated_argument(&self) -> Option<&'a Argument> {
        let name = self.rules.parameter.as_deref()?;
        self.inputs.find(|it| it.wire.name == name || it.name == name)
    }

    /// Whether the map says that the list is paged by numbers.
    pub fn is_counted(&self) -> bool {
        matches!(self.rules.style, PagingStyle::Page | PagingStyle::Offset)
    }

    pub fn next_link(&self) -> Option<&str> {
        self.links.next.or_else(|| self.metadata.next_link())
    }

    /// Whether the reply says outright that there is more.
    pub fn promises_more(&self) -> bool {
        self.next_link().is_some() || self.metadata.has_more() == Some(true)
    }

    /// Whether the page is full, and no total shows it to be the whole list.
    pub fn may_go_on(&self) -> bool {
        self.is_full() && self.total.is_none_or(|total| total > self.shown)
    }

    /// Whether the page may be as long as a page gets.
    pub fn is_full(&self) -> bool {
        let is_size_unknown = self.stated_size().filter(|&size| size >= self.shown).is_none()
            && self.asked_size().is_none();
        self.looks_full() || is_size_unknown && (self.is_counted() || self.may_have_own_size())
    }

    /// Whether it has the size that is stated, asked for or usual.
    pub fn looks_full(&self) -> bool {
        let most = self.inputs.named(SIZES).and_then(|it| it.schema["maximum"].as_u64());
        let is_usual = is_usual_size(self.shown) || most == Some(self.shown);
        match (self.stated_size().filter(|&size| size >= self.shown), self.asked_size()) {
            (Some(size), _) => size == self.shown,
            (None, asked) => asked == Some(self.shown) || is_usual,
        }
    }

    /// Whether the API may cut the list at this length, though nothing says that it does.
    fn may_have_own_size(&self) -> bool {
        let has = |names| self.inputs.have_any(&[names]);
        // An API that pages only by cursor would have given one.
        let is_by_cursor = has(CURSORS) && ![PAGES, OFFSETS, SURELY_IDS].into_iter().any(has);
        let sizes = if has(SIZES) { 1..=u64::MAX } else { FIXED_SIZES };
        !is_by_cursor && sizes.contains(&self.shown)
    }

    /// The size by the API's own word: in the reply, or as the default for a call that asks for none.
    pub fn stated_size(&self) -> Option<u64> {
        let unset = self.inputs.named(SIZES).filter(|it| self.inputs.given(it).is_none());
        let default = unset.and_then(|it| it.schema["default"].as_u64());
        self.metadata.number("perpage pagesize limit maxresults").or(default)
    }

    pub fn asked_size(&self) -> Option<u64> {
        self.given_number(self.inputs.named(SIZES)?)
    }

    pub fn given_number(&self, argument: &Argument) -> Option<u64> {
        as_number(self.inputs.given(argument)?)
    }
}

/// Whether APIs cut lists at this length, when they are asked for no size or more than they give.
fn is_usual_size(length: u64) -> bool {
    let is_round = [5, 8, 12].into_iter().any(|step| length.is_multiple_of(step));
    ((10..=100).contains(&length) && is_round)
        || [128, 150, 200, 250, 256, 500, 1000].contains(&length)
}
