//! Turns the schemas of every dialect into JSON Schema 2020-12 for requests.
//!
//! `translate` rewrites one schema and leaves its references as numbered definitions. `compose`
//! opens the top level of an input. `publish` names the definitions that are still referred to.

mod compose;
mod cost;
mod keywords;
mod merge;
mod publish;
mod subtypes;
mod translate;
mod types;
mod written;

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Place, Wire};

use super::dialect::Dialect;
use super::files::Files;
use super::node::Node;
use crate::api::Input;
pub(super) use compose::Seen;
pub(super) use merge::{ANNOTATIONS, allow_null, alternatives, distinct};
pub(super) use publish::safe_name;
pub(super) use translate::MAX_INLINE_DEPTH;
pub(super) use types::{Keywords, is_type, strings};
pub(super) use written::{COMPOSING, name_of, parts_of, read_only_names};

/// The schemas that references lead to, each translated when it is first needed.
pub(super) struct Schemas<'a> {
    pub dialect: Dialect,
    files: &'a Files,
    /// By the identity of the node, and whether its subtypes are meant too. Until they are
    /// published, a `$ref` is a number: the index here.
    definitions: IndexMap<(usize, bool), Definition<'a>>,
    /// The schemas that extend each one, found once a discriminator needs them.
    extenders: Option<HashMap<usize, Vec<Node<'a>>>>,
    patterns: HashMap<String, bool>,
    /// By the identity of the node, since hundreds of operations may share a parameter.
    inputs: HashMap<usize, Value>,
}

struct Definition<'a> {
    node: Node<'a>,
    with_subtypes: bool,
    schema: Option<Value>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(dialect: Dialect, files: &'a Files) -> Self {
        let (definitions, patterns, inputs) = Default::default();
        Self { dialect, files, definitions, extenders: None, patterns, inputs }
    }

    /// The schema of an input, with its top level resolved.
    pub(super) fn input(&mut self, node: Option<Node<'a>>) -> Value {
        let Some(node) = node else { return json!({}) };
        if let Some(known) = self.inputs.get(&node.identity()) {
            let is_affordable = self.files.spend_on_copy(known);
            return if is_affordable { known.clone() } else { json!({}) };
        }
        let translated = self.translate(&node);
        let schema = self.resolve(translated);
        self.inputs.entry(node.identity()).or_insert(schema).clone()
    }

    /// The schema of a body, which may be a base that is written in place.
    pub(super) fn body(&mut self, node: &Node<'a>) -> Value {
        self.any_subtype(node)
            .filter(|_| node.has("discriminator"))
            .unwrap_or_else(|| self.translate(node))
    }

    /// The value of a `$ref` to this schema.
    fn refer(&mut self, node: Node<'a>, with_subtypes: bool) -> Value {
        let entry = self.definitions.entry((node.identity(), with_subtypes));
        let index = entry.index();
        entry.or_insert(Definition { node, with_subtypes, schema: None });
        index.into()
    }

    /// A definition with its schema translated.
    fn definition(&mut self, index: usize) -> &Definition<'a> {
        if let Definition { node, with_subtypes, schema: None } = &self.definitions[index] {
            let (node, with_subtypes) = (node.clone(), *with_subtypes);
            let union = with_subtypes.then(|| self.any_subtype(&node)).flatten();
            self.definitions[index].schema = Some(union.unwrap_or_else(|| self.translate(&node)));
        }
        &self.definitions[index]
    }
}

/// The definition that the value of a `$ref` stands for.
fn index_in(reference: &Value) -> Option<usize> {
    reference.as_u64()?.try_into().ok()
}

/// An optional input, with what its schema says about it moved out of the schema.
pub(super) fn input(place: Place, name: &str, mut schema: Value) -> Input {
    let mut take = |key| schema.as_object_mut()?.shift_remove(key);
    let description = strings(take("description").as_ref()).collect::<String>().into();
    let wire = Wire { place, name: name.into(), ..Wire::default() };
    Input { wire, required: false, deprecated: take("deprecated").is_some(), description, schema }
}
