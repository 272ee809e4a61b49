//! Finds the smallest edits that carry a change over to the text.
//!
//! Three trees are walked together: what is written, and the old and the new map as the writer
//! would lay them out. Where old and new agree, the text stays however it is spelled. Where the
//! text has another shape than the writer's, that one value is written anew.

use std::collections::{HashMap, HashSet};

use super::splice::{Edit, Slot};
use super::syntax::{Kind, Member, Syntax, Written};
use crate::map::yaml::{Entry, Node};

pub fn merge<'a>(text: &'a str, syntax: &'a Syntax, old: &Node, new: &Node) -> Option<Edit<'a>> {
    let mut edit = Edit::new(text, syntax);
    mapping(&mut edit, &syntax.root, None, &old.entries()?, &new.entries()?)?;
    Some(edit)
}

fn member(edit: &mut Edit, slot: &Slot, old: &Node, new: &Node) {
    if old != new && edit.attempt(|edit| inside(edit, slot, old, new)).is_none() {
        edit.replace(slot, new);
    }
}

/// Edits within a written value, if it has the shape for that.
fn inside(edit: &mut Edit, slot: &Slot, old: &Node, new: &Node) -> Option<()> {
    let written = &slot.member.value;
    match (written.kind, old.entries(), new.entries(), written.members.as_slice()) {
        (Kind::Mapping, Some(old), Some(new), _) => {
            // A key that is not there is implied by another form, which must then go as a whole.
            let keys = Keys::of(written);
            let is_merged = keys.get("<<").is_some();
            (is_merged || old.iter().all(|entry| keys.get(&entry.key).is_some())).then_some(())?;
            mapping(edit, written, Some(slot), &old, &new)
        }
        // The long form of an action that has nothing but its operations.
        (Kind::Mapping, None, None, [only]) if is_operation(&only.key) => {
            member(edit, &Slot::new(written, only, Some(slot)), old, new);
            Some(())
        }
        (Kind::List, None, None, _) => list(edit, slot, &old.items(), &new.items()),
        _ => None,
    }
}

fn mapping(
    edit: &mut Edit,
    written: &Written,
    outer: Option<&Slot>,
    old: &[Entry],
    new: &[Entry],
) -> Option<()> {
    let keys = Keys::of(written);
    let slot = |member| Slot::new(written, member, outer);
    let predecessors = predecessors(old, new);

    let mut last: Option<&Member> = None;
    for (entry, before) in new.iter().zip(&predecessors) {
        let before = before.and_then(|index| old.get(index));
        match (before, before.and_then(|before| keys.get(&before.key))) {
            (Some(before), Some(found)) => {
                let notes = entry.comments.iter().filter(|it| !before.comments.contains(it));
                edit.note(&slot(found), notes);
                if !is_same_key(&before.key, &entry.key) {
                    edit.rename(&slot(found), &entry.key);
                }
                member(edit, &slot(found), &before.value, &entry.value);
                last = Some(found);
            }
            (Some(before), None) if before.value == entry.value => {}
            // It may be there and say nothing, as an empty section does.
            _ => match keys.get(&entry.key) {
                Some(idle) => edit.replace(&slot(idle), &entry.value),
                None => {
                    edit.insert(&slot(last.or(written.members.first())?), last.is_some(), entry)?
                }
            },
        }
    }

    let kept: HashSet<usize> = predecessors.into_iter().flatten().collect();
    let gone = (old.iter().enumerate()).filter(|(index, _)| !kept.contains(index));
    let gone =
        gone.map(|(_, entry)| Some((slot(keys.get(&entry.key)?), entry.comments.as_slice())));
    edit.remove(written, gone.collect::<Option<_>>()?)
}

/// For each new entry, the old one that it comes from: by its key, or else renamed in its place.
fn predecessors(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let positions: HashMap<&str, usize> =
        (old.iter().enumerate()).map(|(index, entry)| (entry.key.as_str(), index)).collect();
    let new_keys: HashSet<&str> = new.iter().map(|entry| entry.key.as_str()).collect();
    let renamed = |index: usize, entry: &Entry| {
        let before = old.get(index).filter(|before| !new_keys.contains(before.key.as_str()))?;
        (before.value == entry.value || is_same_key(&before.key, &entry.key)).then_some(index)
    };
    (new.iter().enumerate())
        .map(|(index, entry)| positions.get(entry.key.as_str()).copied().or(renamed(index, entry)))
        .collect()
}

/// Edits items in their places, or removes some.
fn list(edit: &mut Edit, outer: &Slot, old: &[Node], new: &[Node]) -> Option<()> {
    let written = &outer.member.value;
    (written.members.len() == old.len()).then_some(())?;
    let slots = (written.members.iter()).map(|item| Slot::new(written, item, Some(outer)));
    if old.len() == new.len() {
        for (slot, (old, new)) in slots.zip(old.iter().zip(new)) {
            member(edit, &slot, old, new);
        }
        return Some(());
    }
    let mut kept = new.iter().peekable();
    let gone = slots.zip(old).filter(|(_, old)| kept.next_if_eq(old).is_none());
    let gone = gone.map(|(slot, _)| (slot, &[][..])).collect();
    kept.next().is_none().then(|| edit.remove(written, gone))?
}

/// The members of a written mapping by key.
struct Keys<'a>(HashMap<&'a str, &'a Member>);

impl<'a> Keys<'a> {
    fn of(written: &'a Written) -> Self {
        Self((written.members.iter()).map(|member| (member.key.as_str(), member)).collect())
    }

    fn get(&self, key: &str) -> Option<&'a Member> {
        let synonym =
            || OPERATION.iter().find_map(|it| self.0.get(it)).filter(|_| is_operation(key));
        self.0.get(key).or_else(synonym).copied()
    }
}

/// Keys that mean the same.
const OPERATION: [&str; 2] = ["operation", "operations"];

fn is_operation(key: &str) -> bool {
    OPERATION.contains(&key)
}

fn is_same_key(old: &str, new: &str) -> bool {
    old == new || (is_operation(old) && is_operation(new))
}
