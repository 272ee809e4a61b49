//! An action of the map, with its rows of the outline and with what the user has made of it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use toolfold_runtime::surface::Effect;

use crate::fold::{Draft, Property, has_input};
use crate::map::{Action, Comments, Edits, Layers, Proposed, Tool};
use crate::project::Project;
use crate::propose::{self, Row};
use crate::text::prose::head;

/// The longest name that leaves room for a number.
pub(super) const MAX_NAME: usize = 56;

pub(super) struct Entry<'a> {
    pub tool: Option<&'a Tool>,
    /// As the map has it, with the settings of its tool if it may leave that.
    pub action: Action,
    /// The offline name, by which the model knows it.
    pub id: String,
    /// One for each operation, the most wanted first. None where the rules would exclude them.
    pub rows: Vec<Row>,
    /// The inputs that may or may not be listed.
    pub optional: Vec<Property>,
    /// The effect that it has, whatever the rows say.
    pub effect: Effect,
    pub states_effect: bool,
    pub edits: Edits,
    /// Whether it keeps its tool and name.
    pub is_held: bool,
    /// Whether its tool is the user's, and so is kept whole.
    pub is_in_own_tool: bool,
    /// The `# review:` comments that it has, and one that it is to get.
    pub reviews: Vec<String>,
    pub review: Option<String>,
    /// The last effect that a model gave it in place of its own.
    pub suggested: Option<Effect>,
}

impl<'a> Entry<'a> {
    /// In an order that no edit of the map changes, so that cached answers stay good.
    pub fn all(
        Project { map, surface, .. }: &'a Project,
        draft: &Draft<'_>,
        proposed: &Proposed,
        comments: &Comments,
    ) -> Vec<Self> {
        let outline = propose::outline(draft);
        let outline: HashMap<_, _> = outline.iter().map(|row| (&row.operation, row)).collect();
        let entry = |((tool, action), effect): ((Option<&'a Tool>, &Action), Effect)| {
            // A job has no rows, and so stays as it is.
            let rows =
                action.placements.iter().filter(|it| it.step.is_none()).filter_map(|placed| {
                    let case = action.by.clone().zip(placed.case.clone());
                    Some(Row { case, ..Row::clone(outline.get(&placed.endpoint)?) })
                });
            let mut rows: Vec<Row> = rows.collect();
            rows.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.operation.cmp(&b.operation)));

            let edits = proposed.edits(tool, action);
            let said = comments.on_action(tool.map(|tool| &*tool.name), &action.name);
            let is_in_own_tool = tool.is_some_and(|tool| {
                !proposed.has_tool(tool) || comments.on_tool(&tool.name).is_users
            });
            let is_held = is_in_own_tool
                || edits.place
                || said.is_users
                || rows.len() < action.placements.len();
            let mut action = action.clone();
            if let Some(tool) = tool.filter(|_| !is_in_own_tool) {
                take_settings(&mut action, tool, draft);
            }
            let layers = Layers { tool, ..Layers::of(map) };
            let states_effect = (action.placements.iter())
                .any(|placed| layers.at(&action, placed).find(|set| set.effect).is_some());
            let inherits_listed = action.settings.listed.is_none() && map.defaults.listed.is_some()
                || tool.is_some_and(|tool| tool.settings.listed.is_some());
            Self {
                tool,
                id: String::new(),
                optional: optional(&rows, draft),
                rows,
                effect,
                states_effect,
                edits: Edits { listed: edits.listed || inherits_listed, ..edits },
                is_held,
                is_in_own_tool,
                reviews: said.reviews,
                review: None,
                suggested: proposed.suggested(&action),
                action,
            }
        };
        let effects = surface.actions().map(|(_, action)| action.effect);
        let mut entries: Vec<Self> = map.actions().zip(effects).map(entry).collect();
        entries
            .sort_by_cached_key(|it| it.lead().map(|it| (it.area.clone(), it.operation.clone())));

        let mut taken = HashSet::new();
        for entry in &mut entries {
            let name = entry.lead().map_or(&entry.action.name, |lead| &lead.action);
            entry.id = numbered(name).find(|id| taken.insert(id.clone())).unwrap_or_default();
            entry.rows.iter_mut().for_each(|row| row.action.clone_from(&entry.id));
        }
        entries
    }

    /// The entry that has the operations of `action`.
    pub fn of<'e>(entries: &'e [Self], action: &Action) -> Option<&'e Self> {
        let first = &action.placements.first()?.endpoint;
        entries.iter().find(|Self { action: own, .. }| match own.is_job() || action.is_job() {
            true => own.name == action.name && own.placements == action.placements,
            false => own.placements.iter().any(|it| it.endpoint == *first),
        })
    }

    pub fn lead(&self) -> Option<&Row> {
        self.rows.first()
    }

    pub fn weight(&self) -> f64 {
        self.rows.iter().map(|row| row.weight).sum()
    }
}

/// `name`, then `name_2` and so on.
pub(super) fn numbered(name: &str) -> impl Iterator<Item = String> + use<> {
    let stem = head(name, MAX_NAME).to_owned();
    [name.to_owned()].into_iter().chain((2..).map(move |number| format!("{stem}_{number}")))
}

/// A setting for an input that the action lacks would be an error there.
fn take_settings(action: &mut Action, tool: &Tool, draft: &Draft<'_>) {
    let operations = action.placements.iter().filter_map(|it| draft.api().operation(&it.endpoint));
    let operations = Vec::from_iter(operations);
    let mut above = tool.settings.clone();
    above.arguments.retain(|key, _| has_input(&operations, key));
    above.listed.iter_mut().for_each(|keys| keys.retain(|key| has_input(&operations, key)));
    action.settings.inherit(&above);
}

/// Those of all the rows, with each row's likeliest first.
fn optional(rows: &[Row], draft: &Draft<'_>) -> Vec<Property> {
    let all = rows.iter().flat_map(|row| draft.properties(&row.operation));
    all.filter(|it| !it.is_always_listed).unique_by(|it| it.input.clone()).collect()
}
