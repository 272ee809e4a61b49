//! Finds out whether an API that does not say so counts its pages from 0 or from 1.
//!
//! That takes further requests. So `more.next` assumes 1, and the first call to follow it checks.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use serde_json::{Map, Value};

use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::json::size;
use crate::common::lock;
use crate::model::catalog::Target;
use crate::model::surface::Endpoint;
use crate::result::Content;
use crate::state::store::Owner;
use crate::{Code, Effect, Failure};

const MOST_GUESSES: usize = 256;
const LARGEST_GUESS: usize = 64 << 10;
const FROM_ZERO: &str = "This API turns out to count its pages from 0, so page 2 would skip one. \
    The page after the first is 1.";
const UNCHECKED: &str = "If this API counts its pages from 0, page 1 has been skipped. The reads \
    that would tell have failed.";

type Arguments = Map<String, Value>;

#[derive(Default)]
pub(super) struct Numbering {
    /// The oldest first.
    guesses: VecDeque<Guess>,
    known: HashMap<Endpoint, Start>,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Zero,
    One,
}

/// A read that asked for no page, with the arguments for the pages that may follow it.
#[derive(Clone, PartialEq)]
struct Guess {
    owner: Owner,
    endpoint: Endpoint,
    unnumbered: Arguments,
    page_one: Arguments,
    page_two: Arguments,
}

/// The first of a list's numbered pages, which may differ in size from its unnumbered reply.
pub(super) struct FirstPage {
    pub given: Arguments,
    pub content: Content,
    start: Start,
}

impl<'a> Invocation<'a> {
    /// As `execute_checked`, and keeps any guess that the result's `more.next` makes.
    pub(super) async fn execute_one_page(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let mut outcome = self.execute_checked(prepared).await?;
        self.settle_or_keep_guess(prepared, &mut outcome.content);
        Ok(outcome)
    }

    /// As `execute`, but refuses a page that was offered on a wrong guess.
    pub(super) async fn execute_checked(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let mut outcome = self.execute(prepared).await;
        // A page past the end may be refused, so that is checked too.
        let is_answered = outcome.as_ref().err().is_none_or(is_no_such_page);
        let Some(guess) = is_answered.then(|| self.guess_behind(prepared)).flatten() else {
            return outcome;
        };
        let start = match Box::pin(self.find_start(prepared.target, &guess)).await {
            Ok(start) => start,
            // Nobody is asked to consent to a read that no caller made.
            Err(Stop::Failed(_) | Stop::Ask(_)) => {
                if let Ok(Outcome { remarks, .. }) = &mut outcome {
                    remarks.entry("note").or_insert(UNCHECKED.into());
                }
                return outcome;
            }
            Err(stop) => return Err(stop),
        };
        lock(&self.engine.numbering).guesses.retain(|it| *it != guess);
        if start == Some(Start::Zero) {
            let next = prepared.target.call(guess.page_one, &prepared.checked.extras);
            return Err(Failure::invalid(FROM_ZERO).with_next(next).into());
        }
        outcome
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

    /// For a read whose `more.next` would assume that pages count from 1.
    pub(super) fn settle_or_keep_guess(&self, prepared: &Prepared, content: &mut Content) {
        if !content.guesses_next_page() || prepared.target.operation.effect != Effect::Read {
            return;
        }
        let (endpoint, unnumbered) = (prepared.target.operation.endpoint.clone(), prepared.given());
        let Some([_, page_one]) = content.first_pages(&unnumbered) else { return };
        let mut page_two = unnumbered.clone();
        content.turn_page(&mut page_two);
        let guess = Guess { owner: self.owner(), endpoint, unnumbered, page_one, page_two };
        let Numbering { guesses, known } = &mut *lock(&self.engine.numbering);
        match known.get(&guess.endpoint) {
            Some(Start::Zero) => content.count_from_zero(),
            None if size(&guess.unnumbered) <= LARGEST_GUESS && !guesses.contains(&guess) => {
                guesses.push_back(guess);
                guesses.drain(..guesses.len().saturating_sub(MOST_GUESSES));
            }
            _ => {}
        }
    }

    /// The guess that this call follows. A caller who asks for page 1 has no more use for one.
    fn guess_behind(&self, prepared: &Prepared) -> Option<Guess> {
        let guesses = &mut lock(&self.engine.numbering).guesses;
        let is_of_operation = |it: &Guess| it.endpoint == prepared.target.operation.endpoint;
        let (given, owner) =
            guesses.iter().any(is_of_operation).then(|| (prepared.given(), self.owner()))?;
        let is_ours = |it: &Guess| is_of_operation(it) && it.owner == owner;
        guesses.retain(|it| !is_ours(it) || it.page_one != given);
        guesses.iter().find(|it| is_ours(it) && it.page_two == given).cloned()
    }

    async fn find_start(
        &mut self,
        target: Target<'a>,
        guess: &Guess,
    ) -> Result<Option<Start>, Stop> {
        if let Some(start) = lock(&self.engine.numbering).known.get(&guess.endpoint) {
            return Ok(Some(*start));
        }
        let (given, deadline) = (&guess.unnumbered, Instant::now() + self.engine.timeout);
        let unnumbered = self.later_page(target, given, deadline).await?;
        let first = self.first_numbered_page(target, given, &unnumbered, deadline).await?;
        let start = first.map(|it| it.start);
        lock(&self.engine.numbering).known.extend(start.map(|it| (guess.endpoint.clone(), it)));
        Ok(start)
    }
}

fn unless_refused(page: Result<Content, Stop>) -> Result<Option<Content>, Stop> {
    page.map(Some).or_else(|stop| if is_no_such_page(&stop) { Ok(None) } else { Err(stop) })
}

/// Of a page that fails otherwise, as for want of a right, nothing is known.
fn is_no_such_page(stop: &Stop) -> bool {
    let refusals = [Code::InvalidArguments, Code::NotFound, Code::Rejected];
    matches!(stop, Stop::Failed(failure) if refusals.contains(&failure.code))
}
