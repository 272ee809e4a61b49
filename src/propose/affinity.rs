//! How closely two families of resources belong together.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::outline::Survey;
use super::resources::root;
use super::vocabulary::{PRINCIPALS, abbreviated, nouns_in, split};

/// How many of a family's operations speak for it.
const SPOKESMEN: usize = 8;

type Family<'s> = &'s [String];

pub(super) struct Affinity<'s> {
    profiles: HashMap<Family<'s>, Profile<'s>>,
    /// How many families have each term.
    frequencies: HashMap<String, usize>,
    known: RefCell<HashMap<[Family<'s>; 2], f64>>,
}

#[derive(Default)]
struct Profile<'s> {
    tag: Option<&'s str>,
    operations: usize,
    names: HashSet<&'s str>,
    /// The nouns in those names of inputs and fields. Ordered, so that sums are repeatable.
    terms: BTreeSet<String>,
}

impl<'s> Affinity<'s> {
    pub fn of(survey: &'s Survey<'s>) -> Self {
        let mut profiles: HashMap<Family<'s>, Profile<'s>> = HashMap::new();
        for outline in &survey.outlines {
            let profile = profiles.entry(survey.resources.major(&outline.deed.trail)).or_default();
            let operation = outline.operation;
            profile.operations += 1;
            if profile.operations <= SPOKESMEN {
                profile.tag = profile.tag.or(operation.tags.first().map(String::as_str));
                let inputs = operation.inputs.iter().map(|input| &input.wire.name);
                profile.names.extend(inputs.chain(&operation.response.fields).map(String::as_str));
            }
        }
        let mut frequencies: HashMap<String, usize> = HashMap::new();
        for profile in profiles.values_mut() {
            profile.terms = profile.names.iter().flat_map(|name| nouns_in(name)).collect();
            for term in &profile.terms {
                *frequencies.entry(term.clone()).or_default() += 1;
            }
        }
        Self { profiles, frequencies, known: RefCell::default() }
    }

    /// The tag of the family's most important operation.
    pub fn tag(&self, family: Family<'_>) -> Option<&'s str> {
        self.profiles.get(family)?.tag
    }

    pub fn share_a_tag(&self, one: Family<'_>, other: Family<'_>) -> bool {
        self.tag(one).is_some() && self.tag(one) == self.tag(other)
    }

    /// Whether `family` takes or returns something named after `other`.
    pub fn refers(&self, family: Family<'_>, other: Family<'_>) -> bool {
        let noun = abbreviated(other.last().cloned().unwrap_or_default());
        self.profiles.get(family).is_some_and(|profile| profile.terms.contains(&noun))
    }

    /// Near 0 for strangers, and above 1 for the closest kin.
    pub fn between(&self, one: Family<'s>, other: Family<'s>) -> f64 {
        *self.known.borrow_mut().entry([one, other]).or_insert_with(|| self.measure(one, other))
    }

    fn measure(&self, one: Family<'_>, other: Family<'_>) -> f64 {
        let words = |family: Family<'_>| family.last().map(|noun| split(noun)).unwrap_or_default();
        let opens_alike = words(one)
            .first()
            .zip(words(other).first())
            .is_some_and(|(a, b)| a.starts_with(b) || b.starts_with(a));
        let signs = [
            (self.share_a_tag(one, other), 0.3),
            (self.refers(one, other), 0.12),
            (self.refers(other, one), 0.12),
            (opens_alike, 0.15),
            (root(one) == root(other), 0.1),
            // Everything refers to its owner, and is no closer to the directory for that.
            (PRINCIPALS.has_any(one) != PRINCIPALS.has_any(other), -0.2),
            (PRINCIPALS.has_any(one) && PRINCIPALS.has_any(other), 0.2),
        ];
        let kinship: f64 =
            signs.into_iter().filter_map(|(holds, weight)| holds.then_some(weight)).sum();
        kinship + self.similarity(one, other).unwrap_or(0.0)
    }

    /// The cosine of the two families' terms, rare terms counting for more.
    fn similarity(&self, one: Family<'_>, other: Family<'_>) -> Option<f64> {
        let (one, other) = (&self.profiles.get(one)?.terms, &self.profiles.get(other)?.terms);
        let weight = |term: &String| {
            let frequency = self.frequencies.get(term).copied().unwrap_or(1);
            ((self.profiles.len() + 1) as f64 / frequency as f64).ln()
        };
        let size = |terms: &BTreeSet<String>| terms.iter().map(weight).sum::<f64>();
        let shared: f64 = one.intersection(other).map(weight).sum();
        (shared > 0.0).then(|| shared / (size(one) * size(other)).sqrt())
    }
}
