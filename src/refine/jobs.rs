//! Has the model propose a few jobs. They go into the map as comments, and so run only once the
//! user has read them and put them in.

use itertools::Itertools;
use serde_json::{Value, json};

use super::answer::{Answer, identifier, objects};
use super::entry::{Entry, MAX_NAME};
use super::question::{Question, shown};
use crate::api::{Api, Operation};
use crate::diagnostic::{Error, Result};
use crate::document::Document;
use crate::fold::{self, Folded};
use crate::map::{self, Editor, Map, Placement};
use crate::text::prose;

const INSTRUCTIONS: &str = include_str!("jobs.txt");
const MOST_JOBS: usize = 5;
/// What is shown: the most wanted operations, and the first inputs and reply fields of each.
const MOST_OPERATIONS: usize = 80;
const MOST_NAMES: usize = 16;
/// No setting is among them, so a job can lift nothing that the map lays down.
const JOB_KEYS: [&str; 4] = ["description", "inputs", "steps", "result"];
const STEP_KEYS: [&str; 6] = ["operation", "with", "if", "for_each", "all_pages", "until"];

pub(super) fn question(api: &Api, entries: &[Entry<'_>]) -> Question {
    let rows = entries.iter().flat_map(|entry| &entry.rows);
    let best = rows.sorted_by(|a, b| b.weight.total_cmp(&a.weight)).take(MOST_OPERATIONS);
    let operations = best.filter_map(|row| api.operation(&row.operation));
    let described = operations.sorted_by_key(|it| &it.endpoint).map(describe).join("");
    Question::new(INSTRUCTIONS, format!("API: {}\n\n{described}", shown(&api.title)), 0..0)
}

fn describe(operation: &Operation) -> String {
    let inputs = operation.inputs.iter().sorted_by_key(|it| !it.required).take(MOST_NAMES);
    let mut inputs = inputs.map(|it| shown(&it.wire.name) + if it.required { "" } else { "?" });
    let mut fields = operation.response.fields.iter().take(MOST_NAMES).map(|it| shown(it));
    format!(
        "{}: {}\n  with: {}\n  gives: {}{}\n",
        shown(&operation.endpoint.to_string()),
        shown(&operation.summary),
        inputs.join(", "),
        if operation.response.is_list { "a list of " } else { "" },
        fields.join(", "),
    )
}

/// Appends the valid jobs of `reply` to the map, and returns their names.
pub(super) fn propose(
    reply: &str,
    api: &Api,
    editor: &mut Editor,
    folded: &Folded,
    faults: &mut Vec<String>,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for answer in objects(reply).into_iter().take(MOST_JOBS) {
        let Some(name) = answer.get("id").and_then(|it| identifier(it, MAX_NAME)) else { continue };
        let mark = format!("review: a model proposes the job `{name}`.");
        if editor.text().contains(&mark) || editor.map().actions().any(|(_, it)| it.name == name) {
            continue;
        }
        match written(&name, answer, api, editor.map(), folded) {
            Ok(job) => {
                let advice = format!("{mark} To serve it, put it under `on_demand` or a tool.");
                editor.append_comment([advice].into_iter().chain(job))?;
                names.push(name);
            }
            Err(why) => faults.push(format!("the job {name}: {}", shown(&why))),
        }
    }
    Ok(names)
}

/// The lines of a job that the map could take as it is, with no new warning.
fn written(
    name: &str,
    mut job: Answer,
    api: &Api,
    map: &Map,
    folded: &Folded,
) -> Result<Vec<String>, String> {
    job.retain(|key, _| JOB_KEYS.contains(&key.as_str()));
    let steps = job.get_mut("steps").and_then(Value::as_object_mut).ok_or("it has no steps")?;
    for step in steps.values_mut().filter_map(Value::as_object_mut) {
        step.retain(|key, _| STEP_KEYS.contains(&key.as_str()));
    }
    let text = json!({"version": 1, "spec": "-", "on_demand": {name: job}}).to_string();
    let first = |error: Error| {
        error.diagnostics().first().map(|it| prose::line(&it.message)).unwrap_or_default()
    };
    let (alone, _) = Document::parse(name, text.as_bytes()).and_then(map::read).map_err(first)?;
    let served = || folded.surface.actions().flat_map(|(_, action)| &action.operations);
    let is_served = |step: &Placement| served().any(|it| it.endpoint == step.endpoint);
    if let Some(step) = alone.placements().find(|it| !is_served(it)) {
        return Err(format!("the map does not serve `{}`", step.endpoint));
    }

    let mut joined = map.clone();
    joined.on_demand.extend(alone.on_demand.clone());
    let warnings = fold::fold(api, &joined, &folded.lock).map_err(first)?.warnings;
    let mut unknown = warnings.iter().filter(|it| it.rule == "unknown-field");
    if let Some(new) = unknown.find(|it| !folded.warnings.contains(it)) {
        return Err(new.message.clone());
    }
    let yaml = map::write(&alone);
    let lines = yaml.lines().skip_while(|line| *line != "on_demand:").skip(1);
    Ok(lines.map(String::from).collect())
}
