//! How much an operation is likely to be wanted, from signs that any API gives.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::Effect;

use super::outline::{Outline, SEARCH};
use super::resources::{Resources, root};
use super::vocabulary::{ABBREVIATIONS, one};
use crate::infer::{Lexicon, singular, snake, words};

/// What operators set up once, and agents seldom touch.
static ADMINISTRATIVE: Lexicon = Lexicon::new(
    "acl admin alpha audit auth authentication authorization avatar beta cache certificate \
     credential debug enterprise experimental helper hook installation internal key legacy license \
     migration mirror oauth oauth2 permission policy preference pref privilege protection proxy quota rbac restriction role rule ruleset runner \
     sandbox secret security setting sso test token webhook",
);

/// What people come to an API for, in any domain.
static EVERYDAY: Lexicon = Lexicon::new("chat comment content file history log message");

/// Sets each outline's importance, and sorts the most important first.
pub(super) fn rank(outlines: &mut [Outline<'_>], resources: &Resources) {
    let signs = Signs::of(outlines, resources);
    for outline in outlines.iter_mut() {
        outline.importance = signs.standing(&outline.deed.trail) * shape(outline) * rarity(outline);
    }
    outlines.sort_by(|a, b| {
        let length = |outline: &Outline<'_>| outline.operation.endpoint.path.len();
        (b.importance.total_cmp(&a.importance)).then(length(a).cmp(&length(b)))
    });
}

struct Signs<'r> {
    resources: &'r Resources,
    /// How many families of resources mention each noun in their inputs and replies.
    mentions: HashMap<String, usize>,
    most_mentions: usize,
    largest: usize,
    tags: HashSet<String>,
}

impl<'r> Signs<'r> {
    fn of(outlines: &[Outline<'_>], resources: &'r Resources) -> Self {
        let mut names: HashMap<&[String], HashSet<&str>> = HashMap::new();
        for outline in outlines {
            let operation = outline.operation;
            let inputs = operation
                .inputs
                .iter()
                .map(|input| input.wire.name.as_str());
            let fields = operation.response.fields.iter().map(String::as_str);
            names
                .entry(resources.family(&outline.deed.trail))
                .or_default()
                .extend(inputs.chain(fields));
        }
        let mut mentions: HashMap<String, usize> = HashMap::new();
        let mut read: HashMap<&str, Vec<String>> = HashMap::new();
        for names in names.values() {
            for name in names {
                read.entry(name).or_insert_with(|| nouns_in(name));
            }
            let nouns: HashSet<&String> = names
                .iter()
                .filter_map(|name| read.get(name))
                .flatten()
                .collect();
            for noun in nouns {
                *mentions.entry(noun.clone()).or_default() += 1;
            }
        }
        let roots = || outlines.iter().map(|outline| root(&outline.deed.trail));
        let tags: HashSet<&String> = outlines
            .iter()
            .flat_map(|outline| &outline.operation.tags)
            .collect();
        Self {
            resources,
            most_mentions: roots()
                .flatten()
                .filter_map(|noun| mentions.get(noun))
                .copied()
                .max()
                .unwrap_or(0),
            mentions,
            largest: roots().map(|root| resources.size(root)).max().unwrap_or(0),
            tags: tags
                .into_iter()
                .map(|tag| abbreviated(one(&snake(tag))))
                .collect(),
        }
    }

    /// How central the resource at the end of `trail` is.
    fn standing(&self, trail: &[String]) -> f64 {
        let family = self.resources.family(trail);
        let of_root = self.weight(root(trail));
        let of_family = match family.len() {
            0 | 1 => of_root,
            length => of_root.sqrt() * self.weight(family) * if length > 2 { 0.7 } else { 1.0 },
        };
        let below = (family.len() + 1..=trail.len()).filter_map(|length| trail.get(..length));
        below
            .map(|part| 0.3 + 0.6 * self.weight(part))
            .product::<f64>()
            * of_family
    }

    fn weight(&self, trail: &[String]) -> f64 {
        let Some(noun) = trail.last() else {
            return 0.0;
        };
        if trail.first().is_some_and(|root| root == SEARCH) {
            return 1.0;
        }
        let mentions = self
            .mentions
            .get(noun)
            .or_else(|| self.mentions.get(&abbreviated(noun.clone())));
        let fame = share(mentions.copied().unwrap_or(0), self.most_mentions);
        let bulk = share(self.resources.size(trail), self.largest.min(60));
        let is_tag = self.tags.contains(&abbreviated(noun.clone()));
        let weight = 0.05 + 0.45 * fame + 0.35 * bulk + if is_tag { 0.15 } else { 0.0 };
        if EVERYDAY.has(noun) {
            weight + 0.5 * (1.0 - weight)
        } else {
            weight
        }
    }
}

/// The words and pairs of words in a field's name, each singular.
fn nouns_in(name: &str) -> Vec<String> {
    let words: Vec<String> = words(name)
        .iter()
        .map(|word| abbreviated(singular(word)))
        .collect();
    let runs = [1, 2, 3]
        .into_iter()
        .flat_map(|length| words.windows(length));
    runs.map(|run| run.join("_")).collect()
}

fn abbreviated(noun: String) -> String {
    let short = ABBREVIATIONS.iter().find(|(_, long)| *long == noun);
    short.map_or(noun, |(short, _)| (*short).to_owned())
}

/// `part` against `whole` on a logarithmic scale, from 0 to 1.
fn share(part: usize, whole: usize) -> f64 {
    ((part as f64).ln_1p() / (whole.max(1) as f64).ln_1p()).min(1.0)
}

/// Finding and reading come before making and changing, and those before removing.
fn shape(outline: &Outline<'_>) -> f64 {
    let deed = &outline.deed;
    let base = match (deed.verb.as_str(), outline.inferred.effect) {
        ("get" | "list" | "search", _) => 1.0,
        ("create" | "create_or_update" | "post" | "send", Effect::Create | Effect::Update) => 0.9,
        ("update" | "add", _) => 0.8,
        ("check", _) => 0.4,
        (_, Effect::Delete) => 0.45,
        _ => 0.65,
    };
    let is_qualified = deed.rest.iter().any(|word| !EVERYDAY.has(word));
    if is_qualified { 0.75 * base } else { base }
}

fn rarity(outline: &Outline<'_>) -> f64 {
    let operation = outline.operation;
    let nouns = outline
        .route
        .steps
        .iter()
        .map(|step| &step.noun)
        .chain(&outline.route.prefix)
        .chain(&outline.deed.rest);
    let is_administrative = nouns
        .flat_map(|noun| noun.split('_'))
        .any(|word| ADMINISTRATIVE.has(&singular(word)));
    let is_unreleased = outline
        .route
        .prefix
        .iter()
        .any(|part| part.contains("alpha") || part.contains("beta"));
    let summary = operation.summary.to_lowercase();
    let is_retired =
        operation.deprecated || summary.contains("deprecated") || summary.contains("legacy");
    let is_probe = matches!(
        operation.endpoint.method.as_str(),
        "HEAD" | "OPTIONS" | "TRACE"
    );
    [
        (is_administrative, 0.35),
        (is_unreleased, 0.3),
        (is_retired, 0.02),
        (is_probe, 0.3),
    ]
    .into_iter()
    .filter_map(|(applies, factor)| applies.then_some(factor))
    .product()
}
