//! Runs one action for each of several items. Every item is a call of its own in all else.

use std::time::Instant;

use serde_json::{Map, Value, json};

use super::{CallOptions, Invocation, Outcome, Stop, error_envelope};
use crate::call::routing::Picked;
use crate::common::ids::digest;
use crate::common::json::size;
use crate::model::catalog::{Extras, Target};
use crate::result::{Page, View};
use crate::{Code, Effect, Failure};

const NO_MEDIA: &str = "To see or hear it, make this item a call of its own.";

struct Item<'a> {
    target: Target<'a>,
    given: Map<String, Value>,
}

impl<'a> Invocation<'a> {
    /// Takes the items in turn, and stops at the first that fails. The data lists their envelopes.
    pub(super) async fn answer_each(&mut self, items: Vec<Picked<'a>>) -> Result<Page, Stop> {
        let items = self.validate_all(items).await?;
        let writes = items.iter().any(|it| it.target.operation.effect != Effect::Read);
        let (mut envelopes, mut origins) = (Vec::new(), Vec::new());
        self.record.decision = "allow";
        for (index, item) in items.iter().enumerate() {
            if self.options.cancel.is_cancelled() {
                return Err(Stop::Cancelled);
            }
            self.options.progress.report(format!("Item {} of {}", index + 1, items.len())).await;
            let failure = match self.answer_item(index, item).await {
                Ok((envelope, origin)) => {
                    envelopes.push(envelope);
                    origins.push(origin);
                    continue;
                }
                Err(Stop::Failed(failure)) => failure,
                Err(Stop::Ask(_)) => needs_consent(item),
                Err(stop) => return Err(stop),
            };
            // That one of several things does not exist is an answer.
            if writes || failure.code != Code::NotFound {
                return Err(stopped_at(index, items.len(), writes, failure).into());
            }
            envelopes.push(error_envelope(&failure));
        }
        let mut content = Outcome::of(&envelopes.into()).content;
        content.is_chosen = true;
        // A cut list must not read as work left undone.
        let note = (writes && !self.options.dry_run).then(|| "Every item succeeded.".into());
        let extra = Map::from_iter(note.map(|note| ("note".into(), note)));
        let view = View { whole: self.options.whole, extra, ..View::default() };
        Ok(self.engine.pages.first(content, view, || (self.owner(), origins.into())).await)
    }

    /// Finds a mistake in any item before the first is sent.
    async fn validate_all(&mut self, items: Vec<Picked<'a>>) -> Result<Vec<Item<'a>>, Failure> {
        let mut valid = Vec::new();
        for (index, picked) in items.into_iter().enumerate() {
            let in_item = |failure: Failure| failure.in_part(&format!("item {}", index + 1));
            let (target, given) = picked.choose(&self.engine.catalog).map_err(in_item)?;
            self.validate(target, given.clone()).await.map_err(in_item)?;
            valid.push(Item { target, given });
        }
        Ok(valid)
    }

    /// The item's envelope and its origin. Rate limits are waited out for up to the timeout.
    async fn answer_item(&self, index: usize, item: &Item<'a>) -> Result<(Value, Value), Stop> {
        let key = self.options.key.as_ref().map(|key| digest(&[key, &index.to_string()]));
        let options = CallOptions { key, ..self.options.clone() };
        let deadline = Instant::now() + self.engine.timeout;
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

/// A person is asked about one request at a time, so that they see all that they allow.
fn needs_consent(item: &Item) -> Failure {
    let message = "It needs a person's confirmation, and was not sent. Make such items calls of \
                   their own, as `next` does.";
    let alone = item.target.call(item.given.clone(), &Extras::default());
    Failure::new(Code::ConfirmationRequired, message).with_next(alone)
}

fn stopped_at(index: usize, total: usize, writes: bool, mut failure: Failure) -> Failure {
    let state = match (writes, index) {
        (false, _) => "",
        (true, 0) => " No other item was tried.",
        (true, _) => " The items before it took effect, and those after it were not tried.",
    };
    failure.message =
        format!("Stopped at item {} of {total}.{state} {}", index + 1, failure.message);
    if writes {
        failure.effects.get_or_insert_default().insert("items_done".into(), json!(index));
    }
    failure
}
