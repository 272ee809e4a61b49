//! The names that a map may give, which are those that every host accepts.

use heck::ToSnakeCase;
use serde_json::{Value, json};
use toolfold_runtime::surface::{ACTION, Builtin};

use super::format::{Cursor, Custom, TEXT};

const MAX_LENGTH: usize = 64;

pub(super) const TOOL_NAME: Custom<String> = Custom {
    read: |cursor| Some(tool_name(cursor, &cursor.text()?)),
    schema: || json!({"allOf": [name_schema()], "not": {"enum": Builtin::ALL.map(Builtin::name)}}),
    ..TEXT
};

/// `action`, `tool.action`, or `tool.` for a tool that took no action.
pub(super) const ACTION_ALIAS: Custom<String> = Custom { read: action_alias, ..TEXT };

pub(super) const ARGUMENT_NAME: Custom<String> = Custom {
    read: argument_name,
    schema: || {
        let pattern = "^[A-Za-z0-9_.-]{1,64}$";
        json!({"type": "string", "pattern": pattern, "not": {"const": ACTION}})
    },
    ..TEXT
};

pub(super) const VARIABLE: Custom<String> = Custom {
    read: |cursor| {
        let wanted = "the name of an environment variable, without `$`, as in `SHOP_OWNER`";
        cursor.parsed(wanted, |name| is_variable_name(name).then(|| name.to_owned()))
    },
    schema: || json!({"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"}),
    ..TEXT
};

/// Whether it suits a tool or an action. It has no dot, which is what joins the two.
fn is_name(name: &str) -> bool {
    is_word(name, "_-")
}

pub fn is_argument_name(name: &str) -> bool {
    is_word(name, "_-.")
}

/// Whether every shell can set an environment variable of this name.
fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_word(name: &str, punctuation: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len())
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

pub(super) fn name_schema() -> Value {
    json!({"type": "string", "pattern": "^[A-Za-z0-9_-]{1,64}$"})
}

pub(super) fn named_schema(names: Value, values: Value) -> Value {
    json!({"type": "object", "propertyNames": names, "additionalProperties": values})
}

pub(super) fn tool_name(cursor: &Cursor, name: &str) -> String {
    if Builtin::named(name).is_some() {
        let message = format!("`{name}` is the name of a built-in tool");
        cursor.error("reserved-name", message, "choose another name");
    }
    checked(cursor, name, "a tool")
}

pub(super) fn action_name(cursor: &Cursor, name: &str) -> String {
    checked(cursor, name, "an action")
}

fn action_alias(cursor: &Cursor) -> Option<String> {
    let alias = cursor.text()?;
    let (tool, action) = alias.split_once('.').unwrap_or(("", &alias));
    // A dispatcher's name marks what the action was called while it was on demand.
    let was_on_demand = matches!(Builtin::named(tool), Some(Builtin::Dispatch(_)));
    if alias.contains('.') && (action.is_empty() || !was_on_demand) {
        tool_name(cursor, tool);
    }
    if !action.is_empty() || tool.is_empty() {
        action_name(cursor, action);
    }
    Some(alias)
}

fn argument_name(cursor: &Cursor) -> Option<String> {
    let wanted = "a name of up to 64 letters, digits, `_`, `.` and `-`";
    let name = cursor.parsed(wanted, |name| is_argument_name(name).then(|| name.to_owned()))?;
    if name == ACTION {
        let message = format!("`{name}` is the argument that picks a tool's action");
        cursor.error("reserved-name", message, "choose another name");
    }
    Some(name)
}

/// Hands back even a faulty name, so that what stands under it is checked too.
pub(super) fn checked(cursor: &Cursor, name: &str, what: &str) -> String {
    if !is_name(name) {
        let plain = name.to_snake_case();
        let example = if is_name(&plain) { format!(", as in `{plain}`") } else { String::new() };
        let remedy = format!("use up to 64 letters, digits, `_` and `-`{example}");
        cursor.error("invalid-name", format!("`{name}` cannot be the name of {what}"), remedy);
    }
    name.to_owned()
}
