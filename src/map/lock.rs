//! The lock file: JSON with one line for each operation, so that a change is a small diff.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Endpoint};

use super::proposed::Proposed;
use crate::diagnostic::{Diagnostic, Result};
use crate::document::Document;

const VERSION: u64 = 1;
const ABOUT: &str = "Written by toolfold, to keep names and effects as they are. \
                     Commit it with the map, and make changes there.";

/// What was decided without the user, kept so that it is never decided differently.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    pub name: Option<String>,
    pub env_prefix: Option<String>,
    /// The stem of each credential's environment variables.
    pub credentials: BTreeMap<String, String>,
    pub operations: BTreeMap<Endpoint, Locked>,
    /// The `operationId` of each excluded operation, so that it stays excluded if it moves.
    pub excluded: BTreeMap<Endpoint, Option<String>>,
    /// The tag that excludes an operation, so that it stays excluded if it loses the tag.
    pub excluded_by_tag: BTreeMap<Endpoint, String>,
    /// Likewise the effect, in case another is inferred later.
    pub excluded_by_effect: BTreeMap<Endpoint, Effect>,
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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", with = "argument_names")]
    pub arguments: BTreeMap<String, String>,
    /// The properties inside its inputs for which a pin, hide or enum holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub confined: BTreeSet<String>,
}

impl Lock {
    /// Where the lock of a map is kept: `toolfold.yaml` has `toolfold.lock`.
    pub fn path_beside(map: &Path) -> PathBuf {
        map.with_extension("lock")
    }

    pub fn parse(document: &Document) -> Result<Self> {
        let why = match document.root.get("version").and_then(Value::as_u64) {
            Some(VERSION) => match Self::deserialize(&document.root) {
                Ok(lock) => return Ok(lock),
                Err(why) => why.to_string(),
            },
            Some(newer) if newer > VERSION => {
                let message =
                    format!("the lock is of version {newer}; this toolfold reads {VERSION}");
                let error =
                    Diagnostic::error("unsupported-version", message).remedy("upgrade toolfold");
                return Err(error.at(document.locate("/version")).into());
            }
            _ => "it has no version".into(),
        };
        let error = Diagnostic::error("invalid-lock", format!("the lock cannot be read: {why}"));
        let remedy = "restore it from version control, or delete it and run `toolfold sync`, \
                      which decides argument names and effects afresh";
        Err(error.at(document.locate("")).remedy(remedy).into())
    }

    /// Leaves out each member that is empty, except for the operations.
    pub fn render(&self) -> String {
        let mut members = vec![member("about", &json!(ABOUT)), member("version", &json!(VERSION))];
        if let Ok(Value::Object(mut fields)) = serde_json::to_value(self) {
            fields.retain(|key, it| key == "operations" || !(it.is_null() || *it == json!({})));
            members.extend(fields.iter().map(|(key, value)| member(key, value)));
        }
        format!("{{\n{}\n}}\n", members.join(",\n"))
    }
}

/// A top-level member, with a line for each entry if it is an object.
fn member(key: &str, value: &Value) -> String {
    let key = Value::from(key);
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            let mut lines = entries.iter().map(|(name, it)| format!("    {}: {it}", json!(name)));
            format!("  {key}: {{\n{}\n  }}", lines.join(",\n"))
        }
        _ => format!("  {key}: {value}"),
    }
}

/// Stores argument names as `path:id=order_id`, or as `query:page` where the API's name is kept.
mod argument_names {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serializer};

    type Names = BTreeMap<String, String>;

    pub fn serialize<S: Serializer>(names: &Names, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(names.iter().map(|(key, name)| {
            if name == api_name(key) { key.clone() } else { format!("{key}={name}") }
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Names, D::Error> {
        let entries = Vec::<String>::deserialize(deserializer)?;
        // An argument's name never holds `=`, though the API's may.
        let pairs = entries.iter().map(|entry| {
            let (key, name) = entry.rsplit_once('=').unwrap_or((entry, api_name(entry)));
            (key.to_owned(), name.to_owned())
        });
        Ok(pairs.collect())
    }

    fn api_name(key: &str) -> &str {
        key.split_once(':').map_or(key, |(_, name)| name)
    }
}
