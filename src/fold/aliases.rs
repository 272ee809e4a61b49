//! Unlisted names, which keep old calls working after a rename.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::{Access, Action, Alias, Builtin, Surface};

use super::unfolded::ToolNames;
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::map::{self, Lock, Map, Origin};

/// Gives each action the aliases that the map asks for.
pub(super) fn attach(
    api: &Api,
    map: &Map,
    surface: &mut Surface,
    lock: &mut Lock,
    problems: &mut Vec<Diagnostic>,
) {
    let mut calls = Calls::of(surface);
    let resident = surface.tools.iter_mut().flat_map(|tool| &mut tool.actions);
    let mut actions: Vec<&mut Action> = resident.chain(&mut surface.on_demand).collect();
    for ((tool, plan), action) in map.actions().zip(&mut actions) {
        for (alias, origin) in wanted(tool, plan) {
            match calls.claim(&alias, action.effect.access()) {
                Ok(()) => action.aliases.push(alias),
                Err(message) => problems.push(
                    Diagnostic::error("alias-clash", message)
                        .at(origin.clone())
                        .remedy("remove the alias, or give it another name"),
                ),
            }
        }
    }
    if map.operation_aliases {
        attach_operation_names(api, &mut actions, &mut calls, lock);
    }
}

fn attach_operation_names(
    api: &Api,
    actions: &mut [&mut Action],
    calls: &mut Calls,
    lock: &mut Lock,
) {
    let mut names =
        ToolNames::besides(lock.operations.values().filter_map(|locked| locked.alias.clone()));
    // In the order of the API, so that the names are those of the unfolded surface.
    for operation in &api.operations {
        match lock.operations.get_mut(&operation.endpoint) {
            Some(locked) => drop(locked.alias.get_or_insert_with(|| names.next(operation))),
            None => drop(names.next(operation)),
        }
    }
    for action in actions {
        for (index, operation) in action.operations.iter().enumerate() {
            let tool =
                lock.operations.get(&operation.endpoint).and_then(|locked| locked.alias.clone());
            let alias = Alias { tool, action: None, operation: Some(index) };
            // A name that the user has put to another use keeps that use.
            if alias.tool.is_some() && calls.claim(&alias, action.effect.access()).is_ok() {
                action.aliases.push(alias);
            }
        }
    }
}

fn wanted<'m>(tool: Option<&'m map::Tool>, plan: &'m map::Action) -> Vec<(Alias, &'m Origin)> {
    let alias = |tool: Option<&str>, action: Option<&str>| Alias {
        tool: tool.map(str::to_owned),
        action: action.map(str::to_owned),
        operation: None,
    };
    let mut aliases = Vec::new();
    for former in &plan.aliases {
        let named = match former.split_once('.') {
            None => alias(tool.map(|tool| &*tool.name), Some(former)),
            Some((tool, "")) => alias(Some(tool), None),
            Some((tool, action)) if matches!(Builtin::named(tool), Some(Builtin::Dispatch(_))) => {
                alias(None, Some(action))
            }
            Some((tool, action)) => alias(Some(tool), Some(action)),
        };
        aliases.push((named, &plan.origin));
    }
    if let Some(tool) = tool {
        let own_names =
            plan.aliases.iter().filter(|former| !former.contains('.')).chain([&plan.name]);
        for name in own_names {
            aliases.extend(
                tool.aliases.iter().map(|former| (alias(Some(former), Some(name)), &tool.origin)),
            );
        }
    }
    for (index, placement) in plan.placements.iter().enumerate() {
        let whole_tool =
            |former: &String| Alias { operation: Some(index), ..alias(Some(former), None) };
        aliases
            .extend(placement.aliases.iter().map(|former| (whole_tool(former), &placement.origin)));
    }
    let mut seen = HashSet::new();
    aliases.retain(|(alias, _)| {
        seen.insert((alias.tool.clone(), alias.action.clone(), alias.operation))
    });
    aliases
}

/// The tool and action names that already mean something.
struct Calls {
    taken: HashSet<(Option<String>, Option<String>)>,
    listed: HashMap<String, Access>,
}

impl Calls {
    fn of(surface: &Surface) -> Self {
        let mut calls = Self { taken: HashSet::new(), listed: HashMap::new() };
        for (tool, action) in surface.actions() {
            let tool = tool.map(|tool| tool.name().to_owned());
            calls.listed.extend(tool.clone().map(|tool| (tool, action.effect.access())));
            calls.taken.insert((tool, Some(action.name.clone())));
        }
        calls
    }

    fn claim(&mut self, alias: &Alias, access: Access) -> Result<(), String> {
        let name = alias.tool.iter().chain(&alias.action).cloned().collect::<Vec<_>>().join(".");
        if let Some(tool) = &alias.tool {
            let listed = self.listed.get(tool);
            if Builtin::named(tool).is_some() || listed.is_some() && alias.action.is_none() {
                return Err(format!("the alias `{name}` would hide the tool `{tool}`"));
            }
            if listed.is_some_and(|own| *own != access) {
                return Err(format!(
                    "the alias `{name}` would let `{tool}` {}, against its annotations",
                    access.as_str()
                ));
            }
        }
        let is_new = self.taken.insert((alias.tool.clone(), alias.action.clone()));
        is_new
            .then_some(())
            .ok_or_else(|| format!("the alias `{name}` already names another action"))
    }
}
