//! The policy's step of a call.

use serde_json::{Map, Value};

use super::{Invocation, Stop};
use crate::Failure;
use crate::call::policy::{Confirmation, Permission};
use crate::model::catalog::Target;

pub(super) const CONFIRMED: &str = "confirmed";

impl Invocation<'_> {
    /// Passes if the policy allows the call, and a person has consented where it asks for that.
    pub(super) async fn authorise(
        &mut self,
        target: &Target<'_>,
        arguments: &Map<String, Value>,
        repeat_token: Option<&str>,
    ) -> Result<(), Stop> {
        let Permission::Confirm(reason) = self.check_policy(target, Some(arguments))? else {
            return Ok(());
        };
        self.confirm_request(target, arguments, repeat_token, reason).await
    }

    pub(super) async fn confirm_request(
        &mut self,
        target: &Target<'_>,
        arguments: &Map<String, Value>,
        repeat_token: Option<&str>,
        reason: Option<String>,
    ) -> Result<(), Stop> {
        if self.is_confirmed {
            return Ok(());
        }
        let caller = &self.context.caller;
        let steps = &[];
        self.confirm(Confirmation { target, caller, arguments, repeat_token, reason, steps }).await
    }

    /// Passes if a person has consented.
    pub(super) async fn confirm(&mut self, confirmation: Confirmation<'_>) -> Result<(), Stop> {
        let (decision, result) =
            match confirmation.seek(&self.options.consent, &self.engine.store).await {
                Ok(None) => (CONFIRMED, Ok(())),
                Ok(Some(question)) => ("ask", Err(Stop::Ask(question))),
                Err(failure) => ("unconfirmed", Err(failure.into())),
            };
        self.record.decision = decision;
        result
    }

    /// Asks the policy, and records a decision if it has made one.
    pub(super) fn check_policy(
        &mut self,
        target: &Target,
        arguments: Option<&Map<String, Value>>,
    ) -> Result<Permission, Failure> {
        let permission = self.grants.check(target, arguments);
        match (&permission, arguments) {
            (Err(_), _) => self.record.decision = "deny",
            (Ok(_), Some(_)) if self.is_confirmed => self.record.decision = CONFIRMED,
            (Ok(_), Some(_)) => self.record.decision = "allow",
            (Ok(_), None) => {}
        }
        permission
    }
}
