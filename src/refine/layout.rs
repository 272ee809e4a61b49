//! Packs the actions that are free to move, and joins them with those that the user has placed.

use std::collections::HashMap;

use toolfold_runtime::surface::Access;

use super::addresses::{self, Addresses};
use super::entry::Entry;
use crate::diagnostic::Result;
use crate::fold::Draft;
use crate::map::{Action, Budget, Map, Tool};
use crate::propose;

pub(super) struct Layout<'a> {
    entries: &'a [Entry<'a>],
    draft: &'a Draft<'a>,
    /// The old map, with only the actions that keep their places.
    held: Map,
}

impl<'a> Layout<'a> {
    pub fn new(old: &Map, entries: &'a [Entry<'a>], draft: &'a Draft<'a>) -> Self {
        let held =
            |action: &Action| Entry::of(entries, action).filter(|it| it.is_held).map(in_place);
        let tool = |tool: &Tool| {
            let actions: Vec<Action> = tool.actions.iter().filter_map(held).collect();
            Some(match Entry::of(entries, actions.first()?)?.is_in_own_tool {
                true => Tool { actions, ..tool.clone() },
                // What it said of itself was about the actions that it had.
                false => Tool { name: tool.name.clone(), actions, ..Tool::default() },
            })
        };
        let tools = old.tools.iter().filter_map(tool).collect();
        let on_demand = old.on_demand.iter().filter_map(held).collect();
        Self { entries, draft, held: Map { tools, on_demand, ..old.clone() } }
    }

    /// What the held tools leave of the budget.
    pub fn share(&self) -> Budget {
        let Map { tools, budget, .. } = &self.held;
        let tokens = tools.iter().map(|tool| self.draft.price(tool).tokens).sum();
        let own = tools.iter().filter(|tool| self.is_own(tool)).count();
        Budget {
            max_tools: budget.max_tools.saturating_sub(own),
            max_tokens: budget.max_tokens.saturating_sub(tokens),
        }
    }

    /// The whole map, where the free actions take `share`.
    pub fn packed(&self, share: Budget) -> Result<Map> {
        let outline: Vec<_> = self.free().flat_map(|it| it.rows.clone()).collect();
        Ok(self.joined(propose::pack(&outline, self.draft, share)?))
    }

    /// The whole map, for when the held actions leave no room.
    pub fn on_demand(&self) -> Map {
        let on_demand = self.free().map(|entry| propose::action(&Vec::from_iter(&entry.rows)));
        self.joined(Map { on_demand: on_demand.collect(), ..Map::default() })
    }

    fn free(&self) -> impl Iterator<Item = &'a Entry<'a>> {
        self.entries.iter().filter(|entry| !entry.is_held)
    }

    fn joined(&self, packed: Map) -> Map {
        let (mut map, mut addresses) = (self.held.clone(), Addresses::of(self.entries));
        let mut renamed = HashMap::new();
        for mut tool in packed.tools {
            let first_name = tool.name.clone();
            while addresses.reserved.contains(&tool.name)
                || map.tools.iter().any(|it| it.name == tool.name && !self.can_join(it, &tool))
            {
                tool.name = tool.name.replacen('_', "_more_", 1);
            }
            renamed.insert(first_name, tool.name.clone());
            tool.actions = self.moved(tool.actions, Some(&tool.name), &mut addresses);
            match map.tools.iter_mut().find(|held| held.name == tool.name) {
                Some(held) if self.is_own(held) => held.actions.extend(tool.actions),
                Some(held) => {
                    tool.actions.append(&mut held.actions);
                    *held = tool;
                }
                None => map.tools.push(tool),
            }
        }
        map.on_demand.extend(self.moved(packed.on_demand, None, &mut addresses));
        self.mend_mentions(&mut map, &renamed);
        map
    }

    /// Whether `held` can take in the actions of `packed`, with no change to what any of them does.
    fn can_join(&self, held: &Tool, packed: &Tool) -> bool {
        let both = Tool { actions: [&*held.actions, &packed.actions].concat(), ..held.clone() };
        self.access(held) == self.access(packed)
            && held.settings == packed.settings
            && self.draft.price(&both).fits
    }

    /// Of the packer's actions only the words and the tier count. All else is as the map had it.
    fn moved(
        &self,
        packed: Vec<Action>,
        tool: Option<&str>,
        addresses: &mut Addresses<'a>,
    ) -> Vec<Action> {
        let moved = |packed: Action| {
            let entry = Entry::of(self.entries, &packed)?;
            let name = addresses.claim(entry, tool, &packed.name);
            let stays = entry.tool.map(|it| &*it.name) == tool && entry.action.name == name;
            let mut action = Action { name, named: packed.named, ..entry.action.clone() };
            if !stays {
                action.aliases = addresses::aliases(entry, tool, &action.name);
                entry.reviews.iter().for_each(|review| add_review(&mut action, review));
            }
            entry.review.iter().for_each(|review| add_review(&mut action, review));
            take(&mut action.description, packed.description, entry.edits.description);
            take(&mut action.area, packed.area, entry.edits.area);
            take(&mut action.keywords, packed.keywords, entry.edits.keywords);
            take(&mut action.settings.listed, packed.settings.listed, entry.edits.listed);
            Some(action)
        };
        packed.into_iter().filter_map(moved).collect()
    }

    /// Drops each mention of a tool that is gone, and each alias that would let a tool do more
    /// than its annotations say, as happens where an effect was raised.
    fn mend_mentions(&self, map: &mut Map, renamed: &HashMap<String, String>) {
        let accesses: HashMap<String, Option<Access>> =
            map.tools.iter().map(|tool| (tool.name.clone(), self.access(tool))).collect();
        let was_listed =
            |name: &str| self.entries.iter().any(|it| it.tool.is_some_and(|it| it.name == name));
        for tool in &mut map.tools {
            let is_own = self.is_own(tool);
            let clauses = std::mem::take(&mut tool.not_for).into_iter().map(|(name, purpose)| {
                (renamed.get(&name).filter(|_| !is_own).cloned().unwrap_or(name), purpose)
            });
            let is_gone = |name: &str| was_listed(name) && !accesses.contains_key(name);
            tool.not_for = clauses.filter(|(name, _)| !is_gone(name)).collect();
        }
        for action in map.actions_mut() {
            let access = Entry::of(self.entries, action).map(|entry| entry.effect.access());
            action.aliases.retain(|alias| {
                let tool = alias.split_once('.').and_then(|(tool, _)| accesses.get(tool));
                tool.is_none_or(|own| *own == access)
            });
        }
    }

    fn is_own(&self, tool: &Tool) -> bool {
        self.first(tool).is_some_and(|entry| entry.is_in_own_tool)
    }

    fn access(&self, tool: &Tool) -> Option<Access> {
        self.first(tool).map(|entry| entry.effect.access())
    }

    fn first(&self, tool: &Tool) -> Option<&'a Entry<'a>> {
        Entry::of(self.entries, tool.actions.first()?)
    }
}

/// A held action, with the model's words where it has none of the user's.
fn in_place(entry: &Entry<'_>) -> Action {
    let mut action = entry.action.clone();
    if let Some(lead) = entry.lead() {
        action.description = lead.description.clone().or(action.description);
        action.keywords.clone_from(&lead.keywords);
    }
    entry.review.iter().for_each(|review| add_review(&mut action, review));
    action
}

fn take<T>(part: &mut T, packed: T, is_edited: bool) {
    if !is_edited {
        *part = packed;
    }
}

/// A comment on one of several operations opens with its endpoint.
fn add_review(action: &mut Action, review: &str) {
    let about = action.placements.iter().enumerate().find_map(|(index, placed)| {
        Some((index, review.strip_prefix(&format!("{}: ", placed.endpoint))?))
    });
    let (index, review) = about.unwrap_or((0, review));
    if let Some(placed) = action.placements.get_mut(index) {
        let earlier = placed.review.take().map(|earlier| earlier + "; ");
        placed.review = Some(earlier.unwrap_or_default() + review);
    }
}
