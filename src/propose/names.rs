//! Names for actions: short inside a tool, and complete on demand.

use std::collections::HashMap;

use super::merge::Action;
use super::outline::Outline;
use super::resources::Resources;
use super::stated;
use super::vocabulary::distinct;
use crate::infer::{Segment, segments, snake};

const MAX_NAME: usize = 60;
/// Beyond this, a name loses the nouns between its root and its object's parent.
const COMFORTABLE_NAME: usize = 48;

/// Hands out names that are unique among those that it knows.
#[derive(Default)]
pub(super) struct Namer<'s> {
    /// Each name, with the operation that bears it if that is known.
    taken: HashMap<String, Option<&'s Outline<'s>>>,
    /// The last number given to each stem.
    numbers: HashMap<String, usize>,
}

impl<'s> Namer<'s> {
    pub fn avoiding(names: impl IntoIterator<Item = String>) -> Self {
        let taken = names.into_iter().map(|name| (name, None)).collect();
        Self { taken, ..Self::default() }
    }

    /// A name for `action` in a tool, leaving out the first `implied` nouns of its trail.
    pub fn resident(&mut self, action: &Action<'s>, implied: usize) -> String {
        let nouns = action.deed.trail.get(implied..).unwrap_or_default();
        let short = action.deed.name(nouns);
        let by = action.by.iter().map(|by| format!("{short}_by_{by}")).collect();
        self.claim(action.lead, short, by)
    }

    /// A name that explains itself with no tool around it.
    pub fn on_demand(&mut self, action: &Action<'s>, resources: &Resources) -> String {
        let deed = &action.deed;
        let spelled = action.lead.route.nouns();
        let trail = if action.members.len() == 1 && deed.adjective.is_none() {
            &spelled
        } else {
            &deed.trail
        };
        let full = deed.name(trail);
        let mut nouns = trail.clone();
        // A heading such as `settings` keeps its number.
        for (depth, (noun, step)) in (1..).zip(nouns.iter_mut().zip(&action.lead.route.steps)) {
            if *noun == step.noun
                && depth < trail.len()
                && !trail.get(..depth).is_some_and(|start| resources.is_thing(start))
            {
                noun.clone_from(&step.spelling);
            }
        }
        nouns.drain(..trail.len() - resources.essential(trail).len());
        for (least, limit) in [(3, COMFORTABLE_NAME), (2, MAX_NAME)] {
            while nouns.len() > least && deed.name(&nouns).len() > limit {
                nouns.remove(1);
            }
        }
        self.claim(action.lead, deed.name(&nouns), vec![full])
    }

    fn claim(&mut self, outline: &'s Outline<'s>, wanted: String, longer: Vec<String>) -> String {
        let wanted = clipped(&wanted);
        let name = match self.taken.get(&wanted) {
            None => wanted,
            Some(rival) => {
                let others = longer.into_iter().chain(alternatives(&wanted, outline, *rival));
                let free =
                    others.map(|name| clipped(&name)).find(|name| !self.taken.contains_key(name));
                free.unwrap_or_else(|| self.numbered(&wanted))
            }
        };
        self.taken.insert(name.clone(), Some(outline));
        name
    }

    fn numbered(&mut self, stem: &str) -> String {
        let number = self.numbers.entry(stem.to_owned()).or_insert(1);
        let stem: String = stem.chars().take(MAX_NAME - 4).collect();
        loop {
            *number += 1;
            let name = format!("{stem}_{number}");
            if !self.taken.contains_key(&name) {
                return name;
            }
        }
    }
}

/// Names that say how `outline` differs from the `rival` that has the one it wanted.
fn alternatives(wanted: &str, outline: &Outline<'_>, rival: Option<&Outline<'_>>) -> Vec<String> {
    let (route, operation) = (&outline.route, outline.operation);
    let suffixed = |suffix: &str| format!("{wanted}_{suffix}");
    let reverbed = |verb: &str| wanted.replacen(&outline.deed.verb, verb, 1);
    let mut found = Vec::from_iter(rival.is_none().then(|| outline.deed.name(&outline.deed.trail)));
    if rival.is_some_and(|rival| rival.operation.endpoint.method == "GET")
        && operation.endpoint.method == "POST"
    {
        found.push(suffixed("via_post"));
    }
    if rival.is_some_and(|rival| rival.operation.endpoint.path == operation.endpoint.path) {
        match operation.endpoint.method.as_str() {
            "PUT" if outline.deed.verb == "update" => found.push(reverbed("replace")),
            "PATCH" if outline.deed.verb == "update" => found.push(reverbed("patch")),
            _ if !route.command.is_empty() => {}
            _ => found.extend(stated::name(operation)),
        }
        found.push(suffixed(&format!("via_{}", snake(&operation.endpoint.method))));
    }
    let is_of_one =
        |outline: &Outline<'_>| outline.route.steps.last().is_some_and(|last| last.is_identified);
    if rival.is_some_and(|rival| is_of_one(rival) && rival.deed.trail == outline.deed.trail)
        && route.command.is_empty()
        && route.steps.last().is_some_and(|last| last.is_plural() && !last.is_identified)
    {
        found.push(suffixed("many"));
    }
    if rival.is_none_or(|rival| rival.route.format != route.format) {
        found.extend(route.format.as_deref().map(suffixed));
    }
    let own_edition = route
        .edition
        .iter()
        .filter(|part| rival.is_some_and(|rival| !rival.route.edition.contains(part)));
    let own_edition: Vec<&str> = own_edition.map(String::as_str).collect();
    if !own_edition.is_empty() {
        found.push(suffixed(&own_edition.join("_")));
    }
    if let [owner, _] = route.steps.as_slice()
        && !outline.deed.trail.contains(&owner.noun)
    {
        found.push(suffixed(&format!("for_{}", owner.noun)));
    }
    if operation.deprecated && rival.is_some_and(|rival| !rival.operation.deprecated) {
        found.push(suffixed("deprecated"));
    }
    let known = rival.map(parameters).unwrap_or_default();
    let own = parameters(outline).into_iter().rev().find(|name| !known.contains(name));
    if let Some(name) = &own {
        // `update_pet_by_id` need not say whose.
        let plain = name.strip_prefix(&format!("{}_", outline.deed.object));
        found.extend(
            plain.into_iter().chain([name.as_str()]).map(|name| suffixed(&format!("by_{name}"))),
        );
    } else if outline.deed.verb == "list" && parameters(outline).len() < known.len() {
        found.push(reverbed("list_all"));
    }
    found.extend(stated::name(operation));
    found.extend(stated::identifier(operation, &outline.deed.verb));
    found
}

fn parameters(outline: &Outline<'_>) -> Vec<String> {
    let parts = segments(&outline.operation.endpoint.path).into_iter();
    let names = parts.filter_map(|part| match part {
        Segment::Parameter(name) => Some(snake(name)),
        Segment::Literal(_) => None,
    });
    distinct(names.filter(|name| !name.is_empty()))
}

/// `name` in at most [`MAX_NAME`] characters, keeping its verb and its end.
fn clipped(name: &str) -> String {
    let mut words: Vec<&str> = name.split('_').collect();
    let mut length = name.len();
    while length > MAX_NAME && words.len() > 2 {
        length -= words.remove(1).len() + 1;
    }
    words.join("_").chars().take(MAX_NAME).collect()
}
