//! Matches the names in a call with the arguments of its operation.

use serde_json::{Map, Value};

use crate::common::json::{is_blank, is_filler};
use crate::common::suggest::evidently_meant;
use crate::common::words::{clip, listed};
use crate::model::catalog::{Entry, Target};
use crate::model::surface::{Argument, Place};

/// Whether the caller may learn of an action.
pub(super) type MaySee<'a> = dyn Fn(&Entry) -> bool + 'a;

/// A value, with the argument that it is for and that argument's place in its operation.
pub(super) type Named<'c> = (usize, &'c Argument, Value);

/// Sorts values into those that have an argument, perhaps under a corrected name, and the rest.
pub(super) fn sort<'c>(
    target: &Target<'c>,
    given: Map<String, Value>,
    may_see: &MaySee,
    problems: &mut Vec<String>,
) -> (Vec<Named<'c>>, Map<String, Value>) {
    /// Bounds the work that a call with very many wrong names can cause.
    const MOST_EXPLAINED: usize = 50;
    let arguments = || target.operation.arguments.iter().enumerate();
    let (mut named, mut unknown) = (Vec::new(), Vec::new());
    for (name, value) in given {
        match arguments().find(|(_, it)| it.name == name && it.is_open()) {
            Some((index, argument)) => named.push((index, argument, value)),
            // Strict hosts fill every listed argument, and have no null for lists and objects.
            None if is_blank(&value) => {}
            None => unknown.push((name, value)),
        }
    }
    let mut unmatched = Map::new();
    for (name, value) in unknown.into_iter().take(MOST_EXPLAINED) {
        let is_free = |index: usize| !(named.iter()).any(|it| it.0 == index && !is_filler(&it.2));
        let free = || arguments().filter(|(index, it)| it.is_open() && is_free(*index));
        let shown = clip(&name, 64);
        if arguments().any(|(_, it)| it.name == name) {
            problems.push(format!("`{shown}` is set by the server and cannot be given."));
            unmatched.insert(name, value);
        } else if let Some((index, argument)) = meant(&name, free().collect()) {
            let meant = &argument.name;
            problems.push(match argument.wire.name == name {
                true => format!("The API's `{shown}` is called `{meant}` here."),
                false => format!("There is no argument `{shown}`; did you mean `{meant}`?"),
            });
            named.retain(|it| it.0 != index);
            named.push((index, argument, value));
        } else {
            problems.push(misplaced(target, &name, may_see));
            unmatched.insert(name, value);
        }
    }
    (named, unmatched)
}

/// The argument that a wrong name evidently stands for: by its spelling, or by the API's own name.
fn meant<'c>(name: &str, free: Vec<(usize, &'c Argument)>) -> Option<(usize, &'c Argument)> {
    let mut by_wire_name = free.iter().filter(|(_, it)| it.wire.name == name);
    if let (Some(only), None) = (by_wire_name.next(), by_wire_name.next()) {
        return Some(*only);
    }
    let close = evidently_meant(name, free.iter().map(|(_, it)| it.name.as_str()))?;
    free.into_iter().find(|(_, it)| it.name == close)
}

/// Says that a name has no place in this call, and where it would have one.
fn misplaced(target: &Target, name: &str, may_see: &MaySee) -> String {
    let (catalog, shown) = (target.catalog, clip(name, 64));
    if target.entry.action().takes(name) {
        return format!("`{shown}` does not go with the other arguments given.");
    }
    let siblings = (catalog.tool_of(target.entry)).map_or(&[][..], |tool| catalog.entries_of(tool));
    let takers: Vec<_> =
        siblings.iter().filter(|it| it.action().takes(name) && may_see(it)).collect();
    let mut arguments = target.operation.arguments.iter();
    let hint = match arguments.find(|it| it.wire.place == Place::ExtraFields && it.is_open()) {
        Some(extra) => format!("; further properties go inside `{}`", extra.name),
        None if takers.is_empty() => String::new(),
        None => format!("; it belongs to {}", listed(takers.iter().map(|it| &it.name), 80)),
    };
    format!("`{shown}` is not an argument of this action{hint}.")
}
