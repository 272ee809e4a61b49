//! Changes to a map as data. [`Editor`](super::Editor) carries them over to its file.

use itertools::iproduct;
use toolfold_runtime::surface::{Access, Builtin};

use super::{Action, Map, Origin, Placement};

impl Map {
    /// The actions of a tool or, for none, those on demand.
    pub fn actions_of(&mut self, tool: Option<&str>) -> Option<&mut Vec<Action>> {
        match tool {
            Some(name) => Some(&mut self.tools.iter_mut().find(|tool| tool.name == name)?.actions),
            None => Some(&mut self.on_demand),
        }
    }

    /// Keeps the placements that `keeps` accepts, given their tool and action. An action or a tool
    /// that is left empty goes too, with the mentions of it. A job goes with any of its steps.
    /// Returns the names of such tools.
    pub fn retain_placements(
        &mut self,
        mut keeps: impl FnMut(Option<&str>, &str, &Placement) -> bool,
    ) -> Vec<String> {
        let resident = self.tools.iter_mut().map(|tool| (Some(&*tool.name), &mut tool.actions));
        for (tool, actions) in resident.chain([(None, &mut self.on_demand)]) {
            actions.retain_mut(|Action { name, placements, .. }| {
                let gone: Vec<_> = placements.extract_if(.., |it| !keeps(tool, name, it)).collect();
                !placements.is_empty() && gone.iter().all(|it| it.step.is_none())
            });
        }
        let emptied = self.tools.extract_if(.., |tool| tool.actions.is_empty());
        let gone: Vec<String> = emptied.map(|tool| tool.name).collect();
        self.tools.iter_mut().for_each(|tool| tool.not_for.retain(|name, _| !gone.contains(name)));
        gone
    }

    /// Moves an action between tools, where none stands for on demand. It takes along the settings
    /// that it had from its tool, and still answers to its old name.
    ///
    /// None, with nothing changed, if the action or a tool is missing or `new_name` is taken.
    pub fn move_action(
        &mut self,
        (from, name): (Option<&str>, &str),
        (to, new_name): (Option<&str>, &str),
    ) -> Option<()> {
        self.actions_of(to)?.iter().all(|action| action.name != new_name).then_some(())?;
        let actions = self.actions_of(from)?;
        let mut action = actions.remove(actions.iter().position(|action| action.name == name)?);

        let home = self.tools.iter().find(|tool| Some(tool.name.as_str()) == from);
        // Any dispatcher's name stands for on demand.
        let on_demand = Builtin::Dispatch(Access::Read).name();
        let mut owners = vec![from.unwrap_or(on_demand)];
        owners.extend(home.iter().flat_map(|tool| &tool.aliases).map(String::as_str));
        let (mut aliases, mut names): (Vec<_>, Vec<_>) =
            action.aliases.drain(..).partition(|alias| alias.contains('.'));
        names.push(std::mem::replace(&mut action.name, new_name.to_owned()));
        aliases.extend(iproduct!(owners, &names).map(|(owner, name)| format!("{owner}.{name}")));
        let own = format!("{}.{new_name}", to.unwrap_or(on_demand));
        action.aliases = aliases.into_iter().filter(|alias| *alias != own).collect();
        action.named &= to.is_none();
        if let Some(tool) = home {
            action.settings.inherit(&tool.settings);
        }
        self.actions_of(to)?.push(action);
        self.tools.retain(|tool| !tool.actions.is_empty());
        Some(())
    }

    /// The same map with no places, for when its file is about to go.
    pub fn without_origins(mut self) -> Self {
        let forget = |origin: &mut Origin| *origin = Origin::default();
        forget(&mut self.origin);
        self.exclude.iter_mut().for_each(|exclude| forget(&mut exclude.origin));
        self.tools.iter_mut().for_each(|tool| forget(&mut tool.origin));
        self.actions_mut().for_each(|action| forget(&mut action.origin));
        self.placements_mut().for_each(|placement| forget(&mut placement.origin));
        let steps = self.placements_mut().filter_map(|placement| placement.step.as_mut());
        steps.for_each(|step| forget(&mut step.origin));
        for settings in self.settings_mut() {
            forget(&mut settings.origin);
            settings.arguments.values_mut().for_each(|argument| forget(&mut argument.origin));
        }
        self
    }
}
