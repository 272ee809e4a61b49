//! The resolved model of a server, as plain data.
//!
//! The generator builds a [`Surface`] from a spec and a map; serving, emitting, linting and
//! diffing all read it. Its JSON form is what generated crates store, so fields are only ever
//! added, each with a default.

mod action;
mod argument;
mod body;
mod effect;
mod endpoint;
mod job;
mod operation;
mod reads;
mod service;
mod tool;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use action::*;
pub use argument::*;
pub use body::*;
pub use effect::*;
pub use endpoint::*;
pub use job::*;
pub use operation::*;
pub use reads::*;
pub use service::*;
pub use tool::*;

/// The argument that picks a tool's action.
pub const ACTION: &str = "action";
/// The argument of a dispatcher that holds the action's own arguments.
pub const NESTED: &str = "arguments";
/// The argument that asks for part of a result.
pub const FIELDS: &str = "fields";
/// The argument that asks for every page of a list.
pub const ALL_PAGES: &str = "all_pages";
/// The argument that holds a jq program for a read's data.
pub const JQ: &str = "jq";
/// The argument that lists the items for which an action is run.
pub const EACH: &str = "each";
/// The argument that marks a write as a deliberate repeat.
pub const REPEAT_TOKEN: &str = "repeat_token";
/// The variable that holds a call's arguments in the map's expressions.
pub const INPUTS: &str = "inputs";
/// What opens the line of a dispatcher's description that has its named actions.
pub const NAMED_ACTIONS: &str = "Some names (wrong arguments get the signature): ";
/// What precedes a name from [`Definitions`] in a `$ref`.
pub const DEFINITION_PREFIX: &str = "#/$defs/";

/// JSON Schemas by name. Names hold only `A-Za-z0-9_.-`, so a `$ref` needs no escaping.
pub type Definitions = BTreeMap<String, Value>;

/// All that a model can see and reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    pub service: Service,
    /// The listed tools in the order of listing, built-in ones last.
    pub tools: Vec<Tool>,
    /// Actions that are found by search and run through a dispatcher.
    pub on_demand: Vec<Action>,
    /// The schemas that arguments refer to.
    pub definitions: Definitions,
    pub excluded: Vec<Exclusion>,
}

impl Surface {
    /// Every action, with its tool if it is resident.
    pub fn actions(&self) -> impl Iterator<Item = (Option<&Tool>, &Action)> {
        let resident = (self.tools.iter())
            .flat_map(|tool| tool.actions.iter().map(move |action| (Some(tool), action)));
        resident.chain(self.on_demand.iter().map(|action| (None, action)))
    }

    /// Every operation that an action runs, or a step of one.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.actions().flat_map(|(_, action)| action.operations_and_steps())
    }
}

/// An operation that no call reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusion {
    pub operation: Endpoint,
    pub reason: String,
}

/// The name of the definition that `schema` refers to.
pub fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix(DEFINITION_PREFIX)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
