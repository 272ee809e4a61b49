//! Changes to the arguments of one operation.

use indexmap::IndexMap;
use serde_json::Value;
use toolfold_runtime::surface::{Allowed, Argument, Binding, Guard, Operation};

use super::schemas::{ANYTHING, Schemas};
use super::{Findings, Rule};
use crate::fold;

pub fn compare(old: &Operation, new: &Operation, schemas: &Schemas, found: &mut Findings) {
    let mut unmatched: IndexMap<String, &Argument> =
        (new.arguments.iter()).map(|argument| (argument.wire.key(), argument)).collect();
    let mut strays = Vec::new();
    for before in &old.arguments {
        // In a path that moved, the API's names may have changed places while ours stayed.
        let key = (new.arguments.iter())
            .find(|after| old.endpoint != new.endpoint && after.name == before.name)
            .map_or_else(|| before.wire.key(), |after| after.wire.key());
        match unmatched.swap_remove(&key) {
            Some(after) => compare_pair(before, after, schemas, found),
            None => strays.push(before),
        }
    }
    for before in strays {
        let namesake = unmatched.values().position(|after| after.name == before.name);
        match namesake.and_then(|index| unmatched.swap_remove_index(index)) {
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
    let twin = |of: &Guard, among: &[Guard]| {
        let is_twin = |it: &&Guard| it.name == of.name && it.any_depth >= of.any_depth;
        among.iter().find(is_twin).map(|it| it.allowed.clone())
    };
    // Where no value can hold names, there is nothing to guard.
    for guard in old
        .guards
        .iter()
        .filter(|it| !is_told(it) && new.arguments.iter().any(fold::may_hold_names))
    {
        found.about_argument(&guard.name);
        match (twin(guard, &new.guards), &guard.allowed) {
            (Some(now), was) => found.changed_data(
                Rule::PinChanged,
                "may have other values inside an argument",
                was,
                &now,
            ),
            (None, Allowed::Values(values)) if values.len() > 1 => {
                found.add(Rule::EnumLifted, "may now have any value inside an argument")
            }
            (None, _) => found.add(Rule::PinLifted, "may now have any value inside an argument"),
        }
    }
    for guard in new.guards.iter().filter(|it| !is_told(it) && twin(it, &old.guards).is_none()) {
        found.about_argument(&guard.name);
        found.add(Rule::RequestChanged, "is now confined inside an argument");
    }
}

fn removed(old: &Argument, found: &mut Findings) {
    found.about_argument(&old.name);
    match pin(old) {
        Some(pin) => {
            found.add(Rule::PinLifted, format!("was pinned to {pin}, and is no longer sent"))
        }
        None if old.is_open() => found.add(Rule::ArgumentRemoved, "is gone"),
        None => {}
    }
}

fn added(new: &Argument, found: &mut Findings) {
    found.about_argument(&new.name);
    match pin(new) {
        Some(pin) => found.add(Rule::RequestChanged, format!("is new, and pinned to {pin}")),
        None if new.is_demanded() => found.add(Rule::ArgumentRequired, "is new, and required"),
        None if new.is_open() => found.add(Rule::ArgumentAdded, "is new"),
        None => {}
    }
}

fn compare_pair(old: &Argument, new: &Argument, schemas: &Schemas, found: &mut Findings) {
    found.about_argument(&new.name);
    match (pin(old), pin(new)) {
        (Some(before), Some(after)) => {
            found.changed(Rule::PinChanged, "is pinned to another value", before, after)
        }
        (Some(pin), None) => found.add(Rule::PinLifted, format!("is no longer pinned to {pin}")),
        (None, Some(pin)) if old.is_open() => {
            found.add(Rule::PinAdded, format!("is now pinned to {pin}"))
        }
        (None, Some(pin)) => {
            found.changed(Rule::PinChanged, "was not sent, and is now pinned", "none", pin)
        }
        (None, None) => match (old.is_open(), new.is_open()) {
            (true, false) => found.add(Rule::ArgumentHidden, "can no longer be given"),
            (false, true) => found.add(Rule::ArgumentRevealed, "was hidden, and can now be given"),
            _ => {}
        },
    }
    if new.is_demanded() && !old.is_demanded() {
        found.add(Rule::ArgumentRequired, "is now required");
    }
    if old.is_open() && new.is_open() {
        compare_open(old, new, schemas, found);
    }
}

fn compare_open(old: &Argument, new: &Argument, schemas: &Schemas, found: &mut Findings) {
    found.changed(Rule::ArgumentRenamed, "was renamed", &old.name, &new.name);
    if old.is_demanded() && !new.is_demanded() {
        found.add(Rule::ArgumentOptional, "is no longer required");
    }
    if old.wire.key() == new.wire.key() {
        found.changed_data(Rule::RequestChanged, "is encoded in another way", &old.wire, &new.wire);
    } else {
        found.changed(
            Rule::ArgumentMoved,
            "goes to another place in the request",
            old.wire.key(),
            new.wire.key(),
        );
    }
    found.changed_data(Rule::DefaultChanged, "has another default", &default(old), &default(new));
    found.changed(
        Rule::DescriptionChanged,
        "has another description",
        &old.description,
        &new.description,
    );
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
