//! Finds the list that a result is about: the result itself, or one that it wraps.

use serde_json::Value;

use crate::json::{at, child, is_nested, size};
use crate::words::plain_name;

const MAX_DEPTH: usize = 3;
/// Names that mark the list even inside an object with an identity of its own.
const LIST_NAMES: [&str; 8] =
    ["data", "edges", "entries", "hits", "records", "results", "value", "values"];
/// Names of lists that stand beside the one that was asked for.
const ASIDES: [&str; 8] =
    ["errors", "facets", "included", "includes", "link", "links", "schemas", "warnings"];

/// The keys that lead to a list; none for a bare one.
pub(super) struct ListPath(pub Vec<String>);

impl ListPath {
    /// Takes the path that the map states if a list is there, and otherwise the largest list.
    pub fn find(data: &Value, stated: Option<&str>) -> Option<Self> {
        if let Some(path) = stated.filter(|path| at(data, path).is_some_and(Value::is_array)) {
            let keys =
                if data.get(path).is_some() { vec![path] } else { path.split('.').collect() };
            return Some(Self(keys.into_iter().map(str::to_owned).collect()));
        }
        let mut found = Vec::new();
        candidates(data, &mut Vec::new(), &mut found);
        let (keys, _) = match found.len() {
            0 | 1 => found.pop()?,
            _ => found.into_iter().rev().max_by_key(|(_, list)| size(list))?,
        };
        Some(Self(keys.into_iter().map(str::to_owned).collect()))
    }

    pub fn items<'a>(&self, data: &'a Value) -> &'a [Value] {
        let list = self.0.iter().try_fold(data, |value, key| child(value, key));
        list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn items_mut<'a>(&self, data: &'a mut Value) -> &'a mut [Value] {
        let list = self.0.iter().try_fold(data, |value, key| match value {
            Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
            _ => value.get_mut(key),
        });
        list.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }
}

fn candidates<'a>(
    value: &'a Value,
    keys: &mut Vec<&'a str>,
    found: &mut Vec<(Vec<&'a str>, &'a Value)>,
) {
    match value {
        Value::Array(_) => found.push((keys.clone(), value)),
        Value::Object(members) if keys.len() < MAX_DEPTH => {
            // The labels of an issue are not what a call for that issue is about.
            let is_item = ["id", "gid", "uuid", "sha"].iter().any(|key| members.contains_key(*key));
            for (key, member) in members.iter().filter(|(_, it)| is_nested(it)) {
                let name = plain_name(key);
                if !ASIDES.contains(&&*name) && (!is_item || LIST_NAMES.contains(&&*name)) {
                    keys.push(key);
                    candidates(member, keys, found);
                    keys.pop();
                }
            }
        }
        _ => {}
    }
}
