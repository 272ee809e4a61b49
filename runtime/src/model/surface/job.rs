//! Jobs: actions that make several requests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Endpoint, INPUTS, Operation, is_default};

/// The variable that holds the replies of the steps so far.
pub const STEPS: &str = "steps";
/// The variable that holds the item of a step with `for_each`.
pub const ITEM: &str = "item";
/// The variables of a job's expressions, in the order in which they are given.
pub const JOB_VARIABLES: [&str; 3] = [INPUTS, STEPS, ITEM];
/// The method in the endpoint of a job.
pub const JOB_METHOD: &str = "JOB";

/// What an action does in place of sending its one operation, whose arguments are the inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub steps: Vec<Step>,
    /// The jq that makes the action's data, if that is not the last reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub name: String,
    /// By the names of the operation's arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: BTreeMap<String, Given>,
    #[serde(default, rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_each: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub all_pages: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub until: Option<String>,
    pub operation: Operation,
}

/// What a step gives for one argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Given {
    Literal(Value),
    Jq(String),
    List(Vec<Given>),
    Object(BTreeMap<String, Given>),
}

impl Given {
    /// Its expressions, at any depth.
    pub fn expressions(&self) -> Vec<&str> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Jq(expression) => vec![expression],
            Self::List(items) => items.iter().flat_map(Self::expressions).collect(),
            Self::Object(members) => members.values().flat_map(Self::expressions).collect(),
        }
    }
}

impl Job {
    pub fn expressions(&self) -> impl Iterator<Item = &str> {
        let of_steps = self.steps.iter().flat_map(|step| {
            let stated = [&step.condition, &step.for_each, &step.until].into_iter().flatten();
            stated.map(String::as_str).chain(step.with.values().flat_map(Given::expressions))
        });
        of_steps.chain(self.result.as_deref())
    }
}

impl Endpoint {
    /// What stands for an endpoint in a job, as in `JOB /write_tickets.close_with_note`.
    pub fn of_job(full_name: &str) -> Self {
        Self { method: JOB_METHOD.into(), path: format!("/{full_name}") }
    }

    pub fn is_job(&self) -> bool {
        self.method == JOB_METHOD
    }
}
