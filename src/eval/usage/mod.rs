//! Proposes which actions to list, from how a server was used.

mod log;

use std::cmp::Reverse;

use serde::Serialize;
use toolfold_runtime::surface::{Builtin, Endpoint, Surface};

pub(crate) use log::Usage;

use crate::diagnostic::Result;
use crate::map::{Action, ArgumentSettings, Map, Placement, Settings, Tool};
use crate::project::Project;
use crate::{fold, infer};

/// The longest name to make up, which every host takes.
const MAX_NEW_NAME: usize = 40;

/// Shares of all runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    /// A listed action that is used in fewer goes on demand.
    pub rare: f64,
    /// An on-demand action that is used in as many is listed.
    pub common: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Proposal {
    pub version: u32,
    pub runs: usize,
    pub moves: Vec<Move>,
    /// Often-used actions for which the budget has no room.
    pub waiting: Vec<String>,
    pub tokens_before: usize,
    pub tokens_after: usize,
    #[serde(skip)]
    pub map: Map,
}

/// A listed action is named `tool.action`, and one on demand by its bare name.
#[derive(Debug, Serialize)]
pub(crate) struct Move {
    pub from: String,
    pub to: String,
    pub resident: bool,
    pub runs: usize,
}

pub(crate) fn propose(project: &Project, usage: &Usage, limits: Thresholds) -> Result<Proposal> {
    let tokens = fold::listing_tokens(&project.surface.tools);
    let mut proposal = Proposal {
        version: 1,
        runs: usage.runs(),
        moves: Vec::new(),
        waiting: Vec::new(),
        tokens_before: tokens,
        tokens_after: tokens,
        map: project.map.clone(),
    };
    let mut actions: Vec<_> =
        (project.map.actions()).map(|(tool, action)| (tool, action, usage.of(action))).collect();
    actions.sort_by_key(|(tool, _, runs)| (tool.is_none(), Reverse(*runs)));
    for (tool, action, runs) in actions {
        let share = runs as f64 / usage.runs().max(1) as f64;
        match tool {
            Some(tool) if share < limits.rare => proposal.unlist(tool, action, runs),
            None if runs > 0 && share >= limits.common => proposal.list(project, action, runs)?,
            _ => {}
        }
    }
    tidy(&mut proposal.map, project);
    proposal.tokens_after = fold::listing_tokens(&folded(project, &proposal.map)?.tools);
    Ok(proposal)
}

impl Proposal {
    fn unlist(&mut self, tool: &Tool, action: &Action, runs: usize) {
        let name = free_name(&standalone_name(tool, action), &self.map.on_demand);
        let from = (Some(&*tool.name), &*action.name);
        if self.map.move_action(from, (None, &name)).is_some() {
            let from = format!("{}.{}", tool.name, action.name);
            self.moves.push(Move { from, to: name, resident: false, runs });
        }
    }

    fn list(&mut self, project: &Project, action: &Action, runs: usize) -> Result<()> {
        tidy(&mut self.map, project);
        let mut map = self.map.clone();
        let tool = fitting_tool(&folded(project, &map)?, action).unwrap_or_default();
        if map.tools.iter().all(|known| known.name != tool) {
            map.tools.push(Tool { name: tool.clone(), ..Tool::default() });
        }
        let siblings = map.actions_of(Some(&tool)).map_or(&[][..], |it| it);
        let name = free_name(&action.name, siblings);
        let moved = map.move_action((None, &action.name), (Some(&tool), &name));
        let fits = |surface: Surface| fold::overrun(&surface, &map).is_none();
        if moved.is_none() || !folded(project, &map).is_ok_and(fits) {
            self.waiting.push(action.name.clone());
            return Ok(());
        }
        self.map = map;
        let (from, to) = (action.name.clone(), format!("{tool}.{name}"));
        self.moves.push(Move { from, to, resident: true, runs });
        Ok(())
    }
}

fn folded(project: &Project, map: &Map) -> Result<Surface> {
    Ok(fold::fold(&project.api, map, &project.lock)?.surface)
}

/// The tool of the same access whose paths are most like the action's, or else a new one.
fn fitting_tool(surface: &Surface, action: &Action) -> Option<String> {
    let action = surface.on_demand.iter().find(|it| it.name == action.name)?;
    let (access, endpoint) = (action.effect.access(), &action.operations.first()?.endpoint);
    // A prefix that the whole API shares makes no two paths alike.
    let all = surface.actions().flat_map(|(_, it)| &it.operations);
    let common = all.map(|it| shared_segments(&it.endpoint, endpoint)).min()?;
    let listed = surface.actions().filter(|(_, it)| it.effect.access() == access);
    let likeness = listed.filter_map(|(tool, other)| {
        let shared = other.operations.iter().map(|it| shared_segments(&it.endpoint, endpoint));
        Some((other.area == action.area, shared.max()? - common, tool?.name()))
    });
    let alike = likeness.filter(|(same_area, shared, _)| *same_area || *shared > 0);
    let mut fresh = infer::snake(&format!("{} {}", access.as_str(), action.area));
    fresh.truncate(MAX_NEW_NAME);
    Some(alike.max().map_or(fresh, |(_, _, tool)| tool.to_owned()))
}

fn shared_segments(a: &Endpoint, b: &Endpoint) -> usize {
    let pairs = a.path.split('/').zip(b.path.split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}

/// Away from its tool, `get` has to say what it gets.
fn standalone_name(tool: &Tool, action: &Action) -> String {
    let subject = tool.name.split_once('_').map_or(&*tool.name, |(_, it)| it);
    let mut name = match &*action.name {
        name if name.contains('_') => return name.to_owned(),
        name @ ("list" | "search") => format!("{name}_{subject}"),
        name => format!("{name}_{}", infer::singular(subject)),
    };
    name.truncate(MAX_NEW_NAME);
    name
}

fn free_name(wanted: &str, taken: &[Action]) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    let mut names = [wanted.to_owned()].into_iter().chain(numbered);
    (names.find(|name| taken.iter().all(|it| it.name != *name))).unwrap_or_default()
}

/// Drops what moves have left without a subject: a neighbour that is gone, and the setting of a tool
/// for an input that went with another action.
fn tidy(map: &mut Map, Project { api, lock, .. }: &Project) {
    let tools: Vec<String> = map.tools.iter().map(|tool| tool.name.clone()).collect();
    let has_input = |placements: &[Placement], key: &str, set: &ArgumentSettings| {
        // An operation that cannot be read may still have it, and one that is held has lost it.
        placements.iter().map(|it| &it.endpoint).any(|endpoint| {
            api.operation(endpoint).is_none_or(|it| fold::applies(api, key, set, it))
                || set.confines() && fold::lock_has(lock, endpoint, key)
        })
    };
    let prune = |settings: &mut Settings, placements: &[Placement]| {
        settings.arguments.retain(|key, set| has_input(placements, key, set));
        let is_known = |key: &String| has_input(placements, key, &ArgumentSettings::default());
        settings.listed.iter_mut().for_each(|keys| keys.retain(is_known));
    };
    for Tool { not_for, settings, actions, .. } in &mut map.tools {
        not_for.retain(|name, _| tools.contains(name) || Builtin::named(name).is_some());
        prune(settings, &Vec::from_iter(actions.iter().flat_map(|it| it.placements.clone())));
    }
    for Action { settings, placements, .. } in &mut map.on_demand {
        prune(settings, placements);
    }
}
