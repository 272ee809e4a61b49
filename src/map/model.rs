//! What a map and its lock say.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolfold_runtime::surface::{Effect, Endpoint, FailureRule, HeaderSource, KeySlot, Paging};

use super::{Origin, Proposed};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// A path relative to the map, or a URL.
    pub spec: String,
    pub overlays: Vec<String>,
    /// The server's name, if not one made from the API's title.
    pub name: Option<String>,
    pub env_prefix: Option<String>,
    pub base_url: Option<String>,
    pub instructions: Option<String>,
    pub headers: BTreeMap<String, HeaderSource>,
    pub budget: Budget,
    /// Whether each operation also answers, unlisted, to its name in an unfolded surface.
    pub operation_aliases: bool,
    /// Settings for every operation. Those of a tool, an action and an operation win, in turn.
    pub defaults: Settings,
    pub tools: Vec<Tool>,
    pub on_demand: Vec<Action>,
    pub exclude: Vec<Exclude>,
    pub origin: Origin,
}

impl Map {
    /// Every action, with its tool if it is resident.
    pub fn actions(&self) -> impl Iterator<Item = (Option<&Tool>, &Action)> {
        let resident = (self.tools.iter())
            .flat_map(|tool| tool.actions.iter().map(move |action| (Some(tool), action)));
        resident.chain(self.on_demand.iter().map(|action| (None, action)))
    }

    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.actions().flat_map(|(_, action)| &action.placements)
    }

    /// The same map with no places, for when its file is about to go.
    pub fn without_origins(mut self) -> Self {
        let forget = |settings: &mut Settings| {
            (settings.arguments.values_mut())
                .for_each(|argument| argument.origin = Origin::default());
        };
        self.origin = Origin::default();
        forget(&mut self.defaults);
        (self.exclude.iter_mut()).for_each(|exclude| exclude.origin = Origin::default());
        for tool in &mut self.tools {
            tool.origin = Origin::default();
            forget(&mut tool.settings);
        }
        for action in self.actions_mut() {
            action.origin = Origin::default();
            forget(&mut action.settings);
            for placement in &mut action.placements {
                placement.origin = Origin::default();
                forget(&mut placement.settings);
            }
        }
        self
    }

    pub fn actions_mut(&mut self) -> impl Iterator<Item = &mut Action> {
        let resident = self.tools.iter_mut().flat_map(|tool| &mut tool.actions);
        resident.chain(&mut self.on_demand)
    }
}

/// The most that a listing may cost, built-in tools included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub max_tools: usize,
    pub max_tokens: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_tools: 12, max_tokens: 5000 }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    /// What the tool does. The negative clause and the signatures are added to it.
    pub description: Option<String>,
    /// Neighbours, each with what it is for.
    pub not_for: IndexMap<String, String>,
    /// What comes back.
    pub returns: Option<String>,
    pub aliases: Vec<String>,
    pub settings: Settings,
    pub actions: Vec<Action>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    pub name: String,
    pub description: Option<String>,
    pub area: Option<String>,
    /// Whether the listing gives its name, although it is on demand.
    pub named: bool,
    /// Other words by which it is searched for.
    pub keywords: Vec<String>,
    /// Former names: `action`, `tool.action`, or `tool.` for a tool that took no action.
    pub aliases: Vec<String>,
    /// The second enum, whose values are the placements' cases.
    pub by: Option<String>,
    pub settings: Settings,
    pub placements: Vec<Placement>,
    pub origin: Origin,
}

/// One operation's place in the map.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub endpoint: Endpoint,
    pub case: Option<String>,
    /// Unlisted tools that run just this operation.
    pub aliases: Vec<String>,
    pub settings: Settings,
    /// Why a person should look at it, written as a `# review:` comment.
    pub review: Option<String>,
    pub origin: Origin,
}

/// Choices about operations. What is unset comes from the level above, the lock, or the spec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub effect: Option<Effect>,
    pub convergent: Option<bool>,
    pub idempotency_key: Option<KeySlot>,
    /// In seconds.
    pub key_window: Option<u64>,
    pub done_window: Option<u64>,
    pub unknown_window: Option<u64>,
    pub fields: Option<Vec<String>>,
    pub max_bytes: Option<usize>,
    pub paging: Option<Paging>,
    pub failure: Option<FailureRule>,
    /// The optional inputs that a tool's schema shows, named as under `arguments`.
    pub listed: Option<Vec<String>>,
    /// By `place:name`, or by the API's bare name for that input in any place.
    pub arguments: IndexMap<String, ArgumentSettings>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArgumentSettings {
    pub name: Option<String>,
    pub description: Option<String>,
    pub default: Option<Value>,
    /// The only values that the model may give.
    pub values: Option<Vec<Value>>,
    pub hide: Option<bool>,
    pub pin: Option<Pin>,
    /// Whether the tool's schema shows it. An unlisted argument is still accepted and discoverable.
    pub listed: Option<bool>,
    /// Whether a path value may span segments.
    pub slashes: Option<bool>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pin {
    Value(Value),
    Env(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exclude {
    pub pattern: Pattern,
    pub reason: String,
    /// Operations that the pattern leaves alone.
    pub except: Vec<Pattern>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// An endpoint, where `*` stands for any text: `POST /admin/*`, `* /internal/*`.
    Glob(String),
    /// Written `tag:admin`.
    Tag(String),
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Glob(glob) => f.write_str(glob),
            Self::Tag(tag) => write!(f, "tag:{tag}"),
        }
    }
}

/// What was decided without the user, kept so that it is never decided differently.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_prefix: Option<String>,
    /// The stem of each credential's environment variables.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub credentials: BTreeMap<String, String>,
    pub operations: BTreeMap<Endpoint, Locked>,
    /// The `operationId` of each excluded operation, so that it stays excluded if it moves.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub excluded: BTreeMap<Endpoint, Option<String>>,
    /// The tag that excludes an operation, so that it stays excluded if it loses the tag.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub excluded_by_tag: BTreeMap<Endpoint, String>,
    #[serde(skip_serializing_if = "Proposed::is_empty")]
    pub proposed: Proposed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locked {
    /// The `operationId`, by which a moved path is recognised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The operation's name in an unfolded surface, once it serves as an alias.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    pub effect: Effect,
    /// Argument names by `place:name`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(with = "super::lock::argument_names")]
    pub arguments: BTreeMap<String, String>,
}
