//! How a call ends, and the envelopes in which results and errors reach a model.

use serde_json::{Value, json};

use crate::call::policy::Question;
use crate::common::json::size;
use crate::common::words::clip;
use crate::model::surface::REPEAT_TOKEN;
use crate::result::{Media, Page};
use crate::{Call, Failure};

/// Every error is shorter than this.
const ERROR_BYTES: usize = 2000;
/// The part of a message that the calls beside it cannot displace.
const MESSAGE_KEPT: usize = 700;

/// The result of a call.
#[derive(Debug)]
pub(crate) struct Answer {
    pub envelope: Value,
    /// The envelope as compact JSON.
    pub text: String,
    pub media: Option<Media>,
}

impl From<Page> for Answer {
    fn from(page: Page) -> Self {
        Self { text: page.envelope.to_string(), envelope: page.envelope, media: page.media }
    }
}

/// Why a call has no result.
#[derive(Debug)]
pub(crate) enum Stop {
    Failed(Failure),
    /// It waits for a person's consent.
    Ask(Question),
    UnknownTool,
    Cancelled,
    /// The server itself went wrong.
    Fault,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// Calls are never cut: one that does not fit is left out, and the message says what to do instead.
pub(crate) fn error_envelope(failure: &Failure) -> Value {
    let mut envelope = json!({"error": failure.code, "retryable": failure.code.is_retryable()});
    if let Some(wait) = failure.retry_after {
        envelope["retry_after_ms"] = u64::try_from(wait.as_millis()).unwrap_or(u64::MAX).into();
    }
    for (key, value) in failure.effects.iter().flat_map(|members| members.iter()) {
        envelope[key] = value.clone();
    }
    envelope["message"] = clip(&failure.message, MESSAGE_KEPT).into();
    let mut ending = String::new();
    if let Some(next) = &failure.next
        && !add_if_room(&mut envelope, "next", next)
    {
        ending += " (`next` was too long to include.)";
    }
    if let Some(repeat) = &failure.repeat
        && !add_if_room(&mut envelope, "repeat", repeat)
    {
        let token = repeat.arguments.get(REPEAT_TOKEN).unwrap_or(&Value::Null);
        ending += &format!(
            " `repeat` is too long to show: it is this same call with {REPEAT_TOKEN} {token}."
        );
    }
    let mut room = ERROR_BYTES;
    loop {
        envelope["message"] = (clip(&failure.message, room) + &ending).into();
        match (size(&envelope) + 1).saturating_sub(ERROR_BYTES) {
            // An escape takes up to six bytes for one, so the excess may overstate the cut needed.
            excess @ 1.. if room > 0 => room = room.saturating_sub(excess.div_ceil(6)),
            _ => return envelope,
        }
    }
}

fn add_if_room(envelope: &mut Value, key: &str, call: &Call) -> bool {
    let call = json!(call);
    let fits = size(envelope) + size(&call) + 20 < ERROR_BYTES;
    if fits {
        envelope[key] = call;
    }
    fits
}
