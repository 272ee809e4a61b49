//! How often an operation is asked for: features that any API has, and fitted weights.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use rayon::prelude::*;
use toolfold_runtime::surface::{Effect, Place};

use super::clues::{Clues, input_names};
use super::phrase::Phrase;
use super::resources::{Resources, root};
use super::route::is_version;
use super::survey::{Reading, Survey};
use super::vocabulary::{abbreviated, last_word, nouns_in, one};
use super::{offers, preference};
use crate::api::{Api, Operation};
use crate::infer::{Features, WEIGHTS, singular};

/// Labelled requests avoid what is retired, so there is nothing to fit its weight to.
const RETIRED_SHARE: f64 = 0.01;

/// More inputs than these say nothing further of an operation.
const MANY_INPUTS: usize = 30;

/// Sets each reading's weight, and sorts the most wanted first.
pub(super) fn rank(api: &Api, readings: &mut [Reading<'_>], resources: &Resources) {
    let census = Census::of(api, readings, resources);
    let weigh = |reading: &Reading<'_>| {
        let share = if is_retired(reading) { RETIRED_SHARE } else { 1.0 };
        WEIGHTS.operations.score(&census.features(reading)).exp() * share
    };
    let weights: Vec<f64> = readings.par_iter().map(weigh).collect();
    readings.iter_mut().zip(weights).for_each(|(reading, weight)| reading.weight = weight);
    // The sort is stable, and the endpoints were in order: so the spec's order plays no part.
    readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
}

/// The features of each operation that is ranked by them, and of its names, for fitting the weights.
pub(crate) fn features(api: &Api) -> Vec<(&Operation, Features, HashMap<String, Features>)> {
    let Survey { readings, resources, .. } = Survey::of(api);
    let census = Census::of(api, &readings, &resources);
    let current = readings.iter().filter(|reading| !is_retired(reading));
    let rows = current.map(|it| {
        let mut names = preference::features(it, &offers::of(it, &resources));
        names.retain(|(name, _)| it.names.contains(name));
        (it.clues.operation, census.features(it), HashMap::from_iter(names))
    });
    rows.collect()
}

fn is_retired(Reading { clues, .. }: &Reading<'_>) -> bool {
    let summary = clues.operation.summary.to_lowercase();
    let says_so = summary.contains("deprecated") || summary.contains("(legacy)");
    // Frameworks give every route such a twin, as in `/books/{id}{format}`.
    let stem = clues.operation.endpoint.path.strip_suffix("{format}");
    let is_twin = stem.is_some_and(|stem| !stem.ends_with(['/', '.']));
    clues.operation.deprecated || says_so || is_twin || clues.is_preflight()
}

/// What the whole API says about its parts.
struct Census<'s> {
    resources: &'s Resources,
    title: Vec<String>,
    /// How many families of resources have an input or a field that is named after each noun.
    mentions: HashMap<String, usize>,
    /// How many operations have each last noun.
    last_nouns: HashMap<Option<&'s String>, usize>,
    phrases: HashMap<(&'s Phrase, bool), Vec<&'s Reading<'s>>>,
    /// The names of the fields and the body inputs of each resource.
    fields: HashMap<&'s [String], HashSet<&'s str>>,
}

impl<'s> Census<'s> {
    fn of(api: &Api, readings: &'s [Reading<'s>], resources: &'s Resources) -> Self {
        let mut fields: HashMap<&[String], HashSet<&str>> = HashMap::new();
        for Reading { clues: Clues { operation, .. }, phrase, .. } in readings {
            let names = input_names(operation, Place::Body).chain(&operation.response.fields);
            fields.entry(&phrase.trail).or_default().extend(names.map(String::as_str));
        }
        let families = fields.iter().into_group_map_by(|(trail, _)| resources.family(trail));
        let mentioned = families.into_par_iter().flat_map_iter(|(_, members)| {
            let names = members.into_iter().flat_map(|(_, names)| names).unique();
            names.flat_map(|name| nouns_in(name)).unique()
        });
        Self {
            resources,
            title: nouns_in(&api.title),
            mentions: mentioned.collect::<Vec<_>>().into_iter().counts(),
            last_nouns: readings.iter().counts_by(|it| it.phrase.trail.last()),
            phrases: readings.iter().into_group_map_by(|it| (&it.phrase, it.route.picks_one())),
            fields,
        }
    }

    fn features(&self, reading: &Reading<'_>) -> Features {
        let Reading { route, phrase, clues, .. } = reading;
        let (trail, resources, effect) = (&phrase.trail[..], self.resources, reading.clues.effect);
        let (family, noun) = (resources.family(trail), trail.last().cloned().unwrap_or_default());
        let is_plain = phrase.rest.is_empty()
            && phrase.adjective.is_none()
            && matches!(&*phrase.verb, "list" | "search" | "get" | "create" | "update" | "delete");
        let is_of_many = !route.picks_one() && one(&phrase.object) != phrase.object;
        let Operation { inputs, description, .. } = clues.operation;
        let in_path = input_names(clues.operation, Place::Path).count();
        let alike = self.phrases.get(&(phrase, route.picks_one())).map_or(&[][..], Vec::as_slice);
        let with_the_noun = self.last_nouns.get(&trail.last()).copied().unwrap_or(0);
        let mentions = family.last().and_then(|it| self.mentions.get(abbreviated(it)));
        let nouns = trail.iter().chain(&route.edition).chain(&phrase.rest).chain(&phrase.adjective);
        let words: BTreeSet<_> = nouns.flat_map(|it| it.split('_')).map(singular).collect();
        Features::default()
            .flags([
                ("lists", effect == Effect::Read && phrase.verb != "get"),
                ("gets an item", effect == Effect::Read && route.picks_one()),
                ("creates", effect == Effect::Create),
                ("updates", effect == Effect::Update),
                ("deletes", effect == Effect::Delete),
                ("changes many", effect > Effect::Create && is_of_many),
                ("HEAD or OPTIONS", matches!(clues.method(), "HEAD" | "OPTIONS" | "TRACE")),
                ("superseded", alike.iter().any(|other| precedence(other) > precedence(reading))),
                ("in the title", self.title.iter().any(|word| words.contains(word))),
                ("unreleased", !precedence(reading).0),
            ])
            .counts([
                ("path inputs", in_path),
                ("other inputs", (inputs.len() - in_path).min(MANY_INPUTS)),
                ("words of description", description.split(' ').count()),
                ("words in the name", words.len()),
                ("words in the noun", noun.split('_').count()),
                ("fields of the resource", self.fields.get(trail).map_or(0, HashSet::len)),
                ("operations with the noun", with_the_noun),
                ("operations with the phrase", alike.len()),
                ("operations under a plain verb", usize::from(is_plain) * resources.size(trail)),
                ("operations under the root", resources.size(root(trail))),
                ("mentions of the family", mentions.copied().unwrap_or(0)),
            ])
            .words("verb", [&phrase.verb])
            .words("last", [last_word(&noun)])
            .words("word", words)
    }
}

/// Orders the ways to do one thing: released before unreleased, plain before grouped, a later
/// version before an earlier, and a PATCH before a PUT.
fn precedence<'r>(reading: &'r Reading<'_>) -> (bool, isize, Option<&'r String>, bool) {
    let edition = &reading.route.edition;
    let version = edition.iter().find(|part| is_version(part));
    let is_released = !edition.iter().any(|part| part.contains("alpha") || part.contains("beta"));
    (is_released, -(edition.len() as isize), version, reading.clues.method() != "PUT")
}
