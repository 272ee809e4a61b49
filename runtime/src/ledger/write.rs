//! One write on its way through the ledger: claim it and send it, or follow whoever has.

use std::time::{Duration, Instant};

use super::decide::{Decision, Question, decide, refusal_settles};
use super::key::Identity;
use super::wording::{self, Doubt};
use super::{DONE_WINDOW, Intent, Ledger, UNKNOWN_WINDOW, Verdict, related};
use crate::ids::random_id;
use crate::reply::{Delivery, Reply};
use crate::store::{Attempt, Claim, Entry, Outcome, State, StoreError};
use crate::{Effect, Failure};

/// How long past the timeout a sender has to record its outcome.
const LEASE_GRACE: Duration = Duration::from_secs(1);
/// After this, someone else may well have overwritten an update.
const UPDATE_HOLDS: Duration = Duration::from_secs(60);
const MOST_CHANGES_WEIGHED: u16 = 1000;
const SHORTEST_POLL: Duration = Duration::from_millis(2);
const LONGEST_POLL: Duration = Duration::from_millis(100);
const RESEND_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Write<'a> {
    ledger: &'a Ledger,
    intent: Intent<'a>,
    identity: Identity,
    resource: String,
    began: Instant,
}

/// Whose move it is.
enum Turn {
    Send(Attempt),
    /// Send an attempt of unknown outcome again, under the API's own key.
    Resend(Attempt),
    Answer(Verdict),
}

impl<'a> Write<'a> {
    pub fn new(ledger: &'a Ledger, intent: Intent<'a>) -> Self {
        Self {
            ledger,
            identity: Identity::of(&intent),
            resource: related::resource(&intent),
            intent,
            began: Instant::now(),
        }
    }

    /// Fails only before anything has been sent.
    pub async fn run<F>(&self, send: impl Fn(Option<String>) -> F) -> Result<Verdict, StoreError>
    where
        F: Future<Output = Delivery>,
    {
        let deliver =
            |attempt: &Attempt| send(Some(attempt.api_key.clone()).filter(|key| !key.is_empty()));
        let (attempt, delivery) = match self.take_turn().await? {
            Turn::Answer(verdict) => return Ok(verdict),
            Turn::Resend(attempt) => {
                let delivery = as_resent(deliver(&attempt).await);
                (attempt, delivery)
            }
            Turn::Send(mut attempt) => {
                let mut delivery = deliver(&attempt).await;
                if matches!(delivery, Delivery::Unclear(_)) && self.renew(&mut attempt).await {
                    delivery = as_resent(deliver(&attempt).await);
                }
                (attempt, delivery)
            }
        };
        Ok(self.conclude(attempt, delivery).await)
    }

    async fn take_turn(&self) -> Result<Turn, StoreError> {
        // Most writes are new, and cost one statement. A token means that this one is not.
        let Intent { repeat_token: token, explicit_key, .. } = self.intent;
        let needs_history = if self.is_convergent() { explicit_key } else { token }.is_some();
        if !needs_history && let Some(attempt) = self.claim("").await? {
            return Ok(Turn::Send(attempt));
        }

        let (mut awaited, mut pause) = (None, SHORTEST_POLL);
        loop {
            let question =
                Question { request: &self.identity.request, token, awaited: awaited.as_deref() };
            let history = (self.ledger.store).history(&self.identity.key, token, question.awaited);
            let history = history.await?;
            let turn = match decide(&history, &question) {
                Decision::Conflict => Some(Turn::Answer(Verdict::Failed(wording::conflict()))),
                _ if self.is_convergent() => self.claim("").await?.map(Turn::Send),
                Decision::Attempt { repeats } => self.claim(repeats).await?.map(Turn::Send),
                Decision::Follow(entry) => {
                    let overlapped = awaited.replace(entry.attempt.id.clone());
                    self.follow(entry, overlapped.is_some()).await?
                }
            };
            match turn {
                Some(turn) => return Ok(turn),
                None if self.is_overdue() => {
                    return Ok(Turn::Answer(Verdict::Failed(wording::in_progress())));
                }
                None => tokio::time::sleep(pause).await,
            }
            pause = LONGEST_POLL.min(pause * 2);
        }
    }

    /// What an existing attempt means for this call; nothing yet while it is in flight.
    async fn follow(&self, entry: &Entry, overlapped: bool) -> Result<Option<Turn>, StoreError> {
        let token = entry.attempt.id.clone();
        let verdict = match &entry.state {
            State::InFlight => return Ok(None),
            State::Unknown(_) if self.can_resend(&entry.attempt) => {
                return Ok(self.take_over(&entry.attempt).await?.map(Turn::Resend));
            }
            State::Unknown(cause) => {
                let failure = wording::unknown(cause.as_ref());
                Verdict::Unknown { failure, token }
            }
            State::Refused(status, failure) => self.refusal(*status, failure.clone()).await,
            State::Done(reply) => {
                let reply = reply.clone().unwrap_or_else(wording::missing_reply);
                // A program's own key says outright that this is the same write.
                let is_certain = overlapped || self.intent.explicit_key.is_some();
                if !is_certain && let Some(doubt) = self.doubt(entry, &reply).await? {
                    let failure = wording::possible_duplicate(&doubt, entry.age);
                    Verdict::PossibleDuplicate { failure, first: reply, token }
                } else {
                    Verdict::Replayed { reply, token }
                }
            }
        };
        Ok(Some(Turn::Answer(verdict)))
    }

    /// Why a finished write may have been undone, if it may.
    async fn doubt(&self, entry: &Entry, reply: &Reply) -> Result<Option<Doubt>, StoreError> {
        let effect = self.intent.operation.effect;
        if effect == Effect::Update && entry.age > UPDATE_HOLDS {
            return Ok(Some(Doubt::Aged));
        }
        // What undoes a removal is an addition: unfollow, follow, unfollow.
        let with_creations = effect == Effect::Delete;
        let changes = (self.ledger.store)
            .changed_since(self.intent.owner, entry, with_creations, MOST_CHANGES_WEIGHED)
            .await?;
        if changes.len() >= MOST_CHANGES_WEIGHED.into() {
            return Ok(Some(Doubt::ManyChanges));
        }
        let body = String::from_utf8_lossy(&reply.body);
        let mentioned = [&self.identity.values, &*body, reply.header("location").unwrap_or("")];
        let may_undo = |later: &String| related::may_undo(later, &self.resource, &mentioned);
        Ok(changes.into_iter().find(may_undo).map(Doubt::Changed))
    }

    async fn claim(&self, repeats: &str) -> Result<Option<Attempt>, StoreError> {
        let operation = self.intent.operation;
        let id = random_id();
        let attempt = Attempt {
            key: self.identity.key.clone(),
            // Posing as its own repeat, a convergent write meets no other in the store.
            repeats: if self.is_convergent() { &id } else { repeats }.to_owned(),
            api_key: (operation.repeats.idempotency_key.as_ref())
                .map_or_else(String::new, |_| uuid()),
            holder: id.clone(),
            id,
        };
        let lifetime = match self.is_convergent() {
            true => self.done_window(),
            false => (operation.repeats.unknown_window).map_or(UNKNOWN_WINDOW, Duration::from_secs),
        };
        let claim = Claim {
            attempt: &attempt,
            request: &self.identity.request,
            owner: self.intent.owner,
            service: &self.ledger.service,
            operation: &operation.endpoint.to_string(),
            resource: &self.resource,
            effect: operation.effect,
            lease: self.lease(),
            lifetime,
        };
        let claimed = self.ledger.store.claim(&claim).await.inspect_err(|error| {
            if error.in_doubt {
                let unsent = Outcome::refused(None, &wording::never_left());
                self.ledger.recorder.record_later(&attempt, unsent);
            }
        })?;
        Ok(claimed.then_some(attempt))
    }

    async fn take_over(&self, attempt: &Attempt) -> Result<Option<Attempt>, StoreError> {
        let holder = random_id();
        let taken = self.ledger.store.take_over(attempt, &holder, self.lease()).await?;
        Ok(taken.then(|| Attempt { holder, ..attempt.clone() }))
    }

    /// Renews the lease, if sending once more within this call could settle an unclear answer.
    async fn renew(&self, attempt: &mut Attempt) -> bool {
        if !self.can_resend(attempt) || self.is_convergent() || self.is_overdue() {
            return false;
        }
        tokio::time::sleep(RESEND_PAUSE).await;
        let renewed = self.take_over(attempt).await.ok().flatten();
        renewed.map(|renewed| *attempt = renewed).is_some()
    }

    async fn conclude(&self, attempt: Attempt, delivery: Delivery) -> Verdict {
        let outcome = match &delivery {
            Delivery::Done(reply) => {
                let replayable = Some(reply).filter(|_| !self.is_convergent());
                Outcome::done(replayable, self.done_window())
            }
            Delivery::Refused { status, failure } => Outcome::refused(Some(*status), failure),
            Delivery::NotSent(failure) => Outcome::refused(None, failure),
            Delivery::Unclear(failure) => Outcome::unknown(failure),
        };
        self.ledger.recorder.record(&attempt, outcome).await;
        match delivery {
            Delivery::Done(reply) => Verdict::Done(reply),
            Delivery::Refused { status, failure } => self.refusal(Some(status), failure).await,
            Delivery::NotSent(failure) => Verdict::Failed(failure),
            Delivery::Unclear(cause) if self.is_convergent() => {
                Verdict::Failed(wording::unclear_but_harmless(cause))
            }
            Delivery::Unclear(cause) => {
                Verdict::Unknown { failure: wording::unknown(Some(&cause)), token: attempt.id }
            }
        }
    }

    async fn refusal(&self, status: Option<u16>, mut failure: Failure) -> Verdict {
        let Some(status) = status else {
            return Verdict::Failed(failure);
        };
        if self.intent.operation.effect == Effect::Delete
            && matches!(status, 404 | 410)
            && let Ok(Some(age)) = self.ledger.store.last_success(&self.identity.key).await
        {
            failure = wording::deleted_earlier(failure, age);
        }
        Verdict::Refused { status, failure }
    }

    /// The attempt may come from a server with another map, which knew of a key where we do not.
    fn can_resend(&self, attempt: &Attempt) -> bool {
        !attempt.api_key.is_empty() && self.intent.operation.repeats.idempotency_key.is_some()
    }

    fn is_convergent(&self) -> bool {
        self.intent.operation.repeats.convergent
    }

    fn is_overdue(&self) -> bool {
        self.began.elapsed() >= self.ledger.timeout
    }

    fn lease(&self) -> Duration {
        self.ledger.timeout.saturating_add(LEASE_GRACE)
    }

    fn done_window(&self) -> Duration {
        (self.intent.operation.repeats.done_window).map_or(DONE_WINDOW, Duration::from_secs)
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

/// A version 4 UUID, the one form of key that every API accepts.
fn uuid() -> String {
    let mut digits = random_id().into_bytes().into_iter().map(char::from);
    ("xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx".chars())
        .filter_map(|mark| if mark == 'x' { digits.next() } else { Some(mark) })
        .collect()
}
