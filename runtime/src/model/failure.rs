//! Errors as a model reads them: what is true, whether to try again, and what to call next.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoStaticStr;

use crate::Call;

/// Ends the message of an invalid call whose mistakes were all evident.
pub(crate) const IS_CORRECTED: &str = " `next` is the corrected call.";

/// The kind of a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The call does not fit its action.
    InvalidArguments,
    /// The API does not know who is asking.
    Unauthenticated,
    /// The API or the policy does not allow the call.
    Forbidden,
    /// What the call names does not exist.
    NotFound,
    /// The call is at odds with the present state.
    Conflict,
    /// Any other refusal.
    Rejected,
    /// There have been too many calls. It may be retried.
    RateLimited,
    /// The API could not be reached, or is failing. It may be retried.
    Unavailable,
    /// The same write is still under way. It may be retried.
    InProgress,
    /// A write may or may not have taken effect.
    OutcomeUnknown,
    /// The same write was made before, and may have been undone since.
    PossibleDuplicate,
    /// The policy wants a person's consent.
    ConfirmationRequired,
}

impl Code {
    /// The code as a result spells it.
    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether the same call may succeed later.
    pub(crate) fn is_retryable(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable | Self::InProgress)
    }
}

/// A call that did not succeed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) next: Option<Box<Call>>,
    pub(crate) repeat: Option<Box<Call>>,
    /// What the envelope says of the steps or items that took effect.
    pub(crate) effects: Option<Box<Map<String, Value>>>,
}

impl Failure {
    /// The model reads `message`, so it should say what is true and what to do about it. It is cut
    /// to keep the whole error under 2,000 bytes.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message, retry_after: None, next: None, repeat: None, effects: None }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, message)
    }

    /// The failure of a step or an item as that of its whole call. A corrected call would run that
    /// part alone, so none is offered.
    pub(crate) fn in_part(mut self, part: &str) -> Self {
        if self.code == Code::InvalidArguments {
            self.next = None;
            self.message = self.message.replace(IS_CORRECTED, "");
        }
        Self { message: format!("In {part}: {}", self.message), ..self }
    }

    /// Offers the call that leads on from here.
    #[must_use]
    pub fn with_next(mut self, next: Call) -> Self {
        self.next = Some(Box::new(next));
        self
    }

    /// Says how long to wait before trying again.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.retry_after = Some(wait);
        self
    }

    /// Its kind.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What the model is told.
    pub fn message(&self) -> &str {
        &self.message
    }
}
