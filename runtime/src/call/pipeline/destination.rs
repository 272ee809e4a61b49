//! Judges a request by the operation that the API may take it for.

use super::Passage;
use crate::call::routing::{Lookalike, lookalikes};
use crate::model::catalog::{Entry, Target};
use crate::model::surface::{Argument, Operation, Place};
use crate::{Code, Effect, Failure, Request};

impl<'a> Passage<'a> {
    /// Lets a request pass for another operation only where that would change nothing, and
    /// returns the actions of those, whose hooks apply too.
    pub(super) fn check_destination(
        &mut self,
        own: &Target<'a>,
        request: &Request,
    ) -> Result<Vec<&'a Entry>, Failure> {
        if self.engine.hooks.is_hand_written(own.entry) {
            return Ok(Vec::new());
        }
        let (mut passed, mut referral) = (Vec::new(), None);
        for Lookalike { target, is_exact } in lookalikes(own, request) {
            let Some(other) = target.filter(|other| self.grants.shows_operation(other)) else {
                self.record.decision = "deny";
                let message = "With these values the API may take the request for another \
                    operation, which is not granted. Nothing was sent. Retrying will not help, \
                    with this tool or another; tell the user.";
                return Err(Failure::new(Code::Forbidden, message));
            };
            let effect = own.operation.effect;
            // Whoever deletes the note `all` hardly means to delete all notes.
            let is_harmless = other.operation.effect == effect
                && (effect == Effect::Read || !is_exact)
                && self.grants.is_free(&other)
                && is_as_confined(own.operation, other.operation);
            passed.extend((other.entry.index != own.entry.index).then_some(other.entry));
            referral = referral.or((!is_harmless).then_some(other));
        }
        referral.map_or(Ok(passed), |other| {
            Err(Failure::invalid(format!(
                "Nothing was sent. With these values the API may take the request for `{}`, \
                 which is the action `{}`. Call that if it is what you mean.",
                other.operation.endpoint,
                other.name()
            )))
        })
    }
}

/// Whether a call of `own` keeps to all that the map has laid down for `other`.
fn is_as_confined(own: &Operation, other: &Operation) -> bool {
    let values =
        |it: &Argument| [&it.schema["enum"], &it.schema["items"]["enum"]].map(Clone::clone);
    let is_kept = |theirs: &Argument| {
        let is_listed = values(theirs).iter().any(|it| !it.is_null());
        match own.arguments.iter().find(|ours| ours.wire.key() == theirs.wire.key()) {
            Some(ours) if theirs.is_open() => !is_listed || values(ours) == values(theirs),
            Some(ours) => ours.binding == theirs.binding,
            None => theirs.is_open() && !(is_listed && theirs.wire.place == Place::Path),
        }
    };
    other.arguments.iter().all(is_kept) && other.guards.iter().all(|it| own.guards.contains(it))
}
