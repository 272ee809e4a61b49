//! A person's consent to one call: bound to its caller and arguments, and good once.
//!
//! The question and its answer travel in the protocol's elicitation, which the host handles. No
//! argument of a tool bears on it, so a model cannot consent for itself.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::hmac;
use serde_json::{Map, Value, json};

use super::rules::in_brackets;
use crate::call::arguments::pinned_from_environment;
use crate::common::ids::random_id;
use crate::common::time::since_epoch;
use crate::common::words::clip;
use crate::model::catalog::Target;
use crate::model::surface::{Operation, Step};
use crate::state::store::{Store, StoreError};
use crate::{Caller, Code, Failure};

/// What the client has brought, or can bring, by way of consent.
#[derive(Clone, Debug, Default)]
pub(crate) enum Consent {
    /// It cannot put a question to a person.
    #[default]
    Unobtainable,
    Obtainable,
    /// It has put the question that `ticket` came with.
    Sought {
        ticket: String,
        decision: Decision,
    },
    /// A person has consented to the job that the request is part of.
    Given,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decision {
    Approved,
    Declined,
    Dismissed,
}

#[derive(Debug)]
pub(crate) struct Question {
    pub message: String,
    /// Comes back with the answer.
    pub ticket: String,
}

impl Question {
    /// How long a person has to answer.
    pub const LIFETIME: Duration = Duration::from_secs(600);
}

/// What a person is asked to consent to.
pub(crate) struct Confirmation<'a> {
    pub target: &'a Target<'a>,
    pub caller: &'a Caller,
    pub arguments: &'a Map<String, Value>,
    pub repeat_token: Option<&'a str>,
    pub reason: Option<String>,
    /// Those of a job, which the consent covers.
    pub steps: &'a [Step],
}

impl Confirmation<'_> {
    /// None once consent is given, or else the question to ask.
    pub async fn seek(
        &self,
        consent: &Consent,
        store: &Store,
    ) -> Result<Option<Question>, Failure> {
        if let Consent::Given = consent {
            return Ok(None);
        }
        if let Consent::Unobtainable = consent {
            return Err(self.unconfirmed(
                "this client cannot ask for it. No argument can stand in for it and \
                 retrying will not help; tell the user",
            ));
        }
        let key = hmac::Key::new(hmac::HMAC_SHA256, &store.secret().await.map_err(unavailable)?);
        if let Consent::Sought { ticket, decision } = consent
            && let Some(nonce) = self.verify(&key, ticket)
            && (store.spend_nonce(nonce, 2 * Question::LIFETIME).await).map_err(unavailable)?
        {
            return match decision {
                Decision::Approved => Ok(None),
                Decision::Declined => Err(Failure::new(
                    Code::Forbidden,
                    "The user declined this call, so nothing was sent. Do not try it \
                     again unless they ask.",
                )),
                Decision::Dismissed => {
                    Err(self.unconfirmed("none was given. Ask the user whether they want it"))
                }
            };
        }
        Ok(Some(Question { message: self.wording(), ticket: self.issue(&key) }))
    }

    /// A ticket is `expiry.nonce.signature`.
    fn issue(&self, key: &hmac::Key) -> String {
        let expiry = now().saturating_add(Question::LIFETIME.as_secs());
        let head = format!("{expiry}.{}", random_id());
        let signature = hmac::sign(key, self.signed_text(&head).as_bytes());
        format!("{head}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    /// The nonce of a ticket that was issued for this very call and has not expired.
    fn verify<'t>(&self, key: &hmac::Key, ticket: &'t str) -> Option<&'t str> {
        let (head, signature) = ticket.rsplit_once('.')?;
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
        hmac::verify(key, self.signed_text(head).as_bytes(), &signature).ok()?;
        let (expiry, nonce) = head.split_once('.')?;
        (expiry.parse::<u64>().ok()? >= now()).then_some(nonce)
    }

    fn signed_text(&self, head: &str) -> String {
        let (caller, target) = (self.caller, self.target);
        let mut facts = json!([
            "confirmation/1",
            head,
            [caller.issuer, caller.subject],
            [target.catalog.service.name, target.operation.endpoint],
            self.arguments,
            self.repeat_token,
        ]);
        facts.sort_all_objects();
        facts.to_string()
    }

    /// Values are shown as JSON, so that none can pass for a line of the question.
    fn wording(&self) -> String {
        let Target { catalog, entry, operation, .. } = self.target;
        let (action, api) = (catalog.full_name(entry), &catalog.service.title);
        let Operation { effect, endpoint, .. } = operation;
        let mut lines =
            vec![format!("Allow {action} on {api}? It will {effect} data ({endpoint}).")];
        lines.extend(self.reason.clone());
        for Step { name, operation, for_each, .. } in self.steps {
            let times = if for_each.is_some() { ", for each of a list" } else { "" };
            let Operation { effect, endpoint, .. } = operation;
            lines.push(format!("Step {name}: {effect} ({endpoint}{times})"));
        }
        for (name, value) in self.arguments {
            lines.push(match pinned_from_environment(operation).any(|secret| secret == name) {
                true => format!("{name}: (set by the operator)"),
                false => format!("{name}: {}", clip(&value.to_string(), 1000)),
            });
        }
        if self.repeat_token.is_some() {
            lines.push("The call asks to repeat an earlier one.".into());
        }
        lines.join("\n")
    }

    fn unconfirmed(&self, why: &str) -> Failure {
        let name = self.target.catalog.full_name(self.target.entry);
        let reason = in_brackets(self.reason.as_deref());
        let message =
            format!("Nothing was sent: `{name}` needs a person's confirmation{reason}, and {why}.");
        Failure::new(Code::ConfirmationRequired, message)
    }
}

fn unavailable(error: StoreError) -> Failure {
    let message = format!(
        "Nothing was sent: the call needs a confirmation, which cannot be recorded now ({error})."
    );
    Failure::new(Code::Unavailable, message)
}

fn now() -> u64 {
    since_epoch().as_secs()
}
