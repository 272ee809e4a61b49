//! Jobs in plain words, each with what must be true once it is done.

use std::path::Path;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolfold_runtime::Call;
use toolfold_runtime::surface::Endpoint;
use toolfold_runtime::tooling::jq::Program;

use super::Judge;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::eval::tasks;
use crate::text::prose;

const FORM: &str = r#"write each line as {"query": "Cancel order 7.", "verify": [{"operation": "GET /orders/{id}", "with": {"id": 7}, "expect": ".cancelled"}], "answer": "(?i)cancel"}"#;

pub(crate) struct Job {
    pub(super) location: Location,
    pub(super) query: String,
    pub(super) checks: Vec<Check>,
    /// For the model's last words.
    pub(super) answer: Option<Regex>,
    /// The job as it was written.
    pub(super) source: Value,
}

/// A read, and a condition on its reply.
pub(super) struct Check {
    pub operation: Endpoint,
    pub call: Call,
    pub expect: String,
    pub condition: Program,
}

/// A misspelt key would pass a job that was done wrong, so none is passed over.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    query: String,
    #[serde(default)]
    verify: Vec<Read>,
    answer: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Read {
    operation: Endpoint,
    #[serde(default)]
    with: Map<String, Value>,
    expect: String,
}

pub(crate) fn read(path: &Path, judge: &Judge) -> Result<Vec<Job>> {
    tasks::read_all(path, malformed, |line, location| job(line, location, judge))
}

fn job(line: Line, location: &Location, judge: &Judge) -> Result<Job, Diagnostic> {
    if line.query.trim().is_empty() {
        return Err(malformed("`query` is empty"));
    }
    if line.verify.is_empty() && line.answer.as_deref().is_none_or(str::is_empty) {
        return Err(malformed("it has neither `verify` nor `answer`, so nothing would judge it"));
    }
    let answer = line.answer.as_deref().map(Regex::new).transpose().map_err(|why| {
        let message = format!("`answer` is no pattern: {}", prose::line(&why.to_string()));
        let remedy = r"write a regular expression with no look-around; in JSON, \b is \\b";
        Diagnostic::error("invalid-job", message).remedy(remedy)
    })?;
    let source = json!(line);
    let checks = line.verify.into_iter().map(|read| check(read, judge));
    let checks = checks.collect::<Result<_, _>>()?;
    Ok(Job { location: location.clone(), query: line.query, checks, answer, source })
}

fn check(Read { operation, with, expect }: Read, judge: &Judge) -> Result<Check, Diagnostic> {
    let call = judge.call(&operation, with)?;
    let condition = Program::compile(&expect, &[]).map_err(|why| {
        Diagnostic::error("invalid-job", format!("`expect` is no jq program: {why}"))
            .remedy("write a condition on the reply, such as `length == 3`")
    })?;
    Ok(Check { operation, call, expect, condition })
}

fn malformed(reason: &str) -> Diagnostic {
    Diagnostic::error("invalid-job", format!("this is no job: {reason}")).remedy(FORM)
}
