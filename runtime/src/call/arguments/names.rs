//! Matches the names in a call with the arguments of its operation.

use serde_json::Value;

use super::Review;
use crate::common::json::{is_blank, is_filler};
use crate::common::only;
use crate::common::suggest::evidently_meant;
use crate::common::words::{clip, listed};
use crate::model::call::Arguments;
use crate::model::surface::{Argument, Place};

/// A value, with the argument that it is for.
type Named<'a> = (&'a Argument, Value);

/// Sorts values into those that have an argument, perhaps under a corrected name, and the rest.
pub(super) fn sort<'a>(review: &mut Review<'a>, given: Arguments) -> (Vec<Named<'a>>, Arguments) {
    /// Bounds the work that a call with very many wrong names can cause.
    const MOST_EXPLAINED: usize = 50;
    let arguments = &review.target.operation.arguments;
    let (mut named, mut unknown) = (Vec::new(), Vec::new());
    for (name, value) in given {
        match arguments.iter().find(|it| it.name == name && it.is_open()) {
            Some(argument) => named.push((argument, value)),
            // Strict hosts fill every listed argument, and have no null for lists and objects.
            None if is_blank(&value) => {}
            None => unknown.push((name, value)),
        }
    }
    let mut unmatched = Arguments::new();
    for (name, value) in unknown.into_iter().take(MOST_EXPLAINED) {
        let is_taken =
            |name: &str| named.iter().any(|(it, value)| it.name == name && !is_filler(value));
        let free = arguments.iter().filter(|it| it.is_open() && !is_taken(&it.name));
        let shown = clip(&name, 64);
        if arguments.iter().any(|it| it.name == name) {
            review.problems.push(format!("`{shown}` is set by the server and cannot be given."));
            unmatched.insert(name, value);
        } else if let Some(argument) = meant(&name, free.collect()) {
            let meant = &argument.name;
            review.problems.push(match argument.wire.name == name {
                true => format!("The API's `{shown}` is called `{meant}` here."),
                false => format!("There is no argument `{shown}`; did you mean `{meant}`?"),
            });
            named.retain(|(it, _)| it.name != *meant);
            named.push((argument, value));
        } else {
            review.problems.push(misplaced(review, &name));
            unmatched.insert(name, value);
        }
    }
    (named, unmatched)
}

/// The argument that a wrong name evidently stands for: by its spelling, or by the API's own name.
fn meant<'a>(name: &str, free: Vec<&'a Argument>) -> Option<&'a Argument> {
    only(free.iter().copied().filter(|it| it.wire.name == name)).or_else(|| {
        let close = evidently_meant(name, free.iter().map(|it| it.name.as_str()))?;
        free.into_iter().find(|it| it.name == close)
    })
}

/// Says that a name has no place in this call, and where it would have one.
fn misplaced(Review { target, may_see, .. }: &Review, name: &str) -> String {
    let (catalog, shown) = (target.catalog, clip(name, 64));
    if target.entry.action().takes(name) {
        return format!("`{shown}` does not go with the other arguments given.");
    }
    let siblings = (catalog.tool_of(target.entry)).map_or(&[][..], |tool| catalog.entries_of(tool));
    let takers: Vec<_> =
        siblings.iter().filter(|it| it.action().takes(name) && may_see(it)).collect();
    let hint = match target.operation.placed(Place::ExtraFields).find(|it| it.is_open()) {
        Some(extra) => format!("; further properties go inside `{}`", extra.name),
        None if takers.is_empty() => String::new(),
        None => format!("; it belongs to {}", listed(takers.iter().map(|it| &it.name), 80)),
    };
    format!("`{shown}` is not an argument of this action{hint}.")
}
