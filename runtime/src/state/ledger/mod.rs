//! The ledger, which makes a write safe to retry: it is recorded before it is sent, and the same
//! write asked for again gets the recorded outcome.
//!
//! An [`intent`] is a write that is asked for. [`key`] says which are the same, [`decide`] what a
//! key's history means, and [`related`] whether one write may have undone another. [`doubt`] judges
//! whether a finished write still holds, and [`mod@write`] acts on them all. A [`job`] has an entry
//! of its own besides.

mod command;
mod decide;
mod doubt;
mod intent;
mod job;
mod key;
mod recorder;
mod related;
#[cfg(test)]
mod tests;
mod wording;
mod write;

use std::time::Duration;

use tokio_util::task::TaskTracker;

pub use self::command::{LedgerArgs, command};
pub(crate) use self::doubt::{Item, Presence};
pub(crate) use self::intent::{Intent, META_KEY, StepRole};
pub(crate) use self::job::{JobEntry, Standing};
pub(crate) use self::write::Verdict;
use crate::state::store::Store;

pub(crate) struct Ledger {
    store: Store,
    service: String,
    /// How long a request to the API may take.
    timeout: Duration,
    /// The tasks that record what the store could not take at once.
    late: TaskTracker,
}

impl Ledger {
    pub fn new(store: Store, service: &str, timeout: Duration) -> Self {
        Self { store, service: service.to_owned(), timeout, late: TaskTracker::new() }
    }

    /// Whether the write carries a token that was issued for it, and so is meant to happen again.
    pub async fn is_deliberate_repeat(&self, intent: &Intent<'_>) -> bool {
        let Some(token) = intent.repeat_token else { return false };
        let history = self.store.history(&intent.identity(), intent.owner, Some(token), None).await;
        history.is_ok_and(|entries| entries.iter().any(|entry| entry.attempt.id == token))
    }
}
