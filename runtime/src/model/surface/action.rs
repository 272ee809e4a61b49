//! Actions: the things that a model chooses between.

use serde::{Deserialize, Serialize};

use super::{Effect, Job, Operation, Step, is_default};

/// One question or command, answered by one of several operations.
///
/// A dispatcher knows an on-demand action by its name, and a resident one as `tool.action`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    /// One line of plain text.
    pub summary: String,
    /// The gravest effect among the operations.
    pub effect: Effect,
    /// The part of the API under which `list_capabilities` files it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub area: String,
    /// Whether the listing gives its name, although it is on demand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub named: bool,
    /// Other words by which it is searched for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keywords: Vec<String>,
    /// The enum argument that picks an operation by its `case`. Without one, the operation with
    /// the most required arguments, all of them given, wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<Alias>,
    pub operations: Vec<Operation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub job: Option<Job>,
}

impl Action {
    /// Empty unless it is a job.
    pub fn steps(&self) -> &[Step] {
        self.job.as_ref().map_or(&[], |job| &job.steps)
    }

    /// Its own operations, then those of its steps.
    pub fn operations_and_steps(&self) -> impl Iterator<Item = &Operation> {
        self.operations.iter().chain(self.steps().iter().map(|step| &step.operation))
    }

    /// Whether some call of the action may give an argument of this name.
    pub fn takes(&self, name: &str) -> bool {
        let mut arguments = self.operations.iter().flat_map(|it| &it.arguments);
        self.by.as_deref() == Some(name) || arguments.any(|it| it.name == name && it.is_open())
    }
}

/// An unlisted way to call an action.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Alias {
    /// The tool that the call names; none for a former name of an on-demand action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    /// The action that the call names; none where the tool's name alone says it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: Option<String>,
    /// The index of the one operation that the alias stands for, if not the whole action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub operation: Option<usize>,
}
