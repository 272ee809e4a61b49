//! The path of one call: identify the caller, pick the action, normalise and validate, request
//! hook, policy, ledger, send, shape the result.

mod answer;
mod authorise;
mod destination;
mod engine;
mod perform;
mod recheck;
#[cfg(feature = "http")]
mod team;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub(crate) use answer::{Answer, error_envelope};
pub(crate) use engine::Engine;

use crate::call::arguments::{self, Checked};
use crate::call::audit::Record;
use crate::call::hooks;
use crate::call::policy::{Consent, Grants, Question};
use crate::call::routing::{self, Destination, Picked};
use crate::common::ids::digest;
use crate::common::json::size;
use crate::model::catalog::{Entry, Target};
use crate::result::Page;
use crate::{Call, Code, Context, Failure, Request};

/// How deep hooks may call tools whose hooks call tools.
const DEEPEST_HOOK: u8 = 8;

/// What comes with a call besides its arguments.
#[derive(Clone, Default)]
pub(crate) struct Circumstances {
    pub consent: Consent,
    /// A program's own idempotency key.
    pub key: Option<String>,
    /// Stops a read. A write always runs to its outcome.
    pub cancel: CancellationToken,
    /// Answers with the request in place of sending it.
    pub dry_run: bool,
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

/// One call on its way.
struct Passage<'a> {
    engine: &'a Engine,
    context: &'a Context,
    circumstances: &'a Circumstances,
    grants: Grants<'a>,
    record: &'a mut Record,
}

/// A call that has passed validation and the request hook.
struct Prepared<'a> {
    target: Target<'a>,
    checked: Checked,
    request: Request,
    /// Other actions for which the API may take the request.
    lookalikes: Vec<&'a Entry>,
}

impl Engine {
    /// Runs a call. One that may write runs detached, so that its outcome is recorded even if
    /// nobody waits for it any more.
    pub async fn run(
        self: &Arc<Self>,
        context: Context,
        call: Call,
        circumstances: Circumstances,
    ) -> Result<Answer, Stop> {
        let listed = self.catalog.tool(&call.tool);
        let only_reads = listed.is_some_and(|tool| tool.listing.annotations.read_only_hint);
        // The future is large, and each task that it is part of would copy it.
        let work = Box::pin(Arc::clone(self).run_recorded(context, call, circumstances));
        if only_reads {
            return work.await;
        }
        self.writes.spawn(work).await.unwrap_or(Err(Stop::Fault))
    }

    async fn run_recorded(
        self: Arc<Self>,
        context: Context,
        call: Call,
        circumstances: Circumstances,
    ) -> Result<Answer, Stop> {
        let (started, tool) = (Instant::now(), call.tool.clone());
        let mut record = Record::open(&context.caller, &tool);
        record.nested = context.depth > 0;
        let mut passage = Passage {
            engine: &self,
            context: &context,
            circumstances: &circumstances,
            grants: self.grants(&context.caller).via(&tool),
            record: &mut record,
        };
        let passed = AssertUnwindSafe(passage.follow(call)).catch_unwind().await;
        let result = passed.unwrap_or(Err(Stop::Fault)).map(Answer::from);
        record.duration = started.elapsed();
        self.report(record.closed_by(&result));
        result
    }
}

impl hooks::Server for Engine {
    fn call_from_hook(
        self: Arc<Self>,
        context: &Context,
        call: Call,
    ) -> BoxFuture<'static, Result<Value, Failure>> {
        let context = Context { depth: context.depth.saturating_add(1), ..context.clone() };
        Box::pin(async move {
            let fault =
                |what: &str| Failure::new(Code::Rejected, format!("The server's own code {what}."));
            if context.depth > DEEPEST_HOOK {
                return Err(fault("calls its tools in a loop"));
            }
            let key = (context.repetition.as_ref())
                .map(|token| digest(&[token, &json!(call).to_string()]));
            let circumstances = Circumstances { key, ..Circumstances::default() };
            match self.run(context, call, circumstances).await {
                Ok(answer) => Ok(answer.envelope),
                Err(Stop::Failed(failure)) => Err(failure),
                Err(Stop::UnknownTool) => Err(fault("called a tool that does not exist")),
                Err(_) => Err(Failure { code: Code::OutcomeUnknown, ..fault("failed") }),
            }
        })
    }
}

impl<'a> Passage<'a> {
    async fn follow(&mut self, call: Call) -> Result<Page, Stop> {
        match routing::route(&self.grants, call)? {
            Destination::Action(picked) => {
                let prepared = self.prepare(picked).await?;
                let token = prepared.checked.extras.repeat_token.as_deref();
                self.authorise(&prepared.target, &prepared.request.arguments, token).await?;
                self.perform(&prepared).await
            }
            Destination::Search(arguments) => {
                let envelope = self.engine.capabilities.answer(&self.grants, arguments)?;
                self.record.decision = "allow";
                Ok(envelope.into())
            }
            Destination::Continue(arguments) => self.resume(arguments).await,
            Destination::UnknownTool => Err(Stop::UnknownTool),
        }
    }

    async fn prepare(&mut self, picked: Picked<'a>) -> Result<Prepared<'a>, Failure> {
        let (target, given) = picked.choose(&self.engine.catalog)?;
        self.record.concerns(&target);
        // What no arguments could make allowed shows no schema and runs no hook.
        self.clear(&target, None)?;
        let spellings = crate::request::spellings(&given);
        let checked = arguments::check(&target, given, &|entry| self.grants.shows(entry))?;
        let mut request = Request {
            spellings,
            arguments: arguments::bind(target.operation, checked.given.clone())?,
            ..Request::default()
        };
        (self.engine.hooks.request(target.entry, &mut request, self.context)).await?;
        let lookalikes = self.check_destination(&target, &request)?;
        for entry in &lookalikes {
            self.engine.hooks.request(entry, &mut request.clone(), self.context).await?;
        }
        Ok(Prepared { target, checked, request, lookalikes })
    }
}

impl Record {
    fn closed_by(mut self, result: &Result<Answer, Stop>) -> Self {
        self.outcome = match result {
            Ok(answer) => {
                self.result_bytes = answer.text.len();
                "ok"
            }
            Err(Stop::Failed(failure)) => {
                self.result_bytes = size(&error_envelope(failure));
                failure.code.as_str()
            }
            Err(Stop::Ask(_)) => "input_required",
            Err(Stop::UnknownTool) => {
                self.tool.clear();
                "unknown_tool"
            }
            Err(Stop::Cancelled) => "cancelled",
            Err(Stop::Fault) => "fault",
        };
        self
    }
}
