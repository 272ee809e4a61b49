//! The tool and action names by which calls reach actions. None ever passes to another action.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::Builtin;

use super::entry::{Entry, numbered};

/// A tool, or none for the dispatchers, and an action, which is empty for a tool that takes none.
type Address = (Option<String>, String);

pub(super) struct Addresses<'a> {
    /// The id of the entry that each leads to.
    owners: HashMap<Address, &'a str>,
    /// The names that stand for the user's tools or for single operations.
    pub reserved: HashSet<String>,
}

impl<'a> Addresses<'a> {
    pub fn of(entries: &'a [Entry<'a>]) -> Self {
        let (mut owners, mut reserved) = (HashMap::new(), HashSet::new());
        for entry in entries {
            for address in former(entry) {
                reserved.extend(address.0.clone().filter(|_| address.1.is_empty()));
                owners.insert(address, &*entry.id);
            }
            reserved.extend(entry.tool.iter().flat_map(|tool| tool.aliases.clone()));
            reserved.extend(entry.action.placements.iter().flat_map(|it| it.aliases.clone()));
        }
        Self { owners, reserved }
    }

    /// The first name in `tool` that is free for `entry`, starting with `wanted`.
    pub fn claim(&mut self, entry: &'a Entry<'a>, tool: Option<&str>, wanted: &str) -> String {
        let whole = entry.lead().map_or(wanted, |lead| &lead.action);
        let names = [wanted, whole, &entry.id].map(str::to_owned).into_iter();
        let is_free = |name: &String| {
            let address = (tool.map(str::to_owned), name.clone());
            *self.owners.entry(address).or_insert(&entry.id) == entry.id
        };
        names.chain(numbered(whole)).find(is_free).unwrap_or_default()
    }
}

/// The aliases that keep the former calls of `entry` working, once it moves to `name` in `tool`.
pub(super) fn aliases(entry: &Entry<'_>, tool: Option<&str>, name: &str) -> Vec<String> {
    let dispatcher = Builtin::Dispatch(entry.effect.access()).name();
    let spell = |(home, former): Address| match home.as_deref() {
        home if home == tool && !former.is_empty() => (former != name).then_some(former),
        home => Some(format!("{}.{former}", home.unwrap_or(dispatcher))),
    };
    former(entry).filter_map(spell).collect()
}

fn former(entry: &Entry<'_>) -> impl Iterator<Item = Address> {
    let names = entry.action.aliases.iter().chain([&entry.action.name]);
    names.map(|name| match name.split_once('.') {
        Some((tool, name)) if Builtin::named(tool).is_some() => (None, name.to_owned()),
        Some((tool, name)) => (Some(tool.to_owned()), name.to_owned()),
        None => (entry.tool.map(|tool| tool.name.clone()), name.clone()),
    })
}
