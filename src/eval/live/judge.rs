//! Reads the API's state and holds a job's conditions against it, whatever the map makes of it.

use std::collections::HashSet;

use serde_json::{Map, Value};
use toolfold_runtime::surface::{ALL_PAGES, Endpoint, Operation, Surface};
use toolfold_runtime::tooling::{Resolution, Router, Session, shortened};
use toolfold_runtime::{Call, Effect};

use super::jobs::{Check, Job};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::tasks;
use crate::fold;
use crate::project::Project;
use crate::text::prose;

/// How much of a reply a fault quotes.
const QUOTED_CHARS: usize = 300;

pub(crate) struct Judge {
    /// One tool for each read, and none for a write.
    pub(super) reads: Surface,
    router: Router,
    known: Vec<Endpoint>,
}

/// When the state is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Before,
    After,
}

impl Judge {
    pub(crate) fn new(project: &Project) -> Self {
        let writes = |it: &Operation| it.effect != Effect::Read || it.suspected.is_some();
        // The map may know of a write that the spec does not show.
        let mapped = project.surface.actions().flat_map(|(_, action)| &action.operations);
        let marked: HashSet<_> = mapped.filter(|it| writes(it)).map(|it| &it.endpoint).collect();
        let mut reads = fold::unfolded(&project.api);
        reads.tools.retain(|tool| {
            let mut operations = tool.actions.iter().flat_map(|action| &action.operations);
            operations.all(|it| !writes(it) && !marked.contains(&it.endpoint))
        });
        reads.service = project.surface.service.clone();
        reads.service.unserved.clear();
        let known = project.api.operations.iter().map(|it| it.endpoint.clone()).collect();
        Self { router: Router::new(reads.clone()), reads, known }
    }

    /// The call that reads all pages of `endpoint`. `with` names inputs as the API does.
    pub(super) fn call(
        &self,
        endpoint: &Endpoint,
        with: Map<String, Value>,
    ) -> Result<Call, Diagnostic> {
        let found = self.reads.actions().find_map(|(tool, action)| {
            tool.zip(action.operations.iter().find(|it| it.endpoint == *endpoint))
        });
        let (tool, operation) = found.ok_or_else(|| self.no_read(endpoint))?;
        let mut arguments = Map::new();
        for (key, value) in with {
            arguments.insert(argument_name(operation, &key)?, value);
        }
        let is_taken = operation.arguments.iter().any(|it| it.name == ALL_PAGES);
        let all_pages = if is_taken { format!("_{ALL_PAGES}") } else { ALL_PAGES.to_owned() };
        arguments.insert(all_pages, true.into());
        let call = Call::new(tool.name(), arguments.into());
        let Resolution::Invalid { answer, .. } = self.router.resolve(&call) else {
            return Ok(call);
        };
        let message = format!("`with` does not suit `{endpoint}`: {}", message(&answer));
        Err(Diagnostic::error("invalid-job", message).remedy("correct it as the spec has it"))
    }

    fn no_read(&self, endpoint: &Endpoint) -> Diagnostic {
        if !self.known.contains(endpoint) {
            return tasks::unknown(endpoint, &self.known.iter().collect());
        }
        Diagnostic::error("invalid-job", format!("`verify` only reads, and `{endpoint}` may write"))
            .remedy("name a read that shows what the job has changed")
    }
}

/// Says which of a job's conditions do not hold. A read that fails through no fault of the model's
/// is an error, and no verdict.
pub(super) async fn faults(session: &Session, job: &Job, moment: Moment) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for check in &job.checks {
        let outcome = session.call_raw(check.call.clone()).await;
        let (is_error, body) = outcome.map_or((true, Value::Null), |it| (it.is_error, it.body));
        let is_shut_out = matches!(body["error"].as_str(), Some("unauthenticated" | "forbidden"));
        let operation = &check.operation;
        if body["retryable"] == true || is_shut_out && moment == Moment::Before {
            return Err(unreadable(job, operation, message(&body)).into());
        } else if is_error {
            faults.push(format!("{operation} failed: {}", message(&body)));
        } else if let Some(more) = body.get("more") {
            let why = format!("the list does not end ({})", shortened(&more.to_string(), 200));
            match moment {
                Moment::Before => return Err(unreadable(job, operation, &why).into()),
                Moment::After => faults.push(format!("{operation} failed: {why}")),
            }
        } else {
            faults.extend(fault(check, &body["data"]));
        }
    }
    Ok(faults)
}

/// A condition holds if it has outputs, and none of them is false or null.
fn fault(check: &Check, data: &Value) -> Option<String> {
    let is_true = |it: &Value| !matches!(it, Value::Null | Value::Bool(false));
    let how = match check.condition.run(data.clone(), Vec::new()) {
        Ok(outputs) if !outputs.is_empty() && outputs.iter().all(is_true) => return None,
        Ok(_) => "does not hold".to_owned(),
        Err(why) => format!("failed ({why})"),
    };
    let reply = shortened(&data.to_string(), QUOTED_CHARS);
    Some(format!("`{}` {how} for {}, which gave {reply}", check.expect, check.operation))
}

fn argument_name(operation: &Operation, key: &str) -> Result<String, Diagnostic> {
    let (endpoint, arguments) = (&operation.endpoint, &operation.arguments);
    let named: Vec<_> = arguments.iter().filter(|it| fold::names_input(key, &it.wire)).collect();
    let (fault, offered) = match named.as_slice() {
        [only] => return Ok(only.name.clone()),
        [] => ("is no input of", arguments.iter().map(|it| it.wire.name.clone()).collect()),
        all => ("is in several places of", all.iter().map(|it| it.wire.key()).collect::<Vec<_>>()),
    };
    let remedy = match offered.is_empty() {
        true => "it takes none".to_owned(),
        false => format!("write one of {}", prose::listed(&offered, 400)),
    };
    Err(Diagnostic::error("invalid-job", format!("`{key}` {fault} `{endpoint}`")).remedy(remedy))
}

fn unreadable(job: &Job, operation: &Endpoint, why: &str) -> Diagnostic {
    Diagnostic::error("cannot-verify", format!("cannot read `{operation}`: {why}"))
        .at(job.location.clone())
        .remedy("check --base-url, the credentials and `with`; the same command then resumes")
}

fn message(error: &Value) -> &str {
    error["message"].as_str().unwrap_or_default()
}
