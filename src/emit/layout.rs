//! Where each part of a surface goes in the crate, and what Rust calls it.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;
use toolfold_runtime::surface::{Action, Effect, Listing, Surface};

use super::arguments::{self, TypedArgument};
use super::names::Names;

const ON_DEMAND: &str = "on_demand";

pub(super) struct Layout<'a> {
    pub surface: &'a Surface,
    pub tools: Vec<PlacedTool<'a>>,
    /// A group for each tool that has actions, then one for those on demand, if any.
    pub groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
pub(super) struct PlacedTool<'a> {
    #[serde(skip)]
    pub source: &'a Listing,
    /// The path of its JSON.
    pub listing: String,
    /// The module of its actions; a built-in tool has none.
    pub module: Option<String>,
}

/// Actions that share a module and an enum.
#[derive(Serialize)]
pub(super) struct Group<'a> {
    pub title: &'a str,
    pub about: String,
    pub module: String,
    pub variant: String,
    pub files: Vec<ActionFile>,
    pub actions: Vec<PlacedAction<'a>>,
}

/// The JSON file that defines the actions of a tool, or those on demand of an area.
#[derive(Clone, Serialize)]
pub(super) struct ActionFile {
    pub path: String,
    /// The static that holds it.
    pub constant: String,
}

#[derive(Serialize)]
pub(super) struct PlacedAction<'a> {
    #[serde(skip)]
    pub source: &'a Action,
    pub name: &'a str,
    pub summary: &'a str,
    pub effect: Effect,
    pub operations: Vec<String>,
    pub aliased: bool,
    pub variant: String,
    pub file: ActionFile,
    /// The module of its arguments.
    pub module: String,
    pub arguments: Vec<TypedArgument<'a>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(surface: &'a Surface) -> Self {
        let mut modules = Names::reserving(&[ON_DEMAND, "embedded", "tools", "toolfold_runtime"]);
        let mut variants = Names::reserving(&["OnDemand"]);
        let (mut tools, mut groups) = (Vec::new(), Vec::new());
        for tool in &surface.tools {
            let (source, module) = (&tool.listing, modules.module(tool.name(), "tool"));
            let has_actions = !tool.actions.is_empty();
            tools.push(PlacedTool {
                source,
                listing: format!("schemas/tools/{module}.json"),
                module: has_actions.then(|| module.clone()),
            });
            if has_actions {
                let opening = source.description.lines().next().unwrap_or_default();
                let path = format!("schemas/actions/{module}.json");
                let file = ActionFile { path, constant: "DEFINITIONS".into() };
                groups.push(Group {
                    title: &source.title,
                    about: opening.to_owned(),
                    variant: variants.variant(tool.name()),
                    actions: place(surface, &tool.actions, |_| file.clone()),
                    files: vec![file],
                    module,
                });
            }
        }
        if !surface.on_demand.is_empty() {
            let areas = area_files(&surface.on_demand);
            groups.push(Group {
                title: "On demand",
                about: "Actions that are found by search and run through a dispatcher.".into(),
                module: ON_DEMAND.into(),
                variant: "OnDemand".into(),
                actions: place(surface, &surface.on_demand, |it| areas[&*it.area].clone()),
                files: areas.into_values().collect(),
            });
        }
        Self { surface, tools, groups }
    }

    pub(super) fn on_demand(&self) -> Option<&Group<'a>> {
        self.groups.last().filter(|group| group.module == ON_DEMAND)
    }
}

fn area_files(actions: &[Action]) -> IndexMap<&str, ActionFile> {
    let (mut files, mut stems) = (IndexMap::new(), Names::default());
    for action in actions {
        files.entry(&*action.area).or_insert_with(|| {
            let stem = stems.file_stem(&action.area);
            let constant = format!("AREA_{}", stem.to_uppercase());
            ActionFile { path: format!("schemas/areas/{stem}.json"), constant }
        });
    }
    files.sort_keys();
    files
}

fn place<'a>(
    surface: &Surface,
    actions: &'a [Action],
    file: impl Fn(&Action) -> ActionFile,
) -> Vec<PlacedAction<'a>> {
    let mut variants = Names::default();
    let mut modules = Names::reserving(&["embedded", "toolfold_runtime"]);
    let typed = actions.par_iter().map(|action| arguments::typed(action, &surface.definitions));
    let place = |(action, arguments): (&'a Action, _)| PlacedAction {
        source: action,
        name: &action.name,
        summary: if action.summary.is_empty() { &action.name } else { &action.summary },
        effect: action.effect,
        operations: action.operations.iter().map(|op| op.endpoint.to_string()).collect(),
        aliased: !action.aliases.is_empty(),
        variant: variants.variant(&action.name),
        file: file(action),
        module: modules.module(&action.name, "action"),
        arguments,
    };
    actions.iter().zip(typed.collect::<Vec<_>>()).map(place).collect()
}
