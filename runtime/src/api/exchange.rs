//! One request from start to end: its attempts, and what each says about the API's state.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::auth::{Auth, Credentials, Renewal};
use super::client::{Fault, Outgoing};
use super::{Upstream, server, unclear};
use crate::common::media;
use crate::model::reply::{Delivery, Reply};
use crate::model::surface::Operation;
use crate::request::Encoded;
use crate::{Caller, Code, Effect, Failure, result};

/// The pause before each further attempt at what is safe to repeat.
const BACKOFF: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// A longer wait is the caller's to spend.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

const STALE_TOKEN: &str = "The API no longer accepts the access token, so nothing was done. Repeat the call: a new token will be fetched.";

/// What the ledger has decided about a request.
pub(crate) struct Sending {
    /// The API's idempotency key.
    pub key: Option<String>,
    /// Whether sending it twice does no more than sending it once.
    pub is_repeatable: bool,
}

impl Sending {
    pub const REPEATABLE: Self = Self { key: None, is_repeatable: true };
}

/// One request on its way.
pub(super) struct Exchange<'a> {
    pub upstream: &'a Upstream,
    pub credentials: &'a Credentials,
    pub operation: &'a Operation,
    pub encoded: &'a Encoded,
    pub caller: &'a Caller,
    pub sending: Sending,
    pub started: Instant,
}

impl Exchange<'_> {
    pub async fn run(&self) -> Delivery {
        let mut attempt = self.attempt().await;
        if !self.sending.is_repeatable {
            return attempt.outcome;
        }
        for backoff in BACKOFF {
            let is_in_time = |pause: &Duration| Instant::now() + *pause < self.deadline();
            let Some(pause) = attempt.pause(backoff).filter(is_in_time) else { break };
            tracing::debug!(operation = %self.operation.endpoint, ?pause, "trying again");
            tokio::time::sleep(pause).await;
            let later = self.attempt().await;
            attempt = if self.is_write() { attempt.then(later) } else { later };
        }
        attempt.outcome
    }

    async fn attempt(&self) -> Attempt {
        let (request, mut auth) = match self.prepare().await {
            Ok(prepared) => prepared,
            Err(failure) => return Attempt::last(Delivery::NotSent(failure)),
        };
        let is_kept = |name: &str| result::bears_on_result(self.operation, name);
        let answer = self.upstream.client.send(request, self.deadline(), &is_kept).await;
        auth.secrets.add_pins(self.operation);
        auth.secrets.add_query(self.upstream.servers.main().unwrap_or_default());
        let mut attempt = match answer {
            Ok(reply) => self.judge(auth.secrets.scrub_reply(reply), &auth),
            Err(fault) => self.judge_fault(fault),
        };
        if let Some(failure) = attempt.failure_mut() {
            failure.message = auth.secrets.scrub(&failure.message).into_owned();
        }
        attempt
    }

    async fn prepare(&self) -> Result<(Outgoing, Auth), Failure> {
        let Upstream { servers, client, store, .. } = self.upstream;
        let base_url = &servers.base_url(self.operation)?;
        let renewal = Renewal { client, store, base_url, deadline: self.deadline() };
        let auth = self.credentials.for_request(self.operation, self.caller, &renewal).await?;
        let mut encoded = self.encoded.clone();
        auth.apply(&mut encoded)?;
        let slot = self.operation.repeats.idempotency_key.as_ref();
        if let Some((slot, key)) = slot.zip(self.sending.key.as_deref()) {
            encoded.supply(slot.place, &slot.name, key).map_err(|fault| {
                let message = format!("The idempotency key {fault}. Nothing was sent.");
                Failure::new(Code::Rejected, message)
            })?;
        }
        let request = Outgoing {
            url: server::join(base_url, &encoded.target())?,
            body: encoded.payload(),
            method: encoded.method,
            headers: encoded.headers,
            is_read: !self.is_write(),
            secrets: auth.secrets.clone(),
        };
        Ok((request, auth))
    }

    fn deadline(&self) -> Instant {
        self.started + self.upstream.timeout
    }

    fn is_write(&self) -> bool {
        self.operation.effect != Effect::Read || self.operation.suspected.is_some()
    }

    fn judge(&self, mut reply: Reply, auth: &Auth) -> Attempt {
        let status = reply.status;
        tracing::debug!(operation = %self.operation.endpoint, status, "the API answered");
        if self.is_write() && (status == 303 || self.operation.result.redirects.contains(&status)) {
            if let Some(failure) = unclear::sent_to_sign_in(&reply) {
                return Attempt::last(Delivery::Unclear(failure));
            }
            // A page that says "moved" is no result; the place that it names is.
            if !reply.header("content-type").is_some_and(media::is_json) {
                reply.body.clear();
            }
            return Attempt::last(Delivery::Done(reply));
        }
        let Some(mut failure) = result::failure(self.operation, &reply) else {
            return Attempt::last(Delivery::Done(reply));
        };
        let mut is_transient = matches!(status, 408 | 429 | 500 | 502..=504 | 529);
        match failure.code {
            Code::Unauthenticated => {
                is_transient = auth.discard();
                if auth.predates(self.started) {
                    failure = Failure::new(Code::Unavailable, STALE_TOKEN);
                } else {
                    failure.message += &self.credentials.advice(self.operation, auth);
                }
            }
            Code::Forbidden
                if auth.is_anonymous() && self.credentials.could_help(self.operation) =>
            {
                failure.message += &self.credentials.advice(self.operation, auth);
            }
            _ => {}
        }
        let outcome = match status {
            // After a write, these two may mean "done, look there" as well as "moved".
            301 | 302 if self.is_write() => Delivery::Unclear(failure),
            200..=299 if unclear::is_server_fault(&reply) => {
                Delivery::Unclear(Failure { code: Code::Unavailable, ..failure })
            }
            // With 499 a gateway says that it gave up waiting.
            499.. => Delivery::Unclear(failure),
            _ => Delivery::Refused { status, failure },
        };
        Attempt { outcome, is_transient }
    }

    fn judge_fault(&self, fault: Fault) -> Attempt {
        let unavailable = |message| Failure::new(Code::Unavailable, message);
        let is_transient = matches!(fault, Fault::Unreachable(_) | Fault::Broken(_));
        let outcome = match fault {
            Fault::Unsendable(message) => Delivery::NotSent(Failure::new(Code::Rejected, message)),
            Fault::Unreachable(message) => Delivery::NotSent(unavailable(message)),
            Fault::Broken(message) => Delivery::Unclear(unavailable(message)),
            Fault::TimedOut => {
                let limit = self.upstream.timeout.as_secs_f64();
                Delivery::Unclear(unavailable(format!("The API did not answer within {limit} s.")))
            }
            Fault::TooLarge { status, limit } => self.too_large(status, limit),
        };
        Attempt { outcome, is_transient }
    }

    fn too_large(&self, status: u16, limit: usize) -> Delivery {
        let problem = format!("its reply is over the limit of {limit} bytes (--max-reply-bytes)");
        if !self.is_write() {
            let message = format!(
                "The API answered {status}, but {problem}. Ask for less with a filter or a smaller page."
            );
            return Delivery::Refused { status, failure: Failure::new(Code::Rejected, message) };
        }
        let note = format!("The API accepted the request, but {problem} and was not read.");
        Delivery::Done(Reply::json(status, &json!({"status": status, "note": note})))
    }
}

/// What came of sending once.
struct Attempt {
    outcome: Delivery,
    /// Whether the trouble may be over in a moment.
    is_transient: bool,
}

impl Attempt {
    fn last(outcome: Delivery) -> Self {
        Self { outcome, is_transient: false }
    }

    fn failure_mut(&mut self) -> Option<&mut Failure> {
        match &mut self.outcome {
            Delivery::Done(_) => None,
            Delivery::Refused { failure, .. }
            | Delivery::NotSent(failure)
            | Delivery::Unclear(failure) => Some(failure),
        }
    }

    /// How long to wait before another attempt, if one is worth making.
    fn pause(&mut self, backoff: Duration) -> Option<Duration> {
        let asked = self.failure_mut()?.retry_after.unwrap_or_default();
        (self.is_transient && asked <= LONGEST_PAUSE).then(|| asked.max(jittered(backoff)))
    }

    /// Adds a later attempt at a write. Once one may have taken effect, no refusal says that none did.
    fn then(self, mut later: Self) -> Self {
        if matches!(self.outcome, Delivery::Unclear(_)) {
            later.outcome = match later.outcome {
                Delivery::NotSent(failure) => Delivery::Unclear(failure),
                Delivery::Refused { status, mut failure } if failure.code == Code::NotFound => {
                    failure.message +=
                        " An attempt just before got no clear answer, and may have taken effect.";
                    Delivery::Refused { status, failure }
                }
                Delivery::Refused { failure, .. } => Delivery::Unclear(failure),
                outcome => outcome,
            };
        }
        later
    }
}

/// Spreads a pause over 50 to 100 percent, so that callers do not all return at once.
fn jittered(pause: Duration) -> Duration {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new());
    let [byte] = random.map_or([u8::MAX], ring::rand::Random::expose);
    pause / 2 + pause * u32::from(byte) / 510
}
