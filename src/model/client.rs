//! Sends requests to a provider, at its pace, and keeps the key out of all that comes back.

use std::cell::Cell;
use std::error::Error as _;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use toolfold_runtime::tooling::time;

use super::providers::{Format, Provider};
use super::{Model, failure};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::prose;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const RESUME: &str = "answers so far are cached: run the same command again to resume";
const ADD_CREDIT: &str =
    "add credit or raise the account's limit, then run the same command to resume";
/// How providers and gateways say that the money is spent, mostly with the status of another fault.
const EMPTY_ACCOUNT: [&str; 11] = [
    "billing error",
    "billing hard limit",
    "budget exceeded",
    "credit balance",
    "insufficient balance",
    "insufficient credit",
    "insufficient funds",
    "insufficient quota",
    "spend limit",
    "spending limit",
    "usage limit",
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub concurrency: usize,
    pub per_minute: Option<u32>,
    pub retries: u32,
    pub timeout: Duration,
}

pub(crate) struct Client<'a> {
    pub(crate) limits: Limits,
    model: &'a Model,
    http: reqwest::Client,
    key: Option<String>,
    /// Before this no request starts: one that is told to wait holds back all.
    next_start: Cell<Instant>,
}

pub(super) enum Delivery {
    Answered(Value),
    /// The provider will not answer this request, though it may answer others.
    Refused(String),
}

/// Why an attempt brought no answer.
struct FailedAttempt {
    /// None if no reply came.
    status: Option<StatusCode>,
    reason: String,
    wait: Option<Duration>,
    /// The remedy for a fault that neither a wait nor another request gets past.
    remedy_if_permanent: Option<&'static str>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(model: &'a Model, key: Option<String>, limits: Limits) -> Result<Self> {
        toolfold_runtime::tooling::install_cryptography();
        let http = reqwest::Client::builder()
            .user_agent(concat!("toolfold/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers(model.provider, key.as_deref())?)
            // A redirect would carry the key to another host.
            .redirect(reqwest::redirect::Policy::none())
            .timeout(limits.timeout)
            .build()
            .map_err(|error| failure(format!("cannot make a client: {error}")))?;
        Ok(Self { limits, model, http, key, next_start: Instant::now().into() })
    }

    pub(super) async fn send(&self, body: &Value) -> Result<Delivery> {
        let mut retries = 0;
        loop {
            self.await_turn().await;
            let failed = match self.attempt(body).await {
                Ok(answer) => return Ok(Delivery::Answered(answer)),
                Err(failed) => failed,
            };
            let wait = failed.wait.unwrap_or(FIRST_BACKOFF * (1 << retries.min(7)));
            if !failed.is_transient() || retries == self.limits.retries || wait > LONGEST_WAIT {
                return self.give_up(failed);
            }
            retries += 1;
            (self.next_start).set(self.next_start.get().max(Instant::now() + wait));
        }
    }

    async fn await_turn(&self) {
        while Instant::now() < self.next_start.get() {
            sleep_until(self.next_start.get()).await;
        }
        let rate = self.limits.per_minute;
        let gap = rate.and_then(|rate| Duration::from_secs(60).checked_div(rate));
        (self.next_start).set(Instant::now() + gap.unwrap_or_default());
    }

    async fn attempt(&self, body: &Value) -> Result<Value, FailedAttempt> {
        let request = self.http.post(self.model.url()).json(body);
        let response = request.send().await.map_err(FailedAttempt::without_reply)?;
        let (status, wait) = (response.status(), retry_after(response.headers()));
        let text = self.masked(response.text().await.map_err(FailedAttempt::without_reply)?);
        let body = serde_json::from_str(&text).unwrap_or(Value::Null);
        if self.model.reply(&body).is_some() {
            return Ok(body);
        }
        let said = body["error"]["message"].as_str().or(body["error"].as_str());
        let said = prose::cut(&prose::line(said.unwrap_or(&text)), 300);
        // A fault that arises once the model has begun comes with the status already sent.
        let has_failed =
            status.is_success() && (body["error"].is_object() || body["choices"].is_array());
        Err(FailedAttempt {
            status: Some(if has_failed { StatusCode::BAD_GATEWAY } else { status }),
            reason: format!("{}: {said}", status.as_u16()),
            wait,
            remedy_if_permanent: self.remedy_if_permanent(status, &text),
        })
    }

    fn remedy_if_permanent(&self, status: StatusCode, text: &str) -> Option<&'static str> {
        let text = text.to_lowercase().replace('_', " ");
        let is_spent = EMPTY_ACCOUNT.iter().any(|it| text.contains(it));
        if is_spent || status == StatusCode::PAYMENT_REQUIRED {
            return Some(ADD_CREDIT);
        }
        let is_elsewhere = text.contains("v1/responses") || text.contains("responses api");
        (is_elsewhere && self.model.provider == Provider::Openai)
            .then_some("reach this model with --provider openai-responses")
    }

    fn give_up(&self, failed: FailedAttempt) -> Result<Delivery> {
        let FailedAttempt { status, reason, remedy_if_permanent, .. } = failed;
        let address = self.model.address();
        let remedy = match (remedy_if_permanent, status.map(|status| status.as_u16())) {
            (Some(remedy), _) => remedy,
            // Local servers answer 500 when they cannot parse what their model wrote.
            (_, Some(400 | 413 | 422 | 500)) => return Ok(Delivery::Refused(reason)),
            (_, Some(401 | 403)) => "check the key; another URL gets one only through --key-env",
            (_, Some(200..=399 | 404 | 405)) => "check --provider, --provider-url and --model",
            _ => RESUME,
        };
        let message = match status {
            Some(_) => format!("{address} gave no completion; it answered {reason}"),
            None => format!("cannot reach {address}: {reason}"),
        };
        Err(failure(message).remedy(remedy).into())
    }

    /// Providers quote a wrong key in their errors. A short one is a placeholder, and may be a word.
    fn masked(&self, text: String) -> String {
        match self.key.as_deref().filter(|key| key.len() >= 8) {
            Some(key) => text.replace(key, "[key]"),
            None => text,
        }
    }
}

impl FailedAttempt {
    fn without_reply(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let reason = cause.map_or_else(|| error.to_string(), ToString::to_string);
        Self { status: None, reason, wait: None, remedy_if_permanent: None }
    }

    fn is_transient(&self) -> bool {
        let is_busy = |status: StatusCode| matches!(status.as_u16(), 408 | 409 | 429 | 500..);
        self.remedy_if_permanent.is_none() && self.status.is_none_or(is_busy)
    }
}

fn headers(provider: Provider, key: Option<&str>) -> Result<HeaderMap, Diagnostic> {
    let mut headers = HeaderMap::new();
    let Format { key_header: (name, scheme), fixed_header, .. } = *provider.format();
    if let Some((name, value)) = fixed_header {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if let Some(key) = key {
        let mut value = HeaderValue::try_from(format!("{scheme}{key}"))
            .map_err(|_| failure("the key holds characters that no header can".into()))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let millis = text("retry-after-ms").and_then(|it| time::duration(&format!("{it}ms")));
    millis.or_else(|| time::wait(text("retry-after")?, SystemTime::now()))
}
