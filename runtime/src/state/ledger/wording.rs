//! What the ledger tells a model.

use std::time::Duration;

use serde_json::json;

use super::doubt::Doubt;
use super::intent::META_KEY;
use crate::common::words::shortened;
use crate::model::reply::Reply;
use crate::state::store::{Entry, State, StoreError};
use crate::{Code, Failure};

const LONGEST_QUOTE: usize = 500;

pub(super) fn replayed(age: Duration) -> String {
    format!("Nothing was sent: this is the result of the same write, made {} ago.", span(age))
}

pub(super) fn possible_duplicate(doubt: &Doubt, age: Duration) -> Failure {
    let doubt = match doubt {
        Doubt::OtherKey => "under another API key, or with other digits in a long decimal".into(),
        Doubt::NotKept => "the record of it can no longer be read".into(),
        Doubt::Question => "if it only asks something, that answer may be out of date".into(),
        Doubt::Renamed => "a read shows that what it made has another name now".into(),
        Doubt::Gone | Doubt::Deleted => "a read shows that what it made is no longer there".into(),
        Doubt::Unreadable => "the read that would show whether it still holds failed".into(),
        Doubt::Overruled => "a later write to the same path may have overruled it".into(),
        Doubt::Aged => "it may have been changed since".into(),
        Doubt::ManyChanges => "you have made many changes since".into(),
        Doubt::Changed(resource) => {
            let path = shortened(&resource.replace(['{', '}'], ""), LONGEST_QUOTE);
            format!("you have since changed {path}, which may have undone it")
        }
    };
    let message = format!(
        "Not sent. This same write succeeded {} ago, but {doubt}. If this was only a retry, there \
         is nothing to do. To make it again, send `repeat`.",
        span(age)
    );
    Failure::new(Code::PossibleDuplicate, message)
}

pub(super) fn unknown(cause: Option<&Failure>) -> Failure {
    let cause = cause.map_or_else(
        || "The server that sent it stopped before an answer was recorded.".into(),
        |failure| sentence(&failure.message),
    );
    let message = format!(
        "This write was sent, and may or may not have taken effect. {cause} Read the current state \
         to find out, and send `repeat` only if the write did not happen."
    );
    Failure::new(Code::OutcomeUnknown, message)
}

pub(super) fn unknown_under_another_key() -> Failure {
    unknown(Some(&Failure::new(Code::Unavailable, "It got no clear answer, under another API key")))
}

pub(super) fn unclear_but_harmless(mut cause: Failure) -> Failure {
    cause.code = Code::Unavailable;
    cause.message = format!(
        "{} This may or may not have taken effect, and is safe to send again.",
        sentence(&cause.message)
    );
    cause
}

pub(super) fn in_progress() -> Failure {
    let message = "This same write is still in flight. Send the same call again for its outcome; \
                   it will not be made twice.";
    Failure::new(Code::InProgress, message).with_retry_after(Duration::from_secs(1))
}

pub(super) fn conflict() -> Failure {
    let message = format!(
        "Not sent. The `{META_KEY}` of this call was already used with other arguments. Give each \
         write a key of its own."
    );
    Failure::new(Code::Conflict, message)
}

pub(super) fn store_failed(error: StoreError) -> Failure {
    let message = format!(
        "This call sent nothing, because every write is recorded first, and {error}. Reads still \
         work. If this lasts, tell the server's operator."
    );
    Failure::new(Code::Unavailable, message).with_retry_after(Duration::from_secs(2))
}

/// Adds to the refusal of a convergent write that its `earlier` sending may be the cause.
pub(super) fn sent_earlier(mut failure: Failure, earlier: &Entry, is_gone: bool) -> Failure {
    let age = span(earlier.age);
    let opening = match earlier.state {
        State::Done(_) if is_gone => {
            format!("You deleted this earlier, {age} ago, so there is nothing left to do.")
        }
        State::Done(_) => format!("This same write succeeded {age} ago, which may be the cause."),
        _ => format!("This same write got no clear answer {age} ago, and may have taken effect."),
    };
    failure.message = format!("{opening} {}", failure.message);
    failure
}

pub(super) fn never_left() -> Failure {
    Failure::new(Code::Unavailable, "The write was not sent. Try it again.")
}

/// Stands in for a reply that the ledger does not have.
pub(super) fn missing_reply() -> Reply {
    Reply::json(200, &json!({"note": "This write succeeded, but its reply was not kept."}))
}

/// A length of time, roughly.
pub(super) fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", shortened(text, LONGEST_QUOTE).trim_end_matches('.'))
}
