//! A spec as an overlay sees it: one tree, in which a reference to another file stands for its target.

use std::collections::HashSet;

use serde_json::Value;

use crate::document::{self, limits::MAX_DEPTH};
use crate::spec::files::MAIN;
use crate::spec::node::Node;

/// As much of the tree as one JSONPath can reach.
pub(super) struct View {
    /// The most steps that the path can take, besides those of a `..`.
    steps: usize,
    descends: bool,
    shown: HashSet<usize>,
}

impl View {
    /// None if the main file is the whole tree.
    pub(super) fn of(root: &Node<'_>, path: &str) -> Option<Value> {
        let steps = path.matches(['.', '[']).count();
        let mut view = Self { steps, descends: path.contains(".."), shown: HashSet::new() };
        names_files(root.value).then(|| view.expand(root, 0))
    }

    /// A descent finds a target wherever it is shown, so past the steps once is enough.
    fn expand(&mut self, node: &Node<'_>, depth: usize) -> Value {
        let is_near = depth <= self.steps;
        if depth > MAX_DEPTH || !(is_near || self.descends) {
            return Value::Null;
        }
        let mut layers = layers(node);
        if let [_, .., last] = &layers[..]
            && !(self.shown.insert(last.identity()) || is_near)
        {
            layers.truncate(1);
        }
        let last = layers.last().unwrap_or(node);
        match last.value {
            Value::Array(_) => last.items().iter().map(|it| self.expand(it, depth + 1)).collect(),
            Value::Object(_) => (layers.iter().rev().flat_map(Node::members))
                .map(|(key, member)| (key, self.expand(&member, depth + 1)))
                .collect(),
            scalar => scalar.clone(),
        }
    }
}

/// What is written at a pointer into the view.
pub(super) fn locate<'a>(root: &Node<'a>, pointer: &str) -> Option<Node<'a>> {
    document::segments(pointer).try_fold(root.clone(), |node, step| child(&node, &step))
}

/// Keys beside a reference hide those of its target.
pub(super) fn child<'a>(node: &Node<'a>, step: &str) -> Option<Node<'a>> {
    layers(node).iter().find_map(|layer| layer.child(step))
}

pub(super) fn content<'a>(node: &Node<'a>) -> Node<'a> {
    layers(node).pop().unwrap_or_else(|| node.clone())
}

/// A node, and each that its references lead to outside the main file.
fn layers<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let next = |node: &Node<'a>| {
        let target = node.find(node.reference()?).ok()?;
        (target.file.index != MAIN && node.files.spend(1)).then_some(target)
    };
    let mut seen = HashSet::new();
    let chain = std::iter::successors(Some(node.clone()), next);
    chain.take_while(|it| seen.insert(it.identity())).collect()
}

fn names_files(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(names_files),
        Value::Object(members) => members.iter().any(|(key, member)| match member.as_str() {
            Some(reference) => key == "$ref" && !reference.starts_with('#'),
            None => names_files(member),
        }),
        _ => false,
    }
}
