//! What an action does to the data behind the API.

use serde::{Deserialize, Serialize};

/// What an action does, from the mildest to the gravest.
///
/// Every action has one of these four, and no release will add another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Only adds.
    Create,
    /// Overwrites, or changes state.
    Update,
    /// Removes, or cannot be undone.
    Delete,
}

impl Effect {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Read, Self::Create, Self::Update, Self::Delete];

    #[doc(hidden)]
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    #[doc(hidden)]
    pub fn is_destructive(self) -> bool {
        self >= Self::Update
    }

    #[doc(hidden)]
    pub fn access(self) -> Access {
        match self {
            Self::Read => Access::Read,
            Self::Create | Self::Update => Access::Write,
            Self::Delete => Access::Delete,
        }
    }
}

/// The effects that may share a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    Read,
    Write,
    Delete,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Delete];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
