//! Whether a call only sets values, so that sending it twice does no more than sending it once.

use serde_json::Value;

use super::Intent;
use crate::search::words;
use crate::surface::Place;

/// Words in the name of a value that is applied to what is there, and does not replace it.
const RELATIVE: [&str; 24] = [
    "add",
    "adjust",
    "adjustment",
    "append",
    "concat",
    "decr",
    "decrease",
    "decrement",
    "delta",
    "divide",
    "extend",
    "inc",
    "incr",
    "increase",
    "increment",
    "insert",
    "mul",
    "multiply",
    "pop",
    "prepend",
    "push",
    "regenerate",
    "subtract",
    "toggle",
];
/// Names of a member that says what to do, as in JSON Patch, and those of its values that only set.
const OPERATORS: [&str; 4] = ["action", "op", "operation", "operator"];
const SETTING: [&str; 4] = ["replace", "set", "test", "update"];

impl Intent<'_> {
    /// Whether it is sent however often it is asked for.
    pub fn converges(&self) -> bool {
        let repeats = &self.operation.repeats;
        let Some(cumulative) = &repeats.unless else {
            return repeats.convergent;
        };
        let arguments = self.operation.arguments.iter();
        let mut given = (arguments
            .filter(|it| !matches!(it.wire.place, Place::Path | Place::Cookie)))
        .filter_map(|it| Some((it, self.arguments.get(&it.name)?)));
        // A program's own key says outright that a repeat is not wanted.
        repeats.convergent
            && self.explicit_key.is_none()
            && given
                .all(|(it, value)| !cumulative.contains(&it.name) && is_plain(&it.wire.name, value))
    }
}

/// Its depth is bounded by the parser's.
fn is_plain(name: &str, value: &Value) -> bool {
    let words = words(name);
    let is_operator = matches!(&words[..], [word] if OPERATORS.contains(&word.as_str()));
    // `allow_push` is a setting, while `push` and `view_increment` are not.
    let is_relative = |word: &String| RELATIVE.contains(&word.as_str());
    let is_flag = value.is_boolean() && words.len() > 1;
    if words.iter().take(if is_flag { 1 } else { words.len() }).any(is_relative) {
        return false;
    }
    match value {
        Value::String(text) if is_operator => SETTING.contains(&text.to_lowercase().as_str()),
        // A step such as `+5`; a telephone number is longer.
        Value::String(text) => !text
            .strip_prefix('+')
            .is_some_and(|step| step.len() < 6 && step.parse::<f64>().is_ok()),
        Value::Array(items) => items.iter().all(|item| is_plain("", item)),
        Value::Object(members) => members.iter().all(|(name, member)| {
            // A comment within a ticket is a new one each time.
            !(name == "comment" && member.is_object()) && is_plain(name, member)
        }),
        _ => true,
    }
}
