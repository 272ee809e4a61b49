//! A job in the ledger: one entry that says how far it has got, beside those of its writes.
//!
//! No call holds a job, so one whose server died goes on at once. Calls that overlap agree through
//! checkpoints, of which only the first at each point counts, and meet again at each write's key.

use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;

use super::decide::{Decision, decide};
use super::doubt::{Doubt, FindItem, Retry};
use super::intent::{Intent, StepRole};
use super::write::Verdict;
use super::{Ledger, wording};
use crate::common::ids::random_id;
use crate::model::reply::Reply;
use crate::state::store::{Attempt, Claim, Entry, Identity, Outcome, Seal, State};
use crate::{Effect, Failure};

/// How often a call tries for an entry that others keep taking and letting go.
const MOST_CLAIMS: usize = 8;
/// How long an entry lasts while its job has only read.
const BEFORE_FIRST_CHECKPOINT: Duration = Duration::from_secs(10 * 60);

/// What the ledger knows of a job.
pub(crate) enum Standing {
    /// It is new, or has got as far as the checkpoint.
    Open(JobEntry, Option<Bytes>),
    /// `record` is what it was finished with, and `note` is for a replay of it.
    Finished { record: Bytes, token: String, note: String },
    /// It can be neither resumed nor replayed.
    Answered(Verdict),
}

/// The entry of a job that has not finished.
pub(crate) struct JobEntry {
    attempt: Attempt,
    seal: Seal,
    done_window: Duration,
    unknown_window: Duration,
}

impl JobEntry {
    /// The same for all that resume it, and the token with which to start over.
    pub fn id(&self) -> &str {
        &self.attempt.id
    }
}

impl Ledger {
    pub async fn open_job(&self, intent: &Intent<'_>) -> Result<Standing, Failure> {
        let (identity, token) = (intent.identity(), intent.repeat_token);
        let open = |attempt, seal, checkpoint| {
            let (done_window, unknown_window) = (intent.done_window(), intent.unknown_window());
            Standing::Open(JobEntry { attempt, seal, done_window, unknown_window }, checkpoint)
        };
        for _ in 0..MOST_CLAIMS {
            let history = self.store.history(&identity, intent.owner, token, None).await;
            let mut history = history.map_err(wording::store_failed)?;
            history.retain(|entry| entry.attempt.key == identity.key);
            let decision = decide(&history, &identity.request, token, None);
            let Entry { attempt, state, age, is_foreign, .. } = match decision {
                Decision::Conflict => return Err(wording::conflict()),
                Decision::Follow(entry) => entry.clone(),
                Decision::Attempt { repeats } => {
                    let claimed = self.claim_job(intent, &identity, repeats).await?;
                    let Some(attempt) = claimed else { continue };
                    // A run that is started over must not be resumed once its successor expires.
                    for earlier in history.iter().filter(|it| it.attempt.id == repeats) {
                        let forgotten = Outcome::done(None, Duration::ZERO);
                        self.record(&earlier.attempt, forgotten).await;
                    }
                    return Ok(open(attempt, identity.seal, None));
                }
            };
            let token = attempt.id.clone();
            return Ok(match state {
                State::Done(Some(reply)) => {
                    Standing::Finished { record: reply.body, token, note: wording::replayed(age) }
                }
                State::Done(None) => Standing::Answered(Verdict::PossibleDuplicate {
                    failure: wording::possible_duplicate(&Doubt::NotKept, age),
                    first: wording::missing_reply(),
                    token,
                }),
                _ if is_foreign => Standing::Answered(Verdict::Unknown {
                    failure: wording::unknown_under_another_key(),
                    token,
                }),
                State::Unfinished(checkpoint) => open(attempt, identity.seal, Some(checkpoint)),
                _ => open(attempt, identity.seal, None),
            });
        }
        Err(wording::in_progress())
    }

    /// Records how far a job has got. False if another call has been quicker.
    pub async fn checkpoint(&self, job: &mut JobEntry, checkpoint: Bytes) -> Result<bool, Failure> {
        let outcome = Outcome::unfinished(checkpoint, job.unknown_window).sealed(&job.seal);
        let holder = random_id();
        let saved = self.store.checkpoint(&job.attempt, &holder, &outcome).await;
        let is_saved = saved.map_err(wording::store_failed)?;
        if is_saved {
            job.attempt.holder = holder;
        }
        Ok(is_saved)
    }

    /// Without a record the job is forgotten, and its retry runs anew.
    pub async fn finish_job(&self, job: JobEntry, record: Option<&Value>) {
        let record = record.map(|record| Reply::json(200, record));
        let lifetime = if record.is_some() { job.done_window } else { Duration::ZERO };
        let outcome = Outcome::done(record.as_ref(), lifetime).sealed(&job.seal);
        self.record(&job.attempt, outcome).await;
    }

    /// Whether a write of a finished job still holds. It sends nothing.
    pub async fn recheck_step(&self, intent: Intent<'_>, item: FindItem<'_>) -> Verdict {
        // A job may be resumed long after its first steps, so their age is no reason to doubt it.
        let counts = |doubt: &Doubt| {
            intent.step == Some(StepRole::Recheck)
                || matches!(doubt, Doubt::Gone | Doubt::Deleted | Doubt::Unreadable)
        };
        let verdict = |doubt: Option<Doubt>, reply, age, token| match doubt.filter(counts) {
            Some(doubt) => Verdict::Failed(wording::possible_duplicate(&doubt, age)),
            None => Verdict::Replayed { reply, note: wording::replayed(age), token },
        };
        let judged = async {
            let store = &self.store;
            let history = store.history(&intent.identity(), intent.owner, None, None).await?;
            let Some(entry @ Entry { state: State::Done(reply), age, .. }) = history.first() else {
                let (reply, token) = (wording::missing_reply(), String::new());
                return Ok(verdict(Some(Doubt::NotKept), reply, Duration::ZERO, token));
            };
            let reply = reply.clone().unwrap_or_else(wording::missing_reply);
            let retry = Retry { store, intent, entry, reply: &reply, overlapped: false };
            Ok(verdict(retry.doubt(item).await?, reply, *age, entry.attempt.id.clone()))
        };
        judged.await.unwrap_or_else(|error| Verdict::Failed(wording::store_failed(error)))
    }

    async fn claim_job(
        &self,
        intent: &Intent<'_>,
        identity: &Identity,
        repeats: &str,
    ) -> Result<Option<Attempt>, Failure> {
        let attempt = Attempt::new(&identity.key, repeats);
        let claim = Claim {
            attempt: &attempt,
            identity,
            owner: intent.owner,
            service: &self.service,
            operation: &intent.operation.endpoint.to_string(),
            resource: &intent.operation.endpoint.path,
            // Its writes have entries of their own, and this one must cast no doubt on others.
            effect: Effect::Read,
            job: intent.job,
            lease: self.timeout,
            lifetime: BEFORE_FIRST_CHECKPOINT,
        };
        Ok(self.store.claim(&claim).await.map_err(wording::store_failed)?.then_some(attempt))
    }
}
