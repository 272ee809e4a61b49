//! Takes a request to the API or to a hand-written tool, through the ledger if it writes.

use serde_json::Value;

use super::{Invocation, Prepared, Stop};
use crate::api::{MASK, Sending};
use crate::call::arguments::pinned_from_environment;
use crate::model::reply::{Delivery, Reply};
use crate::model::surface::Operation;
use crate::request::{self, Encoded, Uploads};
use crate::state::ledger::{Intent, StepRole, Verdict};
use crate::{Code, Context, Effect, Failure, Request};

/// What carries a request out.
enum Recipient {
    Api(Box<Encoded>, Uploads),
    HandWritten,
}

impl Invocation<'_> {
    pub(super) async fn send(&self, prepared: &Prepared<'_>) -> Result<Verdict, Stop> {
        let Prepared { target, request, .. } = prepared;
        let recipient = if self.engine.hooks.is_hand_written(target.entry) {
            Recipient::HandWritten
        } else {
            let (encoded, uploads) = self.encode(target.operation, request).await?;
            Recipient::Api(Box::new(encoded), uploads)
        };
        match target.operation.effect {
            Effect::Read => self.read(prepared, &recipient).await,
            _ => Ok(self.write(prepared, &recipient).await?),
        }
    }

    /// The request as it would be sent, without the values that are the operator's.
    pub(super) async fn preview(&mut self, prepared: &Prepared<'_>) -> Result<Value, Failure> {
        let (operation, mut request) = (prepared.target.operation, prepared.request.clone());
        self.check_policy(&prepared.target, Some(&request.arguments))?;
        for name in pinned_from_environment(operation) {
            request.arguments.get_mut(name).into_iter().for_each(mask);
        }
        let (encoded, _) = self.encode(operation, &request).await?;
        let mut preview = self.engine.upstream.preview(operation, encoded, &self.context.caller)?;
        let reads: Vec<_> = operation.prior_reads().map(|it| it.operation.to_string()).collect();
        if !reads.is_empty() {
            preview["completed_by"] = reads.into();
        }
        Ok(preview)
    }

    async fn encode(
        &self,
        operation: &Operation,
        request: &Request,
    ) -> Result<(Encoded, Uploads), Failure> {
        let uploads = Uploads::read(operation, request, &self.engine.upload_folders).await?;
        Ok((request::encode(operation, request, &uploads)?, uploads))
    }

    async fn read(&self, prepared: &Prepared<'_>, to: &Recipient) -> Result<Verdict, Stop> {
        let sending = self.deliver(prepared, to, self.context, Sending::REPEATABLE);
        let delivery = self.options.cancel.run_until_cancelled(sending).await;
        Ok(match delivery.ok_or(Stop::Cancelled)? {
            Delivery::Done(reply) => Verdict::Done(reply),
            Delivery::Refused { failure, .. }
            | Delivery::NotSent(failure)
            | Delivery::Unclear(failure) => Verdict::Failed(failure),
        })
    }

    async fn write(&self, prepared: &Prepared<'_>, to: &Recipient) -> Result<Verdict, Failure> {
        let (engine, Prepared { target, request, .. }) = (self.engine, prepared);
        let (base_url, arguments) = match to {
            Recipient::Api(_, uploads) => {
                (engine.upstream.base_url(target.operation)?, uploads.identify(request))
            }
            Recipient::HandWritten => (engine.hand_written_base.clone(), request.arguments.clone()),
        };
        let intent = Intent {
            owner: &self.owner(),
            account: &engine.upstream.private_account(&self.context.caller),
            base_url: &base_url,
            operation: target.operation,
            request,
            arguments: &arguments,
            repeat_token: prepared.repeat_token(),
            explicit_key: self.options.key.as_deref(),
            job: &self.context.job,
            step: self.options.step,
        };
        let is_repeatable = intent.is_harmless_to_repeat();
        let mut context = self.context.clone();
        // The writes that a hand-written tool makes belong to this one, and repeat when it does.
        if let Recipient::HandWritten = to {
            let is_repeat = engine.ledger.is_deliberate_repeat(&intent).await;
            let token = intent.repeat_token.filter(|_| is_repeat);
            context.repetition = token.or(intent.explicit_key).map(str::to_owned);
            if context.job.is_empty() && !is_repeatable {
                context.job = intent.key();
            }
        }
        let send = |key| self.deliver(prepared, to, &context, Sending { key, is_repeatable });
        let item = |reply: &Reply| self.item(prepared, intent, reply);
        Ok(match intent.step {
            None | Some(StepRole::Make) => engine.ledger.write(intent, send, &item).await,
            Some(_) => Box::pin(engine.ledger.recheck_step(intent, &item)).await,
        })
    }

    async fn deliver(
        &self,
        prepared: &Prepared<'_>,
        to: &Recipient,
        context: &Context,
        sending: Sending,
    ) -> Delivery {
        let (engine, target) = (self.engine, prepared.target);
        if let Recipient::Api(encoded, _) = to {
            return engine.upstream.send(target.operation, encoded, &context.caller, sending).await;
        }
        let running =
            engine.hooks.run_tool(target.entry, prepared.request.clone(), context.clone());
        // The ledger's lease counts on every attempt ending within the timeout.
        let Ok(result) = tokio::time::timeout(engine.timeout, running).await else {
            let message = "The tool did not finish in time.";
            return Delivery::Unclear(Failure::new(Code::Unavailable, message));
        };
        match result {
            Ok(data) => Delivery::Done(Reply::json(200, &data)),
            Err(failure) if failure.code != Code::OutcomeUnknown => Delivery::NotSent(failure),
            Err(failure) if target.operation.effect == Effect::Read => {
                Delivery::NotSent(Failure { code: Code::Rejected, ..failure })
            }
            Err(failure) => Delivery::Unclear(failure),
        }
    }
}

/// Keeps the shape of a value, which decides its form on the wire.
fn mask(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(members) => members.values_mut().for_each(mask),
        _ => *value = MASK.into(),
    }
}
