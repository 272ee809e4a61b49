//! Runs one action for each of several items. Every item is a call of its own in all else.

use std::time::Instant;

use serde_json::{Map, Value, json};

use super::{Invocation, Outcome, Stop, error_envelope};
use crate::call::routing::Picked;
use crate::common::ids::digest;
use crate::common::json::size;
use crate::common::words::listed;
use crate::model::catalog::{Extras, Target};
use crate::result::{Page, View};
use crate::{Code, Effect, Failure};

const NO_MEDIA: &str = "To see or hear it, make this item a call of its own.";
const REPEATED: &str = "Nothing was sent. It is the same as an earlier item, and would pass for a \
    retry. If it is wanted twice, make it a later call of its own.";
/// Holds the numbers of all the items that a call may have.
const NUMBERS_ROOM: usize = 240;

struct Item<'a> {
    /// Counted from 1.
    number: usize,
    target: Target<'a>,
    given: Map<String, Value>,
}

/// What has become of the items so far.
#[derive(Default)]
struct Results {
    envelopes: Vec<Value>,
    origins: Vec<Value>,
    /// The numbers of those that succeeded, and of those among them that the ledger answered.
    done: Vec<usize>,
    replayed: Vec<usize>,
    failed: Vec<(usize, Failure)>,
}

impl<'a> Invocation<'a> {
    /// Takes the items in turn. The data lists their envelopes.
    pub(super) async fn answer_each(&mut self, items: Vec<Picked<'a>>) -> Result<Page, Stop> {
        let items = self.validate_all(items).await?;
        self.record.decision = "allow";
        let mut results = self.take_in_turn(&items).await?;
        let writes = !self.options.dry_run && items.iter().any(Item::writes);
        // To a read, that one of several things does not exist is an answer.
        if let Some((number, failure)) = results.failed.pop()
            && (writes || failure.code != Code::NotFound)
        {
            let failure = failure.in_part(&format!("item {number} of {}", items.len()));
            return Err(if writes { results.tell(failure, items.len()) } else { failure }.into());
        }
        let note = writes.then(|| results.note_of_success().into());
        let extra = Map::from_iter(note.map(|note| ("note".into(), note)));
        let view = View { whole: self.options.whole, extra, ..View::default() };
        let mut content = Outcome::of(&results.envelopes.into()).content;
        content.is_chosen = true;
        Ok(self.engine.pages.first(content, view, || (self.owner(), results.origins.into())).await)
    }

    /// Finds a mistake in any item before the first is sent.
    async fn validate_all(&mut self, items: Vec<Picked<'a>>) -> Result<Vec<Item<'a>>, Failure> {
        let (mut valid, mut requests) = (Vec::new(), Vec::new());
        for (number, picked) in (1..).zip(items) {
            let in_item = |failure: Failure| failure.in_part(&format!("item {number}"));
            let (target, given) = picked.choose(&self.engine.catalog).map_err(in_item)?;
            let request =
                self.validate(target, given.clone()).await.map_err(in_item)?.checked.given;
            let item = Item { number, target, given };
            if item.writes() && self.options.key.is_none() && requests.contains(&request) {
                return Err(in_item(Failure::invalid(REPEATED)));
            }
            requests.push(request);
            valid.push(item);
        }
        Ok(valid)
    }

    async fn take_in_turn(&self, items: &[Item<'a>]) -> Result<Results, Stop> {
        let (mut results, deadline) = (Results::default(), Instant::now() + self.engine.timeout);
        for item in items {
            if self.options.cancel.is_cancelled() {
                return Err(Stop::Cancelled);
            }
            self.options.progress.report(format!("Item {} of {}", item.number, items.len())).await;
            let failure = match self.answer_item(item, deadline).await {
                Ok((envelope, origin)) => {
                    results.done.push(item.number);
                    results.replayed.extend((envelope["replayed"] == true).then_some(item.number));
                    results.envelopes.push(envelope);
                    results.origins.push(origin);
                    continue;
                }
                Err(Stop::Failed(failure)) => failure,
                Err(Stop::Ask(_)) => needs_consent(item),
                Err(stop) => return Err(stop),
            };
            let goes_on = item.may_be_passed(&failure);
            results.envelopes.push(error_envelope(&failure));
            results.failed.push((item.number, failure));
            if !goes_on {
                break;
            }
        }
        Ok(results)
    }

    /// The item's envelope and its origin. Waits out a rate limit that ends before the deadline.
    async fn answer_item(
        &self,
        item: &Item<'a>,
        deadline: Instant,
    ) -> Result<(Value, Value), Stop> {
        let mut options = self.options.clone();
        // The first keeps a program's key, so that the key still stands for one call.
        if let Some(key) = options.key.as_mut().filter(|_| item.number > 1) {
            *key = digest(&[key, &item.number.to_string()]);
        }
        loop {
            let mut call = Invocation { options: &options, ..self.nested() };
            let answered = call.answer_as_item(item).await;
            call.finish(answered.as_ref().map(|(envelope, _)| size(envelope)));
            if !options.wait_out(answered.as_ref().err(), deadline).await? {
                return answered;
            }
        }
    }

    async fn answer_as_item(&mut self, item: &Item<'a>) -> Result<(Value, Value), Stop> {
        let prepared = self.prepare(item.target, item.given.clone()).await?;
        let Page { mut envelope, media } = self.answer_prepared(&prepared).await?;
        if media.is_some() {
            envelope["note"] = NO_MEDIA.into();
        }
        Ok((envelope, self.origin(&prepared)))
    }
}

impl Item<'_> {
    fn writes(&self) -> bool {
        self.target.operation.effect != Effect::Read
    }

    /// Whether the call goes on past this failure, as its retry must at an item that is done.
    fn may_be_passed(&self, failure: &Failure) -> bool {
        // A job may have stopped halfway.
        let deletes = self.target.operation.effect == Effect::Delete && !self.target.entry.is_job();
        failure.code == Code::PossibleDuplicate
            || failure.code == Code::NotFound && (deletes || !self.writes())
    }
}

impl Results {
    /// A cut list must not read as work left undone, nor hide a replay.
    fn note_of_success(&self) -> String {
        match listed(&self.replayed, NUMBERS_ROOM).as_str() {
            "" => "Every item succeeded.".into(),
            numbers => format!(
                "Every item succeeded, but these items repeat an earlier write, and were not sent \
                 again: {numbers}."
            ),
        }
    }

    /// Adds to the last failure what became of the other items.
    fn tell(&self, mut failure: Failure, total: usize) -> Failure {
        let failed_as =
            |code| self.failed.iter().filter(move |it| it.1.code == code).map(|it| it.0);
        let groups = [
            ("Items that succeeded", self.done.clone()),
            ("Items not found", failed_as(Code::NotFound).collect()),
            ("Items made before, and not sent again", failed_as(Code::PossibleDuplicate).collect()),
            ("Items not tried", (self.envelopes.len() + 1..=total).collect()),
        ];
        let told = groups.iter().filter(|(_, numbers)| !numbers.is_empty());
        let told =
            told.map(|(what, numbers)| format!("{what}: {}. ", listed(numbers, NUMBERS_ROOM)));
        failure.message.insert_str(0, &String::from_iter(told));
        failure.effects.get_or_insert_default().insert("items_done".into(), json!(self.done));
        failure
    }
}

/// A person is asked about one request at a time, so that they see all that they allow.
fn needs_consent(item: &Item) -> Failure {
    let message = "It needs a person's confirmation, and was not sent. Make such items calls of \
                   their own, as `next` does.";
    let alone = item.target.call(item.given.clone(), &Extras::default());
    Failure::new(Code::ConfirmationRequired, message).with_next(alone)
}
