//! One request of a job, through hooks, policy, the ledger and the audit log.

use std::time::Instant;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::call::audit::Record;
use crate::call::pipeline::{CallOptions, Invocation, Prepared, Stop};
use crate::call::policy::Consent;
use crate::common::ids::digest;
use crate::model::catalog::Target;
use crate::model::surface::Job;
use crate::result::{Compact, Content};
use crate::state::ledger::StepRole;
use crate::{Code, Context, Effect, Failure};

/// What the requests of one call of a job share.
pub(super) struct Requests<'a> {
    pub call: &'a Invocation<'a>,
    pub prepared: &'a Prepared<'a>,
    pub job: &'a Job,
    pub options: CallOptions,
}

/// What became of a request. One that took effect may still fail in its result hook.
pub(super) struct Made {
    pub content: Result<Content, Stop>,
    pub took_effect: bool,
}

/// The id of the job's entry in the ledger, the write's position in its step, and what to do.
type Write<'a> = (&'a str, usize, StepRole);

impl<'a> Requests<'a> {
    pub fn new(
        call: &'a Invocation<'a>,
        prepared: &'a Prepared<'a>,
        job: &'a Job,
        is_confirmed: bool,
    ) -> Self {
        let options = CallOptions {
            consent: if is_confirmed { Consent::Given } else { Consent::Unobtainable },
            key: None,
            // Like any write, a job runs to its outcome.
            cancel: match prepared.target.operation.effect {
                Effect::Read => call.options.cancel.clone(),
                _ => CancellationToken::new(),
            },
            whole: true,
            ..call.options.clone()
        };
        Self { call, prepared, job, options }
    }

    /// Makes a request of the step at `index`, and waits out rate limits for up to the timeout.
    pub async fn make(
        &self,
        index: usize,
        arguments: &Map<String, Value>,
        write: Option<Write<'_>>,
    ) -> Made {
        let deadline = Instant::now() + self.call.engine.timeout;
        loop {
            let made = self.attempt(index, arguments, write).await;
            match self.options.wait_out(made.content.as_ref().err(), deadline).await {
                Ok(true) => {}
                Ok(false) => return made,
                Err(stop) => return Made { content: Err(stop), ..made },
            }
        }
    }

    pub async fn report(&self, message: String) {
        self.options.progress.report(message).await;
    }

    async fn attempt(
        &self,
        index: usize,
        arguments: &Map<String, Value>,
        write: Option<Write<'_>>,
    ) -> Made {
        let (Some(step), Some(target)) =
            (self.job.steps.get(index), self.prepared.target.step(index))
        else {
            return Made { content: Err(Stop::Fault), took_effect: false };
        };
        let mut options = self.options.clone();
        let mut context = Context { step: Some(step.name.clone()), ..self.call.context.clone() };
        if let Some((id, position, role)) = write {
            options.key = Some(digest(&[id, &step.name, &position.to_string()]));
            options.step = Some(role);
            id.clone_into(&mut context.job);
        }
        let record = Record::open(&context.caller, &self.call.record.tool);
        let mut invocation = Invocation {
            engine: self.call.engine,
            context: &context,
            options: &options,
            grants: self.call.grants.clone().with_inputs(&self.prepared.request.arguments),
            record: Record { nested: true, step: context.step.clone(), ..record },
            started: Instant::now(),
            is_confirmed: false,
        };
        let content = self.send(&mut invocation, target, arguments.clone(), step.all_pages).await;
        let took_effect = invocation.record.has_succeeded;
        if !options.dry_run {
            invocation.finish(content.as_ref().map(|content| content.data.text().len()));
        }
        Made { content, took_effect }
    }

    async fn send<'i>(
        &self,
        invocation: &mut Invocation<'i>,
        target: Target<'i>,
        arguments: Map<String, Value>,
        all_pages: bool,
    ) -> Result<Content, Stop> {
        let mut prepared = invocation.prepare(target, arguments).await?;
        prepared.checked.extras.repeat_token = self.prepared.repeat_token().map(str::to_owned);
        for (name, value) in &self.prepared.request.headers {
            prepared.request.headers.entry(name.clone()).or_insert_with(|| value.clone());
        }
        if invocation.options.dry_run {
            return Ok(Compact::of(&invocation.preview(&prepared).await?).into());
        }
        if !all_pages {
            return Ok(Box::pin(invocation.execute(&prepared)).await?.content);
        }
        let content = Box::pin(invocation.execute_all_pages(&prepared)).await?.content;
        match &content.note {
            // What follows would take a part of the list for the whole.
            Some(why) => {
                let message = format!("The list could not be read to its end. {why}");
                Err(Failure::new(Code::Rejected, message).into())
            }
            None => Ok(content),
        }
    }
}

/// The failure of a step as that of its job. A corrected call would run the step alone.
pub(super) fn in_step(name: &str, mut failure: Failure) -> Failure {
    if failure.code == Code::InvalidArguments {
        failure.next = None;
        failure.message = failure.message.replace(" `next` is the corrected call.", "");
    }
    Failure { message: format!("In the step `{name}`: {}", failure.message), ..failure }
}
