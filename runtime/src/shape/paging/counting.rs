//! Paging by numbers: whether another page or offset follows from the counts in a reply.

use super::{Next, OFFSETS, PAGES, Pager, SIZES, kind};
use crate::json::text;
use crate::surface::{Argument, PagingStyle};
use crate::words::plain_name;

impl<'a> Pager<'a> {
    pub(super) fn by_page(&self, is_promised: bool) -> Option<Next> {
        let argument = self.counter(PagingStyle::Page, PAGES)?;
        let bounds = ["default", "minimum"].map(|key| argument.schema[key].as_u64());
        let echoed = self.clues.number(PAGES).filter(|_| self.given(argument).is_none());
        let first = echoed.or(bounds[0]).map_or(1, |first| first.min(1));
        let first = if self.number(argument) == Some(0) { 0 } else { first };
        let page = self.number(argument).or(echoed).unwrap_or(first);
        let (before, shown) = (page.saturating_sub(first), self.items.len() as u64);
        let has_more = match (self.clues.page_count(), self.total) {
            _ if is_promised => true,
            (Some(pages), _) => before.saturating_add(1) < pages,
            // The API may use a smaller size than was asked for, so only an exact fit ends the list.
            (None, Some(total)) => {
                let ends_here =
                    |size: u64| before.saturating_mul(size).saturating_add(shown) == total;
                before.saturating_add(1).saturating_mul(shown) < total
                    && !self.size().is_some_and(ends_here)
            }
            (None, None) => self.is_full(),
        };
        Some(self.step(argument, page.checked_add(1).filter(|_| has_more)))
    }

    pub(super) fn by_offset(&self, is_promised: bool) -> Option<Next> {
        let argument = self.counter(PagingStyle::Offset, OFFSETS)?;
        let first = (argument.schema["default"].as_u64().or(argument.schema["minimum"].as_u64()))
            .unwrap_or(0)
            .min(1);
        let next = self.number(argument).unwrap_or(first).checked_add(self.items.len() as u64)?;
        let has_more = is_promised
            || self.total.map_or(self.is_full(), |total| next.saturating_sub(first) < total);
        Some(self.step(argument, has_more.then_some(next)))
    }

    fn step(&self, argument: &Argument, position: Option<u64>) -> Next {
        (position.and_then(|position| self.change(argument, &position.into())))
            .map_or(Next::None, Next::Arguments)
    }

    /// Whether the page is as long as a page gets. Where the map says that a list is paged and no
    /// size is known, only an empty page ends it.
    fn is_full(&self) -> bool {
        (self.size())
            .map_or(self.rules.style != PagingStyle::Auto, |size| size == self.items.len() as u64)
    }

    fn size(&self) -> Option<u64> {
        let asked = || {
            let argument = self.argument(SIZES)?;
            self.number(argument).or(argument.schema["default"].as_u64())
        };
        self.clues.number(&["perpage", "pagesize", "limit", "maxresults"]).or_else(asked)
    }

    /// The argument that counts pages or items.
    fn counter(&self, style: PagingStyle, names: &[&str]) -> Option<&'a Argument> {
        if self.rules.style == style {
            return self.stated().or_else(|| self.argument(names));
        }
        // `start` and `from` are as often times, and a `page` that is a string is a cursor.
        let counts = |argument: &&Argument| {
            let is_vague = matches!(&*plain_name(&argument.wire.name), "start" | "from");
            matches!(kind(argument), "integer" | "number") && (!is_vague || self.total.is_some())
        };
        self.argument(names).filter(|_| self.rules.style == PagingStyle::Auto).filter(counts)
    }

    fn number(&self, argument: &Argument) -> Option<u64> {
        text(self.given(argument)?).parse().ok()
    }
}
