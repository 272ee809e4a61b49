//! Turns the schemas of every dialect into JSON Schema 2020-12 for requests.
//!
//! `translate` rewrites one schema and leaves its references as numbered definitions. `compose`
//! opens the top level of an input. `publish` names the definitions that are still referred to.

mod compose;
mod cost;
mod keywords;
mod publish;
mod subtypes;
mod translate;

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use toolfold_runtime::surface::Wire;

use super::dialect::Dialect;
use super::files::Files;
use super::node::Node;
use crate::api::Input;
use crate::document;
pub(super) use compose::{Seen, allow_null, alternatives};
pub(super) use keywords::distinct;
pub(super) use translate::read_only_names;

pub(super) type Keywords = Map<String, Value>;

pub(super) const COMPOSING: [&str; 3] = ["allOf", "oneOf", "anyOf"];

/// The schemas that references lead to, each translated when it is first needed.
pub(super) struct Schemas<'a> {
    dialect: Dialect,
    files: &'a Files,
    /// Until they are published, a `$ref` is a number: the index here.
    definitions: Vec<Definition<'a>>,
    /// By the identity of the node, and whether its subtypes are meant too.
    indexes: HashMap<(usize, bool), usize>,
    /// The schemas that extend each one, found once a discriminator needs them.
    extenders: Option<HashMap<usize, Vec<Node<'a>>>>,
    patterns: HashMap<String, bool>,
}

struct Definition<'a> {
    node: Node<'a>,
    with_subtypes: bool,
    schema: Option<Value>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(dialect: Dialect, files: &'a Files) -> Self {
        Self {
            dialect,
            files,
            definitions: Vec::new(),
            indexes: HashMap::new(),
            extenders: None,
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

    /// The schema of a body, which may be a base that is written in place.
    pub(super) fn body(&mut self, node: &Node<'a>) -> Value {
        self.any_subtype(node)
            .filter(|_| node.has("discriminator"))
            .unwrap_or_else(|| self.translate(node))
    }

    fn index_of(&mut self, node: Node<'a>) -> usize {
        self.index(node, false)
    }

    fn index(&mut self, node: Node<'a>, with_subtypes: bool) -> usize {
        let next = self.definitions.len();
        let index = *self.indexes.entry((node.identity(), with_subtypes)).or_insert(next);
        if index == next {
            self.definitions.push(Definition { node, with_subtypes, schema: None });
        }
        index
    }

    fn definition(&mut self, index: usize) -> Option<&mut Definition<'a>> {
        let definition = self.definitions.get(index)?;
        if definition.schema.is_none() {
            let (node, with_subtypes) = (definition.node.clone(), definition.with_subtypes);
            let union = with_subtypes.then(|| self.any_subtype(&node)).flatten();
            let schema = union.unwrap_or_else(|| self.translate(&node));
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
