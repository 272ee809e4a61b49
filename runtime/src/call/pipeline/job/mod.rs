//! Runs a job: an action of several steps, each of whose requests is an [`Invocation`].
//!
//! [`permit`] judges all steps before the first, [`run`] takes them in turn, [`request`] makes one
//! request, and [`scope`] evaluates expressions. A job that writes keeps a [`journal`] in the ledger.

mod journal;
mod permit;
mod request;
mod run;
mod scope;

use serde_json::{Map, Value, json};

use super::{Invocation, Outcome, Prepared, Stop};
use crate::call::arguments::bind;
use crate::model::reply::Reply;
use crate::model::surface::{Job, Step};
use crate::state::ledger::{Intent, Standing, StepRole, Verdict};
use crate::{Code, Effect, Failure};
use journal::{Journal, Record, Writes};
use request::Requests;
use run::{Halt, Run};

/// How often a call takes up a job that an overlapping call has taken further.
const MOST_TAKEOVERS: usize = 64;

impl<'a> Invocation<'a> {
    /// As `execute`, for a job.
    pub(super) async fn execute_job(
        &mut self,
        prepared: &Prepared<'a>,
        job: &'a Job,
    ) -> Result<Outcome, Stop> {
        let consent = self.permit_job(prepared, job).await?;
        let requests = Requests::new(self, prepared, job, consent);
        let mut remarks = Map::new();
        let ran = match prepared.target.operation.effect {
            Effect::Read => {
                let (requests, journal) = (&requests, Journal::default());
                let run = Run { requests, entry: None, journal, remarks: &mut remarks };
                run.finish().await.map(Verdict::Done).map_err(Halt::into_stop)
            }
            _ => self.run_recorded(&requests, &mut remarks).await,
        };
        let verdict = match ran {
            // A hook or a new policy has called for consent that could not be foreseen.
            Err(Stop::Failed(failure)) if failure.code == Code::ConfirmationRequired => {
                return Err(match self.confirm(prepared, &job.steps, None).await {
                    Err(Stop::Ask(question)) => Stop::Ask(question),
                    _ => failure.into(),
                });
            }
            ran => ran?,
        };
        let mut outcome = self.outcome(prepared, verdict).await?;
        for (key, remark) in remarks {
            outcome.remarks.entry(key).or_insert(remark);
        }
        Ok(outcome)
    }

    /// Starts, resumes or replays a job that writes.
    async fn run_recorded(
        &self,
        requests: &Requests<'_>,
        remarks: &mut Map<String, Value>,
    ) -> Result<Verdict, Stop> {
        let (engine, Requests { prepared, job, .. }) = (self.engine, requests);
        let Some(first) = job.steps.first() else { return Err(Stop::Fault) };
        let intent = Intent {
            owner: &self.owner(),
            account: &engine.upstream.private_account(&self.context.caller),
            base_url: &engine.upstream.base_url(&first.operation)?,
            operation: prepared.target.operation,
            request: &prepared.request,
            arguments: &identity(job, &prepared.request.arguments)?,
            repeat_token: prepared.repeat_token(),
            explicit_key: self.options.key.as_deref(),
            job: &self.context.job,
            step: None,
        };
        // A program's own key says that this is the same job, whatever has become of its writes.
        let is_keyed = intent.explicit_key.is_some();
        // The writes that had begun before this call.
        let mut earlier = Vec::new();
        for takeovers in 0..MOST_TAKEOVERS {
            let (entry, checkpoint) = match engine.ledger.open_job(&intent).await? {
                Standing::Open(entry, checkpoint) => (entry, checkpoint),
                Standing::Answered(verdict) => return Ok(verdict),
                Standing::Finished { record, token, note } => {
                    let record: Record = serde_json::from_slice(&record).or(Err(Stop::Fault))?;
                    // What an overlapping call has written is as fresh as this call.
                    let doubt = match is_keyed || takeovers > 0 {
                        true => doubt(requests, &token, &earlier, StepRole::Confirm).await?,
                        false => doubt(requests, &token, &record.writes, StepRole::Recheck).await?,
                    };
                    let first = Reply::json(200, &record.result);
                    return Ok(match doubt {
                        None => Verdict::Replayed { reply: first, note, token },
                        Some(failure) => Verdict::PossibleDuplicate { failure, first, token },
                    });
                }
            };
            let journal = checkpoint.map(|it| serde_json::from_slice(&it)).transpose();
            let journal: Journal = journal.or(Err(Stop::Fault))?.unwrap_or_default();
            if takeovers == 0 && !is_keyed {
                earlier.clone_from(&journal.writes);
            }
            let token = entry.id().to_owned();
            let run = Run { requests, entry: Some(entry), journal, remarks };
            let first = match run.finish().await {
                Err(Halt::Overtaken) => continue,
                ran => ran.map_err(Halt::into_stop)?,
            };
            return Ok(match doubt(requests, &token, &earlier, StepRole::Confirm).await? {
                None => Verdict::Done(first),
                Some(failure) => Verdict::PossibleDuplicate { failure, first, token },
            });
        }
        Err(Halt::Overtaken.into_stop())
    }
}

/// What makes two calls the same job: its inputs, and all else that decides its requests.
fn identity(job: &Job, inputs: &Map<String, Value>) -> Result<Map<String, Value>, Failure> {
    let facts = |Step { operation, with, condition, for_each, .. }: &Step| {
        Ok(json!([operation.endpoint, with, condition, for_each, bind(operation, Map::new())?]))
    };
    let steps = job.steps.iter().map(facts).collect::<Result<_, Failure>>()?;
    // No input can have a name with a space.
    Ok(inputs.clone().into_iter().chain([("the steps".into(), steps)]).collect())
}

/// Why a finished job may no longer hold: the first of these writes that would not be replayed.
async fn doubt(
    requests: &Requests<'_>,
    id: &str,
    steps: &[Writes],
    role: StepRole,
) -> Result<Option<Failure>, Stop> {
    let all = &requests.job.steps;
    let last_delete = all.iter().rposition(|it| it.operation.effect == Effect::Delete);
    for writes in steps {
        let Some(index) = all.iter().position(|it| it.name == writes.step) else { continue };
        // The job itself may have removed what this step made.
        if role == StepRole::Confirm && last_delete > Some(index) {
            continue;
        }
        for (position, planned) in writes.requests.iter().enumerate() {
            let write = Some((id, position, role));
            match requests.make(index, &planned.arguments, write).await.outcome {
                Ok(_) => {}
                Err(Stop::Failed(failure)) => {
                    let message = format!(
                        "This job has run to its end, and `repeat` runs all of it again. Of its \
                         earlier step `{}`: {}",
                        writes.step, failure.message
                    );
                    return Ok(Some(Failure::new(Code::PossibleDuplicate, message)));
                }
                Err(stop) => return Err(stop),
            }
        }
    }
    Ok(None)
}
