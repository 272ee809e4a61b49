//! Names for actions that explain themselves, and differ by what the operations differ in.

use std::collections::HashMap;

use super::merge::Action;
use super::resources::Resources;
use super::stated;
use super::survey::Reading;
use super::vocabulary::{distinct, one};
use crate::infer::{Segment, segments, snake};

const MAX_NAME: usize = 60;
/// Beyond this, a name loses the nouns between its root and its object's parent.
const COMFORTABLE_NAME: usize = 48;

/// Hands out names that are unique among those that it knows.
#[derive(Default)]
pub(super) struct Namer<'s> {
    /// Each name, with the operation that bears it if that is known.
    taken: HashMap<String, Option<&'s Reading<'s>>>,
    /// The last number given to each stem.
    numbers: HashMap<String, usize>,
}

impl<'s> Namer<'s> {
    pub fn avoiding(names: impl IntoIterator<Item = String>) -> Self {
        let taken = names.into_iter().map(|name| (name, None)).collect();
        Self { taken, ..Self::default() }
    }

    /// A name that explains itself with no tool around it.
    pub fn name(&mut self, action: &Action<'s>, resources: &Resources) -> String {
        let phrase = &action.phrase;
        let spelled = action.lead.route.nouns();
        let trail = if action.members.len() == 1 && phrase.adjective.is_none() {
            &spelled
        } else {
            &phrase.trail
        };
        let full = phrase.name(trail);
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
            while nouns.len() > least && phrase.name(&nouns).len() > limit {
                nouns.remove(1);
            }
        }
        let name = phrase.name(&nouns);
        let own =
            action.lead.own_name.as_ref().filter(|own| {
                action.members.iter().all(|(_, it)| it.own_name.as_ref() == Some(own))
            });
        if let Some(own) = own {
            return self.claim(action.lead, own.clone(), vec![name]);
        }
        let is_caller = action.lead.route.is_own && action.members.len() == 1 && trail.len() == 1;
        let name = if is_caller { name.replacen('_', "_current_", 1) } else { name };
        match &action.lead.route.view {
            Some(view) => self.claim(action.lead, format!("{name}_by_{view}"), Vec::new()),
            None => self.claim(action.lead, name, vec![full]),
        }
    }

    /// The first of `names` that is free, or else one that says how `reading` differs.
    pub fn first_free(
        &mut self,
        mut names: impl Iterator<Item = String>,
        reading: &'s Reading<'s>,
    ) -> String {
        self.claim(reading, names.next().unwrap_or_default(), names.collect())
    }

    fn claim(&mut self, reading: &'s Reading<'s>, wanted: String, longer: Vec<String>) -> String {
        let wanted = clipped(&wanted);
        let name = match self.taken.get(&wanted) {
            None => wanted,
            Some(rival) => {
                // Naming a parent that both have would only pretend to tell them apart.
                let is_elsewhere = rival.is_none_or(|it| {
                    let parents = |it: &Reading<'_>| it.route.nouns().into_iter().take(2);
                    !parents(it).eq(parents(reading))
                });
                let longer = longer.into_iter().filter(|_| is_elsewhere);
                let others = longer.chain(alternatives(&wanted, reading, *rival));
                let free =
                    others.map(|name| clipped(&name)).find(|name| !self.taken.contains_key(name));
                free.unwrap_or_else(|| self.numbered(&wanted))
            }
        };
        self.taken.insert(name.clone(), Some(reading));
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

/// Names that say how `reading` differs from the `rival` that has the one it wanted.
fn alternatives(wanted: &str, reading: &Reading<'_>, rival: Option<&Reading<'_>>) -> Vec<String> {
    let (route, operation) = (&reading.route, reading.operation);
    let suffixed = |suffix: &str| format!("{wanted}_{suffix}");
    let reverbed = |verb: &str| wanted.replacen(&reading.phrase.verb, verb, 1);
    let stated = reading.stated.as_ref().map(|it| it.names(&it.verb)).unwrap_or_default();
    let mut found =
        Vec::from_iter(rival.is_none().then(|| reading.phrase.name(&reading.phrase.trail)));
    // The prose may call a `timeline` a list of comments, which another path is.
    let object = &reading.phrase.object;
    if let Some(last) = route
        .steps
        .last()
        .filter(|last| !object.is_empty() && one(object) != last.noun && route.command.is_empty())
    {
        found.extend(
            wanted.strip_suffix(object.as_str()).map(|start| format!("{start}{}", last.spelling)),
        );
    }
    if rival.is_some_and(|rival| rival.operation.endpoint.method == "GET")
        && operation.endpoint.method == "POST"
    {
        found.push(suffixed("via_post"));
    }
    if rival.is_some_and(|rival| rival.operation.endpoint.path == operation.endpoint.path) {
        match operation.endpoint.method.as_str() {
            "PUT" if reading.phrase.verb == "update" => found.push(reverbed("replace")),
            "PATCH" if reading.phrase.verb == "update" => found.push(reverbed("patch")),
            _ if !route.command.is_empty() => {}
            _ => found.extend(stated.clone()),
        }
        found.push(suffixed(&format!("via_{}", snake(&operation.endpoint.method))));
    }
    let is_of_one =
        |reading: &Reading<'_>| reading.route.steps.last().is_some_and(|last| last.is_identified);
    if rival.is_some_and(|rival| is_of_one(rival) && rival.phrase.trail == reading.phrase.trail)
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
        && !reading.phrase.trail.contains(&owner.noun)
    {
        found.push(suffixed(&format!("for_{}", owner.noun)));
    }
    if operation.deprecated && rival.is_some_and(|rival| !rival.operation.deprecated) {
        found.push(suffixed("deprecated"));
    }
    let known = rival.map(parameters).unwrap_or_default();
    let own = parameters(reading).into_iter().rev().find(|name| !known.contains(name));
    if let Some(name) = &own {
        // `update_pet_by_id` need not say whose.
        let plain = name.strip_prefix(&format!("{}_", reading.phrase.object));
        found.extend(
            plain.into_iter().chain([name.as_str()]).map(|name| suffixed(&format!("by_{name}"))),
        );
    } else if reading.phrase.verb == "list" && parameters(reading).len() < known.len() {
        found.push(reverbed("list_all"));
    }
    found.extend(stated);
    found.extend(stated::identifier(operation, &reading.phrase.verb));
    let own = parameters(reading);
    found.push(suffixed(&format!("by_{}", own.join("_and_"))).trim_end_matches("_by_").to_owned());
    found.push(format!("{}_{}", reading.phrase.verb, snake(&operation.endpoint.path)));
    found.push(suffixed(&format!("via_{}", snake(&operation.endpoint.method))));
    found
}

fn parameters(reading: &Reading<'_>) -> Vec<String> {
    let parts = segments(&reading.operation.endpoint.path).into_iter();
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
