//! Names for actions: short inside a tool, and complete on demand.

use std::collections::HashMap;

use super::merge::Action;
use super::outline::{Deed, Outline, SEARCH};
use super::resources::Resources;
use super::vocabulary::{FILLER, PREPOSITIONS, distinct, plain_verb};
use crate::infer::{Segment, Verb, segments, snake};

const MAX_NAME: usize = 60;
/// Beyond this, a name loses the nouns in its middle.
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
        Self {
            taken,
            ..Self::default()
        }
    }

    /// A name for `action` in a tool, leaving out the first `implied` nouns of its trail.
    pub fn resident(&mut self, action: &Action<'s>, implied: usize) -> String {
        let nouns = action.deed.trail.get(implied..).unwrap_or_default();
        let short = phrase(&action.deed, nouns);
        let by = action
            .by
            .iter()
            .map(|by| format!("{short}_by_{by}"))
            .collect();
        self.claim(action.lead, short, by)
    }

    /// A name that explains itself with no tool around it.
    pub fn on_demand(&mut self, action: &Action<'s>, resources: &Resources) -> String {
        let deed = &action.deed;
        let spelled = action.lead.route.nouns();
        let trail = if action.members.len() == 1 {
            &spelled
        } else {
            &deed.trail
        };
        let full = phrase(deed, trail);
        let mut nouns = resources.essential(trail).to_vec();
        while nouns.len() > 2 && phrase(deed, &nouns).len() > COMFORTABLE_NAME {
            nouns.remove(1);
        }
        self.claim(action.lead, phrase(deed, &nouns), vec![full])
    }

    fn claim(&mut self, outline: &'s Outline<'s>, wanted: String, longer: Vec<String>) -> String {
        let wanted = clipped(&wanted);
        let name = match self.taken.get(&wanted) {
            None => wanted,
            Some(rival) => {
                let others = longer
                    .into_iter()
                    .chain(alternatives(&wanted, outline, *rival));
                let free = others
                    .map(|name| clipped(&name))
                    .find(|name| !self.taken.contains_key(name));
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

/// The verb, `nouns` and the rest of the command, with no word said twice running.
fn phrase(deed: &Deed, nouns: &[String]) -> String {
    let parents = nouns.split_last().map_or(nouns, |(_, parents)| parents);
    let is_search = |noun: &String| noun == SEARCH && deed.trail.first() == Some(noun);
    // `unlock` needs no `lock` after it, unless nothing else would say what is unlocked.
    let is_in_verb = |noun: &String| deed.verb.ends_with(noun.as_str()) && deed.trail.len() > 1;
    let object = nouns
        .last()
        .filter(|noun| !is_search(noun) && !is_in_verb(noun))
        .map(|_| &deed.object);
    let parts = [&deed.verb]
        .into_iter()
        .chain(parents.iter().filter(|noun| !is_search(noun)))
        .chain(object)
        .chain(&deed.rest);
    let mut words: Vec<&str> = Vec::new();
    for part in parts {
        let next: Vec<&str> = part.split('_').collect();
        let overlap = (1..=next.len()).rev().find(|length| {
            let start = words.len().checked_sub(*length).filter(|start| *start > 0);
            start.is_some_and(|start| {
                words
                    .iter()
                    .skip(start)
                    .zip(&next)
                    .all(|(a, b)| *a == *b || *a == crate::infer::singular(b))
            })
        });
        words.truncate(words.len() - overlap.unwrap_or(0));
        words.extend(next);
    }
    words.join("_")
}

/// Names that say how `outline` differs from the `rival` that has the one it wanted.
fn alternatives(wanted: &str, outline: &Outline<'_>, rival: Option<&Outline<'_>>) -> Vec<String> {
    let (route, operation) = (&outline.route, outline.operation);
    let suffixed = |suffix: &str| format!("{wanted}_{suffix}");
    let reverbed = |verb: &str| wanted.replacen(&outline.deed.verb, verb, 1);
    let mut found = Vec::new();
    if rival.is_some_and(|rival| rival.operation.endpoint.path == operation.endpoint.path) {
        match operation.endpoint.method.as_str() {
            "PUT" => found.push(reverbed("replace")),
            "PATCH" => found.push(reverbed("patch")),
            _ => found.extend(stated(outline)),
        }
        found.push(suffixed(&format!(
            "via_{}",
            snake(&operation.endpoint.method)
        )));
    }
    if rival.is_some_and(|rival| rival.deed.object != outline.deed.object)
        && outline.deed.trail.last() != Some(&outline.deed.object)
    {
        found.push(suffixed("many"));
    }
    if rival.is_none_or(|rival| rival.route.format != route.format) {
        found.extend(route.format.as_deref().map(suffixed));
    }
    let own_prefix = route
        .prefix
        .iter()
        .filter(|part| rival.is_some_and(|rival| !rival.route.prefix.contains(part)));
    let own_prefix: Vec<&str> = own_prefix.map(String::as_str).collect();
    if !own_prefix.is_empty() {
        found.push(suffixed(&own_prefix.join("_")));
    }
    if let [owner, _] = route.steps.as_slice()
        && route.nouns() != outline.deed.trail
    {
        found.push(suffixed(&format!("for_{}", owner.noun)));
    }
    if operation.deprecated && rival.is_some_and(|rival| !rival.operation.deprecated) {
        found.push(suffixed("deprecated"));
    }
    let known = rival.map(parameters).unwrap_or_default();
    let own = parameters(outline)
        .into_iter()
        .rev()
        .find(|name| !known.contains(name));
    found.extend(own.map(|name| suffixed(&format!("by_{name}"))));
    found.extend(stated(outline));
    found.extend(
        operation
            .id
            .as_deref()
            .map(snake)
            .filter(|id| id.starts_with(char::is_alphabetic)),
    );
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

/// A name made of the summary, if that is a short command.
fn stated(outline: &Outline<'_>) -> Option<String> {
    let summary = snake(&outline.operation.summary);
    let mut words = summary.split('_').filter(|word| !FILLER.has(word));
    let verb = Verb::in_prose(words.next()?)?;
    let mut words: Vec<&str> = [plain_verb(&verb.word)]
        .into_iter()
        .chain(words.take(5))
        .collect();
    while words.pop_if(|word| PREPOSITIONS.has(word)).is_some() {}
    Some(words.join("_"))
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
