//! The ledger, which makes a write safe to retry: it is recorded before it is sent, and the same
//! write asked for again gets the recorded outcome.
//!
//! [`key`] says which writes are the same, [`decide`] what a key's history means, and [`related`]
//! whether one write may have undone another. [`doubt`] judges whether a finished write still
//! holds, and [`write`] acts on them all.

mod command;
mod convergence;
mod decide;
mod doubt;
mod key;
mod recorder;
mod related;
#[cfg(test)]
mod tests;
mod wording;
mod write;

use std::time::Duration;

use serde_json::{Map, Value};

pub use command::{LedgerArgs, command};
pub(crate) use doubt::{Item, Presence};

use crate::model::reply::{Delivery, Reply};
use crate::model::surface::Operation;
use crate::state::store::{Owner, Store};
use crate::{Failure, Request};
use recorder::Recorder;

/// The key in a request's `_meta` under which a program may give its own idempotency key.
pub(crate) const META_KEY: &str = "toolfold/idempotency-key";

const DONE_WINDOW: Duration = Duration::from_secs(60 * 60);
const UNKNOWN_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Ledger {
    store: Store,
    recorder: Recorder,
    service: String,
    /// How long a request to the API may take.
    timeout: Duration,
}

/// A write that has passed validation, hooks and policy.
#[derive(Clone, Copy)]
pub(crate) struct Intent<'a> {
    pub owner: &'a Owner,
    /// Stands for the API credentials, and is as secret as they are.
    pub account: &'a str,
    pub base_url: &'a str,
    pub operation: &'a Operation,
    pub request: &'a Request,
    /// The request's arguments, with each upload replaced by its digest.
    pub arguments: &'a Map<String, Value>,
    pub repeat_token: Option<&'a str>,
    pub explicit_key: Option<&'a str>,
    /// The key of the hand-written tool's call that makes this write, or empty.
    pub job: &'a str,
}

impl Intent<'_> {
    pub fn key(&self) -> String {
        key::Identity::of(self).key
    }
}

/// The answer to a write. A `token` lets the caller repeat it on purpose.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// It was sent just now, and took effect.
    Done(Reply),
    /// It had been done already.
    Replayed { reply: Reply, note: String, token: String },
    /// It had been done, but may have been undone since.
    PossibleDuplicate { failure: Failure, first: Reply, token: String },
    /// It was sent, and nobody knows whether it took effect.
    Unknown { failure: Failure, token: String },
    /// The API said no.
    Refused { status: u16, failure: Failure },
    /// Anything else; asking again does no harm.
    Failed(Failure),
}

impl Ledger {
    pub fn new(store: Store, service: &str, timeout: Duration) -> Self {
        Self { recorder: Recorder::new(store.clone()), store, service: service.to_owned(), timeout }
    }

    /// Makes the write unless it has been made. `send` gets the API's idempotency key, if it
    /// takes one, and `item` the reply to an earlier sending. Dropping the future after it has sent
    /// leaves the outcome unknown.
    pub async fn write<F>(
        &self,
        intent: Intent<'_>,
        send: impl Fn(Option<String>) -> F,
        item: &(dyn Fn(&Reply) -> Item + Sync),
    ) -> Verdict
    where
        F: Future<Output = Delivery>,
    {
        let verdict = write::Write::new(self, intent, item).run(send).await;
        verdict.unwrap_or_else(|error| {
            tracing::error!("a write was refused: {error}");
            Verdict::Failed(wording::store_failed(&error))
        })
    }

    /// Whether the write carries a token that was issued for it, and so is meant to happen again.
    pub async fn is_deliberate_repeat(&self, intent: &Intent<'_>) -> bool {
        let Some(token) = intent.repeat_token else {
            return false;
        };
        let identity = key::Identity::of(intent);
        let history = self.store.history(&identity.lookup(intent.owner), Some(token), None).await;
        history.is_ok_and(|entries| entries.iter().any(|entry| entry.attempt.id == token))
    }

    /// Waits a while for outcomes that the store could not take at once, and for its sweep.
    pub async fn flush(&self) {
        self.recorder.flush().await;
        self.store.swept().await;
    }
}
