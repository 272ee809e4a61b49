//! The reads that complete a call's arguments before its own request is made.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Endpoint, is_default};

/// A read of another operation, made on the caller's behalf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriorRead {
    pub operation: Endpoint,
    /// Where its inputs come from, by their keys.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: BTreeMap<String, InputSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputSource {
    /// The call's argument of this name, if it has a value.
    Argument(String),
    Value(Value),
}

/// Lets a call give a name where the API wants an id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    /// An argument's name, or a dotted path into it, which leads through lists.
    pub at: String,
    /// Lists the things that may be named.
    pub read: PriorRead,
    /// The field of such a thing that holds its name.
    pub by: String,
    /// The field that holds its id.
    pub value: String,
}

/// Lets a call give only what changes, where the API wants the whole object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    pub read: PriorRead,
    /// The field of the reply that holds the object, if the reply is not the object itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: Option<String>,
    /// The fields that are not sent back, as dotted paths.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: Vec<String>,
    /// Whether fields of which the spec says nothing are sent back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_undeclared: bool,
    /// The arguments that must have a value once the object has been read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: Vec<String>,
    /// The arguments with which the write goes ahead although the read finds no object.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to_create: Vec<String>,
}

/// Whether an object with these fields only groups some of its parent's, and is no thing of its own.
pub fn is_group(mut fields: impl Iterator<Item = impl AsRef<str>>) -> bool {
    !fields.any(|it| ["id", "gid", "uuid", "login", "name", "url", "href"].contains(&it.as_ref()))
}
