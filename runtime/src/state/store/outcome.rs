//! How an attempt ended, and the columns in which that is kept.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::seal::Seal;
use crate::model::reply::Reply;
use crate::{Call, Code, Failure};

/// A larger reply is not kept; its entry is.
const LARGEST_REPLY: usize = 8 << 20;
/// The detail of a row whose real detail and body are sealed. Whoever cannot open them, as a
/// server from before seals cannot, reads it as a failure, or as a reply that was not kept.
const SEALED: &str = r#"{"code":"unavailable","message":"No clear answer is on record."}"#;

#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum State {
    InFlight,
    /// The reply is missing if it was too large, or if an operator settled the entry.
    Done(Option<Reply>),
    /// The failure is missing if the sender died.
    Unknown(Option<Failure>),
    /// A job, with the checkpoint from which it goes on.
    Unfinished(Bytes),
    /// The key is free.
    Refused(Failure),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub(super) state: String,
    pub(super) lifetime: Duration,
    pub(super) status: u16,
    /// One line of JSON: a reply's headers, or a [`StoredFailure`].
    pub(super) detail: String,
    pub(super) body: Bytes,
}

#[derive(Serialize, Deserialize)]
struct StoredFailure {
    code: Code,
    message: String,
    retry_after: Option<Duration>,
    next: Option<Box<Call>>,
}

impl Outcome {
    pub fn done(reply: Option<&Reply>, lifetime: Duration) -> Self {
        let reply = reply.filter(|reply| reply.body.len() <= LARGEST_REPLY);
        Self {
            state: "done".into(),
            lifetime,
            status: reply.map_or(0, |reply| reply.status),
            detail: reply.map(|reply| json(&reply.headers)).unwrap_or_default(),
            body: reply.map(|reply| reply.body.clone()).unwrap_or_default(),
        }
    }

    pub fn unfinished(checkpoint: Bytes, lifetime: Duration) -> Self {
        Self { state: "unfinished".into(), lifetime, body: checkpoint, ..Self::default() }
    }

    pub fn unknown(failure: &Failure) -> Self {
        Self { state: "unknown".into(), ..Self::refused(None, failure) }
    }

    /// The status is missing if nothing was sent.
    pub fn refused(status: Option<u16>, failure: &Failure) -> Self {
        let Failure { code, message, retry_after, next, .. } = failure.clone();
        Self {
            state: "refused".into(),
            status: status.unwrap_or(0),
            detail: json(&StoredFailure { code, message, retry_after, next }),
            ..Self::default()
        }
    }

    pub fn sealed(self, seal: &Seal) -> Self {
        let body = seal.close(&[self.detail.as_bytes(), b"\n", &self.body]);
        Self { detail: SEALED.into(), body, ..self }
    }

    /// Undoes [`Self::sealed`]. False if that took another seal.
    pub(super) fn open(&mut self, seal: &Seal) -> bool {
        if self.detail != SEALED {
            return true;
        }
        let Some(opened) = seal.open(&self.body) else { return false };
        let line = opened.split(|byte| *byte == b'\n').next().unwrap_or_default();
        self.detail = String::from_utf8_lossy(line).into();
        self.body = opened.slice(opened.len().min(line.len() + 1)..);
        true
    }

    pub(super) fn into_state(self, is_leased: bool) -> State {
        let Self { state, status, detail, body, .. } = self;
        let failure = || {
            let StoredFailure { code, message, retry_after, next } =
                serde_json::from_str(&detail).ok()?;
            Some(Failure { retry_after, next, ..Failure::new(code, message) })
        };
        match state.as_str() {
            "pending" if is_leased => State::InFlight,
            "done" => {
                let headers = serde_json::from_str(&detail).ok();
                State::Done(headers.map(|headers| Reply { status, headers, body }))
            }
            "unfinished" => State::Unfinished(body),
            "refused" => State::Refused(
                failure().unwrap_or_else(|| Failure::new(Code::Unavailable, "It had no effect.")),
            ),
            // A lease that ran out, and any state that a newer server may have added.
            _ => State::Unknown(failure()),
        }
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
