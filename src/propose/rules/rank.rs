//! How often an operation is asked for: features that any API has, and fitted weights.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use rayon::prelude::*;
use toolfold_runtime::surface::{Effect, Place};

use super::phrase::{Phrase, is_preflight};
use super::resources::{Resources, root};
use super::route::is_version;
use super::survey::{Reading, Survey};
use super::vocabulary::{abbreviated, nouns_in, one, split};
use crate::api::{Api, Operation};
use crate::infer::{Features, WEIGHTS, singular, snake};

/// Labelled requests avoid what is retired, so there is nothing to fit its weight to.
const RETIRED_SHARE: f64 = 0.01;

/// More inputs than these say nothing further of an operation.
const MANY_INPUTS: usize = 10;

/// Sets each reading's weight, and sorts the most wanted first.
pub(super) fn rank(readings: &mut [Reading<'_>], resources: &Resources) {
    let census = Census::of(readings, resources);
    let weigh = |reading: &Reading<'_>| {
        let share = if is_retired(reading.operation) { RETIRED_SHARE } else { 1.0 };
        WEIGHTS.operations.score(&census.features(reading)).exp() * share
    };
    let weights: Vec<f64> = readings.par_iter().map(weigh).collect();
    for (reading, weight) in readings.iter_mut().zip(weights) {
        reading.weight = weight;
    }
    // The sort is stable, and the endpoints were in order: so the spec's order plays no part.
    readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
}

/// The features of each operation that is ranked by them, for fitting the weights.
pub(crate) fn features(api: &Api) -> Vec<(&Operation, Features)> {
    let survey = Survey::of(api);
    let census = Census::of(&survey.readings, &survey.resources);
    let current = survey.readings.iter().filter(|reading| !is_retired(reading.operation));
    current.map(|reading| (reading.operation, census.features(reading))).collect()
}

fn is_retired(operation: &Operation) -> bool {
    let summary = operation.summary.to_lowercase();
    operation.deprecated
        || is_preflight(operation)
        || summary.contains("deprecated")
        || summary.contains("(legacy)")
}

/// What the whole API says about its parts.
struct Census<'s> {
    resources: &'s Resources,
    /// How many families of resources have an input or a field that is named after each noun.
    mentions: HashMap<String, usize>,
    /// How many operations have each tag, reply, trail, last noun and phrase.
    tags: HashMap<&'s String, usize>,
    entities: HashMap<&'s String, usize>,
    trails: HashMap<&'s [String], usize>,
    last_nouns: HashMap<&'s String, usize>,
    phrases: HashMap<&'s Phrase, Vec<&'s Reading<'s>>>,
    /// The names of the fields and the body inputs of each resource.
    fields: HashMap<&'s [String], HashSet<&'s str>>,
    tag_nouns: HashSet<String>,
    searched: HashSet<&'s [String]>,
}

impl<'s> Census<'s> {
    fn of(readings: &'s [Reading<'s>], resources: &'s Resources) -> Self {
        let mut fields: HashMap<&[String], HashSet<&str>> = HashMap::new();
        let mut phrases: HashMap<_, Vec<_>> = HashMap::new();
        for reading @ Reading { operation, phrase, .. } in readings {
            let inputs = operation.inputs.iter().filter(|input| input.wire.place == Place::Body);
            let names = inputs.map(|input| &input.wire.name).chain(&operation.response.fields);
            fields.entry(&phrase.trail).or_default().extend(names.map(String::as_str));
            phrases.entry(phrase).or_default().push(reading);
        }
        let mut mentioned: HashMap<&[String], HashSet<&str>> = HashMap::new();
        for (trail, names) in &fields {
            mentioned.entry(resources.family(trail)).or_default().extend(names);
        }
        let nouns =
            |names: HashSet<&str>| -> HashSet<_> { names.into_iter().flat_map(nouns_in).collect() };
        let operations = || readings.iter().map(|reading| reading.operation);
        let trails = || readings.iter().map(|reading| reading.phrase.trail.as_slice());
        let tags = tally(operations().filter_map(|operation| operation.tags.first()));
        let searches = readings.iter().filter(|reading| reading.phrase.verb == "search");
        Self {
            resources,
            mentions: tally(mentioned.into_values().flat_map(nouns)),
            tag_nouns: tags.keys().map(|tag| abbreviated(one(&snake(tag)))).collect(),
            tags,
            entities: tally(operations().filter_map(|it| it.response.entity.as_ref())),
            trails: tally(trails()),
            last_nouns: tally(trails().filter_map(|trail| trail.last())),
            phrases,
            fields,
            searched: searches.map(|reading| reading.phrase.trail.as_slice()).collect(),
        }
    }

    fn features(&self, reading: &Reading<'_>) -> Features {
        let Reading { operation, route, phrase, inferred, .. } = reading;
        let Operation { inputs, response, endpoint, .. } = *operation;
        let (trail, resources, effect) = (phrase.trail.as_slice(), self.resources, inferred.effect);
        let (family, noun) = (resources.family(trail), trail.last().cloned().unwrap_or_default());
        let mentions = |trail: &[String]| {
            let noun = abbreviated(trail.last().cloned().unwrap_or_default());
            self.mentions.get(&noun).copied().unwrap_or(0)
        };
        let is_command = !route.command.is_empty();
        let is_plain = phrase.rest.is_empty()
            && phrase.adjective.is_none()
            && matches!(&*phrase.verb, "list" | "search" | "get" | "create" | "update" | "delete");
        let is_item = route.steps.last().is_some_and(|last| last.is_identified);
        let parameters = inputs.iter().filter(|input| input.wire.place == Place::Path).count();
        let alike = self.phrases.get(phrase).map_or(&[][..], Vec::as_slice);
        let parent_fields = trail.split_last().and_then(|(_, parent)| self.fields.get(parent));
        let nouns = trail.iter().chain(&route.edition).chain(&phrase.rest).chain(&phrase.adjective);
        let words: HashSet<String> =
            nouns.flat_map(|it| split(it)).map(|it| singular(&it)).collect();
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        Features::default()
            .flags([
                ("lists", effect == Effect::Read && phrase.verb != "get"),
                ("gets an item", effect == Effect::Read && is_item),
                ("creates", effect == Effect::Create),
                ("updates", effect == Effect::Update),
                ("deletes", effect == Effect::Delete),
                ("changes an item", effect > Effect::Create && is_item && !is_command),
                ("changes many", effect > Effect::Create && one(&phrase.object) != phrase.object),
                ("command", is_command),
                ("plain verb", is_plain),
                (
                    "gets a root item",
                    is_plain && effect == Effect::Read && is_item && family == trail,
                ),
                ("HEAD or OPTIONS", matches!(&*endpoint.method, "HEAD" | "OPTIONS" | "TRACE")),
                ("has an adjective", phrase.adjective.is_some()),
                ("about things", resources.is_thing(trail)),
                ("about the caller", route.is_own),
                ("about a root", trail.len() == 1),
                (
                    "about a field",
                    parent_fields.is_some_and(|all| all.iter().any(|it| one(&snake(it)) == noun)),
                ),
                (
                    "repeats a root",
                    trail.len() > 1 && resources.is_thing(std::slice::from_ref(&noun)),
                ),
                ("filed elsewhere than its path", route.steps.len() > trail.len()),
                ("has a tag of its own", self.tag_nouns.contains(&abbreviated(noun.clone()))),
                ("can be searched", self.searched.contains(family)),
                ("superseded", alike.iter().any(|other| precedence(other) > precedence(reading))),
                ("unreleased", !precedence(reading).0),
            ])
            .counts([
                ("depth", trail.len() + usize::from(!is_plain)),
                ("path parameters", parameters),
                ("other inputs", (inputs.len() - parameters).min(MANY_INPUTS)),
                ("words in the name", words.len()),
                ("words in the noun", noun.split('_').count()),
                ("summary length", operation.summary.len()),
                ("description length", operation.description.len()),
                ("reply fields", response.fields.len()),
                ("fields of the resource", self.fields.get(trail).map_or(0, HashSet::len)),
                ("operations with the reply", count(&self.entities, response.entity.as_ref())),
                ("operations with the tag", count(&self.tags, operation.tags.first())),
                ("operations with the noun", count(&self.last_nouns, Some(&noun))),
                ("operations with the phrase", alike.len()),
                ("operations on the resource", self.trails.get(trail).copied().unwrap_or(0)),
                ("operations under the resource", resources.size(trail)),
                ("operations under a plain verb", usize::from(is_plain) * resources.size(trail)),
                ("operations in the family", resources.size(family)),
                ("operations under the root", resources.size(root(trail))),
                ("mentions of the resource", mentions(trail)),
                ("mentions of the family", mentions(family)),
                ("mentions of the root", mentions(root(trail))),
            ])
            .words("verb", [&phrase.verb])
            .words("word", words)
    }
}

/// Orders the ways to do one thing: released before unreleased, plain before grouped, a later
/// version before an earlier, and a PATCH before a PUT.
fn precedence<'r>(reading: &'r Reading<'_>) -> (bool, isize, Option<&'r String>, bool) {
    let edition = &reading.route.edition;
    let version = edition.iter().find(|part| is_version(part));
    let is_released = !edition.iter().any(|part| part.contains("alpha") || part.contains("beta"));
    (is_released, -(edition.len() as isize), version, reading.operation.endpoint.method != "PUT")
}

fn tally<T: Eq + Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn count(counts: &HashMap<&String, usize>, key: Option<&String>) -> usize {
    key.and_then(|key| counts.get(key)).copied().unwrap_or(0)
}
