//! Fingerprints of what toolfold wrote into a map, by which the user's edits are told from it.

use std::collections::BTreeMap;

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Endpoint};
use toolfold_runtime::tooling::hex;

use super::{Action, Map, Tool};

/// Stands for a part that is the user's.
const EDITED: &str = "-";

/// A word for each part of a tool, by its name, and of an action, by its first endpoint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposed(BTreeMap<String, String>);

/// Which parts of an action are the user's.
#[derive(Clone, Copy, Default)]
pub struct Edits {
    /// Its tool or tier, its name, or its operations.
    pub place: bool,
    pub description: bool,
    pub area: bool,
    pub keywords: bool,
    pub listed: bool,
}

impl Proposed {
    /// For a map of which nothing is the user's.
    pub fn of(map: &Map) -> Self {
        let mut proposed = Self::default();
        map.tools.iter().for_each(|tool| proposed.add_tool(tool));
        for (tool, action) in map.actions() {
            proposed.add_action(tool, action, Edits::default(), None);
        }
        proposed
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add_tool(&mut self, tool: &Tool) {
        self.0.insert(tool.name.clone(), Vec::from_iter(tool_parts(tool)).join(" "));
    }

    /// `suggested` is an effect that has been put to the user, and so is not raised again.
    pub fn add_action(
        &mut self,
        tool: Option<&Tool>,
        action: &Action,
        Edits { place, description, area, keywords, listed }: Edits,
        suggested: Option<Effect>,
    ) {
        let parts = action_parts(tool, action);
        let words = (parts.iter().zip([place, description, area, keywords, listed]))
            .map(|(part, is_edited)| if is_edited { EDITED } else { part });
        let words = Vec::from_iter(words.chain(suggested.map(Effect::as_str)));
        self.0.insert(key(action), words.join(" "));
    }

    /// Keeps a `listed` that toolfold wrote in `before` its own, now that it has pruned it.
    pub fn follow_listed(&mut self, before: &Map, after: &Map) {
        let pruned: BTreeMap<_, _> = after.actions().map(|(_, it)| (key(it), it)).collect();
        for (tool, old) in before.actions() {
            if let Some(new) = pruned.get(&key(old))
                && new.settings.listed != old.settings.listed
                && self.0.contains_key(&key(old))
            {
                let kept = Action { settings: new.settings.clone(), ..old.clone() };
                self.add_action(tool, &kept, self.edits(tool, old), self.suggested(old));
            }
        }
    }

    /// Whether the name and all that `tool` says of itself are toolfold's.
    pub fn has_tool(&self, tool: &Tool) -> bool {
        let words = self.words(&tool.name);
        (tool.title.is_none() && tool.returns.is_none() && tool.aliases.is_empty())
            && tool_parts(tool).all(|part| words.contains(&&*part))
    }

    pub fn edits(&self, tool: Option<&Tool>, action: &Action) -> Edits {
        // Of an action that toolfold did not write, only what is unset is not the user's.
        let unset = action_parts(None, &Action::default());
        let mut words = self.words(&key(action));
        if words.is_empty() {
            words.extend(unset.iter().map(String::as_str));
        }
        let mut words = words.into_iter();
        let [place, description, area, keywords, listed] =
            action_parts(tool, action).map(|part| words.next() != Some(&part));
        Edits { place, description, area, keywords, listed }
    }

    pub fn suggested(&self, action: &Action) -> Option<Effect> {
        let words = self.words(&key(action));
        Effect::ALL.into_iter().find(|effect| words.contains(&effect.as_str()))
    }

    fn words(&self, key: &str) -> Vec<&str> {
        self.0.get(key).into_iter().flat_map(|words| words.split(' ')).collect()
    }
}

fn key(action: &Action) -> String {
    if action.is_job() {
        return Endpoint::of_job(&action.name).to_string();
    }
    let first = action.placements.iter().map(|placed| &placed.endpoint).min();
    first.map(ToString::to_string).unwrap_or_default()
}

fn tool_parts(tool: &Tool) -> impl Iterator<Item = String> {
    let clauses = tool.not_for.iter().map(|clause| json!(clause));
    [json!(tool.description)].into_iter().chain(clauses).map(fingerprint)
}

fn action_parts(tool: Option<&Tool>, action: &Action) -> [String; 5] {
    let Action { name, named, by, description, area, keywords, settings, placements, .. } = action;
    let cases: BTreeMap<_, _> = placements.iter().map(|it| (&it.endpoint, &it.case)).collect();
    let place = json!([tool.map(|tool| &tool.name), name, named, by, Vec::from_iter(cases)]);
    [place, json!(description), json!(area), json!(keywords), json!(settings.listed)]
        .map(fingerprint)
}

fn fingerprint(part: Value) -> String {
    hex(digest(&SHA256, part.to_string().as_bytes()).as_ref().iter().take(3))
}
