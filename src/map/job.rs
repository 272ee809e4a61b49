//! The inputs and steps of a job, and the mistakes in them that show without the spec.

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::{
    ACTION, Endpoint, FIELDS, Given, INPUTS, ITEM, JOB_VARIABLES, REPEAT_TOKEN, STEPS,
};
use toolfold_runtime::tooling::jq::Program;

use super::actions::{Action, ENDPOINT, Placement};
use super::format::{
    ByName, Cursor, Custom, FLAG, Flattened, Implied, Keys, LITERAL, ORIGIN, Origin, Required,
    TEXT, keys,
};
use super::names::{checked, is_argument_name, name_schema, named_schema};
use super::settings::Settings;
use super::yaml::{Entry, Node};
use crate::diagnostic::Diagnostic;
use crate::text::prose;

/// An error names the steps that took effect, and must have room for them.
const MOST_STEPS: usize = 20;

keys! {
    /// What makes a placement a step of its action.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Step {
        pub name: String as Implied(|cursor| Some(checked(cursor, cursor.key, "a step"))),
        /// A jq expression. The step, or an item of it, is skipped where that is false or null.
        #[key = "if"]
        pub condition: Option<String> as TEXT,
        /// A jq expression. The step runs for each of its outputs, which is `$item`.
        pub for_each: Option<String> as TEXT,
        /// Values by the API's names. Text that starts with `$` is jq, and so is `{jq: "…"}`.
        pub with: IndexMap<String, Value> as ByName(LITERAL, "each value under the API's name for it"),
        /// Whether a read follows the API's paging to the end of its list.
        pub all_pages: bool as FLAG,
        /// A jq expression. A read is repeated until that holds of its reply, which is `.`.
        pub until: Option<String> as TEXT,
        pub origin: Origin as ORIGIN,
    }
}

keys! {
    struct JobStep {
        /// A method and a path, as in `GET /orders/{id}`.
        pub operation: Endpoint as Required(ENDPOINT, "add one, as in `operation: GET /orders`"),
        pub step: Step as Flattened,
        pub settings: Settings as Flattened,
    }
}

pub(super) const STEP_LIST: Custom<Vec<Placement>> = Custom {
    read: |cursor| {
        let entries =
            cursor.entries("each step under its name, as in `find: {operation: GET /orders}`");
        if entries.len() > MOST_STEPS {
            let message =
                format!("a job may have {MOST_STEPS} steps, and this has {}", entries.len());
            cursor.error("invalid-action", message, "split it, or use `for_each`");
        }
        Some(entries.iter().filter_map(read_step).collect())
    },
    write: |placements| Node::Mapping(placements.iter().filter_map(write_step).collect()),
    schema: || named_schema(name_schema(), JobStep::schema()),
};

pub(super) const INPUT: Custom<Value> =
    Custom { read: read_input, schema: || json!({"type": "object"}), ..LITERAL };

fn read_step(cursor: &Cursor) -> Option<Placement> {
    let JobStep { operation, step, settings } = JobStep::read(cursor)?;
    let origin = cursor.origin().child("operation");
    Some(Placement { step: Some(step), settings, origin, ..Placement::of(operation) })
}

fn write_step(placement: &Placement) -> Option<Entry> {
    let Placement { endpoint: operation, step, settings, .. } = placement.clone();
    let written = JobStep { operation, step: step?, settings };
    Some(Entry::new(&written.step.name, Node::Mapping(written.entries())))
}

fn read_input(cursor: &Cursor) -> Option<Value> {
    let (name, schema) = (cursor.key, cursor.value);
    if !is_argument_name(name) || [ACTION, FIELDS, REPEAT_TOKEN].contains(&name) {
        let remedy = format!(
            "use letters, digits and `_`, and none of `{ACTION}`, `{FIELDS}` and `{REPEAT_TOKEN}`"
        );
        cursor.error("invalid-name", format!("`{name}` cannot be the name of an input"), remedy);
    }
    if !schema.is_object() {
        return cursor.mismatch("a JSON Schema, as in `{type: string}`");
    }
    if let Some(fault) = fault_in(schema) {
        let message = format!("the schema of `{name}` is faulty: {}", prose::cut(&fault, 200));
        let remedy = "write it out as JSON Schema; an input is required unless it has a `default`";
        cursor.error("invalid-value", message, remedy);
    }
    Some(schema.clone())
}

fn fault_in(schema: &Value) -> Option<String> {
    if schema.to_string().contains("\"$ref\":\"") {
        return Some("it has a `$ref`".into());
    }
    let default = schema.get("default").filter(|it| !it.is_null());
    match jsonschema::draft202012::new(schema) {
        Ok(validator) => Some(format!("its default {}", validator.validate(default?).err()?)),
        Err(fault) => Some(fault.to_string()),
    }
}

/// What a value under `with` stands for.
pub fn given(value: &Value) -> Given {
    match value {
        Value::String(text) if text.starts_with('$') => Given::Jq(text.clone()),
        _ => given_within(value),
    }
}

/// Inside a list or an object, text such as `$5` or `$set` is more likely the API's than jq.
fn given_within(value: &Value) -> Given {
    let names_variable = |text: &str| JOB_VARIABLES.iter().any(|it| after(text, it).is_some());
    let given = match value {
        Value::String(text) if names_variable(text) => Given::Jq(text.clone()),
        Value::Array(items) => Given::List(items.iter().map(given_within).collect()),
        Value::Object(members) => match value["jq"].as_str().filter(|_| members.len() == 1) {
            Some(expression) => Given::Jq(expression.into()),
            None => Given::Object(
                members.iter().map(|(key, it)| (key.clone(), given_within(it))).collect(),
            ),
        },
        _ => Given::Literal(value.clone()),
    };
    if given.expressions().is_empty() { Given::Literal(value.clone()) } else { given }
}

impl Step {
    /// Each of its expressions, with the key under which it stands and its place.
    fn expressions(&self) -> Vec<(&'static str, String, Origin)> {
        let stated =
            [("if", &self.condition), ("for_each", &self.for_each), ("until", &self.until)];
        let mut all = Vec::new();
        for (key, expression) in stated {
            all.extend(expression.clone().map(|it| (key, it, self.origin.child(key))));
        }
        for (name, value) in &self.with {
            for expression in given(value).expressions() {
                all.push(("with", expression.into(), self.origin.child("with").child(name)));
            }
        }
        all
    }
}

impl Action {
    pub fn is_job(&self) -> bool {
        self.steps().next().is_some()
    }

    pub fn steps(&self) -> impl Iterator<Item = (&Step, &Placement)> {
        self.placements.iter().filter_map(|placement| Some((placement.step.as_ref()?, placement)))
    }

    /// Each expression of a job, with its place.
    pub fn expressions(&self) -> Vec<(String, Origin)> {
        let own = self.steps().flat_map(|(step, _)| step.expressions()).map(|(_, it, at)| (it, at));
        own.chain(self.result.clone().map(|it| (it, self.origin.child("result")))).collect()
    }
}

/// Bad jq, and the names in it that are no input or earlier step.
pub(super) fn mistakes(job: &Action) -> Vec<Diagnostic> {
    let (mut earlier, mut problems) = (Vec::new(), Vec::new());
    for (step, _) in job.steps() {
        for (key, expression, origin) in step.expressions() {
            let has_item = step.for_each.is_some() && !["for_each", "until"].contains(&key);
            let found = mistake(&expression, job, &earlier, has_item);
            problems.extend(found.map(|problem| problem.at(&origin)));
        }
        earlier.push(step.name.as_str());
    }
    let found = job.result.as_ref().and_then(|it| mistake(it, job, &earlier, false));
    problems.extend(found.map(|problem| problem.at(&job.origin.child("result"))));
    problems
}

fn mistake(expression: &str, job: &Action, steps: &[&str], has_item: bool) -> Option<Diagnostic> {
    let error = |message: String| Diagnostic::error("invalid-expression", message);
    let inputs = Vec::from_iter(job.inputs.keys().map(String::as_str));
    for (variable, known, kind) in [(INPUTS, &*inputs, "input"), (STEPS, steps, "earlier step")] {
        let mut names = members(expression, variable);
        let Some(name) = names.find(|name| !known.contains(name)) else { continue };
        let remedy = match prose::nearest(name, known) {
            Some(meant) if meant.contains(['-', '.']) => {
                format!("write `${variable}[\"{meant}\"]`")
            }
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => format!("there is no {kind} here"),
            None => format!("there are: {}", prose::listed(known, 200)),
        };
        return Some(error(format!("`{}` has no {kind} `{name}`", job.name)).remedy(remedy));
    }
    let variables = Vec::from_iter(JOB_VARIABLES.into_iter().filter(|it| has_item || *it != ITEM));
    let fault = Program::compile(expression, &variables).err()?;
    let message = format!("`{}` is not valid jq: {fault}", prose::cut(expression, 80));
    Some(error(message).remedy(
        "an expression may use `$inputs`, `$steps` and, with `for_each`, `$item`; \
         text that starts with `$` is written `{jq: '\"$5\"'}`",
    ))
}

/// The members that an expression plainly takes of a variable: `a` of `$steps.a` or `$steps["a"]`.
fn members<'e>(expression: &'e str, variable: &str) -> impl Iterator<Item = &'e str> {
    let starts = expression.match_indices('$').filter_map(|(at, _)| expression.get(at..));
    starts.filter_map(move |text| member(after(text, variable)?))
}

/// What follows a variable at the start of `text`.
fn after<'t>(text: &'t str, variable: &str) -> Option<&'t str> {
    text.strip_prefix('$')?.strip_prefix(variable).filter(|rest| !rest.starts_with(is_in_name))
}

/// The name of the member that `text` starts by taking.
fn member(text: &str) -> Option<&str> {
    if let Some(quoted) = text.strip_prefix("[\"").or_else(|| text.strip_prefix(".\"")) {
        return quoted.split_once('"').map(|(name, _)| name).filter(|name| !name.contains('\\'));
    }
    text.strip_prefix('.')?.split(|letter| !is_in_name(letter)).next().filter(|it| !it.is_empty())
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
