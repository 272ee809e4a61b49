//! Changes to a map as data. [`Editor`](super::Editor) carries them over to its file.

use toolfold_runtime::surface::{Access, Builtin, Endpoint};

use super::{Action, ArgumentSettings, Exclude, Map, Origin, Pattern, Placement, Settings};

impl Map {
    /// The actions of a tool or, for none, those on demand.
    pub fn actions_of(&mut self, tool: Option<&str>) -> Option<&mut Vec<Action>> {
        match tool {
            Some(name) => Some(&mut self.tools.iter_mut().find(|tool| tool.name == name)?.actions),
            None => Some(&mut self.on_demand),
        }
    }

    /// Keeps the placements that `keeps` accepts, given their tool and action. An action or a tool
    /// that is left empty goes too, with the mentions of it. Returns the names of such tools.
    pub fn retain_placements(
        &mut self,
        mut keeps: impl FnMut(Option<&str>, &str, &Placement) -> bool,
    ) -> Vec<String> {
        let resident = self.tools.iter_mut().map(|tool| (Some(&*tool.name), &mut tool.actions));
        for (tool, actions) in resident.chain([(None, &mut self.on_demand)]) {
            actions.retain_mut(|Action { name, placements, .. }| {
                placements.retain(|placement| keeps(tool, name, placement));
                !placements.is_empty()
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
        let owners = match home {
            Some(tool) => {
                [&tool.name].into_iter().chain(&tool.aliases).map(String::as_str).collect()
            }
            None => vec![Builtin::Dispatch(Access::Read).name()],
        };
        let (mut aliases, mut names): (Vec<_>, Vec<_>) =
            action.aliases.drain(..).partition(|alias| alias.contains('.'));
        names.push(std::mem::replace(&mut action.name, new_name.to_owned()));
        aliases.extend(
            owners.iter().flat_map(|owner| names.iter().map(move |name| format!("{owner}.{name}"))),
        );
        let own = format!("{}.{new_name}", to.unwrap_or(Builtin::Dispatch(Access::Read).name()));
        action.aliases = aliases.into_iter().filter(|alias| *alias != own).collect();
        action.named &= to.is_none();
        if let Some(tool) = home {
            action.settings.inherit(&tool.settings);
        }
        self.actions_of(to)?.push(action);
        self.tools.retain(|tool| !tool.actions.is_empty());
        Some(())
    }
}

impl Placement {
    pub fn of(endpoint: Endpoint) -> Self {
        let (aliases, settings, origin) = Default::default();
        Self { endpoint, case: None, aliases, settings, review: None, origin }
    }
}

impl Exclude {
    pub fn endpoint(endpoint: &Endpoint, reason: String) -> Self {
        let pattern = Pattern::Glob(endpoint.to_string());
        Self { pattern, reason, except: Vec::new(), origin: Origin::default() }
    }
}

impl Settings {
    /// Fills in what is unset from the level above.
    pub fn inherit(&mut self, above: &Self) {
        fill(&mut self.effect, &above.effect);
        fill(&mut self.listed, &above.listed);
        fill(&mut self.convergent, &above.convergent);
        fill(&mut self.idempotency_key, &above.idempotency_key);
        fill(&mut self.key_window, &above.key_window);
        fill(&mut self.done_window, &above.done_window);
        fill(&mut self.unknown_window, &above.unknown_window);
        fill(&mut self.fields, &above.fields);
        fill(&mut self.max_bytes, &above.max_bytes);
        fill(&mut self.paging, &above.paging);
        fill(&mut self.failure, &above.failure);
        let own = self.arguments.clone();
        for (key, argument) in &above.arguments {
            // On one level `path:id` wins over `id`, which until now was the nearer.
            let nearer = key.split_once(':').and_then(|(_, name)| own.get(name));
            let merged = self.arguments.entry(key.clone()).or_default();
            nearer.into_iter().chain([argument]).for_each(|it| merged.inherit(it));
        }
    }
}

impl ArgumentSettings {
    /// Fills in what is unset from the level above.
    pub fn inherit(&mut self, above: &Self) {
        if self.is_empty() {
            self.origin = above.origin.clone();
        }
        fill(&mut self.name, &above.name);
        fill(&mut self.description, &above.description);
        fill(&mut self.values, &above.values);
        fill(&mut self.listed, &above.listed);
        fill(&mut self.slashes, &above.slashes);
        if !self.binds() {
            (self.pin, self.hide, self.default) =
                (above.pin.clone(), above.hide, above.default.clone());
        }
    }

    /// Whether it says who decides the value, which is one choice however it is spelled.
    pub fn binds(&self) -> bool {
        self.pin.is_some() || self.hide.is_some() || self.default.is_some()
    }

    /// Whether it keeps a call from giving any value.
    pub fn withholds(&self) -> bool {
        self.pin.is_some() || self.hide == Some(true)
    }

    /// Whether it keeps a call from giving some value.
    pub fn confines(&self) -> bool {
        self.withholds() || self.values.is_some()
    }

    /// What it does to its input, if it [confines](Self::confines) it.
    pub fn restraint(&self) -> &'static str {
        match (&self.pin, self.hide) {
            (Some(_), _) => "pinned",
            (None, Some(true)) => "hidden",
            _ => "held to an enum",
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn fill<T: Clone>(unset: &mut Option<T>, above: &Option<T>) {
    *unset = unset.take().or_else(|| above.clone());
}
