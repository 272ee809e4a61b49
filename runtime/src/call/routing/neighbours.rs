//! The reads that lead on from a failed call, found by their paths.

use serde_json::{Map, Value};

use crate::call::policy::Grants;
use crate::model::catalog::{Extras, Target};
use crate::model::surface::{Operation, Place};
use crate::{Call, Effect};

/// What may follow a collection's path in a read of it, in the order of preference.
const ENDINGS: [&[&str]; 5] = [&[], &["list"], &["search"], &["info"], &["get"]];
/// Stands for any parameter, since paths name the same one differently.
pub(super) const SLOT: &str = "{}";

impl Target<'_> {
    /// The list that would show the right identifier in place of one that was not found.
    pub fn sibling_list(&self, grants: &Grants, given: &Map<String, Value>) -> Option<Call> {
        let steps = steps(&self.operation.endpoint.path);
        let doubted = steps.iter().rposition(|step| *step == SLOT);
        let length = doubted.unwrap_or(steps.len().saturating_sub(1));
        self.nearest_read(grants, given, steps.get(..length)?)
    }

    /// The read that would tell whether this write took effect.
    pub fn telling_read(&self, grants: &Grants, given: &Map<String, Value>) -> Option<Call> {
        self.nearest_read(grants, given, &steps(&self.operation.endpoint.path))
    }

    /// The read on the longest beginning of `path` that the given arguments are enough for.
    fn nearest_read(
        &self,
        grants: &Grants,
        given: &Map<String, Value>,
        path: &[&str],
    ) -> Option<Call> {
        let mut candidates = Vec::new();
        for entry in self.catalog.entries.iter().filter(|it| it.effect == Effect::Read) {
            for (index, (endpoint, _)) in entry.outline().iter().enumerate() {
                let (_, other) = endpoint.split_once(' ').unwrap_or_default();
                let rank = closeness(path, &steps(other));
                candidates.extend(rank.map(|rank| (rank, entry, index)));
            }
        }
        candidates.sort_by_key(|(rank, ..)| *rank);
        (candidates.into_iter())
            .filter_map(|(_, entry, index)| Target::new(self.catalog, entry, index))
            .filter(|read| read.operation.endpoint != self.operation.endpoint)
            .filter(|read| grants.shows_operation(read))
            .find_map(|read| {
                let arguments = carry_over(self.operation, given, read.operation)?;
                Some(read.call(arguments, &Extras::default()))
            })
    }
}

/// How many steps of `path` a read's path drops, and which ending it adds. Lower is closer.
fn closeness(path: &[&str], read: &[&str]) -> Option<(usize, usize)> {
    ENDINGS.iter().enumerate().find_map(|(rank, ending)| {
        let stem = read.strip_suffix(*ending)?;
        (!stem.is_empty() && path.starts_with(stem)).then(|| (path.len() - stem.len(), rank))
    })
}

/// The parts of a path in REST or RPC style: `/chat.post`, `/jobs/{id}:run`, `/calls/{id}.json`.
pub(super) fn steps(path: &str) -> Vec<&str> {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    (path.trim_end_matches(".json").split('/'))
        .flat_map(|segment| {
            let is_slot = segment.starts_with('{');
            let rest = segment.rsplit_once('}').filter(|_| is_slot);
            let words = rest.map_or(segment, |(_, rest)| rest).split(['.', ':']);
            is_slot.then_some(SLOT).into_iter().chain(words)
        })
        .filter(|step| !step.is_empty())
        .collect()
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

/// The names of an operation's path parameters, from left to right.
pub(super) fn slots(operation: &Operation) -> impl Iterator<Item = &str> {
    (operation.endpoint.path.split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0))
}
