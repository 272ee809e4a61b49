//! The changes of one action, each noted at its place in its file and then made together.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::{RULE, view};
use crate::diagnostic::Diagnostic;
use crate::document;
use crate::document::limits::{Limit, MAX_COPIES, MAX_DEPTH, Size};
use crate::spec::files::{File, Files};
use crate::spec::node::Node;

/// The slot of a file, and a pointer into it.
type Place = (Option<usize>, String);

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
            self.removals.entry((target.file.slot, parent.into())).or_default().insert(pointer);
        }
    }

    /// `home` is the file from which the references in `update` start.
    pub(super) fn update(
        &mut self,
        target: &Node<'_>,
        update: &Value,
        home: &File,
    ) -> Result<(), Diagnostic> {
        if view::content(target).value.is_array() && !update.is_array() {
            return self.merge(target, &vec![update.clone()].into(), home);
        }
        self.merge(target, update, home)
    }

    fn merge(&mut self, target: &Node<'_>, update: &Value, home: &File) -> Result<(), Diagnostic> {
        let content = view::content(target);
        match (content.value, update) {
            (Value::Object(_), Value::Object(changes)) => {
                changes.iter().try_for_each(|(key, change)| match view::child(target, key) {
                    Some(member) => self.merge(&member, change, home),
                    None => self.note(&content, Some(key), change, home),
                })
            }
            // A key with nothing after it, as YAML allows, has no value to lose.
            (old, new)
                if old.is_null()
                    || kind(old) == kind(new)
                    || (self.may_replace_scalars && kind(old) == SCALAR) =>
            {
                self.note(&content, None, update, home)
            }
            (old, new) => {
                let message = format!(
                    "`{}` is {}, and its update is {}",
                    content.pointer(),
                    kind(old),
                    kind(new)
                );
                let remedy = "an overlay merges only like with like; `remove` it in an action before this one";
                Err(Diagnostic::error(RULE, message).remedy(remedy))
            }
        }
    }

    fn note(
        &mut self,
        at: &Node<'_>,
        key: Option<&String>,
        value: &Value,
        home: &File,
    ) -> Result<(), Diagnostic> {
        let (pointer, size) = (at.pointer(), Size::of(value));
        self.copies += size.weight;
        if self.copies > MAX_COPIES {
            return Err(Limit::Expansion.error());
        }
        if pointer.matches('/').count() + 1 + size.depth >= MAX_DEPTH {
            return Err(Limit::Depth.error());
        }
        let mut value = value.clone();
        if at.file.slot != home.slot {
            let is_reference = key.map_or(pointer.ends_with("/$ref"), |key| key == "$ref");
            make_absolute(&mut value, is_reference, home);
        }
        self.changes.insert(((at.file.slot, pointer), key.cloned()), value);
        Ok(())
    }

    pub(super) fn make(&mut self, files: &mut Files) {
        for (((slot, pointer), key), value) in self.changes.drain(..) {
            let target = files.edit(slot).and_then(|it| it.root.pointer_mut(&pointer));
            match (target, key, value) {
                (Some(Value::Object(members)), Some(key), value) => {
                    drop(members.insert(key, value))
                }
                (Some(Value::Array(items)), _, Value::Array(more)) => items.extend(more),
                (Some(target), _, value) => *target = value,
                (None, ..) => {}
            }
        }
        // Deepest first, so that no removal shifts the pointer of another.
        for ((slot, parent), doomed) in std::mem::take(&mut self.removals).into_iter().rev() {
            let stays = |key: &str| !doomed.contains(&document::child(&parent, key));
            match files.edit(slot).and_then(|it| it.root.pointer_mut(&parent)) {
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
fn make_absolute(value: &mut Value, is_reference: bool, home: &File) {
    match value {
        Value::String(reference) if is_reference => {
            if let Some(absolute) = home.origin.address().and_then(|it| it.join(reference).ok()) {
                *reference = absolute.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| make_absolute(it, false, home)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, it)| make_absolute(it, key == "$ref", home));
        }
        _ => {}
    }
}
