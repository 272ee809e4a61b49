//! The last steps of a call: ledger, send, and the shaping of what came back.

use serde_json::{Map, Value, json};

use super::{Passage, Prepared, Stop};
use crate::api::{MASK, Sending};
use crate::call::arguments::pinned_from_environment;
use crate::common::words::clip;
use crate::model::catalog::Extras;
use crate::model::reply::{Delivery, Reply};
use crate::model::surface::Operation;
use crate::request::{self, Encoded, Uploads};
use crate::result::{Content, Page, View};
use crate::state::ledger::{Intent, Verdict};
use crate::{Call, Code, Context, Effect, Failure, Request};

/// How much of its first outcome a possible duplicate quotes.
const QUOTED_OUTCOME: usize = 500;

/// What carries a request out.
enum Carrier {
    Api(Box<Encoded>),
    HandWritten,
}

impl Passage<'_> {
    pub(super) async fn perform(&mut self, prepared: &Prepared<'_>) -> Result<Page, Stop> {
        let Prepared { target, request, .. } = prepared;
        let (engine, operation) = (self.engine, target.operation);
        if self.circumstances.dry_run {
            return Ok(json!({"data": self.preview(operation, request).await?}).into());
        }
        let (carrier, uploads) = if engine.hooks.is_hand_written(target.entry) {
            (Carrier::HandWritten, Uploads::default())
        } else {
            let (encoded, uploads) = self.encode(operation, request).await?;
            (Carrier::Api(Box::new(encoded)), uploads)
        };
        let verdict = match operation.effect {
            Effect::Read => self.read(prepared, &carrier).await?,
            _ => self.write(prepared, &carrier, &uploads).await?,
        };
        self.record.replayed = matches!(verdict, Verdict::Replayed { .. });
        Ok(self.conclude(prepared, verdict).await?)
    }

    async fn encode(
        &self,
        operation: &Operation,
        request: &Request,
    ) -> Result<(Encoded, Uploads), Failure> {
        let uploads = Uploads::read(operation, request, &self.engine.upload_folders).await?;
        Ok((request::encode(operation, request, &uploads)?, uploads))
    }

    /// The request as it would be sent, without the values that are the operator's.
    async fn preview(&self, operation: &Operation, request: &Request) -> Result<Value, Failure> {
        let mut request = request.clone();
        for name in pinned_from_environment(operation) {
            request.arguments.get_mut(name).into_iter().for_each(mask);
        }
        let (encoded, _) = self.encode(operation, &request).await?;
        self.engine.upstream.preview(operation, encoded, &self.context.caller)
    }

    async fn read(&self, prepared: &Prepared<'_>, carrier: &Carrier) -> Result<Verdict, Stop> {
        let sending = self.deliver(prepared, carrier, self.context, Sending::REPEATABLE);
        let delivery = self.circumstances.cancel.run_until_cancelled(sending).await;
        Ok(match delivery.ok_or(Stop::Cancelled)? {
            Delivery::Done(reply) => Verdict::Done(reply),
            Delivery::Refused { status, failure } => Verdict::Refused { status, failure },
            Delivery::NotSent(failure) | Delivery::Unclear(failure) => Verdict::Failed(failure),
        })
    }

    async fn write(
        &self,
        prepared: &Prepared<'_>,
        carrier: &Carrier,
        uploads: &Uploads,
    ) -> Result<Verdict, Failure> {
        let Prepared { target, checked, request, .. } = prepared;
        let (base_url, arguments) = match carrier {
            Carrier::Api(_) => {
                (self.engine.upstream.base_url(target.operation)?, uploads.identify(request))
            }
            Carrier::HandWritten => (self.engine.hand_written_base(), request.arguments.clone()),
        };
        let intent = Intent {
            owner: &self.owner(),
            account: &self.engine.upstream.private_account(&self.context.caller),
            base_url: &base_url,
            operation: target.operation,
            request,
            arguments: &arguments,
            repeat_token: checked.extras.repeat_token.as_deref(),
            explicit_key: self.circumstances.key.as_deref(),
            job: &self.context.job,
        };
        let is_repeatable = intent.converges();
        let mut context = self.context.clone();
        if matches!(carrier, Carrier::HandWritten) {
            let is_repeat = self.engine.ledger.is_deliberate_repeat(&intent).await;
            let token = intent.repeat_token.filter(|_| is_repeat);
            context.repetition = token.or(intent.explicit_key).map(str::to_owned);
            if context.job.is_empty() && !is_repeatable {
                context.job = intent.key();
            }
        }
        let send = |key| self.deliver(prepared, carrier, &context, Sending { key, is_repeatable });
        let item = |reply: &Reply| self.item(prepared, intent, reply);
        Ok(self.engine.ledger.write(intent, send, &item).await)
    }

    async fn deliver(
        &self,
        prepared: &Prepared<'_>,
        carrier: &Carrier,
        context: &Context,
        sending: Sending,
    ) -> Delivery {
        let (engine, target) = (self.engine, prepared.target);
        if let Carrier::Api(encoded) = carrier {
            let caller = &self.context.caller;
            return engine.upstream.send(target.operation, encoded, caller, sending).await;
        }
        // The ledger's lease counts on every attempt ending within the timeout.
        let running =
            engine.hooks.run_tool(target.entry, prepared.request.clone(), context.clone());
        match tokio::time::timeout(engine.timeout, running).await {
            Ok(Ok(data)) => Delivery::Done(Reply::json(200, &data)),
            Ok(Err(failure)) if failure.code != Code::OutcomeUnknown => Delivery::NotSent(failure),
            Ok(Err(failure)) if target.operation.effect == Effect::Read => {
                Delivery::NotSent(Failure { code: Code::Rejected, ..failure })
            }
            Ok(Err(failure)) => Delivery::Unclear(failure),
            Err(_) => Delivery::Unclear(Failure::new(
                Code::Unavailable,
                "The tool did not finish in time.",
            )),
        }
    }

    async fn conclude(&self, prepared: &Prepared<'_>, verdict: Verdict) -> Result<Page, Failure> {
        let (target, given) = (prepared.target, &prepared.checked.given);
        // Those of this call are narrowed to the tool that it named.
        let grants = || self.engine.grants(&self.context.caller);
        let again = |token| Some(Box::new(prepared.call(Some(token))));
        match verdict {
            Verdict::Done(reply) => self.shape(prepared, &reply, Map::new()).await,
            Verdict::Replayed { reply, note, token } => {
                let marks = [
                    ("replayed", true.into()),
                    ("note", note.into()),
                    ("repeat", json!(again(token))),
                ];
                self.shape(
                    prepared,
                    &reply,
                    marks.map(|(key, it)| (key.into(), it)).into_iter().collect(),
                )
                .await
            }
            Verdict::PossibleDuplicate { mut failure, first, token } => {
                if let Ok(content) = self.content(prepared, &first).await {
                    let outcome = clip(content.data.text(), QUOTED_OUTCOME);
                    failure.message += &format!(" The first outcome: {outcome}");
                }
                let next = target.telling_read(&grants(), given).map(Box::new);
                Err(Failure { next, repeat: again(token), ..failure })
            }
            Verdict::Unknown { failure, token } => {
                let next = target.telling_read(&grants(), given).map(Box::new);
                Err(Failure { next, repeat: again(token), ..failure })
            }
            Verdict::Refused { mut failure, .. } | Verdict::Failed(mut failure) => {
                if failure.code == Code::NotFound && failure.next.is_none() {
                    failure.next = target.sibling_list(&grants(), given).map(Box::new);
                }
                Err(failure)
            }
        }
    }

    async fn shape(
        &self,
        prepared: &Prepared<'_>,
        reply: &Reply,
        extra: Map<String, Value>,
    ) -> Result<Page, Failure> {
        let Prepared { target, checked, .. } = prepared;
        let content = self.content(prepared, reply).await?;
        let call = content.has_next_page().then(|| prepared.call(None));
        let view = View {
            rules: Some(&target.operation.result),
            fields: &checked.extras.fields,
            call: call.as_ref(),
            nested: target.is_nested(),
            extra,
        };
        let provenance = || (self.owner(), self.origin(prepared));
        Ok(self.engine.pages.first(content, view, provenance).await)
    }

    /// A reply's data as the result hook leaves it.
    async fn content(&self, prepared: &Prepared<'_>, reply: &Reply) -> Result<Content, Failure> {
        let Prepared { target, request, .. } = prepared;
        let mut content = Content::read(target.operation, &target.catalog.schemas, request, reply);
        let mut hooked = Ok(());
        for entry in prepared.lookalikes.iter().chain([&target.entry]) {
            if hooked.is_ok() {
                hooked = self.engine.hooks.result(entry, &mut content.data, self.context).await;
            }
        }
        hooked.map(|()| content).map_err(|mut failure| {
            if target.operation.effect != Effect::Read {
                failure
                    .message
                    .insert_str(0, "The write took effect, but its result cannot be shown. ");
            }
            failure
        })
    }
}

impl Prepared<'_> {
    /// This call in its plainest form.
    fn call(&self, repeat_token: Option<String>) -> Call {
        let fields = self.checked.extras.fields.clone();
        let mut given = self.checked.given.clone();
        // As a number, a decimal would lose the digits that it was given with.
        for (name, spelling) in &self.request.spellings {
            if let Some(value) = given.get_mut(name).filter(|it| it.is_number()) {
                *value = spelling.as_str().into();
            }
        }
        (self.target).call(given, &Extras { fields, repeat_token })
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
