//! Changes to the arguments of one operation.

use indexmap::IndexMap;
use serde_json::Value;
use toolfold_runtime::surface::{Allowed, Argument, Binding, Guard, Operation};

use super::findings::{Findings, data, text};
use super::rules::Rule::*;
use super::schemas::{ANYTHING, Schemas};
use crate::fold;

pub fn compare(old: &Operation, new: &Operation, schemas: &Schemas, found: &mut Findings) {
    let mut unmatched: IndexMap<String, &Argument> =
        (new.arguments.iter()).map(|argument| (argument.wire.key(), argument)).collect();
    let mut not_found = Vec::new();
    for before in &old.arguments {
        // In a path that moved, the API's names may have changed places while ours stayed.
        let key = (new.arguments.iter())
            .find(|after| old.endpoint != new.endpoint && after.name == before.name)
            .map_or_else(|| before.wire.key(), |after| after.wire.key());
        match unmatched.swap_remove(&key) {
            Some(after) => compare_pair(before, after, schemas, found),
            None => not_found.push(before),
        }
    }
    for before in not_found {
        let same_name = unmatched.values().position(|after| after.name == before.name);
        match same_name.and_then(|index| unmatched.swap_remove_index(index)) {
            Some((_, after)) => compare_pair(before, after, schemas, found),
            None => removed(before, found),
        }
    }
    unmatched.values().for_each(|after| added(after, found));
    compare_guards(old, new, found);

    let [before, after] =
        [old, new].map(|it| it.body.as_ref().and_then(|body| body.constraint.as_ref()));
    schemas.compare("", before.unwrap_or(&ANYTHING), after.unwrap_or(&ANYTHING), found);
}

/// What holds inside values. An argument of the same name has told of the change already.
fn compare_guards(old: &Operation, new: &Operation, found: &mut Findings) {
    let is_told = |it: &Guard| old.arguments.iter().any(|argument| argument.wire.name == it.name);
    let covers =
        |one: &Guard, other: &Guard| one.name == other.name && one.any_depth >= other.any_depth;
    // Where no value can hold names, there is nothing to guard.
    let is_needed = || new.arguments.iter().any(fold::may_hold_names);
    for before in old.guards.iter().filter(|it| !is_told(it) && is_needed()) {
        found.about_argument(&before.name);
        if let Some(after) = new.guards.iter().find(|after| covers(after, before)) {
            let allowed = [before, after].map(|it| data(&it.allowed));
            found.changed(PinChanged, "may have other values inside an argument", allowed);
        } else {
            let was_enum = matches!(&before.allowed, Allowed::Values(values) if values.len() > 1);
            let rule = if was_enum { EnumLifted } else { PinLifted };
            found.add(rule, "may now have any value inside an argument");
        }
    }
    let is_new = |after: &Guard| !old.guards.iter().any(|before| covers(before, after));
    for guard in new.guards.iter().filter(|it| !is_told(it) && is_new(it)) {
        found.about_argument(&guard.name);
        found.add(RequestChanged, "is now confined inside an argument");
    }
}

fn removed(old: &Argument, found: &mut Findings) {
    found.about_argument(&old.name);
    match pin(old) {
        Some(pin) => found.add(PinLifted, format!("was pinned to {pin}, and is no longer sent")),
        None if old.is_open() => found.add(ArgumentRemoved, "is gone"),
        None => {}
    }
}

fn added(new: &Argument, found: &mut Findings) {
    found.about_argument(&new.name);
    match pin(new) {
        Some(pin) => found.add(RequestChanged, format!("is new, and pinned to {pin}")),
        None if new.is_demanded() => found.add(ArgumentRequired, "is new, and required"),
        None if new.is_open() => found.add(ArgumentAdded, "is new"),
        None => {}
    }
}

fn compare_pair(old: &Argument, new: &Argument, schemas: &Schemas, found: &mut Findings) {
    found.about_argument(&new.name);
    if new.is_demanded() && !old.is_demanded() {
        found.add(ArgumentRequired, "is now required");
    }
    match (pin(old), pin(new)) {
        (Some(a), Some(b)) => found.changed(PinChanged, "is pinned to another value", [a, b]),
        (Some(pin), None) => found.add(PinLifted, format!("is no longer pinned to {pin}")),
        (_, Some(pin)) if old.is_open() => found.add(PinAdded, format!("is now pinned to {pin}")),
        (_, Some(pin)) => {
            found.changed(PinChanged, "was not sent, and is now pinned", ["none", &pin]);
        }
        (None, None) => match (old.is_open(), new.is_open()) {
            (true, true) => compare_open(old, new, schemas, found),
            (true, false) => found.add(ArgumentHidden, "can no longer be given"),
            (false, true) => found.add(ArgumentRevealed, "was hidden, and can now be given"),
            (false, false) => {}
        },
    }
}

fn compare_open(old: &Argument, new: &Argument, schemas: &Schemas, found: &mut Findings) {
    if old.is_demanded() && !new.is_demanded() {
        found.add(ArgumentOptional, "is no longer required");
    }
    if old.wire.key() == new.wire.key() {
        let wires = [&old.wire, &new.wire].map(data);
        found.changed(RequestChanged, "is encoded in another way", wires);
    }
    found.changed_rows([old, new], |it| {
        [
            (ArgumentRenamed, "was renamed", text(&it.name)),
            (ArgumentMoved, "goes to another place in the request", text(it.wire.key())),
            (DefaultChanged, "has another default", data(default(it))),
            (DescriptionChanged, "has another description", text(&it.description)),
        ]
    });
    schemas.compare(&new.name, &old.schema, &new.schema, found);
}

fn pin(argument: &Argument) -> Option<String> {
    match &argument.binding {
        Binding::Pin(value) => Some(format!("`{value}`")),
        Binding::PinEnv(variable) => Some(format!("`${variable}`")),
        _ => None,
    }
}

/// What an omitted argument comes to: the map's default, or else the API's.
fn default(argument: &Argument) -> Option<&Value> {
    match &argument.binding {
        Binding::Default(value) => Some(value),
        _ => argument.schema.get("default"),
    }
}
