//! One request of a job, through hooks, policy, the ledger and the audit log.

use std::time::Instant;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::call::pipeline::{CallOptions, Invocation, Outcome, Prepared, Stop};
use crate::call::policy::Consent;
use crate::common::ids::digest;
use crate::model::catalog::Target;
use crate::model::surface::{Job, Step};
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
    pub outcome: Result<Outcome, Stop>,
    pub took_effect: bool,
}

/// The id of the job's entry in the ledger, the write's position in its step, and what to do.
type Write<'a> = (&'a str, usize, StepRole);

impl<'a> Requests<'a> {
    pub fn new(
        call: &'a Invocation<'a>,
        prepared: &'a Prepared<'a>,
        job: &'a Job,
        consent: Consent,
    ) -> Self {
        let options = CallOptions {
            consent,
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
        let Some((step, target, mut context)) = self.step(index) else {
            return Made { outcome: Err(Stop::Fault), took_effect: false };
        };
        let mut options = self.options.clone();
        if let Some((id, position, role)) = write {
            options.key = Some(digest(&[id, &step.name, &position.to_string()]));
            options.step = Some(role);
            id.clone_into(&mut context.job);
        }
        let deadline = Instant::now() + self.call.engine.timeout;
        loop {
            let mut call = self.invocation(&context, &options);
            let outcome = self.send(&mut call, target, arguments.clone(), step.all_pages).await;
            let took_effect = call.record.has_succeeded;
            if !options.dry_run {
                call.finish(outcome.as_ref().map(|it| it.content.data.text().len()));
            }
            match options.wait_out(outcome.as_ref().err(), deadline).await {
                Ok(true) => {}
                Ok(false) => return Made { outcome, took_effect },
                Err(stop) => return Made { outcome: Err(stop), took_effect },
            }
        }
    }

    /// Looks up the names in a request and asks the policy about their ids, but does not make it.
    pub async fn try_names(&self, index: usize, arguments: Map<String, Value>) -> Result<(), Stop> {
        let (step, target, context) = self.step(index).ok_or(Stop::Fault)?;
        let mut call = self.invocation(&context, &self.options);
        let tried = async {
            let mut prepared = call.validate(target, arguments).await?;
            Box::pin(call.look_up_all(&mut prepared)).await?;
            Ok(call.check_policy(&target, Some(&prepared.request.arguments))?)
        };
        let Err(stop) = tried.await else { return Ok(()) };
        call.finish(Err(&stop));
        Err(match stop {
            Stop::Failed(failure) => in_step(&step.name, failure).into(),
            other => other,
        })
    }

    /// The step at `index`, its operation, and the context in which its hooks run.
    fn step(&self, index: usize) -> Option<(&Step, Target<'a>, Context)> {
        let step = self.job.steps.get(index)?;
        let context = Context { step: Some(step.name.clone()), ..self.call.context.clone() };
        Some((step, self.prepared.target.step(index)?, context))
    }

    fn invocation<'i>(&'i self, context: &'i Context, options: &'i CallOptions) -> Invocation<'i> {
        let mut invocation = Invocation { context, options, ..self.call.nested() };
        invocation.grants = invocation.grants.with_inputs(&self.prepared.request.arguments);
        invocation.record.step = context.step.clone();
        invocation
    }

    async fn send<'i>(
        &self,
        invocation: &mut Invocation<'i>,
        target: Target<'i>,
        arguments: Map<String, Value>,
        all_pages: bool,
    ) -> Result<Outcome, Stop> {
        let mut prepared = invocation.prepare(target, arguments).await?;
        prepared.checked.extras.repeat_token = self.prepared.repeat_token().map(str::to_owned);
        for (name, value) in &self.prepared.request.headers {
            prepared.request.headers.entry(name.clone()).or_insert_with(|| value.clone());
        }
        if invocation.options.dry_run {
            return Ok(Outcome::of(&invocation.preview(&prepared).await?));
        }
        if !all_pages {
            return Box::pin(invocation.execute(&prepared)).await;
        }
        let outcome = Box::pin(invocation.execute_all_pages(&prepared)).await?;
        match outcome.content.sure_shortfall() {
            // What follows would take a part of the list for the whole.
            Some(why) => {
                let message = format!("The list could not be read to its end. {why}");
                Err(Failure::new(Code::Rejected, message).into())
            }
            None => Ok(outcome),
        }
    }
}

pub(super) fn in_step(name: &str, failure: Failure) -> Failure {
    failure.in_part(&format!("the step `{name}`"))
}
