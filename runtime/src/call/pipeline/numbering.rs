//! Finds out whether an API that does not say so counts its pages from 0 or from 1.
//!
//! That takes further requests. So `more.next` assumes 1, and the first call to follow it checks.

use std::time::Instant;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::ids::digest;
use crate::common::lock;
use crate::model::call::Arguments;
use crate::model::catalog::Target;
use crate::model::surface::Place;
use crate::result::Content;
use crate::state::store::Store;
use crate::{Code, Effect, Failure};

const FROM_ZERO: &str = "This API turns out to count its pages from 0, so page 2 would skip one. \
    The page after the first is 1.";
const UNCHECKED: &str = "If this API counts its pages from 0, page 1 has been skipped. The reads \
    that would tell have failed.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Zero,
    One,
}

/// A read that asked for no page, with the arguments for the pages that may follow it.
#[derive(Serialize, Deserialize)]
struct Guess {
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
        self.settle_or_keep_guess(prepared, &mut outcome.content).await;
        Ok(outcome)
    }

    /// As `execute`, but refuses a page that was offered on a wrong guess.
    pub(super) async fn execute_checked(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let mut outcome = self.execute(prepared).await;
        // A page past the end may be refused, so that is checked too.
        if !outcome.as_ref().err().is_none_or(is_no_such_page) || !may_follow_a_guess(prepared) {
            return outcome;
        }
        let Some(guess) = Box::pin(self.guess_behind(prepared)).await else { return outcome };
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
        Box::pin(self.keep(prepared, &guess.page_two, Bytes::new())).await;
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
    pub(super) async fn settle_or_keep_guess(
        &self,
        prepared: &Prepared<'_>,
        content: &mut Content,
    ) {
        if !content.guesses_next_page() || prepared.target.operation.effect != Effect::Read {
            return;
        }
        match self.known_start(prepared.target) {
            Some(Start::Zero) => content.count_from_zero(),
            Some(Start::One) => {}
            None => Box::pin(self.keep_guess(prepared, content)).await,
        }
    }

    async fn keep_guess(&self, prepared: &Prepared<'_>, content: &Content) {
        let (unnumbered, mut page_two) = (prepared.given(), prepared.given());
        let Some([_, page_one]) = content.first_pages(&unnumbered) else { return };
        content.turn_page(&mut page_two);
        let guess = Guess { unnumbered, page_one, page_two };
        let keep = |page| self.keep(prepared, page, json!(guess).to_string().into());
        tokio::join!(keep(&guess.page_one), keep(&guess.page_two));
    }

    /// The guess that this call follows. A caller who asks for page 1 has no more use for one.
    async fn guess_behind(&self, prepared: &Prepared<'_>) -> Option<Guess> {
        if self.known_start(prepared.target) == Some(Start::One) {
            return None;
        }
        let given = prepared.given();
        let kept =
            self.guesses().page_at_hand(&self.owner(), &self.id_of(prepared, &given)).await?;
        let guess: Guess = serde_json::from_slice(&kept).ok()?;
        if given == guess.page_one {
            self.keep(prepared, &guess.page_two, Bytes::new()).await;
        }
        (given == guess.page_two).then_some(guess)
    }

    /// Leaves a guess, or else nothing, for the call that asks for `page`.
    async fn keep(&self, prepared: &Prepared<'_>, page: &Arguments, guess: Bytes) {
        self.guesses().replace_page(&self.owner(), &self.id_of(prepared, page), guess).await;
    }

    /// The next call may reach another process, unless this one serves a single session. That keeps
    /// its guesses apart, or a session that reads the same list would take them for its own.
    fn guesses(&self) -> &Store {
        if self.options.is_only_session { &self.engine.session_pages } else { &self.engine.store }
    }

    /// Under which a guess waits for the call with these arguments.
    fn id_of(&self, Prepared { target, .. }: &Prepared, page: &Arguments) -> String {
        let base_url = self.engine.upstream.base_url(target.operation).ok();
        let mut call = json!([base_url, target.operation.endpoint, page]);
        call.sort_all_objects();
        digest(&[&call.to_string()])
    }

    fn known_start(&self, target: Target<'_>) -> Option<Start> {
        lock(&self.engine.starts).get(&target.operation.endpoint).copied()
    }

    async fn find_start(
        &mut self,
        target: Target<'a>,
        guess: &Guess,
    ) -> Result<Option<Start>, Stop> {
        if let Some(start) = self.known_start(target) {
            return Ok(Some(start));
        }
        let (given, deadline) = (&guess.unnumbered, Instant::now() + self.engine.timeout);
        let unnumbered = self.later_page(target, given, deadline).await?;
        let first = self.first_numbered_page(target, given, &unnumbered, deadline).await?;
        let start = first.map(|it| it.start);
        lock(&self.engine.starts).extend(start.map(|it| (target.operation.endpoint.clone(), it)));
        Ok(start)
    }
}

/// Spares most reads a visit to the store: only one that gives a 1 or a 2 can ask for such a page.
fn may_follow_a_guess(Prepared { target, checked, .. }: &Prepared) -> bool {
    fn has_number(value: &Value) -> bool {
        match value {
            Value::Object(members) => members.values().any(has_number),
            value => value == 1 || value == 2 || value == "1" || value == "2",
        }
    }
    let arguments = target.operation.arguments.iter().filter(|it| it.wire.place != Place::Path);
    target.operation.effect == Effect::Read
        && arguments.filter_map(|it| checked.given.get(&it.name)).any(has_number)
}

fn unless_refused(page: Result<Content, Stop>) -> Result<Option<Content>, Stop> {
    page.map(Some).or_else(|stop| if is_no_such_page(&stop) { Ok(None) } else { Err(stop) })
}

/// Of a page that fails otherwise, as for want of a right, nothing is known.
fn is_no_such_page(stop: &Stop) -> bool {
    let refusals = [Code::InvalidArguments, Code::NotFound, Code::Rejected];
    matches!(stop, Stop::Failed(failure) if refusals.contains(&failure.code))
}
