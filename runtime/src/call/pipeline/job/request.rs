//! One request of a job, through hooks, policy, the ledger and the audit log.

use std::time::Instant;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::call::pipeline::{CallOptions, Invocation, Outcome, Prepared, Stop};
use crate::call::policy::Consent;
use crate::common::ids::digest;
use crate::model::catalog::Target;
use crate::model::surface::Job;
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

/// How much of a request is made.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Names,
    Whole,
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
            let made = self.attempt(index, arguments, write, Extent::Whole).await;
            match self.options.wait_out(made.outcome.as_ref().err(), deadline).await {
                Ok(true) => {}
                Ok(false) => return made,
                Err(stop) => return Made { outcome: Err(stop), ..made },
            }
        }
    }

    /// Looks up the names in a request and asks the policy about their ids, but does not make it.
    pub async fn try_names(
        &self,
        index: usize,
        arguments: &Map<String, Value>,
    ) -> Result<(), Stop> {
        self.attempt(index, arguments, None, Extent::Names).await.outcome.map(drop)
    }

    pub async fn report(&self, message: String) {
        self.options.progress.report(message).await;
    }

    async fn attempt(
        &self,
        index: usize,
        arguments: &Map<String, Value>,
        write: Option<Write<'_>>,
        extent: Extent,
    ) -> Made {
        let (Some(step), Some(target)) =
            (self.job.steps.get(index), self.prepared.target.step(index))
        else {
            return Made { outcome: Err(Stop::Fault), took_effect: false };
        };
        let mut options = self.options.clone();
        let mut context = Context { step: Some(step.name.clone()), ..self.call.context.clone() };
        if let Some((id, position, role)) = write {
            options.key = Some(digest(&[id, &step.name, &position.to_string()]));
            options.step = Some(role);
            id.clone_into(&mut context.job);
        }
        let mut invocation =
            Invocation { context: &context, options: &options, ..self.call.nested() };
        invocation.grants = invocation.grants.with_inputs(&self.prepared.request.arguments);
        invocation.record.step = context.step.clone();
        let outcome = match extent {
            Extent::Whole => {
                self.send(&mut invocation, target, arguments.clone(), step.all_pages).await
            }
            Extent::Names => resolve_names(&mut invocation, target, arguments.clone()).await,
        };
        let took_effect = invocation.record.has_succeeded;
        if !options.dry_run && (extent == Extent::Whole || outcome.is_err()) {
            invocation.finish(outcome.as_ref().map(|it| it.content.data.text().len()));
        }
        Made { outcome, took_effect }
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

async fn resolve_names<'i>(
    invocation: &mut Invocation<'i>,
    target: Target<'i>,
    arguments: Map<String, Value>,
) -> Result<Outcome, Stop> {
    let mut prepared = invocation.validate(target, arguments).await?;
    Box::pin(invocation.look_up_all(&mut prepared)).await?;
    invocation.check_policy(&target, Some(&prepared.request.arguments))?;
    Ok(Outcome::of(&Value::Null))
}

pub(super) fn in_step(name: &str, failure: Failure) -> Failure {
    failure.in_part(&format!("the step `{name}`"))
}
