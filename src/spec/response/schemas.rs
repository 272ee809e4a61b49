//! Copies the structure of the schemas of replies, each named one once.
//!
//! No reply is validated, so this leaves out the constraints, the prose and the repairs that
//! requests need, and takes a fraction of their time. Only prose that tells of base64 stays.

use std::collections::HashMap;

use serde_json::{Value, json};
use toolfold_runtime::surface::{DEFINITION_PREFIX, Definitions};

use crate::spec::node::Node;
use crate::spec::schema::{Keywords, MAX_INLINE_DEPTH, allow_null, name_of, safe_name};

#[derive(Default)]
pub(in crate::spec) struct ReplySchemas<'a> {
    /// By the identity of the node.
    names: HashMap<usize, String>,
    definitions: Definitions,
    /// The definitions that have their name, and are still to be copied.
    pending: Vec<(String, Node<'a>)>,
}

impl<'a> ReplySchemas<'a> {
    pub(super) fn copy(&mut self, node: &Node<'a>, depth: usize) -> Value {
        if depth > MAX_INLINE_DEPTH {
            return json!({"$ref": self.refer(node)});
        }
        let (mut schema, mut is_nullable) = (Keywords::new(), false);
        let written = node.value.as_object().filter(|keys| node.files.spend(keys.len()));
        for (key, value) in written.into_iter().flatten() {
            let mut inner = |node: &Node<'a>| self.copy(node, depth + 1);
            let copy = match (key.as_str(), value) {
                ("properties", _) => {
                    node.entries(key).iter().map(|(name, it)| (*name, inner(it))).collect()
                }
                ("items", _) | ("additionalProperties", Value::Object(_)) => inner(&node.at(key)),
                ("allOf" | "anyOf" | "oneOf", _) => {
                    node.at(key).items().iter().map(inner).collect()
                }
                ("$ref", Value::String(_)) => match node.followed() {
                    Some(target) => self.refer(&target),
                    None => continue,
                },
                ("type" | "format" | "contentEncoding" | "contentMediaType", Value::String(_))
                | ("type" | "enum", Value::Array(_))
                | ("readOnly", Value::Bool(true))
                    if node.files.spend_on_copy(value) =>
                {
                    value.clone()
                }
                ("description", Value::String(text))
                    if text.contains("ase64") && node.files.spend_on(text) =>
                {
                    value.clone()
                }
                _ => {
                    is_nullable |= matches!(&**key, "nullable" | "x-nullable") && value == true;
                    continue;
                }
            };
            schema.insert(key.clone(), copy);
        }
        // Beside a reference or an `allOf`, null would need a union around them.
        if is_nullable && !schema.contains_key("$ref") && !schema.contains_key("allOf") {
            allow_null(&mut schema);
        }
        schema.into()
    }

    /// The value of a `$ref` to this schema.
    fn refer(&mut self, node: &Node<'a>) -> Value {
        let name = self.names.entry(node.identity()).or_insert_with(|| {
            let mut name = safe_name(&name_of(node));
            while self.definitions.contains_key(&name) {
                name += &format!("_{}", self.definitions.len());
            }
            self.definitions.insert(name.clone(), Value::Null);
            self.pending.push((name.clone(), node.alone()));
            name
        });
        [DEFINITION_PREFIX, name].concat().into()
    }

    /// All that the copies refer to, directly or not.
    pub(in crate::spec) fn finish(mut self) -> Definitions {
        while let Some((name, node)) = self.pending.pop() {
            let mut schema = self.copy(&node, 0);
            schema["title"] = name_of(&node).into();
            self.definitions.insert(name, schema);
        }
        self.definitions
    }
}
