//! The fields that an operation's own examples fill in, which are those that a typical call does.

use std::collections::BTreeSet;

use serde_json::Value;

use super::node::Node;

/// An example that fills in more than this is a catalogue, and no typical call.
const MAX_VALUES: usize = 200;

/// The names of the fields, at any depth, in the first example of the request's body.
pub(super) fn fields(operation: &Node<'_>) -> BTreeSet<String> {
    let content = operation.get("requestBody").map(|body| body.entries("content"));
    let example = content.iter().flatten().find_map(|(_, media)| {
        let named = || media.entries("examples").first()?.1.followed()?.raw("value");
        media.raw("example").or_else(named).or_else(|| media.get("schema")?.raw("example"))
    });
    let mut pending = Vec::from_iter(example.map(|it| it.value));
    let mut names = BTreeSet::new();
    for _ in 0..MAX_VALUES {
        match pending.pop() {
            Some(Value::Object(members)) => {
                names.extend(members.keys().cloned());
                pending.extend(members.values().filter(|it| it.is_object() || it.is_array()));
            }
            Some(Value::Array(items)) => pending.extend(items.first()),
            Some(_) => {}
            None => break,
        }
    }
    names
}
