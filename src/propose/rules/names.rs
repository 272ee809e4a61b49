//! Names for actions that explain themselves, and differ by what the operations differ in.

use std::collections::HashMap;

use itertools::{Itertools, chain};
use toolfold_runtime::surface::Place;

use super::clues::input_names;
use super::merge::Action;
use super::resources::Resources;
use super::route::is_version;
use super::survey::Reading;
use super::vocabulary::{many, plain_verb};
use crate::infer::{singular, snake};
use crate::map;
use crate::text::prose::head;

const MAX_NAME: usize = 60;

/// Hands out names that are unique among those that it knows.
#[derive(Default)]
pub(super) struct Namer<'s> {
    /// Each name, with the operation that bears it if that is known.
    taken: HashMap<String, Option<&'s Reading<'s>>>,
}

impl<'s> Namer<'s> {
    /// One that avoids the names that `actions` answer to, former ones included.
    pub fn avoiding(actions: &[map::Action]) -> Self {
        let names = actions.iter().flat_map(|action| action.aliases.iter().chain([&action.name]));
        let names = names.filter_map(|name| name.rsplit('.').next());
        Self { taken: names.map(|name| (name.to_owned(), None)).collect() }
    }

    /// A name that explains itself with no tool around it.
    pub fn name(&mut self, action: &Action<'s>, resources: &Resources) -> String {
        let mut name = by_path(action, resources);
        if let Some(key) = action.by.as_ref().filter(|_| self.taken.contains_key(&name)) {
            name += &format!("_by_{key}");
        }
        let own = action.members.iter().map(|(_, it)| it.names.first()).all_equal_value();
        self.first_free(chain(own.ok().flatten().cloned(), [name]).collect(), action.lead)
    }

    /// The first of `names` that is free, or else one that says how `reading` differs.
    pub fn first_free(&mut self, mut names: Vec<String>, reading: &'s Reading<'s>) -> String {
        let mut name = clipped(names.first().map_or("", String::as_str));
        if let Some(&rival) = self.taken.get(&name) {
            names.push(reading.phrase.name(&reading.phrase.trail));
            // Naming a parent that both have would only pretend to tell them apart.
            let parents = |it: &Reading<'_>| it.route.nouns().into_iter().take(2);
            names.retain(|_| rival.is_none_or(|rival| !parents(rival).eq(parents(reading))));
            names.extend(alternatives(&name, reading, rival));
            let numbers = (2..10).chain(self.taken.len()..);
            let numbered = numbers.map(|it| format!("{}_{it}", head(&name, MAX_NAME - 7)));
            let mut names = names.iter().map(|it| clipped(it)).chain(numbered);
            name = names.find(|it| !self.taken.contains_key(it)).unwrap_or_default();
        }
        self.taken.insert(name.clone(), Some(reading));
        name
    }
}

/// The name that its path gives `action`.
pub(super) fn by_path(action: &Action<'_>, resources: &Resources) -> String {
    let Action { phrase, lead: Reading { route, .. }, members, .. } = action;
    // A path that is nothing but `GetQueueAttributes` is a name already.
    if let Some((verb, rest)) = route.method.as_ref().and_then(|it| it.split_once('_')) {
        return format!("{}_{rest}", plain_verb(verb));
    }
    let is_single = members.len() == 1;
    let trail =
        if is_single && phrase.adjective.is_none() { route.nouns() } else { phrase.trail.clone() };
    // A heading keeps its number before one aspect, as in `records_today`.
    let mut nouns = resources.essential(&trail).to_vec();
    if let ([.., noun, _], [.., step, last]) = (&mut nouns[..], &route.steps[..])
        && *noun == step.noun
        && !(resources.is_thing(trail.split_at(trail.len() - 1).0) || last.is_plural())
    {
        noun.clone_from(&step.spelling);
    }
    let name = phrase.name(&nouns);
    let is_of_one = is_single && trail.len() == 1 && !matches!(&*phrase.verb, "create" | "list");
    match &route.view {
        Some(key) if key == "field" => name + "_field",
        Some(key) => format!("{name}_by_{key}"),
        None if route.is_own && is_of_one => name.replacen('_', "_current_", 1),
        None => name,
    }
}

/// Names that say how `reading` differs from the `rival` that has the one it wanted.
fn alternatives(wanted: &str, reading: &Reading<'_>, rival: Option<&Reading<'_>>) -> Vec<String> {
    let Reading { route, phrase, clues, names, .. } = reading;
    let (operation, method) = (clues.operation, snake(clues.method()));
    let suffixed = |suffix: &str| format!("{wanted}_{suffix}");
    let reverbed = |verb: &str| wanted.replacen(&phrase.verb, verb, 1);
    let via_method = || suffixed(&format!("via_{method}"));
    let (own, known) = (parameters(reading), rival.map(parameters).unwrap_or_default());
    let mut found = Vec::new();
    if let Some(rival) = rival {
        let is_same_path = rival.clues.operation.endpoint.path == operation.endpoint.path;
        let is_twin_update = is_same_path && phrase.verb == "update";
        match (rival.clues.method(), clues.method()) {
            ("GET", "POST") => found.push(via_method()),
            (_, "PUT") if is_twin_update => found.push(reverbed("replace")),
            (_, "PATCH") if is_twin_update => found.push(reverbed("patch")),
            _ => {}
        }
        let is_of_all = route.has_items && route.keys == 0 && !route.is_own;
        let is_sibling = rival.route.picks_one() && rival.phrase.trail == phrase.trail;
        let of_many = || many(&reverbed(&format!("{}_many", phrase.verb)));
        found.extend((is_of_all && is_sibling).then(of_many));
        let is_older = operation.deprecated && !rival.clues.operation.deprecated;
        let differences = [
            (route.is_own && !rival.route.is_own).then(|| "for_me".to_owned()),
            route.format.clone().filter(|_| rival.route.format != route.format),
            route.edition.iter().rfind(|it| !rival.route.edition.contains(it)).cloned(),
            is_older.then(|| "deprecated".to_owned()),
        ];
        found.extend(differences.iter().flatten().map(|it| suffixed(it)));
    }
    if let Some(name) = own.iter().rfind(|name| !known.contains(name)) {
        // `update_pet_by_id` need not say whose.
        let plain = name.trim_start_matches(&format!("{}_", phrase.object));
        found.extend([plain, name].map(|name| suffixed(&format!("by_{name}"))));
    } else if phrase.verb == "list" && own.len() < known.len() {
        found.push(reverbed("list_all"));
    }
    found.extend(names.iter().cloned());
    found.extend(rival.filter(|it| it.clues.method() != clues.method()).map(|_| via_method()));
    let path = snake(&operation.endpoint.path);
    let telling = path.split('_').filter(|word| *word != "id" && !is_version(word));
    found.push(chain([&*phrase.verb], telling).unique_by(|word| singular(word)).join("_"));
    found
}

fn parameters(reading: &Reading<'_>) -> Vec<String> {
    let names = input_names(reading.clues.operation, Place::Path);
    names.map(|name| snake(name)).filter(|name| !name.is_empty()).collect()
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
