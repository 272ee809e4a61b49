//! What the index remembers of one operation.

use std::collections::HashMap;

use super::Hit;
use super::terms::{self, Forms, Term, Vocabulary};
use crate::surface::{Action, Argument, Effect, Operation, Place};

pub(super) struct Entry {
    pub hit: Hit,
    pub effect: Effect,
    pub deprecated: bool,
    /// How many variables its path has.
    pub variables: usize,
    /// Whether a read gives many things or one, where its naming tells.
    pub gives_many: Option<bool>,
    /// The fixed words of the path.
    pub path: Box<[Forms]>,
    /// Those of its last fixed segment: what the operation is about.
    pub subject: Box<[Forms]>,
    pub summary: Box<[Forms]>,
}

pub(super) struct Source<'a> {
    pub tool: Option<&'a str>,
    pub action: &'a Action,
    pub operation: &'a Operation,
}

/// One part of an operation's text.
struct Field {
    weight: f32,
    /// In words. A fixed guess lets an operation be weighed before the others are seen.
    usual_length: f32,
}

const PATH: Field = Field::new(2.0, 3.0);
const NAMES: Field = Field::new(1.0, 5.0);
const SUMMARY: Field = Field::new(2.0, 4.0);
const DESCRIPTION: Field = Field::new(0.7, 15.0);
const CONTEXT: Field = Field::new(0.3, 8.0);
const REQUIRED_ARGUMENTS: Field = Field::new(0.7, 3.0);
const ARGUMENTS: Field = Field::new(0.4, 12.0);
const ARGUMENT_PROSE: Field = Field::new(0.15, 40.0);

impl Field {
    /// BM25's `b`: how much less a word says in a longer text.
    const DILUTION: f32 = 0.5;

    const fn new(weight: f32, usual_length: f32) -> Self {
        Self { weight, usual_length }
    }

    fn share(&self, length: usize) -> f32 {
        let excess = length as f32 / self.usual_length - 1.0;
        self.weight / (1.0 + Self::DILUTION * excess)
    }
}

impl Source<'_> {
    /// The weighted frequency of each term, as BM25F sums it over fields.
    pub(super) fn frequencies(&self, vocabulary: &mut Vocabulary) -> HashMap<Term, f32> {
        let Self { action, operation, .. } = self;
        let names =
            [Some(action.name.as_str()), operation.case.as_deref(), operation.id.as_deref()];
        let context = [
            self.tool,
            Some(&action.area),
            Some(&action.summary),
            Some(&operation.endpoint.method),
        ];
        let arguments = || operation.arguments.iter().filter(|it| it.is_open());
        let required = arguments().filter(|it| it.required);
        let fields = [
            (PATH, fixed_segments(&operation.endpoint.path).join(" ")),
            (NAMES, join(names.into_iter().flatten())),
            (SUMMARY, self.summary().to_owned()),
            (DESCRIPTION, operation.description.clone()),
            (CONTEXT, join(context.into_iter().flatten())),
            (REQUIRED_ARGUMENTS, join(required.map(|it| it.name.as_str()))),
            (ARGUMENTS, join(arguments().flat_map(names_within))),
            (ARGUMENT_PROSE, join(arguments().map(|it| it.description.as_str()))),
        ];
        let mut frequencies = HashMap::new();
        for (field, text) in fields {
            let mut words = vocabulary.learn(&text);
            words.sort_unstable_by_key(|word| word.singular);
            words.dedup();
            for term in words.iter().flat_map(|word| [word.singular, word.stem]) {
                *frequencies.entry(term).or_default() += field.share(words.len());
            }
        }
        frequencies
    }

    pub(super) fn entry(&self, hit: Hit, vocabulary: &mut Vocabulary) -> Entry {
        let segments = fixed_segments(&self.operation.endpoint.path);
        Entry {
            hit,
            effect: self.operation.effect,
            deprecated: self.operation.deprecated,
            variables: self.operation.endpoint.path.matches('{').count(),
            gives_many: self.gives_many(&segments),
            path: vocabulary.learn(&segments.join(" ")).into(),
            subject: vocabulary.learn(segments.last().unwrap_or(&"")).into(),
            summary: vocabulary.learn(self.summary()).into(),
        }
    }

    fn summary(&self) -> &str {
        match self.operation.summary.as_str() {
            "" => self.operation.description.split(". ").next().unwrap_or_default(),
            summary => summary,
        }
    }

    fn gives_many(&self, segments: &[&str]) -> Option<bool> {
        if self.operation.effect != Effect::Read {
            return None;
        }
        let last = terms::words(segments.last().unwrap_or(&""));
        let opening = terms::words(self.summary()).into_iter().take(1);
        let says_list = |word: &str| matches!(word, "list" | "lists" | "search" | "searches");
        if opening.chain(last.first().cloned()).any(|word| says_list(&word)) {
            Some(true)
        } else if ends_in_variable(&self.operation.endpoint.path) {
            Some(false)
        } else {
            last.last().is_some_and(|word| terms::is_plural(word)).then_some(true)
        }
    }
}

fn ends_in_variable(path: &str) -> bool {
    let last = path.trim_end_matches('/').rsplit('/').next();
    last.is_some_and(|segment| segment.starts_with('{'))
}

fn join<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.collect::<Vec<_>>().join(" ")
}

/// The parts of a path that name something: no variables, versions or file types.
fn fixed_segments(path: &str) -> Vec<&str> {
    let is_version =
        |segment: &str| segment.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let fixed = path.split('{').map(|part| part.rsplit('}').next().unwrap_or(part));
    (fixed.flat_map(|part| part.split(['/', '.', ':'])))
        .filter(|segment| !matches!(*segment, "" | "api" | "apis" | "json") && !is_version(segment))
        .collect()
}

/// An argument's name, with the names of its values and, in a body, of its properties.
fn names_within(argument: &Argument) -> impl Iterator<Item = &str> {
    const MAX_NAMES: usize = 30;
    let schema = &argument.schema;
    let values = schema.get("enum").and_then(|it| it.as_array()).into_iter().flatten();
    let properties = (schema.get("properties").and_then(|it| it.as_object()))
        .filter(|_| argument.wire.place == Place::Body);
    let inner = (values.filter_map(|value| value.as_str()))
        .chain(properties.into_iter().flat_map(|it| it.keys().map(String::as_str)));
    std::iter::once(argument.name.as_str()).chain(inner.take(MAX_NAMES))
}
