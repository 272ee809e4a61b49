//! Takes the steps of a job in turn, from wherever its journal has got to.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::journal::{Journal, Record, Writes};
use super::request::{Requests, in_step};
use super::scope::{Planned, Scope, is_foreseeable};
use crate::call::pipeline::{Outcome, Stop};
use crate::common::jq::one_or_list;
use crate::model::reply::Reply;
use crate::model::surface::{Operation, REPEAT_TOKEN, Step};
use crate::state::ledger::{JobEntry, StepRole};
use crate::{Code, Effect, Failure};

const FIRST_POLL: Duration = Duration::from_millis(200);
const LONGEST_POLL: Duration = Duration::from_secs(5);
/// The most that the replies and requests of a job may take in a checkpoint.
const LARGEST_JOURNAL: usize = 48 << 20;

pub(super) struct Run<'r, 'a> {
    pub requests: &'r Requests<'a>,
    /// None for a job that only reads.
    pub entry: Option<JobEntry>,
    pub journal: Journal,
    /// What the job's result is to say beside its data.
    pub remarks: &'r mut Map<String, Value>,
}

/// Why a run ends before its job does.
pub(super) enum Halt {
    Stop(Stop),
    /// Another call of the same job has made the next checkpoint.
    Overtaken,
}

impl<T: Into<Stop>> From<T> for Halt {
    fn from(stop: T) -> Self {
        Self::Stop(stop.into())
    }
}

impl Halt {
    pub fn into_stop(self) -> Stop {
        let Self::Stop(stop) = self else {
            let message = "Another call is running this same job. Send the same call again for \
                           its outcome; no step will be made twice.";
            return Failure::new(Code::InProgress, message).into();
        };
        stop
    }
}

impl Run<'_, '_> {
    /// Runs the steps that are left, and tells the ledger how that ended.
    pub async fn finish(mut self) -> Result<Reply, Halt> {
        let is_resumed = self.journal.has_effects();
        let result = match self.remaining_steps().await {
            Err(Halt::Stop(Stop::Failed(failure))) if self.entry.is_some() => {
                return Err(self.interrupted(failure, is_resumed).await?.into());
            }
            result => result?,
        };
        let reply = Reply::json(200, &result);
        if let Some(entry) = self.entry {
            let writes = self.journal.writes;
            let is_kept =
                !writes.is_empty() && !self.requests.prepared.target.operation.repeats.convergent;
            let record = is_kept.then(|| json!(Record { result, writes }));
            self.requests.call.engine.ledger.finish_job(entry, record.as_ref()).await;
        }
        Ok(reply)
    }

    /// The job's result.
    async fn remaining_steps(&mut self) -> Result<Value, Halt> {
        let job = self.requests.job;
        if self.journal.writes.is_empty() {
            self.try_names().await?;
        }
        for (index, step) in job.steps.iter().enumerate() {
            if self.journal.replies.contains_key(&step.name) {
                continue;
            }
            let reply = self.step(index, step).await.map_err(|halt| match halt {
                Halt::Stop(Stop::Failed(failure)) => in_step(&step.name, failure).into(),
                other => other,
            })?;
            self.journal.replies.insert(step.name.clone(), reply);
        }
        let last = self.journal.replies.values().rfind(|it| !it.is_null()).unwrap_or(&Value::Null);
        let Some(expression) = &job.result else { return Ok(last.clone()) };
        let outputs = self.scope().outputs("result", expression, last).map_err(|failure| {
            Failure { message: format!("The job ran to its end. {}", failure.message), ..failure }
        })?;
        Ok(one_or_list(outputs))
    }

    /// Finds a wrong name before the first write, unless an earlier step may make what it names.
    async fn try_names(&self) -> Result<(), Stop> {
        let mut written: Vec<&str> = Vec::new();
        for (index, step) in self.requests.job.steps.iter().enumerate() {
            let Operation { lookups, effect, endpoint, .. } = &step.operation;
            let may_change = |list: &str| written.iter().any(|it| last_noun(it) == last_noun(list));
            let is_known = !lookups.iter().any(|it| may_change(&it.read.operation.path));
            if !lookups.is_empty() && !written.is_empty() && is_known && is_foreseeable(step) {
                for Planned { arguments, .. } in self.scope().plan(step)?.unwrap_or_default() {
                    self.requests.try_names(index, arguments).await?;
                }
            }
            written.extend((*effect != Effect::Read).then_some(&*endpoint.path));
        }
        Ok(())
    }

    /// The step's reply: null if it is skipped, and a list if it has `for_each`.
    async fn step(&mut self, index: usize, step: &Step) -> Result<Value, Halt> {
        let writes = step.operation.effect != Effect::Read;
        let planned = match self.journal.pending() {
            Some(pending) => pending.requests.clone(),
            None => {
                let Some(planned) = self.scope().plan(step)? else { return Ok(Value::Null) };
                if writes && !planned.is_empty() {
                    let requests = planned.clone();
                    self.journal.writes.push(Writes { step: step.name.clone(), requests, made: 0 });
                    self.checkpoint().await?;
                }
                planned
            }
        };
        let mut replies = Vec::new();
        for (position, request) in planned.iter().enumerate() {
            let item = (step.for_each.as_ref())
                .map(|_| format!("item {} of {} ({})", position + 1, planned.len(), request.label));
            let about = item.iter().fold(step.name.clone(), |name, item| format!("{name}: {item}"));
            self.requests.options.progress.report(format!("Step {about}")).await;
            let mut reply = match writes {
                true => self.write(index, position, request).await,
                false => self.read(index, step, request).await,
            };
            if let (Err(Stop::Failed(failure)), Some(item)) = (&mut reply, item) {
                failure.message = format!("At {item}: {}", failure.message);
            }
            replies.push(reply?);
        }
        Ok(if step.for_each.is_some() { replies.into() } else { one_or_list(replies) })
    }

    /// The ledger answers for a write that an earlier run has made.
    async fn write(
        &mut self,
        index: usize,
        position: usize,
        request: &Planned,
    ) -> Result<Value, Stop> {
        let id = self.entry.as_ref().ok_or(Stop::Fault)?.id();
        let write = Some((id, position, StepRole::Make));
        let made = self.requests.make(index, &request.arguments, write).await;
        if let Some(pending) = self.journal.pending().filter(|_| made.took_effect) {
            pending.made = pending.made.max(position + 1);
        }
        let Outcome { content, mut remarks } = made.outcome?;
        // Unless a later step polls it, the job is no further than this request.
        if index + 1 == self.requests.job.steps.len() && remarks.contains_key("next") {
            remarks.retain(|key, _| ["note", "next"].contains(&key.as_str()));
            self.remarks.append(&mut remarks);
        }
        Ok(content.data.value())
    }

    /// Asks again, ever more slowly, until the step's `until` holds.
    async fn read(&mut self, index: usize, step: &Step, request: &Planned) -> Result<Value, Stop> {
        let timeout = self.requests.call.engine.timeout;
        let (deadline, mut wait) = (Instant::now() + timeout, FIRST_POLL);
        loop {
            let content =
                self.requests.make(index, &request.arguments, None).await.outcome?.content;
            if content.shortfall().is_some() {
                let note = format!("The step `{}` may have read only part of a list.", step.name);
                self.remarks.entry("note").or_insert(note.into());
            }
            let reply = content.data.value();
            let Some(until) = &step.until else { return Ok(reply) };
            if self.scope().holds("until", until, reply.clone())? {
                return Ok(reply);
            }
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                let seconds = timeout.as_secs_f64();
                let message = format!("`{until}` did not hold within the limit of {seconds} s.");
                return Err(Failure::new(Code::Unavailable, message).with_retry_after(wait).into());
            }
            let options = &self.requests.options;
            options.progress.report(format!("Step {}: waiting until {until}", step.name)).await;
            options.pause(wait.min(left)).await?;
            wait = LONGEST_POLL.min(wait * 2);
        }
    }

    /// Records where a retry is to go on, and makes the failure say so.
    async fn interrupted(
        &mut self,
        mut failure: Failure,
        is_resumed: bool,
    ) -> Result<Failure, Halt> {
        self.journal.drop_unused(&failure);
        // Without this checkpoint a retry goes on from the last, which is as safe.
        if let Err(Halt::Overtaken) = self.checkpoint().await {
            return Err(Halt::Overtaken);
        }
        let step_token = (failure.repeat.take())
            .and_then(|call| Some(call.arguments.get(REPEAT_TOKEN)?.as_str()?.to_owned()));
        let is_stuck = is_resumed && !failure.code.is_retryable();
        let job_token = self.entry.as_ref().filter(|_| is_stuck).map(|it| it.id().to_owned());
        let advice = match (&step_token, &job_token) {
            (Some(_), _) => "`repeat` sends only the unclear write again, and then goes on. ",
            (None, Some(_)) => "`repeat` starts over, and makes the finished steps again. ",
            (None, None) => "",
        };
        failure.message.insert_str(0, advice);
        let token = step_token.or(job_token);
        failure.repeat = token.map(|token| Box::new(self.requests.prepared.call(Some(token))));
        self.journal.tell(&mut failure);
        Ok(failure)
    }

    async fn checkpoint(&mut self) -> Result<(), Halt> {
        let journal = serde_json::to_vec(&self.journal).or(Err(Stop::Fault))?;
        if journal.len() > LARGEST_JOURNAL {
            let limit = LARGEST_JOURNAL >> 20;
            let message = format!("It was not sent: the job has read more than {limit} MiB.");
            return Err(Failure::new(Code::Rejected, message).into());
        }
        let entry = self.entry.as_mut().ok_or(Stop::Fault)?;
        let is_saved = self.requests.call.engine.ledger.checkpoint(entry, journal.into()).await?;
        is_saved.then_some(()).ok_or(Halt::Overtaken)
    }

    fn scope(&self) -> Scope<'_> {
        Scope { inputs: &self.requests.prepared.request.arguments, replies: &self.journal.replies }
    }
}

/// What a path is about: `labels` of `/repos/{repo}/labels/{id}`, and of `/labels.create`.
fn last_noun(path: &str) -> Option<&str> {
    let segment = path.rsplit('/').find(|it| !it.is_empty() && !it.starts_with('{'))?;
    segment.split(['.', ':']).next()
}
