//! Answers to calls that name no action, or one that is not where they look for it.

use serde_json::{Map, Value};

use super::find;
use super::target::call_of;
use crate::catalog::{Entry, ListedTool};
use crate::policy::Grants;
use crate::surface::{ACTION, Access, Builtin};
use crate::words::{by_likeness, clip, listed, nearest};
use crate::{Call, Failure};

pub(super) fn in_tool(
    grants: &Grants,
    tool: &ListedTool,
    name: Option<&str>,
    arguments: Map<String, Value>,
) -> Failure {
    let catalog = grants.catalog;
    let shown = || (catalog.entries_of(tool).iter()).filter(|entry| grants.shows(entry));
    let names: Vec<&str> = shown().map(|entry| entry.name.as_ref()).collect();
    let meant = name.and_then(|name| {
        let former = super::aliased(catalog, Some(&tool.listing.name), Some(name));
        let moved = former.or_else(|| find(catalog, name)).map(|(it, _)| it);
        moved.filter(|entry| grants.shows(entry)).or_else(|| {
            let close = nearest(name, names.iter().copied())?;
            shown().find(|entry| entry.name == close)
        })
    });
    suggest(among(&tool.listing.name, name, names), grants, meant, arguments)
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

pub(super) fn on_demand(
    grants: &Grants,
    access: Access,
    name: Option<&str>,
    arguments: Map<String, Value>,
) -> Failure {
    let (catalog, search) = (grants.catalog, Builtin::Search.name());
    let Some(name) = name else {
        return Failure::invalid(format!("`{ACTION}` is required. Find one with {search}."))
            .with_next(Call::of(search, []));
    };
    let names: Vec<String> = (catalog.entries.iter())
        .filter(|entry| entry.effect.access() == access && grants.shows(entry))
        .map(|entry| catalog.full_name(entry))
        .collect();
    let meant = nearest(name, names.iter().map(String::as_str)).and_then(|it| catalog.named(it));
    let name = clip(name, 80);
    let mut message = format!("There is no {} action `{name}`.", access.as_str());
    if !names.is_empty() {
        let closest = by_likeness(&name, names).into_iter().take(5);
        message += &format!(" The nearest names: {}.", listed(closest, 400));
    }
    let query = name.replace(['_', '.'], " ");
    let failure = Failure::invalid(message).with_next(Call::of(search, [("query", query.into())]));
    suggest(failure, grants, meant, arguments)
}

/// An action was asked of the dispatcher of another effect.
pub(super) fn elsewhere(grants: &Grants, entry: &Entry, arguments: Map<String, Value>) -> Failure {
    let (catalog, effect) = (grants.catalog, entry.effect);
    let (name, home) = (catalog.full_name(entry), catalog.home_of(entry));
    Failure::invalid(format!(
        "`{name}` has the effect `{effect}`, which this tool does not run. Call it through {home}."
    ))
    .with_next(call_of(catalog, entry, arguments))
}

fn suggest(
    mut failure: Failure,
    grants: &Grants,
    meant: Option<&Entry>,
    arguments: Map<String, Value>,
) -> Failure {
    let Some(entry) = meant else { return failure };
    let home = grants.catalog.home_of(entry);
    failure.message += &format!(" Did you mean `{}` of {home}?", entry.name);
    failure.with_next(call_of(grants.catalog, entry, arguments))
}
