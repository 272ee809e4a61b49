//! From the arguments of a call to a request that the policy can judge.

use serde_json::{Map, Value};

use super::{Invocation, Stop};
use crate::call::arguments::{self, Author, Checked};
use crate::call::related::Lookalike;
use crate::model::catalog::{Entry, Extras, Target};
use crate::model::surface::{Argument, Operation, Place};
use crate::request::read_uploads;
use crate::{Call, Code, Effect, Failure, Request};

/// A call that has passed validation and the request hook.
pub(super) struct Prepared<'a> {
    pub target: Target<'a>,
    pub checked: Checked,
    pub request: Request,
    /// Other actions for which the API may take the request, and whose hooks apply too.
    pub lookalikes: Vec<&'a Entry>,
}

impl Prepared<'_> {
    pub fn repeat_token(&self) -> Option<&str> {
        self.checked.extras.repeat_token.as_deref()
    }

    /// This call in its plainest form.
    pub fn call(&self, repeat_token: Option<String>) -> Call {
        self.target.call(self.given(), &Extras { repeat_token, ..self.checked.extras.clone() })
    }

    /// The arguments that would make this request again.
    pub fn given(&self) -> Map<String, Value> {
        let mut given = self.checked.given.clone();
        crate::request::restore_spellings(&mut given, &self.request.spellings);
        given
    }
}

impl<'a> Invocation<'a> {
    pub(super) async fn prepare(
        &mut self,
        target: Target<'a>,
        given: Map<String, Value>,
    ) -> Result<Prepared<'a>, Stop> {
        let mut prepared = self.validate(target, given).await?;
        if target.operation.prior_reads().next().is_some() && !self.options.dry_run {
            Box::pin(self.read_first(&mut prepared)).await?;
        }
        Ok(self.run_request_hooks(prepared).await?)
    }

    /// As `prepare`, for arguments that need no read to complete them.
    pub(super) async fn prepare_as_given(
        &mut self,
        target: Target<'a>,
        given: Map<String, Value>,
    ) -> Result<Prepared<'a>, Failure> {
        let prepared = self.validate(target, given).await?;
        self.run_request_hooks(prepared).await
    }

    pub(super) async fn validate(
        &mut self,
        target: Target<'a>,
        given: Map<String, Value>,
    ) -> Result<Prepared<'a>, Failure> {
        self.record.concerns(&target);
        // What no arguments could make allowed shows no schema and runs no hook.
        self.check_policy(&target, None)?;
        let spellings = crate::request::spellings(&given);
        let is_from_a_program =
            self.context.step.is_some() || self.context.depth > 0 || self.is_prior_read;
        let author = if is_from_a_program { Author::Program } else { Author::Caller };
        let checked = arguments::check(&target, given, author, &|entry| self.grants.shows(entry))?;
        let mut arguments = arguments::bind(target.operation, checked.given.clone())?;
        if author == Author::Caller {
            arguments::decode_escapes(target.operation, &mut arguments);
        }
        read_uploads(target.operation, &mut arguments, &self.engine.upload_folders).await?;
        let request = Request { spellings, arguments, ..Request::default() };
        Ok(Prepared { target, checked, request, lookalikes: Vec::new() })
    }

    async fn run_request_hooks(&mut self, mut call: Prepared<'a>) -> Result<Prepared<'a>, Failure> {
        self.engine.hooks.request(call.target.entry, &mut call.request, self.context).await?;
        call.lookalikes = self.check_lookalikes(&call.target, &call.request)?;
        for entry in &call.lookalikes {
            self.engine.hooks.request(entry, &mut call.request.clone(), self.context).await?;
        }
        Ok(call)
    }

    /// Lets a request pass for another operation only where that would change nothing, and
    /// returns the actions of those.
    fn check_lookalikes(
        &mut self,
        own: &Target<'a>,
        request: &Request,
    ) -> Result<Vec<&'a Entry>, Failure> {
        if self.engine.hooks.is_hand_written(own.entry) {
            return Ok(Vec::new());
        }
        let (mut passed, mut referral) = (Vec::new(), None);
        for Lookalike { target, is_exact } in self.engine.routes.lookalikes(own, request) {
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
    let values = |it: &Argument| {
        let schema = it.id_schema.as_deref().unwrap_or(&it.schema);
        [&schema["enum"], &schema["items"]["enum"]].map(Clone::clone)
    };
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
