//! Whether a finished write still holds, so that replaying its success would be true.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::intent::Intent;
use super::{key, related};
use crate::Effect;
use crate::model::reply::Reply;
use crate::state::store::{Entry, State, Store, StoreError};

/// After this, someone else may well have undone a write that no read can vouch for.
const HOLDS_UNCHECKED: Duration = Duration::from_secs(60);
const MOST_CHANGES_WEIGHED: u16 = 1000;

/// The ways to learn what became of the item that a write made.
#[derive(Default)]
pub(crate) struct Item {
    /// The ledger's key for this caller's deletion of it.
    pub deletion: Option<String>,
    /// Reads it when awaited.
    pub presence: Option<BoxFuture<'static, Presence>>,
    /// Whether a later write to the same path only makes another item.
    pub is_one_of_many: bool,
}

/// Finds the item from the reply to an earlier sending.
pub(super) type FindItem<'a> = &'a (dyn Fn(&Reply) -> Item + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    There,
    /// It is there, under another name than it was given.
    Renamed,
    Gone,
    /// The read failed, and might not next time.
    Unreadable,
    /// The read is not allowed, or its answer proves nothing.
    Unproven,
}

/// Why a finished write may no longer hold. Each has its sentence in `wording`.
pub(super) enum Doubt {
    OtherKey,
    NotKept,
    Question,
    Renamed,
    Gone,
    /// This caller deleted what it made.
    Deleted,
    Unreadable,
    Aged,
    Overruled,
    Changed(String),
    ManyChanges,
}

/// A finished write, and the call that asks for it again.
pub(super) struct Retry<'a> {
    pub store: &'a Store,
    pub intent: Intent<'a>,
    pub entry: &'a Entry,
    pub reply: &'a Reply,
    /// A call that overlapped the write is as fresh as it is, unless a read shows otherwise.
    pub overlapped: bool,
}

impl Retry<'_> {
    /// What reads and later writes say against it. None if it holds.
    pub async fn doubt(&self, item: FindItem<'_>) -> Result<Option<Doubt>, StoreError> {
        let Self { store, intent, entry, reply, overlapped } = *self;
        if entry.is_foreign {
            return Ok(Some(Doubt::OtherKey));
        }
        if intent.operation.repeats.may_be_question && reply.status != 201 && !overlapped {
            return Ok(Some(Doubt::Question));
        }
        let item = item(reply);
        if let Some(key) = &item.deletion
            && let Some(deletion) = store.latest(key).await?
            && matches!(deletion.state, State::Done(_))
            && deletion.started > entry.started
        {
            return Ok(Some(Doubt::Deleted));
        }
        let presence = match item.presence {
            Some(read) => read.await,
            None => Presence::Unproven,
        };
        Ok(match presence {
            Presence::There => None,
            Presence::Renamed => Some(Doubt::Renamed),
            Presence::Gone => Some(Doubt::Gone),
            Presence::Unreadable => Some(Doubt::Unreadable),
            Presence::Unproven if overlapped => None,
            Presence::Unproven => self.doubt_unchecked(item.is_one_of_many).await?,
        })
    }

    /// What the ledger alone knows that may have undone the write.
    async fn doubt_unchecked(&self, is_one_of_many: bool) -> Result<Option<Doubt>, StoreError> {
        let Self { store, intent, entry, reply, .. } = *self;
        let (owner, effect) = (intent.owner, intent.operation.effect);
        // A hand-written tool that failed halfway goes on after the writes that it had made.
        let resumes = intent.step.is_none() && !entry.job.is_empty() && entry.job == intent.job;
        // The later steps of a job do not undo it.
        let own_job = intent.step.map(|_| intent.job);
        if entry.age > HOLDS_UNCHECKED && (!resumes || effect == Effect::Update) {
            return Ok(Some(Doubt::Aged));
        }
        if !resumes && !is_one_of_many && store.is_written_over(owner, entry, own_job).await? {
            return Ok(Some(Doubt::Overruled));
        }
        let with_creations = intent.is_undone_by_additions();
        let changes = store
            .changed_since(owner, entry, own_job, with_creations, MOST_CHANGES_WEIGHED)
            .await?;
        if changes.len() >= MOST_CHANGES_WEIGHED.into() {
            return Ok(Some(Doubt::ManyChanges));
        }
        let body = String::from_utf8_lossy(&reply.body);
        let (values, resource) = (key::values(&intent), related::resource(&intent));
        let mentioned = [&*values, &*body, reply.header("location").unwrap_or("")];
        let may_undo = |later: &String| related::may_undo(later, &resource, &mentioned);
        Ok(changes.into_iter().find(may_undo).map(Doubt::Changed))
    }
}
