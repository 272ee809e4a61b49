//! Where an API takes more or less than its schema says to the letter.

use serde_json::{Value, json};

use super::flaws::{Fault, Flaw};
use crate::common::json::{sole_type, types};

/// Words in the name of a format that has no empty value.
const NEVER_EMPTY: [&str; 12] = [
    "date", "time", "duration", "uuid", "guid", "email", "url", "ipv", "hostname", "int32",
    "int64", "decimal",
];

/// Whether `""` is no value of this schema, by its format alone.
pub(super) fn excludes_empty(schema: &Value) -> bool {
    if let Some(branches) = schema["anyOf"].as_array() {
        let is_text = |branch: &&Value| types(branch).any(|it| it == "string");
        let mut texts = branches.iter().filter(is_text).peekable();
        return texts.peek().is_some() && texts.all(excludes_empty);
    }
    let format = schema["format"].as_str().unwrap_or_default().to_ascii_lowercase();
    (format == "uri" || NEVER_EMPTY.iter().any(|word| format.contains(word)))
        && schema["default"] != ""
        && schema["enum"].is_null()
}

/// Generators write a bare `type: object` for any value. Only what is evidently a host's filler, or
/// an object in a string, is still held to it, and so repaired.
pub(super) fn widen_bare_object(schema: &mut Value) {
    let is_bare =
        |key: &String| matches!(&**key, "type" | "description" | "default" | "deprecated");
    if sole_type(schema) == Some("object")
        && schema.as_object().is_some_and(|it| it.keys().all(is_bare))
    {
        let evident = json!({"type": ["string", "null"], "pattern": r#"^$|^\s*\{\s*["}]"#});
        *schema = json!({"if": evident, "then": schema.take()});
    }
}

/// What a merge patch sets. A list is replaced whole, so its nulls are values.
pub(super) fn without_nulls(patch: &Value) -> Value {
    let Value::Object(members) = patch else { return patch.clone() };
    let set = members.iter().filter(|(_, member)| !member.is_null());
    set.map(|(name, member)| (name, without_nulls(member))).collect()
}

/// Whether a flaw is only that a merge patch leaves a property as it is.
pub(super) fn is_left_unchanged(flaw: &Flaw, patch: &Value) -> bool {
    match &flaw.fault {
        Fault::Missing(_) => !(flaw.at.match_indices('/'))
            .filter_map(|(end, _)| patch.pointer(flaw.at.get(..end)?))
            .any(Value::is_array),
        Fault::NoForm(forms) => {
            forms.iter().any(|form| form.iter().all(|it| is_left_unchanged(it, patch)))
        }
        _ => false,
    }
}
