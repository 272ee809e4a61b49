//! Judges a whole job before its first request, so that what can be foreseen never stops it midway.

use serde_json::{Map, Value, json};

use super::request::{Requests, in_step};
use super::scope::{Planned, Scope, is_foreseeable, is_ruled_out};
use crate::Failure;
use crate::call::arguments::{self, Author};
use crate::call::pipeline::{Invocation, Prepared, Stop};
use crate::call::policy::{Consent, Permission};
use crate::model::surface::{Job, Step};

impl Invocation<'_> {
    /// Passes if the policy allows the job and its steps, and says whether a person has consented.
    pub(super) async fn permit_job(
        &mut self,
        prepared: &Prepared<'_>,
        job: &Job,
    ) -> Result<Consent, Stop> {
        let reason = match self.foresee(prepared, job)? {
            Permission::Confirm(reason) => reason,
            // The question came up on the way, and this call brings the answer.
            Permission::Free if matches!(self.options.consent, Consent::Sought { .. }) => None,
            Permission::Free => return Ok(Consent::Unobtainable),
        };
        self.confirm(prepared, &job.steps, reason).await?;
        Ok(Consent::Given)
    }

    /// Each step with its requests where the inputs decide them, and else with its expressions.
    pub(in crate::call::pipeline) async fn preview_job(
        &mut self,
        prepared: &Prepared<'_>,
        job: &Job,
    ) -> Result<Value, Stop> {
        self.foresee(prepared, job)?;
        let requests = Requests::new(self, prepared, job, Consent::Unobtainable);
        let mut previews = Vec::new();
        for (index, step) in job.steps.iter().enumerate() {
            let mut preview = json!({"step": step.name, "operation": step.operation.endpoint});
            match foreseen(prepared, step)? {
                Some(planned) => {
                    let mut shown = Vec::new();
                    for Planned { arguments, .. } in planned {
                        let made = requests.make(index, &arguments, None).await;
                        shown.push(made.outcome?.content.data.value());
                    }
                    preview["requests"] = shown.into();
                }
                None => {
                    preview["note"] = "It depends on the replies of earlier steps.".into();
                    preview["with"] = json!(step.with);
                }
            }
            previews.push(preview);
        }
        Ok(json!({"steps": previews}))
    }

    /// The strictest verdict on the job and its steps.
    fn foresee(&mut self, prepared: &Prepared<'_>, job: &Job) -> Result<Permission, Failure> {
        let inputs = &prepared.request.arguments;
        let mut strictest = self.check_policy(&prepared.target, Some(inputs))?;
        let grants = self.grants.clone().with_inputs(inputs);
        for (index, step) in job.steps.iter().enumerate() {
            let Some(target) = prepared.target.step(index) else { continue };
            let mut judge = |arguments: Option<&Map<String, Value>>| {
                let verdict = match arguments {
                    Some(_) => grants.check(&target, arguments),
                    None => grants.check_unforeseen(&target),
                };
                let permission = verdict.inspect_err(|_| self.record.decision = "deny")?;
                if let Permission::Free = strictest {
                    strictest = permission;
                }
                Ok(())
            };
            let judged = match foreseen(prepared, step)? {
                None => judge(None),
                Some(planned) => planned.into_iter().try_for_each(|planned| {
                    let checked =
                        arguments::check(&target, planned.arguments, Author::Program, &|_| false)?;
                    judge(Some(&arguments::bind(target.operation, checked.given)?))
                }),
            };
            judged.map_err(|failure| in_step(&step.name, failure))?;
        }
        Ok(strictest)
    }
}

/// The requests of a step, if the inputs alone decide them.
fn foreseen(prepared: &Prepared<'_>, step: &Step) -> Result<Option<Vec<Planned>>, Failure> {
    let scope = Scope { inputs: &prepared.request.arguments, replies: &Map::new() };
    if !is_foreseeable(step) {
        return Ok(is_ruled_out(step, scope).then(Vec::new));
    }
    let planned = scope.plan(step).map_err(|failure| in_step(&step.name, failure))?;
    Ok(Some(planned.unwrap_or_default()))
}
