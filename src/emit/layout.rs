//! Where each part of a surface goes in the crate, and what Rust calls it.

use serde::Serialize;
use toolfold_runtime::surface::{Action, Effect, Listing, Surface};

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
    pub actions: Vec<PlacedAction<'a>>,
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
    /// The path of its JSON.
    pub definition: String,
}

impl<'a> Layout<'a> {
    pub(super) fn new(surface: &'a Surface) -> Self {
        let mut modules = Names::reserving(&[ON_DEMAND, "embedded", "tools", "toolfold_runtime"]);
        let mut variants = Names::reserving(&["OnDemand"]);
        let (mut tools, mut groups) = (Vec::new(), Vec::new());
        for tool in &surface.tools {
            let (source, module) = (&tool.listing, modules.module(tool.name()));
            let has_actions = !tool.actions.is_empty();
            tools.push(PlacedTool {
                source,
                listing: format!("schemas/tools/{module}.json"),
                module: has_actions.then(|| module.clone()),
            });
            if has_actions {
                let opening = source.description.lines().next().unwrap_or_default();
                groups.push(Group {
                    title: &source.title,
                    about: opening.to_owned(),
                    variant: variants.variant(tool.name()),
                    actions: place(&tool.actions, &module),
                    module,
                });
            }
        }
        if !surface.on_demand.is_empty() {
            groups.push(Group {
                title: "On demand",
                about: "Actions that are found by search and run through a dispatcher.".into(),
                module: ON_DEMAND.into(),
                variant: "OnDemand".into(),
                actions: place(&surface.on_demand, ON_DEMAND),
            });
        }
        Self { surface, tools, groups }
    }

    pub(super) fn on_demand(&self) -> Option<&Group<'a>> {
        self.groups.last().filter(|group| group.module == ON_DEMAND)
    }
}

fn place<'a>(actions: &'a [Action], module: &str) -> Vec<PlacedAction<'a>> {
    let (mut variants, mut stems) = (Names::default(), Names::default());
    let place = |action: &'a Action| PlacedAction {
        source: action,
        name: &action.name,
        summary: if action.summary.is_empty() { &action.name } else { &action.summary },
        effect: action.effect,
        operations: action.operations.iter().map(|op| op.endpoint.to_string()).collect(),
        aliased: !action.aliases.is_empty(),
        variant: variants.variant(&action.name),
        definition: format!("schemas/actions/{module}/{}.json", stems.file_stem(&action.name)),
    };
    actions.iter().map(place).collect()
}
