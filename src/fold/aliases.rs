//! Unlisted names, which keep old calls working after a rename.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use toolfold_runtime::surface::{Access, Action, Alias, Builtin, Surface};

use super::unfolded::ToolNames;
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::map::{self, Lock, Map, Origin, Placement};

/// Gives each action the aliases that the map asks for.
pub(super) fn attach(map: &Map, lock: &Lock, surface: &mut Surface) -> Vec<Diagnostic> {
    let (mut calls, mut problems) = (Calls::of(surface), Vec::new());
    let resident = surface.tools.iter_mut().flat_map(|tool| &mut tool.actions);
    let mut actions: Vec<&mut Action> = resident.chain(&mut surface.on_demand).collect();
    for ((tool, plan), action) in map.actions().zip(&mut actions) {
        for (alias, origin) in wanted(tool, plan) {
            if let Err(message) = calls.claim(alias, action) {
                let problem = Diagnostic::error("alias-clash", message).at(origin);
                problems.push(problem.remedy("remove the alias, or give it another name"));
            }
        }
    }
    for action in actions.into_iter().filter(|_| map.operation_aliases) {
        let locked =
            action.operations.iter().map(|it| lock.operations.get(&it.endpoint)?.alias.clone());
        for (index, tool) in locked.enumerate().filter(|(_, it)| it.is_some()).collect_vec() {
            // A name that the user has put to another use keeps that use.
            _ = calls.claim(Alias { tool, action: None, operation: Some(index) }, action);
        }
    }
    problems
}

/// Gives each locked operation the name of a tool of its own, if it has none yet.
pub(super) fn lock_operation_names(api: &Api, lock: &mut Lock) {
    let mut names = ToolNames::besides(lock.operations.values().filter_map(|it| it.alias.clone()));
    // In the order of the API, so that the names are those of the unfolded surface.
    for operation in &api.operations {
        match lock.operations.get_mut(&operation.endpoint) {
            Some(locked) => drop(locked.alias.get_or_insert_with(|| names.next(operation))),
            None => drop(names.next(operation)),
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
        let names = plan.aliases.iter().filter(|former| !former.contains('.')).chain([&plan.name]);
        for (name, former) in names.cartesian_product(&tool.aliases) {
            aliases.push((alias(Some(former), Some(name)), &tool.origin));
        }
    }
    for (index, Placement { aliases: formers, origin, .. }) in plan.placements.iter().enumerate() {
        for former in formers {
            aliases.push((Alias { operation: Some(index), ..alias(Some(former), None) }, origin));
        }
    }
    let aliases = aliases.into_iter();
    aliases.unique_by(|(it, _)| (it.tool.clone(), it.action.clone(), it.operation)).collect()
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

    /// Gives `action` the alias, or says why it cannot have it.
    fn claim(&mut self, alias: Alias, action: &mut Action) -> Result<(), String> {
        let name = alias.tool.iter().chain(&alias.action).join(".");
        if let Some(tool) = &alias.tool {
            let (listed, access) = (self.listed.get(tool), action.effect.access());
            if Builtin::named(tool).is_some() || listed.is_some() && alias.action.is_none() {
                return Err(format!("the alias `{name}` would hide the tool `{tool}`"));
            }
            if listed.is_some_and(|own| *own != access) {
                let verb = access.as_str();
                return Err(format!(
                    "the alias `{name}` would let `{tool}` {verb}, against its annotations"
                ));
            }
        }
        if !self.taken.insert((alias.tool.clone(), alias.action.clone())) {
            return Err(format!("the alias `{name}` already names another action"));
        }
        action.aliases.push(alias);
        Ok(())
    }
}
