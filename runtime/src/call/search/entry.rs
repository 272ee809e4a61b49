//! What the index remembers of one operation.

use std::collections::HashMap;
use std::slice;

use serde_json::Value;

use super::lexicon::SOUGHT;
use super::terms::{self, Forms, Term, Vocabulary};
use crate::common::english::is_plural;
use crate::common::json::branches;
use crate::common::template::{self, Piece};
use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Effect, Operation};

/// One operation of one action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hit {
    /// Counted in the order in which actions were added.
    pub action: usize,
    pub operation: usize,
    /// Whether it is a delete that the words do not ask for, which must not come first.
    pub is_unasked: bool,
}

pub(super) struct Entry {
    pub hit: Hit,
    pub effect: Effect,
    /// Whether its method is `DELETE`. Other deletes may be worded as any write is.
    pub removes: bool,
    pub deprecated: bool,
    /// Whether the listing shows or names it, as it does what is asked for most.
    pub is_listed: bool,
    /// How many of its arguments are in the path, and how many elsewhere.
    pub variables: usize,
    pub options: usize,
    /// Whether it takes a text to look for.
    pub is_search: bool,
    /// Whether its path ends in an identifier.
    pub is_item: bool,
    /// Whether it concerns many things or one, where its naming tells.
    pub is_many: Option<bool>,
    /// The words of the path's last fixed segment: what the operation is about.
    pub subject: Box<[Forms]>,
    /// Those of the segments before it.
    pub parents: Box<[Forms]>,
    pub summary: Box<[Forms]>,
    pub name: Box<[Forms]>,
    /// What the API's makers call it, or else its name again.
    pub id: Box<[Forms]>,
    pub keywords: Box<[Box<[Forms]>]>,
}

pub(super) struct Source<'a> {
    pub tool: Option<&'a str>,
    pub action: &'a Action,
    pub operation: &'a Operation,
    pub schemas: &'a Schemas,
}

/// One part of an operation's text.
struct Field {
    weight: f32,
    /// In words. A fixed guess lets an operation be weighed before the others are seen.
    usual_length: f32,
}

const PATH: Field = Field::new(2.0, 3.0);
const NAMES: Field = Field::new(2.0, 5.0);
const SUMMARY: Field = Field::new(1.0, 4.0);
const KEYWORDS: Field = Field::new(2.0, 8.0);
const DESCRIPTION: Field = Field::new(0.8, 15.0);
const CONTEXT: Field = Field::new(0.2, 8.0);
const ARGUMENTS: Field = Field::new(0.5, 12.0);
const VALUES: Field = Field::new(0.5, 12.0);
const PROPERTIES: Field = Field::new(0.25, 20.0);
const ARGUMENT_PROSE: Field = Field::new(0.3, 40.0);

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
        let context = [self.tool, Some(&action.area), Some(&operation.endpoint.method)];
        let arguments = || operation.arguments.iter().filter(|it| it.is_open());
        let mut within = Within::default();
        arguments().for_each(|it| within.gather(self.schemas, &it.schema, Within::DEPTH));
        let fields = [
            (PATH, fixed_segments(&operation.endpoint.path).join(" ")),
            (NAMES, join(names.into_iter().flatten())),
            (SUMMARY, self.summary().to_owned()),
            (KEYWORDS, action.keywords.join(" ")),
            (DESCRIPTION, format!("{} {}", action.summary, operation.description)),
            (CONTEXT, join(context.into_iter().flatten())),
            (ARGUMENTS, join(arguments().map(|it| it.name.as_str()))),
            (VALUES, within.values.join(" ")),
            (PROPERTIES, within.properties.join(" ")),
            (ARGUMENT_PROSE, join(arguments().map(|it| it.description.as_str()))),
        ];
        let mut frequencies = HashMap::new();
        for (field, text) in fields {
            let mut words = vocabulary.learn(&text);
            words.sort_unstable_by_key(|word| word.singular);
            words.dedup_by_key(|word| word.singular);
            for term in words.iter().flat_map(|word| [word.singular, word.stem]) {
                *frequencies.entry(term).or_default() += field.share(words.len());
            }
        }
        frequencies
    }

    pub(super) fn entry(&self, hit: Hit, vocabulary: &mut Vocabulary) -> Entry {
        let Self { action, operation, .. } = self;
        let mut parents = fixed_segments(&operation.endpoint.path);
        let subject = parents.pop().unwrap_or_default();
        let variables = template::variables(&operation.endpoint.path).count();
        let id = operation.id.as_ref().unwrap_or(&action.name);
        let prose = terms::words(&format!("{} {id} {}", action.name, self.summary()));
        Entry {
            hit,
            effect: operation.effect,
            removes: operation.endpoint.method == "DELETE",
            deprecated: operation.deprecated,
            is_listed: self.tool.is_some() || action.named,
            variables,
            options: operation.arguments.len().saturating_sub(variables),
            is_search: operation.arguments.iter().any(|it| SOUGHT.has(&it.name)),
            is_item: ends_in_variable(&operation.endpoint.path),
            is_many: self.is_many(subject),
            subject: vocabulary.learn(&set_apart(subject, &prose)).into(),
            parents: vocabulary.learn(&set_apart(&parents.join(" "), &prose)).into(),
            summary: vocabulary.learn(self.summary()).into(),
            name: vocabulary.learn(&action.name).into(),
            id: vocabulary.learn(id).into(),
            keywords: action.keywords.iter().map(|it| vocabulary.learn(it).into()).collect(),
        }
    }

    fn summary(&self) -> &str {
        match self.operation.summary.as_str() {
            "" => self.operation.description.split(". ").next().unwrap_or_default(),
            summary => summary,
        }
    }

    fn is_many(&self, subject: &str) -> Option<bool> {
        let last = terms::words(subject);
        let opening = terms::words(self.summary()).into_iter().take(1);
        let says_list = |word: &str| matches!(word, "list" | "lists" | "search" | "searches");
        let is_bulk = last.iter().any(|word| matches!(&**word, "all" | "bulk" | "batch"));
        if is_bulk || opening.chain(last.first().cloned()).any(|word| says_list(&word)) {
            Some(true)
        } else if self.operation.effect == Effect::Create {
            None
        } else if ends_in_variable(&self.operation.endpoint.path) {
            Some(false)
        } else {
            last.last().is_some_and(|word| is_plural(word)).then_some(true)
        }
    }
}

fn ends_in_variable(path: &str) -> bool {
    let last = path.trim_end_matches('/').rsplit('/').next();
    last.is_some_and(|segment| segment.starts_with('{'))
}

/// Splits what a path runs together, such as `pricerules`, where the prose has it in words.
fn set_apart(path: &str, prose: &[String]) -> String {
    let parts_of = |word: &str| {
        (2..=4).flat_map(|length| prose.windows(length)).find(|parts| {
            let rest = parts.iter().try_fold(word, |rest, part| rest.strip_prefix(part.as_str()));
            matches!(rest, Some("" | "s" | "es"))
        })
    };
    let words = terms::words(path);
    join(words.iter().flat_map(|it| parts_of(it).unwrap_or(slice::from_ref(it))).map(|it| &**it))
}

fn join<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.collect::<Vec<_>>().join(" ")
}

/// The parts of a path that name something: no variables, versions or file types.
fn fixed_segments(path: &str) -> Vec<&str> {
    let is_version =
        |segment: &str| segment.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let fixed =
        template::pieces(path).map(|piece| if let Piece::Literal(it) = piece { it } else { "" });
    (fixed.flat_map(|part| part.split(['/', '.', ':'])))
        .filter(|segment| !matches!(*segment, "" | "api" | "apis" | "json") && !is_version(segment))
        .collect()
}

/// The names inside an operation's arguments.
#[derive(Default)]
struct Within<'a> {
    values: Vec<&'a str>,
    properties: Vec<&'a str>,
    visited: usize,
}

impl<'a> Within<'a> {
    /// A reference, a list and a union each take one step of it, and a property three.
    const DEPTH: usize = 4;
    const MOST_SCHEMAS: usize = 400;
    /// A longer enum is a table of codes.
    const MOST_VALUES: usize = 60;

    fn gather(&mut self, schemas: &'a Schemas, schema: &'a Value, depth: usize) {
        self.visited += 1;
        let values = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
        self.values.extend(values.filter_map(Value::as_str).take(Self::MOST_VALUES));
        if depth == 0 || self.visited > Self::MOST_SCHEMAS {
            return;
        }
        let definition = schemas.referent(schema);
        for inner in definition.into_iter().chain(schema.get("items")).chain(branches(schema)) {
            self.gather(schemas, inner, depth - 1);
        }
        for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
            self.properties.push(name);
            self.gather(schemas, inner, depth.saturating_sub(3));
        }
    }
}
