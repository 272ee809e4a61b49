//! Finds out whether an API that does not say so counts its pages from 0 or from 1.
//!
//! That takes further reads. They are made before a next page is offered, since the call that
//! asks for page 2 does not show whether its caller has had page 1.

use std::time::Instant;

use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::lock;
use crate::model::call::Arguments;
use crate::model::catalog::Target;
use crate::result::Content;
use crate::{Code, Effect};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Zero,
    One,
}

impl Start {
    fn apply_to(self, unnumbered: &mut Content) {
        if self == Self::Zero {
            unnumbered.count_from_zero();
        }
    }
}

/// The first of a list's numbered pages, which may differ in size from its unnumbered reply.
pub(super) struct FirstPage {
    pub given: Arguments,
    pub content: Content,
    start: Start,
}

impl<'a> Invocation<'a> {
    /// As `execute`, but the result's next page never skips an item.
    pub(super) async fn execute_one_page(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let mut outcome = self.execute(prepared).await?;
        if outcome.content.guesses_next_page() && prepared.target.operation.effect == Effect::Read {
            Box::pin(self.settle_next_page(prepared, &mut outcome.content)).await?;
        }
        Ok(outcome)
    }

    async fn settle_next_page(
        &mut self,
        prepared: &Prepared<'a>,
        content: &mut Content,
    ) -> Result<(), Stop> {
        let (target, rules) = (prepared.target, &prepared.target.operation.result);
        let length = content.items(rules);
        let key = (target.operation.endpoint.clone(), length);
        let known = lock(&self.engine.starts).get(&key).copied();
        if let Some(start) = known {
            start.apply_to(content);
            return Ok(());
        }
        match self.first_numbered_page(target, &prepared.given(), content, Instant::now()).await {
            Ok(Some(first)) if !first.content.overlaps(content, rules) => {
                content.leave_numbering_open();
            }
            Ok(Some(first)) if first.content.items(rules) == length => {
                lock(&self.engine.starts).insert(key, first.start);
                first.start.apply_to(content);
            }
            // No page starts where the unnumbered reply ends, so the first numbered one stands in.
            Ok(Some(first)) => *content = first.content,
            // Nobody is asked to consent to a read that no caller made.
            Ok(None) | Err(Stop::Failed(_) | Stop::Ask(_)) => content.leave_numbering_open(),
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    /// None if the API says from where it counts, or has no numbered page with any item.
    pub(super) async fn first_numbered_page(
        &mut self,
        target: Target<'a>,
        given: &Arguments,
        unnumbered: &Content,
        deadline: Instant,
    ) -> Result<Option<FirstPage>, Stop> {
        let Some([zero, one]) = unnumbered.first_pages(given) else { return Ok(None) };
        let rules = &target.operation.result;
        let page_one = unless_refused(self.later_page(target, &one, deadline).await)?;
        if !page_one.as_ref().is_some_and(|page| page.starts_like(unnumbered, rules))
            && let Some(content) = unless_refused(self.later_page(target, &zero, deadline).await)?
            && content.comes_before(page_one.as_ref(), unnumbered, rules)
        {
            return Ok(Some(FirstPage { given: zero, content, start: Start::Zero }));
        }
        let page_one = page_one.filter(|page| page.items(rules) != Some(0));
        Ok(page_one.map(|content| FirstPage { given: one, content, start: Start::One }))
    }
}

/// None for a page that does not exist. Of one that fails otherwise, as for want of a right,
/// nothing is known.
fn unless_refused(page: Result<Content, Stop>) -> Result<Option<Content>, Stop> {
    let refusals = [Code::InvalidArguments, Code::NotFound, Code::Rejected];
    match page {
        Err(Stop::Failed(failure)) if refusals.contains(&failure.code) => Ok(None),
        page => page.map(Some),
    }
}
