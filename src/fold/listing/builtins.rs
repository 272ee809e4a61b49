//! The listings of the tools that the runtime provides.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};
use toolfold_runtime::surface::{ACTION, Access, Builtin, Hints, Listing, NAMED_ACTIONS, NESTED};

use super::description::{NEGATIVE_CLAUSE, negative_clause};
use super::properties::own_argument;
use super::union::into_schema;
use super::{hints_of_access, object_schema};
use crate::map::Map;

/// The most that the names of areas may add to a listing.
const MAX_AREA_BYTES: usize = 160;

/// Said once, in the one tool that is always listed.
const OWN_ARGUMENTS: &str = "Any read takes fields:[id,user.name], all_pages:true and jq (e.g. \
    length). Any action runs on many items with each:[{own arguments},…].";

/// What there is for the built-in tools to do.
#[derive(Default)]
pub(in crate::fold) struct Needs {
    pub search: bool,
    /// The number of on-demand actions in each area.
    areas: BTreeMap<String, usize>,
    /// The dispatchers, each with the names that it lists.
    dispatchers: BTreeMap<Access, Vec<String>>,
}

impl Needs {
    pub fn searching(dispatched: &[Access]) -> Self {
        let dispatchers = dispatched.iter().map(|access| (*access, Vec::new())).collect();
        Self { search: true, dispatchers, ..Self::default() }
    }

    /// Counts one more on-demand action in `area`.
    pub fn add_area(&mut self, area: String) {
        self.search = true;
        *self.areas.entry(area).or_default() += 1;
    }

    pub fn add_action(&mut self, access: Access, listed_name: Option<&String>) {
        self.dispatchers.entry(access).or_default().extend(listed_name.cloned());
    }

    /// `hints` gives the worst case among all that a dispatcher can run.
    pub fn listings(&self, map: &Map, hints: impl Fn(Access) -> Hints) -> Vec<Listing> {
        let first_tool = map.tools.first().map(|tool| tool.name.as_str());
        let search = self.search.then(|| self.search(first_tool));
        let dispatchers = (self.dispatchers.iter())
            .map(|(access, names)| dispatcher(*access, names, hints(*access)));
        let clause = match first_tool {
            _ if self.search => {
                Some(negative_clause(&[(Builtin::Search.name(), "finding actions".into())]))
            }
            tool => tool.map(|tool| {
                format!("{NEGATIVE_CLAUSE} for a new request; use another tool, such as {tool}.")
            }),
        };
        search.into_iter().chain(dispatchers).chain(clause.as_deref().map(continuation)).collect()
    }

    fn search(&self, first_tool: Option<&str>) -> Listing {
        let (does, runner) = match first_tool {
            Some(tool) if self.dispatchers.is_empty() => (
                "Look up all the arguments of an action (… in its signature).".into(),
                format!("its own tool, such as {tool}"),
            ),
            _ => (
                format!(
                    "Find more actions, or all the arguments of one (… in a signature). Areas: {}.",
                    self.area_names()
                ),
                self.dispatchers.keys().map(|access| Builtin::Dispatch(*access).name()).join(", "),
            ),
        };
        let clause = negative_clause(&[(&runner, "running one".into())]);
        let properties = json!({
            "query": {"type": "string", "description": "The task, in plain words"},
            "area": {"type": "string"},
            ACTION: {"type": "string", "description": "name or tool.name, or several"},
            "offset": {"type": "integer"},
        });
        let schema = json!({"type": "object", "properties": properties});
        local(Builtin::Search, "Find actions", format!("{does} {clause}"), schema)
    }

    /// The largest areas that there is room for, in the order of the alphabet.
    fn area_names(&self) -> String {
        let by_size = self.areas.iter().sorted_by_key(|(_, size)| std::cmp::Reverse(**size));
        let mut bytes = 0;
        let fitting = by_size.map(|(name, _)| name.as_str()).take_while(|name| {
            bytes += name.len() + ", ".len();
            bytes <= MAX_AREA_BYTES
        });
        let names: Vec<&str> = fitting.sorted().collect();
        match self.areas.len() - names.len() {
            0 => names.join(", "),
            rest => format!("{} and {rest} more", names.join(", ")),
        }
    }
}

fn dispatcher(access: Access, names: &[String], hints: Hints) -> Listing {
    let (kind, title) = match access {
        Access::Read => ("read", "Run a read action"),
        Access::Write => ("create or update", "Run a write action"),
        Access::Delete => ("delete or other irreversible", "Run a delete action"),
    };
    let clause = negative_clause(&[(Builtin::Search.name(), "guessed names".into())]);
    let mut properties =
        into_schema(json!({ACTION: {"type": "string"}, NESTED: {"type": "object"}}));
    properties.extend(own_argument(hints));
    let mut description = format!("Run a {kind} action by name. {clause}");
    if !names.is_empty() {
        description = format!("{description}\n{NAMED_ACTIONS}{}", names.join(" "));
    }
    Listing {
        name: Builtin::Dispatch(access).name().into(),
        title: title.into(),
        description,
        input_schema: object_schema(properties, &[ACTION]),
        annotations: hints,
    }
}

fn continuation(clause: &str) -> Listing {
    let description = format!("Get the rest of a cut result. {clause} {OWN_ARGUMENTS}");
    let properties = into_schema(json!({"cursor": {"type": "string"}}));
    let schema = object_schema(properties, &["cursor"]);
    local(Builtin::Continue, "Continue a result", description, schema)
}

/// A tool that is answered without asking the API.
fn local(builtin: Builtin, title: &str, description: String, input_schema: Value) -> Listing {
    let (name, title) = (builtin.name().into(), title.into());
    let annotations = Hints { open_world_hint: false, ..hints_of_access(Access::Read) };
    Listing { name, title, description, input_schema, annotations }
}
