//! Sends requests to a provider, at its pace, and keeps the key out of all that comes back.

use std::cell::Cell;
use std::error::Error as _;
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{Model, Provider, anthropic, failure};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::episode::Reply;
use crate::text::prose;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const RESUME: &str = "answers so far are cached: run the same command again to resume";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub concurrency: usize,
    pub per_minute: Option<u32>,
    pub retries: u32,
    pub timeout: Duration,
}

pub(crate) struct Client<'a> {
    pub(super) limits: Limits,
    model: &'a Model,
    http: reqwest::Client,
    key: Option<String>,
    /// Before this no request starts: one that is told to wait holds back all.
    next_start: Cell<Instant>,
}

pub(super) enum Delivery {
    Answered(Value, Reply),
    /// The provider will not answer this request, though it may answer others.
    Refused(String),
}

/// Why an attempt brought no answer.
struct Setback {
    /// None if no reply came.
    status: Option<StatusCode>,
    reason: String,
    wait: Option<Duration>,
    is_passing: bool,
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
            .build();
        Ok(Self {
            limits,
            model,
            http: http.map_err(|error| failure(format!("cannot make a client: {error}")))?,
            key,
            next_start: Instant::now().into(),
        })
    }

    pub(super) async fn send(&self, body: &Value) -> Result<Delivery> {
        let mut retries = 0;
        loop {
            self.await_turn().await;
            let setback = match self.attempt(body).await {
                Ok(delivery) => return Ok(delivery),
                Err(setback) => setback,
            };
            let wait = setback.wait.unwrap_or(FIRST_BACKOFF * (1 << retries.min(7)));
            if !setback.is_passing || retries == self.limits.retries || wait > LONGEST_WAIT {
                return self.give_up(setback);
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

    async fn attempt(&self, body: &Value) -> Result<Delivery, Setback> {
        let request = self.http.post(self.model.url()).json(body);
        let response = request.send().await.map_err(Setback::silence)?;
        let (status, wait) = (response.status(), retry_after(response.headers()));
        let text = self.masked(response.text().await.map_err(Setback::silence)?);
        let body = serde_json::from_str(&text).unwrap_or(Value::Null);
        if let Some(reply) = self.model.provider.reply(&body) {
            return Ok(Delivery::Answered(body, reply));
        }
        let said = body["error"]["message"].as_str().or(body["error"].as_str());
        let said = prose::cut(&prose::line(said.unwrap_or(&text)), 300);
        let is_busy = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
        Err(Setback {
            status: Some(status),
            reason: format!("{}: {said}", status.as_u16()),
            wait,
            // An empty account is reported as a rate limit, which no wait lifts.
            is_passing: is_busy && body["error"]["code"] != "insufficient_quota",
        })
    }

    fn give_up(&self, setback: Setback) -> Result<Delivery> {
        let Setback { status, reason, .. } = setback;
        let address = self.model.address();
        let remedy = match status.map(|status| status.as_u16()) {
            // Local servers answer 500 when they cannot parse what their model wrote.
            Some(400 | 413 | 422 | 500) => return Ok(Delivery::Refused(reason)),
            Some(401 | 403) => "check the key; another URL gets one only through --key-env",
            Some(200..=399 | 404 | 405) => "check --provider, --provider-url and --model",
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

impl Setback {
    fn silence(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        Self {
            status: None,
            reason: cause.map_or_else(|| error.to_string(), ToString::to_string),
            wait: None,
            is_passing: true,
        }
    }
}

fn headers(provider: Provider, key: Option<&str>) -> Result<HeaderMap, Diagnostic> {
    let mut headers = HeaderMap::new();
    let (name, scheme) = match provider {
        Provider::Openai => (AUTHORIZATION, "Bearer "),
        Provider::Anthropic => {
            let version = HeaderValue::from_static(anthropic::VERSION);
            headers.insert("anthropic-version", version);
            (HeaderName::from_static("x-api-key"), "")
        }
    };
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
    let seconds = |name, unit: f64| {
        let number: f64 = text(name)?.parse().ok()?;
        Duration::try_from_secs_f64(number * unit).ok()
    };
    let date = || httpdate::parse_http_date(text("retry-after")?).ok();
    (seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)))
        .or_else(|| date()?.duration_since(SystemTime::now()).ok())
}
