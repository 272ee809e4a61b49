//! The reads that lead on from a failed call, found by their paths.

use serde_json::{Map, Value};

use super::steps::{SLOT, ranked, slots, steps};
use crate::call::policy::Grants;
use crate::model::catalog::Extras;
use crate::model::surface::{Operation, Place};
use crate::{Call, Effect};

/// What may follow a collection's path in a read of it, in the order of preference.
const ENDINGS: [&[&str]; 5] = [&[], &["list"], &["search"], &["info"], &["get"]];

/// The list that would show the right identifier in place of one that was not found.
pub(crate) fn sibling_list(
    grants: &Grants,
    failed: &Operation,
    given: &Map<String, Value>,
) -> Option<Call> {
    let steps = steps(&failed.endpoint.path);
    let doubted = steps.iter().rposition(|step| *step == SLOT);
    let length = doubted.unwrap_or(steps.len().saturating_sub(1));
    nearest_read(grants, failed, given, steps.get(..length)?)
}

/// The read that would tell whether a write took effect.
pub(crate) fn verifying_read(
    grants: &Grants,
    write: &Operation,
    given: &Map<String, Value>,
) -> Option<Call> {
    nearest_read(grants, write, given, &steps(&write.endpoint.path))
}

/// The read on the longest beginning of `path` that the given arguments are enough for.
fn nearest_read(
    grants: &Grants,
    from: &Operation,
    given: &Map<String, Value>,
    path: &[&str],
) -> Option<Call> {
    let reads = ranked(grants.catalog, Effect::Read, |_, read| closeness(path, read));
    (reads.into_iter())
        .filter(|(_, read)| {
            read.operation.endpoint != from.endpoint && grants.shows_operation(read)
        })
        .find_map(|(_, read)| {
            Some(read.call(carry_over(from, given, read.operation)?, &Extras::default()))
        })
}

/// How many steps of `path` a read's path drops, and which ending it adds. Lower is closer.
fn closeness(path: &[&str], read: &[&str]) -> Option<(usize, usize)> {
    ENDINGS.iter().enumerate().find_map(|(rank, ending)| {
        let stem = read.strip_suffix(*ending)?;
        let is_related = path.starts_with(stem) && !stem.iter().all(|step| is_prefix(step));
        is_related.then(|| (path.len() - stem.len(), rank))
    })
}

/// Whether a step only leads to the API, as in `/api/v2`.
fn is_prefix(step: &str) -> bool {
    matches!(step.trim_end_matches(|c: char| c.is_ascii_digit()), "" | "api" | "rest" | "v")
}

/// The arguments that `read` demands, taken from the same place in the path or else by name.
fn carry_over(
    from: &Operation,
    given: &Map<String, Value>,
    read: &Operation,
) -> Option<Map<String, Value>> {
    let counterpart = |parameter: &str| {
        let (_, theirs) = slots(read).zip(slots(from)).find(|(it, _)| *it == parameter)?;
        (from.arguments.iter()).find(|it| it.wire.place == Place::Path && it.wire.name == theirs)
    };
    let mut arguments = Map::new();
    for argument in read.arguments.iter().filter(|it| it.required && it.is_open()) {
        let in_path =
            (argument.wire.place == Place::Path).then(|| counterpart(&argument.wire.name));
        match given.get(&in_path.flatten().unwrap_or(argument).name) {
            Some(value) => arguments.insert(argument.name.clone(), value.clone()),
            None if argument.is_demanded() => return None,
            None => None,
        };
    }
    Some(arguments)
}

#[cfg(test)]
mod tests {
    use super::closeness;

    #[test]
    fn the_top_of_an_api_is_no_list_of_anything() {
        let files = ["api", "v2", "files"];
        assert_eq!(closeness(&files, &files), Some((0, 0)));
        assert_eq!(closeness(&files, &["api", "v2"]), None);
        assert_eq!(closeness(&files, &["api", "info"]), None);
    }
}
