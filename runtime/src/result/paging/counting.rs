//! Paging by numbers: whether another page or offset follows from the counts in a reply.

use super::inputs::kind;
use super::names::{OFFSETS, PAGES, SIZES};
use super::{Next, Pager};
use crate::common::json::text;
use crate::common::words::plain_name;
use crate::model::surface::{Argument, PagingStyle};

/// Whether APIs cut lists at this length, when they are asked for no size or more than they give.
fn is_usual_size(length: u64) -> bool {
    let is_round = [5, 8, 12].into_iter().any(|step| length.is_multiple_of(step));
    ((10..=100).contains(&length) && is_round)
        || [128, 150, 200, 250, 256, 500, 1000].contains(&length)
}

impl<'a> Pager<'a> {
    pub(super) fn by_page(&self, is_promised: bool) -> Option<Next> {
        let argument = self.counter(PagingStyle::Page, PAGES)?;
        let bounds = ["default", "minimum"].map(|key| argument.schema[key].as_u64());
        // Beside a count of pages, a plain `number` is that of the page.
        let numbered = || self.clues.page_count().and(self.clues.number(&["number"]));
        let echoed = self.clues.number(PAGES).or_else(numbered);
        let echoed = echoed.filter(|_| self.inputs.given(argument).is_none());
        let first = echoed.or(bounds[0]).map_or(1, |first| first.min(1));
        let first = if self.number(argument) == Some(0) { 0 } else { first };
        let page = self.number(argument).or(echoed).unwrap_or(first);
        let (before, shown) = (page.saturating_sub(first), self.shown);
        let has_more = match (self.clues.page_count(), self.total) {
            _ if is_promised => true,
            (Some(pages), _) => before.saturating_add(1) < pages,
            // The API may use a smaller size than was asked for, so only an exact fit ends the list.
            (None, Some(total)) => {
                let ends_here =
                    |size: u64| before.saturating_mul(size).saturating_add(shown) == total;
                before.saturating_add(1).saturating_mul(shown) < total
                    && !self.stated_size().or(self.asked_size()).is_some_and(ends_here)
            }
            (None, None) => self.is_full(),
        };
        Some(self.step(argument, page.checked_add(1).filter(|_| has_more)))
    }

    pub(super) fn by_offset(&self, is_promised: bool) -> Option<Next> {
        let argument = self.counter(PagingStyle::Offset, OFFSETS)?;
        let bounds = ["default", "minimum"].map(|key| argument.schema[key].as_u64());
        // SCIM and OpenSearch, which answer with these two names, count items from 1.
        let echoed = self.clues.number(&["totalresults"]).and(self.clues.number(&["startindex"]));
        let first = bounds[0].or(bounds[1]).or(echoed).map_or(0, |first| first.min(1));
        let next = self.number(argument).unwrap_or(first).checked_add(self.shown)?;
        let has_more = is_promised
            || self.total.map_or(self.is_full(), |total| next.saturating_sub(first) < total);
        Some(self.step(argument, has_more.then_some(next)))
    }

    fn step(&self, argument: &Argument, position: Option<u64>) -> Next {
        (position.and_then(|position| self.inputs.change(argument, &position.into())))
            .map_or(Next::None, Next::Arguments)
    }

    /// Whether the page is full, and no total shows it to be the whole list.
    pub(super) fn may_go_on(&self) -> bool {
        self.is_full() && self.total.is_none_or(|total| total > self.shown)
    }

    /// Whether the page may be as long as a page gets.
    fn is_full(&self) -> bool {
        let shown = self.shown;
        let most = self.inputs.named(SIZES).and_then(|it| it.schema["maximum"].as_u64());
        let is_usual = is_usual_size(shown) || most == Some(shown);
        match (self.stated_size().filter(|&size| size >= shown), self.asked_size()) {
            (Some(size), _) => size == shown,
            (None, Some(size)) => size == shown || is_usual,
            // Where the map says that a list is counted, only an empty page ends it.
            (None, None) => is_usual || self.is_counted(),
        }
    }

    pub(super) fn is_counted(&self) -> bool {
        matches!(self.rules.style, PagingStyle::Page | PagingStyle::Offset)
    }

    /// The size by the API's own word: in the reply, or as the default for a call that asks for none.
    fn stated_size(&self) -> Option<u64> {
        let unset = self.inputs.named(SIZES).filter(|it| self.inputs.given(it).is_none());
        let default = unset.and_then(|it| it.schema["default"].as_u64());
        self.clues.number(&["perpage", "pagesize", "limit", "maxresults"]).or(default)
    }

    fn asked_size(&self) -> Option<u64> {
        self.number(self.inputs.named(SIZES)?)
    }

    /// The argument that counts pages or items.
    fn counter(&self, style: PagingStyle, names: &[&str]) -> Option<&'a Argument> {
        if self.rules.style == style {
            return self.stated().or_else(|| self.inputs.named(names));
        }
        // `start` and `from` are as often times, and a `page` that is a string is a cursor unless
        // it is seen to hold numbers.
        let counts = |argument: &&Argument| {
            let name = plain_name(&argument.wire.name);
            let is_vague = matches!(&*name, "start" | "from");
            let is_number = matches!(kind(argument), "integer" | "number");
            let holds_numbers = text(&argument.schema["default"]).parse::<u64>().is_ok()
                || (style == PagingStyle::Page && self.clues.page_count().is_some())
                || (self.total.is_some() && self.clues.number(&[&name]).is_some());
            if is_vague { is_number && self.total.is_some() } else { is_number || holds_numbers }
        };
        self.inputs.named(names).filter(|_| self.rules.style == PagingStyle::Auto).filter(counts)
    }

    fn number(&self, argument: &Argument) -> Option<u64> {
        text(self.inputs.given(argument)?).parse().ok()
    }
}
