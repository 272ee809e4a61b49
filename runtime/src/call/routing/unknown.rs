//! Answers to calls that name no action, or one that is not where they look for it.

use super::Routing;
use super::names::{aliased, find};
use crate::call::policy::Grants;
use crate::common::suggest::{by_likeness, evidently_meant};
use crate::common::words::{clip, listed};
use crate::model::catalog::{Entry, ListedTool, call_of};
use crate::model::surface::{ACTION, Access, Builtin};
use crate::{Call, Failure};

impl<'c> Routing<'_, 'c> {
    pub(super) fn unknown_in_tool(mut self, tool: &ListedTool, name: Option<&str>) -> Failure {
        let (grants, catalog) = (self.grants, self.grants.catalog);
        let shown = || (catalog.entries_of(tool).iter()).filter(|entry| grants.shows(entry));
        let names: Vec<&str> = shown().map(|entry| entry.name.as_ref()).collect();
        let resolve = |name: &str| {
            let own = |name: &str| shown().find(|entry| entry.name == name);
            let former = aliased(catalog, Some(&tool.listing.name), Some(name));
            own(name)
                .or(former.map(|it| it.entry).filter(|entry| grants.shows(entry)))
                .or_else(|| known_as(grants, name))
                .or_else(|| own(evidently_meant(name, names.iter().copied())?))
        };
        let meant = name.map_or_else(|| self.take_misplaced(resolve), resolve);
        self.suggest(among(&tool.listing.name, name, names), meant)
    }

    pub(super) fn unknown_in_dispatcher(mut self, access: Access, name: Option<&str>) -> Failure {
        let (grants, catalog) = (self.grants, self.grants.catalog);
        let Some(name) = name else {
            let meant = self.take_misplaced(|name| known_as(grants, name));
            let search = Builtin::Search.name();
            let advice =
                if meant.is_some() { String::new() } else { format!(" Find one with {search}.") };
            let failure = Failure::invalid(format!("`{ACTION}` is required.{advice}"));
            return self.suggest(failure.with_next(Call::of(search, [])), meant);
        };
        let names: Vec<String> = (catalog.entries.iter())
            .filter(|entry| entry.effect.access() == access && grants.shows(entry))
            .map(|entry| catalog.full_name(entry))
            .collect();
        let meant = known_as(grants, name)
            .or_else(|| catalog.named(evidently_meant(name, names.iter().map(String::as_str))?));
        let failure = no_such_action(&format!("{access} action"), name, names);
        self.suggest(failure, meant)
    }

    /// An action was asked of the dispatcher of another effect.
    pub(super) fn wrong_dispatcher(self, entry: &Entry) -> Failure {
        let (catalog, effect) = (self.grants.catalog, entry.effect);
        let (name, home) = (catalog.full_name(entry), catalog.home_of(entry));
        let message = format!(
            "`{name}` has the effect `{effect}`, which this tool does not run. Call it through \
             {home}."
        );
        Failure::invalid(message).with_next(call_of(catalog, entry, self.arguments))
    }

    /// Takes out an argument that names an action under another key than `action`.
    fn take_misplaced(&mut self, resolve: impl Fn(&str) -> Option<&'c Entry>) -> Option<&'c Entry> {
        const KEYS: [&str; 6] = ["operation", "op", "method", "command", "tool", "name"];
        KEYS.into_iter().find_map(|key| {
            let name = self.arguments.get(key)?.as_str()?;
            let entry = resolve(name).filter(|it| !it.action().takes(key))?;
            self.arguments.shift_remove(key);
            Some(entry)
        })
    }

    fn suggest(self, mut failure: Failure, meant: Option<&Entry>) -> Failure {
        let Some(entry) = meant else { return failure };
        let home = self.grants.catalog.home_of(entry);
        failure.message += &format!(" Did you mean `{}` of {home}?", entry.name);
        failure.with_next(call_of(self.grants.catalog, entry, self.arguments))
    }
}

pub(super) fn among(tool: &str, name: Option<&str>, names: Vec<&str>) -> Failure {
    let problem = match name {
        Some(name) => format!("`{tool}` has no action `{}`", clip(name, 80)),
        None => format!("`{ACTION}` is required"),
    };
    if names.is_empty() {
        return Failure::invalid(format!("{problem}, and none of its actions is granted."));
    }
    let names = listed(by_likeness(name.unwrap_or(""), names), 900);
    Failure::invalid(format!("{problem}. Valid actions: {names}."))
}

/// Lists the nearest of `names`, and offers a search for the words of `name`.
pub(crate) fn no_such_action(kind: &str, name: &str, names: Vec<String>) -> Failure {
    let name = clip(name, 80);
    let mut message = format!("There is no {kind} `{name}`.");
    if !names.is_empty() {
        let closest = by_likeness(&name, names).into_iter().take(5);
        message += &format!(" The nearest names: {}.", listed(closest, 400));
    }
    let query = ("query", name.replace(['_', '.'], " ").into());
    Failure::invalid(message).with_next(Call::of(Builtin::Search.name(), [query]))
}

/// The action with this name, or with this method and path, which search results show first.
fn known_as<'c>(grants: &Grants<'c>, name: &str) -> Option<&'c Entry> {
    let by_endpoint = || {
        let (method, path) = name.split_once(' ').filter(|(_, path)| path.starts_with('/'))?;
        let method = method.to_ascii_uppercase();
        let has_it = |entry: &&Entry| entry.endpoints().any(|it| it == (method.as_str(), path));
        grants.catalog.entries.iter().find(has_it)
    };
    let named = find(grants.catalog, name).map(|it| it.entry);
    named.or_else(by_endpoint).filter(|entry| grants.shows(entry))
}
