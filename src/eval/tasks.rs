//! Requests in plain words, each with the operations that answer it.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toolfold_runtime::surface::Endpoint;

use crate::api::Api;
use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::files::lines;
use crate::text::prose;

const FORM: &str =
    r#"write each line as {"query": "Where is order 7?", "gold": ["GET /orders/{id}"]}"#;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Task {
    pub line: usize,
    pub query: String,
    /// The operation to start with.
    pub gold: Endpoint,
    /// Others that are as good a start.
    pub also: Vec<Endpoint>,
}

impl Task {
    pub(super) fn accepted(&self) -> impl Iterator<Item = &Endpoint> {
        [&self.gold].into_iter().chain(&self.also)
    }
}

#[derive(Deserialize)]
struct Line {
    query: String,
    /// The steps in order.
    gold: Vec<Endpoint>,
    #[serde(default)]
    also: Vec<Endpoint>,
}

pub(crate) fn read(path: &Path, api: &Api) -> Result<Vec<Task>> {
    let readable = api.operations.iter().map(|operation| &operation.endpoint);
    let known = readable.chain(api.unreadable.iter().map(|it| &it.operation)).collect();
    read_all(path, malformed, |line, location| task(line, location, &known))
}

/// Parses each line of a file of tasks or jobs. An empty file is `malformed` too.
pub(super) fn read_all<L: DeserializeOwned, T>(
    path: &Path,
    malformed: fn(&str) -> Diagnostic,
    parse: impl Fn(L, &Location) -> Result<T, Diagnostic>,
) -> Result<Vec<T>> {
    let (mut all, mut problems) = (Vec::new(), Vec::new());
    lines::read(path, |location, line| {
        if problems.len() == lines::MAX_PROBLEMS {
            return;
        }
        match line.map_err(|why| malformed(&why)).and_then(|line| parse(line, &location)) {
            Ok(parsed) => all.push(parsed),
            Err(problem) => problems.push(problem.at(location)),
        }
    })?;
    if all.is_empty() && problems.is_empty() {
        problems.push(malformed("the file is empty").at(Location::file(path.display())));
    }
    Error::check(problems).map(|_| all)
}

/// At most `size` tasks, evenly spaced, so that a file in order of topic keeps its spread.
pub(crate) fn sample<T>(tasks: Vec<T>, size: usize) -> Vec<T> {
    let total = tasks.len();
    let size = size.min(total);
    let is_kept = |index: usize| index * size % total < size;
    let kept = tasks.into_iter().enumerate().filter(|(at, _)| is_kept(*at));
    kept.map(|(_, task)| task).collect()
}

fn task(line: Line, location: &Location, known: &HashSet<&Endpoint>) -> Result<Task, Diagnostic> {
    if line.query.trim().is_empty() {
        return Err(malformed("`query` is empty"));
    }
    let Line { query, gold, also } = line;
    let gold = gold.into_iter().next().ok_or_else(|| malformed("`gold` names no operation"))?;
    let task = Task { line: location.line.unwrap_or_default(), query, gold, also };
    let absent = task.accepted().find(|it| !known.contains(it)).cloned();
    absent.map_or(Ok(task), |absent| Err(unknown(&absent, known)))
}

fn malformed(reason: &str) -> Diagnostic {
    Diagnostic::error("invalid-task", format!("this is no task: {reason}")).remedy(FORM)
}

pub(super) fn unknown(endpoint: &Endpoint, known: &HashSet<&Endpoint>) -> Diagnostic {
    let names = known.iter().map(ToString::to_string).sorted();
    let remedy = prose::nearest(&endpoint.to_string(), names).map_or_else(
        || "spell the method and path as the spec does".to_owned(),
        |name| format!("did you mean `{name}`?"),
    );
    let message = format!("the spec has no operation `{endpoint}`");
    Diagnostic::error("unknown-operation", message).remedy(remedy)
}
