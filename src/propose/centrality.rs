//! How central each resource is to its API.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use toolfold_runtime::surface::Place;

use super::command::SEARCH;
use super::outline::Outline;
use super::resources::{Resources, Trail, root};
use super::vocabulary::{EVERYDAY, abbreviated, nouns_in, one};
use crate::api::Api;
use crate::infer::{Lexicon, snake};

/// Nouns that name a property of anything, so that a mention is seldom of the resource.
static PROPERTY_LIKE: Lexicon = Lexicon::new(
    "action event field item key list name object page resource source state status time type url version",
);

/// With this many operations or fields, a resource is as large as any.
const MANY_OPERATIONS: usize = 40;
const MANY_FIELDS: usize = 30;

pub(super) struct Centrality<'r> {
    resources: &'r Resources,
    /// How many families of resources and shared schemas mention each noun.
    mentions: HashMap<String, usize>,
    most_mentions: usize,
    /// The most fields that a reply about each resource has.
    fields: HashMap<Vec<String>, usize>,
    most_fields: usize,
    most_operations: usize,
    tags: HashSet<String>,
    /// The resources that have a search of their own, which is built only for what is much used.
    searchable: HashSet<Trail>,
}

impl<'r> Centrality<'r> {
    pub fn of(outlines: &[Outline<'_>], resources: &'r Resources, api: &Api) -> Self {
        let mentions = mentions(outlines, resources, api);
        let mut fields: HashMap<Vec<String>, usize> = HashMap::new();
        for outline in outlines {
            let most = fields.entry(outline.deed.trail.clone()).or_default();
            *most = outline.operation.response.fields.len().max(*most);
        }
        let roots = || outlines.iter().map(|outline| root(&outline.deed.trail));
        let named = roots().flatten().filter(|noun| !PROPERTY_LIKE.has(noun));
        let tags: HashSet<&String> =
            outlines.iter().flat_map(|outline| &outline.operation.tags).collect();
        let searches = outlines.iter().filter(|outline| outline.route.command == [SEARCH]);
        Self {
            resources,
            searchable: searches.map(|outline| outline.deed.trail.clone()).collect(),
            most_mentions: named.filter_map(|noun| mentions.get(noun)).copied().max().unwrap_or(0),
            mentions,
            most_fields: fields.values().copied().max().unwrap_or(0).min(MANY_FIELDS),
            fields,
            most_operations: roots()
                .map(|root| resources.size(root))
                .max()
                .unwrap_or(0)
                .min(MANY_OPERATIONS),
            tags: tags.into_iter().map(|tag| abbreviated(one(&snake(tag)))).collect(),
        }
    }

    /// From 0 to 1: the weight of the resource at the end of `trail`, less for each step down to it.
    pub fn standing(&self, trail: &[String]) -> f64 {
        if root(trail) == [SEARCH] {
            return 1.0;
        }
        let family = self.resources.family(trail);
        let of_root = self.weight(root(trail));
        let of_family = match family.len() {
            0 | 1 => of_root,
            2 => of_root.sqrt() * self.weight(family),
            _ => of_root.sqrt() * self.weight(family) * 0.7,
        };
        let below = (family.len() + 1..=trail.len()).filter_map(|length| trail.get(..length));
        below.map(|part| 0.25 + 0.7 * self.weight(part)).product::<f64>() * of_family
    }

    fn weight(&self, trail: &[String]) -> f64 {
        let noun = abbreviated(trail.last().cloned().unwrap_or_default());
        let fame = share(self.mentions.get(&noun).copied().unwrap_or(0), self.most_mentions);
        let signs = [
            (0.30, if PROPERTY_LIKE.has(&noun) { 0.4 * fame } else { fame }),
            (0.35, share(self.resources.size(trail), self.most_operations)),
            (0.15, share(self.fields.get(trail).copied().unwrap_or(0), self.most_fields)),
            (0.10, f64::from(self.tags.contains(&noun))),
            // The things that matter most have short names.
            (0.10, 1.0 / noun.split('_').count().pow(2) as f64),
        ];
        let weight: f64 = signs.into_iter().map(|(share, sign)| share * sign).sum();
        let is_everyday =
            EVERYDAY.has(&noun) && (trail.len() > 1 || self.resources.size(trail) > 2);
        let is_wanted = is_everyday || self.searchable.contains(trail);
        let weight = if is_wanted { weight + 0.45 * (1.0 - weight) } else { weight };
        weight * self.originality(trail, &noun)
    }

    /// Less for a part that is a mere property, or that repeats a resource found elsewhere.
    fn originality(&self, trail: &[String], noun: &String) -> f64 {
        let is_thing = self.resources.is_thing(trail);
        match trail.len() {
            0 | 1 => 1.0,
            _ if !is_thing && PROPERTY_LIKE.has(noun) => 0.4,
            _ if EVERYDAY.has(noun) => 1.0,
            _ if self.resources.is_thing(std::slice::from_ref(noun)) => 0.6,
            _ if is_thing => 1.0,
            _ => 0.8,
        }
    }
}

/// Counts, for each noun, the families and shared schemas that have a field or an input named after it.
fn mentions(outlines: &[Outline<'_>], resources: &Resources, api: &Api) -> HashMap<String, usize> {
    let mut families: HashMap<&[String], HashSet<&str>> = HashMap::new();
    for outline in outlines {
        let operation = outline.operation;
        // Optional parameters page and filter, whatever the resource.
        let inputs = operation.inputs.iter().filter(|input| {
            input.required || input.wire.place == Place::Body || input.wire.name.ends_with("id")
        });
        let names = inputs.map(|input| &input.wire.name).chain(&operation.response.fields);
        families
            .entry(resources.family(&outline.deed.trail))
            .or_default()
            .extend(names.map(String::as_str));
    }
    let schemas = api.schemas.iter().map(|(name, schema)| {
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        (
            name.rsplit('.').next().unwrap_or_default(),
            properties.map(|(name, _)| name.as_str()).collect(),
        )
    });
    let mut mentions: HashMap<String, usize> = HashMap::new();
    let mut nouns: HashMap<&str, Vec<String>> = HashMap::new();
    for (owner, names) in families.into_values().map(|names| ("", names)).chain(schemas) {
        for name in &names {
            nouns.entry(name).or_insert_with(|| nouns_in(name));
        }
        let mentioned: HashSet<&String> =
            names.iter().filter_map(|name| nouns.get(name)).flatten().collect();
        // A schema's talk of itself shows nothing.
        let own = nouns_in(owner);
        for noun in mentioned.into_iter().filter(|noun| !own.contains(noun)) {
            *mentions.entry(noun.clone()).or_default() += 1;
        }
    }
    mentions
}

/// `part` against `whole` on a logarithmic scale, from 0 to 1.
fn share(part: usize, whole: usize) -> f64 {
    ((part as f64).ln_1p() / (whole.max(1) as f64).ln_1p()).min(1.0)
}
