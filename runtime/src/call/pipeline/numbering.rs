//! Finds out whether an API that does not say so counts its pages from 0 or from 1.
//!
//! That takes further requests. So `more.next` assumes 1, and the first call to follow it checks.

use std::collections::{HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::{Map, Value};

use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::json::size;
use crate::model::catalog::Target;
use crate::model::surface::Endpoint;
use crate::result::Content;
use crate::state::store::Owner;
use crate::{Effect, Failure};

const MOST_GUESSES: usize = 256;
const LARGEST_GUESS: usize = 64 << 10;
const FROM_ZERO: &str = "This API turns out to count its pages from 0, so page 2 would skip one. \
    `next` gets the page after the first.";

type Arguments = Map<String, Value>;

#[derive(Default)]
pub(super) struct Numbering {
    /// The oldest first.
    guesses: VecDeque<Guess>,
    counts_from_one: HashSet<Endpoint>,
}

/// A read that asked for no page, and the `more.next` that it got.
#[derive(Clone, PartialEq)]
struct Guess {
    owner: Owner,
    endpoint: Endpoint,
    unnumbered: Arguments,
    next: Arguments,
}

/// The first of a list's numbered pages, which may differ in size from its unnumbered reply.
pub(super) struct FirstPage {
    pub given: Arguments,
    pub content: Content,
    is_zero: bool,
}

impl<'a> Invocation<'a> {
    /// As `execute`, but refuses a page that was offered on a wrong guess.
    pub(super) async fn execute_one_page(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let outcome = self.execute(prepared).await;
        // A page past the end may be an error, so a failure is checked too.
        if matches!(outcome, Ok(_) | Err(Stop::Failed(_)))
            && let Some(guess) = self.guess_behind(prepared)
        {
            Box::pin(self.check_guess(prepared, guess)).await?;
        }
        outcome.inspect(|it| self.keep_guess(prepared, &it.content))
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
            return Ok(Some(FirstPage { given: zero, content, is_zero: true }));
        }
        let page_one = page_one.filter(|page| page.items(rules) != Some(0));
        Ok(page_one.map(|content| FirstPage { given: one, content, is_zero: false }))
    }

    fn keep_guess(&self, prepared: &Prepared, content: &Content) {
        let operation = prepared.target.operation;
        if !content.guesses_next_page() || operation.effect != Effect::Read {
            return;
        }
        let (unnumbered, mut next) = (prepared.given(), prepared.given());
        content.turn_page(&mut next);
        let endpoint = operation.endpoint.clone();
        let guess = Guess { owner: self.owner(), endpoint, unnumbered, next };
        let is_small = size(&guess.next) <= LARGEST_GUESS;
        let Numbering { guesses, counts_from_one } = &mut *lock(&self.engine.numbering);
        if is_small && !counts_from_one.contains(&guess.endpoint) && !guesses.contains(&guess) {
            guesses.push_back(guess);
            guesses.drain(..guesses.len().saturating_sub(MOST_GUESSES));
        }
    }

    fn guess_behind(&self, prepared: &Prepared) -> Option<Guess> {
        let (numbering, endpoint) =
            (lock(&self.engine.numbering), &prepared.target.operation.endpoint);
        let mut guesses = numbering.guesses.iter().filter(|it| it.endpoint == *endpoint).peekable();
        let (given, owner) = guesses.peek().map(|_| (prepared.given(), self.owner()))?;
        guesses.find(|it| it.next == given && it.owner == owner).cloned()
    }

    async fn check_guess(&mut self, prepared: &Prepared<'a>, guess: Guess) -> Result<(), Stop> {
        let (target, given) = (prepared.target, &guess.unnumbered);
        let deadline = Instant::now() + self.engine.timeout;
        let first = match unless_refused(self.later_page(target, given, deadline).await)? {
            Some(reply) => self.first_numbered_page(target, given, &reply, deadline).await?,
            None => None,
        };
        let Numbering { guesses, counts_from_one } = &mut *lock(&self.engine.numbering);
        guesses.retain(|it| *it != guess);
        let Some(FirstPage { mut given, content, is_zero }) = first else { return Ok(()) };
        if is_zero && content.turn_page(&mut given) {
            let next = target.call(given, &prepared.checked.extras);
            return Err(Failure::invalid(FROM_ZERO).with_next(next).into());
        } else if !is_zero {
            guesses.retain(|it| it.endpoint != guess.endpoint);
            counts_from_one.insert(guess.endpoint);
        }
        Ok(())
    }
}

fn lock(numbering: &Mutex<Numbering>) -> MutexGuard<'_, Numbering> {
    numbering.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A page that the API refuses does not exist. Of one that fails otherwise, nothing is known.
fn unless_refused(page: Result<Content, Stop>) -> Result<Option<Content>, Stop> {
    match page {
        Err(Stop::Failed(failure)) if !failure.code.is_retryable() => Ok(None),
        page => page.map(Some),
    }
}
