//! What the history of a key means for one more call.

use crate::state::store::Entry;
use crate::{Code, Failure};

#[derive(Debug, PartialEq)]
pub(super) enum Decision<'a> {
    /// Make a new attempt, which repeats the one with this id on purpose if it is not empty.
    Attempt { repeats: &'a str },
    /// This attempt is the call's own, so its state is the answer.
    Follow(&'a Entry),
    /// The key belongs to another request.
    Conflict,
}

/// `history` is newest first, `request` is the digest of the call's request, and `awaited` the
/// attempt that the call has found in flight.
pub(super) fn decide<'a>(
    history: &'a [Entry],
    request: &str,
    token: Option<&str>,
    awaited: Option<&str>,
) -> Decision<'a> {
    let with_id = |id: Option<&str>| history.iter().find(|entry| id == Some(&entry.attempt.id));
    let token = token.filter(|token| !token.is_empty());
    let made_with_token = (history.iter()).find(|entry| token == Some(&entry.attempt.repeats));

    if history.iter().any(|entry| entry.request != request) {
        Decision::Conflict
    } else if let Some(own) = with_id(awaited).or(made_with_token) {
        Decision::Follow(own)
    } else if let Some(issuer) = with_id(token) {
        Decision::Attempt { repeats: &issuer.attempt.id }
    } else {
        // The latest, since the tokens of earlier attempts have been used.
        (history.first()).map_or(Decision::Attempt { repeats: "" }, Decision::Follow)
    }
}

/// Whether the refusal of a request that was sent again under its key also speaks for the first
/// sending. It does not if the API refused it before looking at it, or objects to the key.
pub(super) fn refusal_settles(status: u16, failure: &Failure) -> bool {
    !matches!(status, 401 | 403 | 404 | 408..=410 | 412 | 423 | 425 | 429)
        && !matches!(failure.code, Code::Unauthenticated | Code::RateLimited)
        && !failure.message.to_ascii_lowercase().contains("idempoten")
}
