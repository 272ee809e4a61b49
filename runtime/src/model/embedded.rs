//! A surface as a generated crate holds it: static tables beside JSON text.
//!
//! The tables say enough to list tools and route a call. An action's JSON is parsed when it is
//! first used, so a server starts as fast with a thousand operations as with ten.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::value::RawValue;

use crate::Effect;

/// The version of these tables and their JSON that this runtime reads up to.
pub const FORMAT: u32 = 2;

/// A whole server. `A` is the crate's own enum of actions, which its hooks match on, and `D` is
/// how it holds each action's [`Definition`].
#[derive(Debug)]
pub struct Server<A: 'static, D: 'static = &'static str> {
    pub format: u32,
    /// The JSON of a [`Service`](crate::model::surface::Service).
    pub service: &'static str,
    /// The JSON of the [`Definitions`](crate::model::surface::Definitions).
    pub definitions: &'static str,
    pub tools: &'static [Tool<A, D>],
    pub on_demand: &'static [Action<A, D>],
}

#[derive(Debug)]
pub struct Tool<A: 'static, D: 'static> {
    /// The JSON of a [`Listing`](crate::model::surface::Listing).
    pub listing: &'static str,
    pub actions: &'static [Action<A, D>],
}

#[derive(Debug)]
pub struct Action<A, D = &'static str> {
    pub id: A,
    pub name: &'static str,
    pub effect: Effect,
    /// The endpoints behind the action, such as `GET /orders/{id}`.
    pub operations: &'static [&'static str],
    /// Whether the definition has aliases, and so is needed to route a name that is not listed.
    pub aliased: bool,
    pub definition: D,
}

/// Where the JSON of an [`Action`](crate::model::surface::Action) is found.
pub trait Definition: Sync {
    /// Empty if the file is damaged, or lacks the action.
    fn json(&self, action: &str) -> &str;
}

/// Format 1 has a file for each action.
impl Definition for &str {
    fn json(&self, _: &str) -> &str {
        self
    }
}

/// The actions of a tool or an area, as one JSON object that is split when the first is used.
#[derive(Debug)]
pub struct File {
    json: &'static str,
    actions: OnceLock<HashMap<String, &'static RawValue>>,
}

impl File {
    pub const fn new(json: &'static str) -> Self {
        Self { json, actions: OnceLock::new() }
    }
}

impl Definition for &File {
    fn json(&self, action: &str) -> &str {
        let split = || serde_json::from_str(self.json).unwrap_or_default();
        self.actions.get_or_init(split).get(action).map_or("", |json| json.get())
    }
}

impl<A: Copy, D> Server<A, D> {
    /// Resident actions in the order of their tools, then those on demand.
    pub(crate) fn ids(&self) -> Vec<A> {
        let resident = self.tools.iter().flat_map(|tool| tool.actions);
        resident.chain(self.on_demand).map(|it| it.id).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gives_each_action_its_own_json() {
        let file = &File::new("{\r\n \"get\": {\"list\": 1},\r\n \"list\": {}\r\n}");
        assert_eq!(
            ["get", "list", "other"].map(|name| file.json(name)),
            [r#"{"list": 1}"#, "{}", ""]
        );
        assert_eq!((&File::new("{")).json("get"), "");
    }
}
