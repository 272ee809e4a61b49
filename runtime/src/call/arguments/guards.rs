//! Holds the properties inside values to the pins, hides and enums of their names.

use serde_json::{Map, Value};

use super::bindings::variable;
use crate::common::json::text;
use crate::common::words::{clip, listed};
use crate::model::surface::{Allowed, Argument, Guard, Operation, Place, spelling};
use crate::request::{is_given_as_file, names_within};

/// One problem for each argument and guard that do not agree.
pub(super) fn violations(operation: &Operation, given: &Map<String, Value>) -> Vec<String> {
    let mut problems = Vec::new();
    for guard in &operation.guards {
        for outer in &operation.arguments {
            let violation =
                given.get(&outer.name).and_then(|it| guard.violation(operation, outer, it));
            problems.extend(violation.map(|name| guard.problem(&outer.name, &clip(&name, 64))));
        }
    }
    problems
}

/// The name of a member of `body` that has another value than its pin or enum allows. What is
/// hidden may stay as it is.
pub(super) fn confined_within(operation: &Operation, body: &Value) -> Option<String> {
    let hides = |guard: &Guard| guard.allowed == Allowed::Values(Vec::new());
    operation.guards.iter().filter(|guard| !hides(guard)).find_map(|guard| guard.within(body))
}

impl Guard {
    /// The name under which `value` holds what is not allowed.
    fn violation(&self, operation: &Operation, outer: &Argument, value: &Value) -> Option<String> {
        let wire = &outer.wire;
        let is_body = matches!(wire.place, Place::WholeBody | Place::ExtraFields);
        if !(self.any_depth || is_body) || is_given_as_file(outer, value) {
            return None;
        }
        // An input of the very name has a binding of its own, unlike `filter[owner]`.
        if spelling(&wire.name) != spelling(&self.name) && self.refuses(&wire.name, value) {
            return Some(wire.name.clone());
        }
        let Value::String(written) = value else { return self.within(value) };
        // A body or a query may be given as the text of JSON or of a form.
        let is_document = wire.name.is_empty() || wire.media_type.is_some();
        let in_json = || self.within(&serde_json::from_str(written).ok().filter(|_| is_document)?);
        let (_, names) = names_within(operation, outer, value).unwrap_or_default();
        names.into_iter().find(|name| self.is_named(name)).or_else(in_json)
    }

    fn within(&self, value: &Value) -> Option<String> {
        match value {
            Value::Array(items) => items.iter().find_map(|item| self.within(item)),
            Value::Object(members) => {
                // A step of a JSON Patch names its property in a value.
                let pointer = value["path"].as_str().filter(|_| value["op"].is_string());
                let patched = pointer.map(|pointer| (pointer, &value["value"]));
                let mut named = members.iter().map(|(name, it)| (name.as_str(), it)).chain(patched);
                named.find_map(|(name, member)| match self.refuses(name, member) {
                    true => Some(name.to_owned()),
                    false if self.any_depth => {
                        // `project: {id}` is a `project_id`.
                        let inner = member.as_object().into_iter().flatten();
                        let mut joined = inner.map(|(key, it)| (format!("{name}.{key}"), it));
                        let refused = joined.find(|(name, it)| {
                            spelling(name) == spelling(&self.name) && !self.allows(it)
                        });
                        refused.map(|(name, _)| name).or_else(|| self.within(member))
                    }
                    false => None,
                })
            }
            _ => None,
        }
    }

    fn refuses(&self, name: &str, value: &Value) -> bool {
        self.is_named(name) && !self.allows(value)
    }

    /// Whether `name` is the guarded one, or a way through it such as `into[owner]` or `/owner/0`.
    fn is_named(&self, name: &str) -> bool {
        let steps = name.split(['[', ']', '.', '/']).filter(|step| !step.is_empty());
        let steps = steps.take(if self.any_depth { usize::MAX } else { 1 });
        let wanted = spelling(&self.name);
        steps.chain([name]).map(spelling).any(|it| {
            it == wanted || wanted.ends_with("id") && it.strip_suffix('s') == Some(&wanted)
        })
    }

    fn allows(&self, value: &Value) -> bool {
        let is_allowed = |value: &Value| match &self.allowed {
            Allowed::Values(values) => values.iter().any(|it| text(it) == text(value)),
            Allowed::Env(name) => variable(name).is_some_and(|set| set == text(value)),
        };
        let items = value.as_array().filter(|items| !items.is_empty());
        is_allowed(value) || items.is_some_and(|items| items.iter().all(is_allowed))
    }

    fn problem(&self, outer: &str, name: &str) -> String {
        let rule = match &self.allowed {
            Allowed::Values(values) if values.is_empty() => "leave it out".into(),
            Allowed::Values(values) => format!("it may only be {}", listed(values, 200)),
            Allowed::Env(_) => "it may only have the value that the operator has set".into(),
        };
        format!("`{outer}` cannot hold `{name}` as given; {rule}.")
    }
}
