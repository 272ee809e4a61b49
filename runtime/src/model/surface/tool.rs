//! Tools as a host lists them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, Action};

/// A listed tool and the actions behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub listing: Listing,
    /// Empty for a built-in tool.
    pub actions: Vec<Action>,
}

impl Tool {
    pub fn name(&self) -> &str {
        &self.listing.name
    }

    pub fn builtin(&self) -> Option<Builtin> {
        Builtin::named(self.name())
    }
}

/// Exactly one entry of `tools/list`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    pub title: String,
    pub description: String,
    pub input_schema: Value,
    pub annotations: Hints,
}

impl Listing {
    /// Whether calls name an action. The tools of an unfolded surface have one each, and do not.
    pub fn has_selector(&self) -> bool {
        self.input_schema["properties"].get(super::ACTION).is_some()
    }
}

/// A tool's annotations: the worst case among all that it can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    pub read_only_hint: bool,
    pub destructive_hint: bool,
    pub idempotent_hint: bool,
    pub open_world_hint: bool,
}

/// A tool that the runtime provides. No map may take one of these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Searches and browses all actions: `query`, `area`, `action` and `offset`.
    Search,
    /// Runs any action of one kind: `action` and `arguments`.
    Dispatch(Access),
    /// Continues a result that was cut: `cursor`.
    Continue,
}

impl Builtin {
    pub const ALL: [Self; 5] = [
        Self::Search,
        Self::Dispatch(Access::Read),
        Self::Dispatch(Access::Write),
        Self::Dispatch(Access::Delete),
        Self::Continue,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "list_capabilities",
            Self::Dispatch(Access::Read) => "call_read",
            Self::Dispatch(Access::Write) => "call_write",
            Self::Dispatch(Access::Delete) => "call_delete",
            Self::Continue => "continue_result",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|builtin| builtin.name() == name)
    }
}
