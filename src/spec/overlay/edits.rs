//! The changes of one action, each noted at its place in its file and then made together.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::view;
use crate::diagnostic::Diagnostic;
use crate::document;
use crate::document::limits::{Limit, MAX_COPIES, MAX_DEPTH, Size};
use crate::spec::files::{File, Files};
use crate::spec::node::Node;

pub(super) const RULE: &str = "overlay";

/// The index of a file, and a pointer into it.
type Place = (usize, String);
type Outcome = Result<(), Diagnostic>;

#[derive(Default)]
pub(super) struct Edits {
    /// Overlay 1.0 does not forbid a scalar to give way to an object or a list.
    may_replace_scalars: bool,
    /// By place and new key, so that what several references share changes once.
    changes: IndexMap<(Place, Option<String>), Value>,
    /// The pointers to remove, by their parent.
    removals: BTreeMap<Place, HashSet<String>>,
    copies: usize,
}

impl Edits {
    pub(super) fn new(may_replace_scalars: bool) -> Self {
        Self { may_replace_scalars, ..Self::default() }
    }

    pub(super) fn remove(&mut self, target: &Node<'_>) {
        let pointer = target.pointer();
        if let Some((parent, _)) = pointer.rsplit_once('/') {
            self.removals.entry((target.file.index, parent.into())).or_default().insert(pointer);
        }
    }

    /// `source` is the file from which the references in `update` start.
    pub(super) fn update(&mut self, target: &Node, update: &Value, source: &File) -> Outcome {
        if view::content(target).value.is_array() && !update.is_array() {
            return self.merge(target, &vec![update.clone()].into(), source);
        }
        self.merge(target, update, source)
    }

    fn merge(&mut self, target: &Node<'_>, update: &Value, source: &File) -> Outcome {
        let content = view::content(target);
        if let (Value::Object(_), Value::Object(changes)) = (content.value, update) {
            return changes.iter().try_for_each(|(key, change)| match view::child(target, key) {
                Some(member) => self.merge(&member, change, source),
                None => self.record(&content, Some(key), change, source),
            });
        }
        let (old, new) = (kind(content.value), kind(update));
        // A key with nothing after it, as YAML allows, has no value to lose.
        if old == new || content.value.is_null() || (self.may_replace_scalars && old == SCALAR) {
            return self.record(&content, None, update, source);
        }
        let message = format!("`{}` is {old}, and its update is {new}", content.pointer());
        let remedy =
            "an overlay merges only like with like; `remove` it in an action before this one";
        Err(Diagnostic::error(RULE, message).remedy(remedy))
    }

    fn record(&mut self, at: &Node, key: Option<&str>, value: &Value, source: &File) -> Outcome {
        let (pointer, size) = (at.pointer(), Size::of(value));
        self.copies += size.weight;
        if self.copies > MAX_COPIES {
            return Err(Limit::Expansion.error());
        }
        if pointer.matches('/').count() + 1 + size.depth >= MAX_DEPTH {
            return Err(Limit::Depth.error());
        }
        let mut value = value.clone();
        if at.file.index != source.index {
            let is_reference = key.map_or(pointer.ends_with("/$ref"), |key| key == "$ref");
            make_absolute(&mut value, is_reference, source);
        }
        self.changes.insert(((at.file.index, pointer), key.map(str::to_owned)), value);
        Ok(())
    }

    pub(super) fn make(&mut self, files: &mut Files) {
        for (((file, pointer), key), value) in self.changes.drain(..) {
            let Some(target) = files.edit(file).root.pointer_mut(&pointer) else { continue };
            match (target, key, value) {
                (Value::Object(members), Some(key), value) => drop(members.insert(key, value)),
                (Value::Array(items), _, Value::Array(more)) => items.extend(more),
                (target, _, value) => *target = value,
            }
        }
        // Deepest first, so that no removal shifts the pointer of another.
        for ((file, parent), removed) in std::mem::take(&mut self.removals).into_iter().rev() {
            let stays = |key: &str| !removed.contains(&document::child(&parent, key));
            match files.edit(file).root.pointer_mut(&parent) {
                Some(Value::Object(members)) => members.retain(|key, _| stays(key)),
                Some(Value::Array(items)) => {
                    let mut indexes = 0_usize..;
                    items.retain(|_| indexes.next().is_some_and(|index| stays(&index.to_string())));
                }
                _ => {}
            }
        }
    }
}

const SCALAR: &str = "a scalar";

pub(super) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Object(_) => "an object",
        Value::Array(_) => "a list",
        _ => SCALAR,
    }
}

/// Keeps the references in a value pointing where they did, though it moves to another file.
fn make_absolute(value: &mut Value, is_reference: bool, source: &File) {
    match value {
        Value::String(reference) if is_reference => {
            if let Some(absolute) = source.origin.address().and_then(|it| it.join(reference).ok()) {
                *reference = absolute.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| make_absolute(it, false, source)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, it)| make_absolute(it, key == "$ref", source));
        }
        _ => {}
    }
}
