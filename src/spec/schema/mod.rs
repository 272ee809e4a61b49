//! Turns the schemas of every dialect into JSON Schema 2020-12 for requests.
//!
//! `translate` rewrites one schema and leaves its references as numbered definitions. `compose`
//! opens the top level of an input. `publish` names the definitions that are still referred to.

mod compose;
mod cost;
mod keywords;
mod publish;
mod translate;

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use toolfold_runtime::surface::Wire;

use super::dialect::Dialect;
use super::files::Files;
use super::node::Node;
use crate::api::Input;
use crate::document;
pub(super) use compose::{Seen, alternatives};
pub(super) use keywords::distinct;
pub(super) use translate::read_only_names;

pub(super) type Keywords = Map<String, Value>;

/// The schemas that references lead to, each translated when it is first needed.
pub(super) struct Schemas<'a> {
    dialect: Dialect,
    files: &'a Files,
    /// Until they are published, a `$ref` is a number: the index here.
    definitions: Vec<Definition<'a>>,
    indexes: HashMap<usize, usize>,
    patterns: HashMap<String, bool>,
}

struct Definition<'a> {
    node: Node<'a>,
    schema: Option<Value>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(dialect: Dialect, files: &'a Files) -> Self {
        Self {
            dialect,
            files,
            definitions: Vec::new(),
            indexes: HashMap::new(),
            patterns: HashMap::new(),
        }
    }

    /// The schema of an input, with its top level resolved.
    pub(super) fn input(&mut self, node: Option<Node<'a>>) -> Value {
        let schema = node.map_or_else(|| json!({}), |node| self.translate(&node));
        self.resolve(schema)
    }

    /// Swagger writes the keywords of a schema among the parameter's own.
    pub(super) fn of_parameter(&mut self, parameter: &Node<'a>) -> Value {
        let mut keywords = self.translate_parameter(parameter);
        if keywords.is_empty() {
            keywords.insert("type".into(), "string".into());
        }
        self.resolve(keywords.into())
    }

    pub(super) fn index_of(&mut self, node: Node<'a>) -> usize {
        let next = self.definitions.len();
        let index = *self.indexes.entry(node.identity()).or_insert(next);
        if index == next {
            self.definitions.push(Definition { node, schema: None });
        }
        index
    }

    fn definition(&mut self, index: usize) -> Option<&mut Definition<'a>> {
        let definition = self.definitions.get(index)?;
        if definition.schema.is_none() {
            let schema = self.translate(&definition.node.clone());
            self.definitions.get_mut(index)?.schema = Some(schema);
        }
        self.definitions.get_mut(index)
    }
}

/// An optional input, with what its schema says about it moved out of the schema.
pub(super) fn input(wire: Wire, mut schema: Value) -> Input {
    let mut take = |key| schema.as_object_mut()?.shift_remove(key);
    let description = match take("description") {
        Some(Value::String(text)) => text,
        _ => String::new(),
    };
    Input { wire, required: false, deprecated: take("deprecated").is_some(), description, schema }
}

/// The text of a keyword such as `type` or `required`, be it one string or a list.
pub(super) fn strings(declared: Option<&Value>) -> impl Iterator<Item = &str> {
    let several = declared.and_then(Value::as_array).into_iter().flatten();
    declared.into_iter().chain(several).filter_map(Value::as_str)
}

pub(super) fn is_type(schema: &Value, name: &str) -> bool {
    strings(schema.get("type")).any(|it| it == name)
}

/// What the spec calls a schema: its key, or the file that it has to itself.
pub(super) fn name_of(node: &Node<'_>) -> String {
    let is_name = |key: &str| !matches!(key, "schema" | "items") && key.parse::<usize>().is_err();
    let pointer = node.pointer();
    let name = document::segments(&pointer).filter(|key| is_name(key)).last();
    name.map(String::from).unwrap_or_else(|| {
        let file = std::path::Path::new(&node.file.document.name).file_stem();
        file.unwrap_or_default().to_string_lossy().into_owned()
    })
}

/// A schema and all that it takes in through references and the given keywords, each once.
pub(super) fn family<'a>(schema: &Node<'a>, keywords: &[&str]) -> Vec<Node<'a>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![schema.clone()];
    while let Some(node) = pending.pop() {
        if seen.insert(node.identity()) && node.allows(0) {
            let parts = keywords.iter().filter_map(|keyword| node.get(keyword));
            pending.extend(parts.flat_map(|parts| parts.items()).rev());
            pending.extend(node.reference().and_then(|it| node.target(it).ok()));
            found.push(node);
        }
    }
    found
}
