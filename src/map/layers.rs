//! The levels at which a map has settings: an operation's win over its action's, its tool's and
//! the map's defaults, in turn.

use toolfold_runtime::surface::{Effect, Endpoint};

use super::lock::Lock;
use super::{Action, ArgumentSettings, Map, Placement, Settings, Tool};

/// One level of a map, with those around it.
#[derive(Clone, Copy, Default)]
pub struct Layers<'a> {
    pub defaults: Option<&'a Settings>,
    pub tool: Option<&'a Tool>,
    pub action: Option<&'a Action>,
    pub placement: Option<&'a Placement>,
}

impl<'a> Layers<'a> {
    /// The top level, which has just the defaults.
    pub fn of(map: &'a Map) -> Self {
        Self { defaults: Some(&map.defaults), ..Self::default() }
    }

    pub fn of_placements(map: &'a Map) -> impl Iterator<Item = (&'a Placement, Self)> {
        map.levels().into_iter().filter_map(|level| Some((level.placement?, level)))
    }

    /// The level of one operation within this one.
    pub fn at(self, action: &'a Action, placement: &'a Placement) -> Self {
        Self { action: Some(action), placement: Some(placement), ..self }
    }

    /// The level's own settings, then those that they overrule.
    pub fn settings(self) -> impl Iterator<Item = &'a Settings> {
        let placement = self.placement.map(|it| &it.settings);
        let (action, tool) = (self.action.map(|it| &it.settings), self.tool.map(|it| &it.settings));
        [placement, action, tool, self.defaults].into_iter().flatten()
    }

    /// The value that is in force for a setting.
    pub fn find<T>(self, setting: impl Fn(&'a Settings) -> Option<T>) -> Option<T> {
        self.settings().find_map(setting)
    }

    pub fn arguments(self) -> impl Iterator<Item = (&'a String, &'a ArgumentSettings)> {
        self.settings().flat_map(|layer| &layer.arguments)
    }

    /// The effect of an operation, unless it is still to be inferred.
    pub fn decided_effect(self, lock: &Lock, endpoint: &Endpoint) -> Option<Effect> {
        self.find(|set| set.effect).or_else(|| Some(lock.operations.get(endpoint)?.effect))
    }

    pub fn is_top(self) -> bool {
        self.tool.is_none() && self.action.is_none()
    }

    /// The operations of `map` that the level's own settings apply to.
    pub fn reach(self, map: &'a Map) -> Vec<&'a Placement> {
        match (self.placement, self.action, self.tool) {
            (Some(placement), ..) => vec![placement],
            (_, Some(action), _) => action.placements.iter().collect(),
            (.., Some(tool)) => tool.actions.iter().flat_map(|it| &it.placements).collect(),
            _ => map.placements().collect(),
        }
    }
}

impl Map {
    /// Every level, each before those within it.
    pub fn levels(&self) -> Vec<Layers<'_>> {
        let top = Layers::of(self);
        let mut levels = vec![top];
        levels.extend(self.tools.iter().map(|tool| Layers { tool: Some(tool), ..top }));
        for (tool, action) in self.actions() {
            let level = Layers { tool, action: Some(action), ..top };
            levels.push(level);
            levels.extend(action.placements.iter().map(|placement| level.at(action, placement)));
        }
        levels
    }

    /// The own settings of each of [`Self::levels`], in that order.
    pub fn settings_mut(&mut self) -> Vec<&mut Settings> {
        let (tools, resident): (Vec<_>, Vec<_>) =
            self.tools.iter_mut().map(|tool| (&mut tool.settings, &mut tool.actions)).unzip();
        let mut all = Vec::from_iter([&mut self.defaults].into_iter().chain(tools));
        for action in resident.into_iter().flatten().chain(&mut self.on_demand) {
            all.push(&mut action.settings);
            all.extend(action.placements.iter_mut().map(|placement| &mut placement.settings));
        }
        all
    }
}
