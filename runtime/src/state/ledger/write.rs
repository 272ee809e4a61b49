//! One write on its way through the ledger: claim it and send it, or follow whoever has.

use std::time::{Duration, Instant};

use uuid::Uuid;

use super::decide::{Decision, decide, refusal_settles};
use super::doubt::{Doubt, FindItem, Retry};
use super::intent::Intent;
use super::{Ledger, related, wording};
use crate::common::ids::random_id;
use crate::model::reply::{Delivery, Reply};
use crate::state::store::{Attempt, Claim, Entry, Identity, Outcome, State, StoreError};
use crate::{Code, Effect, Failure};

/// How long past the timeout a sender has to record its outcome.
const LEASE_GRACE: Duration = Duration::from_secs(1);
/// How long an API is taken to know an idempotency key. Some forget one after six minutes.
const KEY_WINDOW: Duration = Duration::from_secs(5 * 60);
const SHORTEST_POLL: Duration = Duration::from_millis(2);
const LONGEST_POLL: Duration = Duration::from_millis(100);
const RESEND_PAUSE: Duration = Duration::from_millis(100);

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
    /// Anything else, such as a refusal by the API; asking again does no harm.
    Failed(Failure),
}

impl Ledger {
    /// Makes the write unless it has been made. `send` gets the API's idempotency key, if it takes
    /// one. Dropping the future after it has sent leaves the outcome unknown.
    pub async fn write<F: Future<Output = Delivery>>(
        &self,
        intent: Intent<'_>,
        send: impl Fn(Option<String>) -> F,
        item: FindItem<'_>,
    ) -> Verdict {
        let (identity, converges) = (intent.identity(), intent.converges());
        let write =
            Write { ledger: self, intent, identity, item, converges, began: Instant::now() };
        let step = write.next_step().await.unwrap_or_else(|error| {
            tracing::error!("a write was refused: {error}");
            Step::Answer(Verdict::Failed(wording::store_failed(error)))
        });
        let deliver =
            |attempt: &Attempt| send(Some(attempt.api_key.clone()).filter(|key| !key.is_empty()));
        let (delivery, attempt) = match step {
            Step::Answer(verdict) => return verdict,
            Step::Await(_) | Step::Lost(_) => return Verdict::Failed(wording::in_progress()),
            Step::Resend(attempt) => (as_resent(deliver(&attempt).await), attempt),
            Step::Send(mut attempt) => {
                let mut delivery = deliver(&attempt).await;
                if matches!(delivery, Delivery::Unclear(_)) && write.renew(&mut attempt).await {
                    delivery = as_resent(deliver(&attempt).await);
                }
                (delivery, attempt)
            }
        };
        write.conclude(attempt, delivery).await
    }
}

struct Write<'a> {
    ledger: &'a Ledger,
    intent: Intent<'a>,
    identity: Identity,
    item: FindItem<'a>,
    converges: bool,
    began: Instant,
}

/// What a call does next.
enum Step {
    Send(Attempt),
    /// Send an attempt of unknown outcome again, under the API's own key.
    Resend(Attempt),
    Answer(Verdict),
    /// Another call has the attempt with this id in hand.
    Await(String),
    /// Another call was quicker to repeat the attempt with this id, or to make the first if empty.
    Lost(String),
}

impl Write<'_> {
    /// Waits for other calls until the timeout.
    async fn next_step(&self) -> Result<Step, StoreError> {
        // Most writes are new, and cost one statement. A token means that this one is not.
        let Intent { repeat_token, explicit_key, owner, .. } = self.intent;
        let needs_history = if self.converges { explicit_key } else { repeat_token }.is_some();
        if !needs_history && let step @ Step::Send(_) = self.claim("").await? {
            return Ok(step);
        }

        let (store, identity) = (&self.ledger.store, &self.identity);
        let (mut token, mut awaited) = (repeat_token.map(str::to_owned), None);
        let mut pause = SHORTEST_POLL;
        loop {
            let (token_id, awaited_id) = (token.as_deref(), awaited.as_deref());
            let history = store.history(identity, owner, token_id, awaited_id).await?;
            let step = match decide(&history, &identity.request, token_id, awaited_id) {
                Decision::Conflict => Step::Answer(Verdict::Failed(wording::conflict())),
                _ if self.converges => self.claim("").await?,
                Decision::Attempt { repeats } => self.claim(repeats).await?,
                Decision::Follow(entry) => {
                    self.follow(entry, awaited_id == Some(&entry.attempt.id)).await?
                }
            };
            match step {
                Step::Await(id) if !self.is_overdue() => awaited = Some(id),
                Step::Lost(id) if !self.is_overdue() => token = Some(id),
                step => return Ok(step),
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_POLL.min(pause * 2);
        }
    }

    /// What an existing attempt means for this call.
    async fn follow(&self, entry: &Entry, overlapped: bool) -> Result<Step, StoreError> {
        let token = entry.attempt.id.clone();
        let verdict = match &entry.state {
            State::InFlight => return Ok(Step::Await(token)),
            State::Unknown(_) if self.intent.is_harmless_to_repeat() => {
                return self.claim(&token).await;
            }
            // An API knows an idempotency key only within one account.
            State::Unknown(_) if entry.is_foreign => {
                Verdict::Unknown { failure: wording::unknown_under_another_key(), token }
            }
            State::Unknown(_) if self.can_resend(&entry.attempt, entry.since_started) => {
                let taken = self.take_over(&entry.attempt).await?;
                return Ok(taken.map_or(Step::Await(token), Step::Resend));
            }
            State::Unknown(cause) => {
                Verdict::Unknown { failure: wording::unknown(cause.as_ref()), token }
            }
            State::Unfinished(_) => Verdict::Failed(wording::conflict()),
            State::Refused(failure) => Verdict::Failed(failure.clone()),
            State::Done(reply) => {
                let reply = reply.clone().unwrap_or_else(wording::missing_reply);
                let (store, intent) = (&self.ledger.store, self.intent);
                let retry = Retry { store, intent, entry, reply: &reply, overlapped };
                let doubt = match intent.explicit_key {
                    // A program's own key says outright that this is the same write.
                    Some(_) => None,
                    None => retry.doubt(self.item).await?,
                };
                match doubt {
                    None => Verdict::Replayed { reply, note: wording::replayed(entry.age), token },
                    Some(Doubt::Deleted) => return self.claim(&token).await,
                    Some(doubt) => {
                        let failure = wording::possible_duplicate(&doubt, entry.age);
                        Verdict::PossibleDuplicate { failure, first: reply, token }
                    }
                }
            }
        };
        Ok(Step::Answer(verdict))
    }

    async fn claim(&self, repeats: &str) -> Result<Step, StoreError> {
        let operation = self.intent.operation;
        let mut attempt = Attempt::new(&self.identity.key, repeats);
        let mut lifetime = self.intent.unknown_window();
        if self.converges {
            // Posing as its own repeat, a convergent write meets no other in the store.
            attempt.repeats = attempt.id.clone();
            lifetime = self.intent.done_window();
        }
        if operation.repeats.idempotency_key.is_some() {
            // A UUID is the one form of key that every API accepts.
            attempt.api_key = Uuid::new_v4().to_string();
        }
        let claim = Claim {
            attempt: &attempt,
            identity: &self.identity,
            owner: self.intent.owner,
            service: &self.ledger.service,
            operation: &operation.endpoint.to_string(),
            resource: &related::resource(&self.intent),
            effect: operation.effect,
            job: self.intent.job,
            lease: self.lease(),
            lifetime,
        };
        let claimed = self.ledger.store.claim(&claim).await.inspect_err(|error| {
            if error.in_doubt {
                let unsent = Outcome::refused(None, &wording::never_left());
                self.ledger.record_later(&attempt, unsent);
            }
        })?;
        Ok(if claimed { Step::Send(attempt) } else { Step::Lost(repeats.into()) })
    }

    async fn take_over(&self, attempt: &Attempt) -> Result<Option<Attempt>, StoreError> {
        let holder = random_id();
        let taken = self.ledger.store.take_over(attempt, &holder, self.lease()).await?;
        Ok(taken.then(|| Attempt { holder, ..attempt.clone() }))
    }

    /// Renews the lease, if sending once more within this call could settle an unclear answer.
    async fn renew(&self, attempt: &mut Attempt) -> bool {
        if !self.can_resend(attempt, self.began.elapsed()) || self.converges || self.is_overdue() {
            return false;
        }
        tokio::time::sleep(RESEND_PAUSE).await;
        let Ok(Some(renewed)) = self.take_over(attempt).await else { return false };
        *attempt = renewed;
        true
    }

    async fn conclude(&self, attempt: Attempt, delivery: Delivery) -> Verdict {
        let outcome = match &delivery {
            Delivery::Done(reply) => {
                let replayable = Some(reply).filter(|_| !self.converges);
                Outcome::done(replayable, self.intent.done_window())
            }
            Delivery::Refused { status, failure } => Outcome::refused(Some(*status), failure),
            Delivery::NotSent(failure) => Outcome::refused(None, failure),
            Delivery::Unclear(failure) => Outcome::unknown(failure),
        };
        self.ledger.record(&attempt, outcome.sealed(&self.identity.seal)).await;
        let unknown =
            |cause| Verdict::Unknown { failure: wording::unknown(Some(&cause)), token: attempt.id };
        match delivery {
            Delivery::Done(reply) => Verdict::Done(reply),
            Delivery::Refused { status, failure } => match self.earlier_cause(status).await {
                Some(Entry { state: State::Unknown(_), .. }) if failure.code == Code::Conflict => {
                    unknown(failure)
                }
                Some(earlier) => {
                    let is_gone = self.intent.operation.effect == Effect::Delete
                        && failure.code == Code::NotFound;
                    Verdict::Failed(wording::sent_earlier(failure, &earlier, is_gone))
                }
                None => Verdict::Failed(failure),
            },
            Delivery::NotSent(failure) => Verdict::Failed(failure),
            // A conflict that the write's own first sending may have caused would only come again.
            Delivery::Unclear(cause)
                if self.intent.is_harmless_to_repeat() && cause.code != Code::Conflict =>
            {
                Verdict::Failed(wording::unclear_but_harmless(cause))
            }
            Delivery::Unclear(cause) => unknown(cause),
        }
    }

    /// An earlier sending of this write, if the refusal is one that its effect could bring about.
    async fn earlier_cause(&self, status: u16) -> Option<Entry> {
        let may_be_caused = matches!(status, 404 | 409 | 410 | 412);
        let key = may_be_caused.then_some(&self.identity.key)?;
        self.ledger.store.latest(key).await.ok()?
    }

    /// Whether the API will still know the key of an attempt of this age when it arrives. The
    /// attempt may come from a server with another map, which knew of a key where we do not.
    fn can_resend(&self, attempt: &Attempt, age: Duration) -> bool {
        let repeats = &self.intent.operation.repeats;
        let window = repeats.key_window.map_or(KEY_WINDOW, Duration::from_secs);
        let on_arrival = age.saturating_add(self.ledger.timeout.min(window / 2));
        !attempt.api_key.is_empty() && repeats.idempotency_key.is_some() && on_arrival < window
    }

    fn is_overdue(&self) -> bool {
        self.began.elapsed() >= self.ledger.timeout
    }

    fn lease(&self) -> Duration {
        self.ledger.timeout.saturating_add(LEASE_GRACE)
    }
}

/// A second sending that fails leaves the first as unclear as it was.
fn as_resent(delivery: Delivery) -> Delivery {
    match delivery {
        Delivery::Refused { status, failure } if !refusal_settles(status, &failure) => {
            Delivery::Unclear(failure)
        }
        Delivery::NotSent(failure) => Delivery::Unclear(failure),
        settled => settled,
    }
}
