//! The journey of one call, which [`Invocation::answer`] lists step by step.
//!
//! | Step | Does |
//! |---|---|
//! | [`routing`] | finds the operation that the call names |
//! | [`prepare`] | validates the arguments, adds defaults and pins, and runs the request hook |
//! | [`read_first`] | before that hook, turns names into ids and completes a partial body |
//! | [`authorise`] | asks the policy, and a person if the policy says so |
//! | [`send`] | takes the request to the API, through the ledger if it writes |
//! | [`outcome`] | reads the reply, runs the result hook, and makes the first page |
//! | [`all_pages`] | repeats the steps above for the API's later pages, if the call asks |
//! | [`numbering`] | repeats them to learn whether those pages count from 0 or from 1 |
//! | [`job`] | repeats them for each request of an action that has steps |
//! | [`reshape`] | runs jq over the data, before that first page is cut from it |
//! | [`each`] | repeats all of these for each item, if the call lists some |
//!
//! An [`Invocation`] is one request and one line of the audit log. To make further requests on a
//! caller's behalf, make a `nested` one for each, `prepare` and `execute` it, and `finish` it.

mod all_pages;
mod answer;
mod authorise;
mod each;
mod engine;
#[cfg(feature = "http")]
mod http;
mod job;
mod numbering;
mod options;
mod outcome;
mod prepare;
mod read_first;
mod recheck;
mod reshape;
mod resume;
mod send;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

pub(crate) use answer::{Answer, Stop, error_envelope};
pub(crate) use engine::{Engine, EngineArgs};
pub(crate) use options::{CallOptions, Progress};
use outcome::Outcome;
use prepare::Prepared;

use crate::call::audit::Record;
use crate::call::hooks;
use crate::call::policy::Grants;
use crate::call::routing::{self, Destination};
use crate::common::ids::digest;
use crate::common::json::size;
use crate::result::Page;
use crate::state::store::Owner;
use crate::{Call, Code, Context, Failure};

/// How deep hooks may call tools whose hooks call tools.
const DEEPEST_HOOK: u8 = 8;

impl Engine {
    /// Runs a call. One that may write runs detached, so that its outcome is recorded even if
    /// nobody waits for it any more.
    pub async fn run(
        self: &Arc<Self>,
        context: Context,
        call: Call,
        options: CallOptions,
    ) -> Result<Answer, Stop> {
        let listed = self.catalog.tool(&call.tool);
        let only_reads = listed.is_some_and(|tool| tool.listing.annotations.read_only_hint);
        let (engine, tool) = (Arc::clone(self), call.tool.clone());
        // The future is large, and each task that it is part of would copy it.
        let work = Box::pin(async move {
            let mut invocation = Invocation::begin(&engine, &context, &options, &tool);
            let answered = AssertUnwindSafe(invocation.answer(call)).catch_unwind().await;
            let result = answered.unwrap_or(Err(Stop::Fault)).map(Answer::from);
            invocation.finish(result.as_ref().map(|answer| answer.text.len()));
            result
        });
        if only_reads {
            return work.await;
        }
        self.writes.spawn(work).await.unwrap_or(Err(Stop::Fault))
    }
}

/// One call while it runs.
struct Invocation<'a> {
    engine: &'a Engine,
    context: &'a Context,
    options: &'a CallOptions,
    /// Narrowed by the rules about the tool that the call names.
    grants: Grants<'a>,
    record: Record,
    started: Instant,
    /// Whether a person has consented already to all that the call does.
    is_confirmed: bool,
    /// Whether it reads for a `lookup` or a `merge`, with values that the server has chosen.
    is_prior_read: bool,
}

impl<'a> Invocation<'a> {
    fn begin(
        engine: &'a Engine,
        context: &'a Context,
        options: &'a CallOptions,
        tool: &'a str,
    ) -> Self {
        let started = Instant::now();
        let record = Record { nested: context.depth > 0, ..Record::open(&context.caller, tool) };
        let grants = engine.grants(&context.caller).via(tool);
        Self {
            engine,
            context,
            options,
            grants,
            record,
            started,
            is_confirmed: false,
            is_prior_read: false,
        }
    }

    /// A further request on this call's behalf.
    fn nested(&self) -> Self {
        let record = Record::open(&self.context.caller, &self.record.tool);
        Self {
            grants: self.grants.clone(),
            record: Record { nested: true, ..record },
            started: Instant::now(),
            is_confirmed: false,
            ..*self
        }
    }

    async fn answer(&mut self, call: Call) -> Result<Page, Stop> {
        let (target, given) = match routing::route(&self.grants, call)? {
            Destination::Action(picked) => picked.choose(&self.engine.catalog)?,
            Destination::Each(items) => return Box::pin(self.answer_each(items)).await,
            Destination::Search(arguments) => {
                let envelope = self.engine.capabilities.answer(&self.grants, arguments)?;
                self.record.decision = "allow";
                return Ok(envelope.into());
            }
            Destination::Continue(arguments) => return self.resume(arguments).await,
            Destination::UnknownTool => return Err(Stop::UnknownTool),
        };
        let prepared = self.prepare(target, given).await?;
        self.answer_prepared(&prepared).await
    }

    async fn answer_prepared(&mut self, prepared: &Prepared<'a>) -> Result<Page, Stop> {
        let all_pages = prepared.checked.extras.all_pages;
        if all_pages || self.options.dry_run {
            self.check_program(prepared).await?;
        }
        let job = prepared.target.entry.action().job.as_ref();
        if self.options.dry_run {
            let preview = match job {
                Some(job) => Box::pin(self.preview_job(prepared, job)).await?,
                None => self.preview(prepared).await?,
            };
            return Ok(json!({"data": preview}).into());
        }
        let mut outcome = match job {
            Some(job) => Box::pin(self.execute_job(prepared, job)).await?,
            None if all_pages => Box::pin(self.execute_all_pages(prepared)).await?,
            None => self.execute_one_page(prepared).await?,
        };
        self.reshape(prepared, &mut outcome).await?;
        Ok(self.first_page(prepared, outcome).await)
    }

    /// Takes a request through policy and the ledger to the API, and returns all of its data.
    async fn execute(&mut self, prepared: &Prepared<'_>) -> Result<Outcome, Stop> {
        let Prepared { target, request, .. } = prepared;
        self.authorise(target, &request.arguments, prepared.repeat_token()).await?;
        let verdict = self.send(prepared).await?;
        Ok(self.outcome(prepared, verdict).await?)
    }

    /// Tells the audit log and the metrics how it ended, and in how many bytes if it succeeded.
    fn finish(self, result: Result<usize, &Stop>) {
        let mut record = Record { duration: self.started.elapsed(), ..self.record };
        (record.outcome, record.result_bytes) = match result {
            Ok(bytes) => ("ok", bytes),
            Err(Stop::Failed(failure)) => (failure.code.as_str(), size(&error_envelope(failure))),
            Err(Stop::Ask(_)) => ("input_required", 0),
            Err(Stop::UnknownTool) => ("unknown_tool", 0),
            Err(Stop::Cancelled) => ("cancelled", 0),
            Err(Stop::Fault) => ("fault", 0),
        };
        if let Err(Stop::UnknownTool) = result {
            record.tool.clear();
        }
        self.engine.report(&record);
    }

    /// Whose ledger entries and stored pages these are.
    fn owner(&self) -> Owner {
        let caller = &self.context.caller;
        let account = caller.is_known_by_account().then(|| self.engine.upstream.account());
        Owner::new(caller, &account.unwrap_or_default())
    }
}

impl hooks::Server for Engine {
    fn call_from_hook(
        self: Arc<Self>,
        context: &Context,
        call: Call,
        whole: bool,
    ) -> BoxFuture<'static, Result<Value, Failure>> {
        let depth = context.depth.saturating_add(1);
        let context = Context { depth, step: None, ..context.clone() };
        Box::pin(async move {
            let fault =
                |what: &str| Failure::new(Code::Rejected, format!("The server's own code {what}."));
            if context.depth > DEEPEST_HOOK {
                return Err(fault("calls its tools in a loop"));
            }
            let key = (context.repetition.as_ref())
                .map(|token| digest(&[token, &json!(call).to_string()]));
            let options = CallOptions { key, whole, ..CallOptions::default() };
            match self.run(context, call, options).await {
                Ok(answer) => Ok(answer.envelope),
                Err(Stop::Failed(failure)) => Err(failure),
                Err(Stop::UnknownTool) => Err(fault("called a tool that does not exist")),
                Err(_) => Err(Failure { code: Code::OutcomeUnknown, ..fault("failed") }),
            }
        })
    }
}
