//! The policy's step of a call.

use serde_json::{Map, Value};

use super::{Invocation, Prepared, Stop};
use crate::Failure;
use crate::call::policy::{Confirmation, Permission};
use crate::model::catalog::Target;
use crate::model::surface::Step;

pub(super) const CONFIRMED: &str = "confirmed";

impl Invocation<'_> {
    /// Passes if the policy allows the call, and a person has consented where it asks for that.
    pub(super) async fn authorise(
        &mut self,
        target: &Target<'_>,
        arguments: &Map<String, Value>,
        repeat_token: Option<&str>,
    ) -> Result<(), Stop> {
        match self.check_policy(target, Some(arguments))? {
            Permission::Confirm(reason) if !self.is_confirmed => {
                let (caller, steps) = (&self.context.caller, &[]);
                let asked = Confirmation { target, caller, arguments, repeat_token, reason, steps };
                self.seek_consent(asked).await
            }
            _ => Ok(()),
        }
    }

    /// Passes if a person has consented to a call, and to its `steps` if it is a job.
    pub(super) async fn confirm(
        &mut self,
        call: &Prepared<'_>,
        steps: &[Step],
        reason: Option<String>,
    ) -> Result<(), Stop> {
        let (target, caller) = (&call.target, &self.context.caller);
        let (arguments, repeat_token) = (&call.request.arguments, call.repeat_token());
        let asked = Confirmation { target, caller, arguments, repeat_token, reason, steps };
        self.seek_consent(asked).await
    }

    async fn seek_consent(&mut self, asked: Confirmation<'_>) -> Result<(), Stop> {
        let (decision, result) = match asked.seek(&self.options.consent, &self.engine.store).await {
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
