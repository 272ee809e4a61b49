//! Names arguments in a model's vocabulary.
//!
//! A name depends on the API and the lock alone, so moving an operation never changes it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::surface::{ACTION, FIELDS, NESTED, Place, REPEAT_TOKEN, Wire};
use toolfold_runtime::tooling::sole_type;

use crate::api::{Api, Input, Operation};
use crate::infer::{self, Lexicon, Segment};

pub(super) const RESERVED: [&str; 4] = [ACTION, FIELDS, REPEAT_TOKEN, NESTED];
/// Leaves room for a qualifier within the 64 characters that hosts allow.
const MAX_CHARS: usize = 52;

/// Path parameters that say nothing without the resource that they identify.
static IDENTIFIERS: Lexicon =
    Lexicon::new("code gid guid id ids index key number pk sid slug uid uuid");
/// Names under which each resource may have a set of values all its own.
static CLASSIFIERS: Lexicon = Lexicon::new("category kind reason state status type");
/// Path segments that are not the name of a resource.
static CONNECTIVES: Lexicon = Lexicon::new(
    "add all api by create csv delete edit find get id info json list lookup remove search set show update view xml",
);

/// What the API as a whole means by its ambiguous names.
pub(super) struct Vocabulary<'a> {
    api: &'a Api,
    /// The nouns of all its paths, which few APIs need.
    resources: OnceLock<HashSet<String>>,
    /// For each classifier, the values with which it is most often used.
    usual_values: HashMap<&'a str, &'a [Value]>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn of(api: &'a Api) -> Self {
        let inputs = api.operations.iter().flat_map(|operation| &operation.inputs);
        let uses = inputs.filter_map(classifier).collect_vec();
        let counts = uses.iter().counts();
        // The last entry for a name stays: the commonest, and of several such the first in the API.
        let ranked = uses.iter().rev().sorted_by_cached_key(|it| counts[it]);
        Self { api, resources: OnceLock::new(), usual_values: ranked.copied().collect() }
    }

    /// A name for each of `inputs`. Locked names are handed out first, so none is displaced.
    pub(super) fn names(
        &self,
        operation: &Operation,
        inputs: &[&Input],
        locked: &BTreeMap<String, String>,
    ) -> Vec<String> {
        let mut namer = Namer::new(operation);
        let mut names: Vec<Option<String>> = (inputs.iter())
            .map(|input| locked.get(&input.wire.key()).filter(|name| namer.claim(name)).cloned())
            .collect();
        let mut unnamed: Vec<_> = (inputs.iter().zip(&mut names))
            .filter(|(_, name)| name.is_none())
            .map(|(input, name)| (&input.wire, self.wanted(operation, input), name))
            .collect();
        let is_xml = operation.body.as_ref().is_some_and(|body| !body.xml.is_empty());
        // The path goes first, since it names the same thing in every operation on it.
        unnamed.sort_by_cached_key(|(wire, wanted, _)| {
            // An XML document is `body`, even beside an element of that name.
            let is_renamed = if is_xml && wanted == "body" {
                wire.place != Place::WholeBody
            } else {
                wire.name != *wanted
            };
            (wire.place != Place::Path, is_renamed, wire.place != Place::Body, wire.key())
        });
        for (_, wanted, name) in &mut unnamed {
            **name = namer.claim(wanted).then(|| wanted.clone());
        }
        for (wire, wanted, name) in unnamed {
            name.get_or_insert_with(|| namer.instead_of(&wanted, wire));
        }
        names.into_iter().flatten().collect()
    }

    fn wanted(&self, operation: &Operation, input: &Input) -> String {
        let name = match spelled(&input.wire) {
            name if name == "q" && sole_type(&input.schema) != Some("boolean") => "query".into(),
            name => self.with_id_last(&input.wire, &name).unwrap_or(name),
        };
        let needs_its_resource = match input.wire.place {
            Place::Path => IDENTIFIERS.has(&name),
            _ => self.has_another_meaning(input),
        };
        match needs_its_resource.then(|| resource(operation, &input.wire)).flatten() {
            Some(resource) if !resource.ends_with(&name) => shortened(format!("{resource}_{name}")),
            Some(resource) => resource,
            None => name,
        }
    }

    /// `board_id` for `idBoard`, if the API has boards: `idExpiry` is no id.
    fn with_id_last(&self, wire: &Wire, name: &str) -> Option<String> {
        let thing = name.strip_prefix("id_").filter(|it| !it.contains('_') && *it != "token")?;
        let (noun, is_many) = (infer::singular(thing), infer::is_plural(thing));
        let resources = || self.api.operations.iter().flat_map(nouns).collect();
        let is_thing = || is_many || self.resources.get_or_init(resources).contains(&noun);
        (wire.name != name && wire.place != Place::Header && is_thing())
            .then(|| format!("{noun}_{}", if is_many { "ids" } else { "id" }))
    }

    fn has_another_meaning(&self, input: &Input) -> bool {
        classifier(input).is_some_and(|(name, values)| {
            let usual = self.usual_values.get(name).copied().unwrap_or(values);
            let usual: HashSet<&Value> = usual.iter().collect();
            !values.iter().any(|value| usual.contains(value))
        })
    }
}

fn classifier(input: &Input) -> Option<(&str, &[Value])> {
    let name = Some(input.wire.name.as_str()).filter(|name| CLASSIFIERS.has(name))?;
    let values = input.schema.get("enum")?.as_array()?;
    (values.len() > 1).then_some((name, values))
}

/// Hands out the names of one operation, each once.
pub(super) struct Namer<'a> {
    operation: &'a Operation,
    taken: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub(super) fn new(operation: &'a Operation) -> Self {
        Self { operation, taken: RESERVED.map(String::from).into() }
    }

    /// Takes `name` if it is free.
    pub(super) fn claim(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_owned())
    }

    /// The best free name for an input that cannot have `wanted`.
    pub(super) fn instead_of(&mut self, wanted: &str, wire: &Wire) -> String {
        let is_in_path = |input: &Input| {
            input.wire.place == Place::Path
                && [wanted, &spelled(wire)].contains(&&*spelled(&input.wire))
        };
        let renames = wire.place == Place::Body
            && matches!(&*self.operation.endpoint.method, "PUT" | "PATCH")
            && self.operation.inputs.iter().any(is_in_path);
        let qualifier = match (wanted, wire.place) {
            (FIELDS, Place::Query) => Some("include".to_owned()),
            _ if renames => Some("new".to_owned()),
            _ if wire.place == Place::Path || RESERVED.contains(&wanted) => {
                resource(self.operation, wire)
            }
            _ => None,
        };
        let place = infer::snake(wire.place.label());
        let words = qualifier.into_iter().chain([place]);
        let qualified = words.map(|word| shortened(format!("{word}_{wanted}")));
        let numbers = [2].into_iter().chain(self.taken.len()..);
        let numbered = numbers.map(|number| format!("{}_{number}", shortened(wanted.into())));
        qualified.chain(numbered).find(|name| self.claim(name)).unwrap_or_default()
    }
}

/// The API's own name in snake case, with its symbols put into words.
fn spelled(wire: &Wire) -> String {
    let snake = infer::snake(&wire.name);
    let is_moment = snake.contains("date") || snake.contains("time");
    let (less, more) = if is_moment { ("before", "after") } else { ("below", "above") };
    let name = match (wire.place, snake.as_str()) {
        (Place::WholeBody, _) => "body".into(),
        (Place::ExtraFields, _) => "extra_fields".into(),
        (Place::QueryString, _) => "query".into(),
        (_, "") => "value".into(),
        (Place::Header, name) => name.strip_prefix("x_").unwrap_or(name).into(),
        (_, name) if wire.name.ends_with('<') => format!("{name}_{less}"),
        (_, name) if wire.name.ends_with('>') => format!("{name}_{more}"),
        // An underscore sets a control such as `_count` apart from the fields of the data.
        (Place::Query, name) if wire.name.starts_with('_') => format!("_{name}"),
        (_, name) if wire.name.starts_with('+') => format!("plus_{name}"),
        (_, name) if wire.name.starts_with('-') => format!("minus_{name}"),
        (_, name) => name.into(),
    };
    shortened(name)
}

fn shortened(mut name: String) -> String {
    // Names are ASCII by now, so any byte is a boundary.
    name.truncate(MAX_CHARS);
    name
}

/// The thing that an input belongs to: the last noun of the path, or the last before the input.
fn resource(operation: &Operation, wire: &Wire) -> Option<String> {
    let segments = infer::segments(&operation.endpoint.path);
    let before = segments.iter().take_while(|segment| {
        wire.place != Place::Path || **segment != Segment::Parameter(&wire.name)
    });
    // The id in `/orders/createInvoice/{id}` cannot be that of the invoice.
    let is_made = |segment: &Segment<'_>| {
        segment.literal().is_some_and(|text| infer::snake(text).starts_with("create_"))
    };
    before.filter(|it| wire.place != Place::Path || !is_made(it)).filter_map(noun).last()
}

fn noun(segment: &Segment<'_>) -> Option<String> {
    let snake = infer::snake(segment.literal()?);
    let mut words: Vec<&str> = (snake.split('_').take_while(|word| *word != "by"))
        .skip_while(|word| CONNECTIVES.has(word))
        .collect();
    let is_version =
        |it: &str| it.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let last = words.pop().filter(|word| !is_version(word))?;
    let last = Some(infer::singular(last)).filter(|last| !last.is_empty())?;
    Some(shortened(words.last().map_or_else(|| last.clone(), |word| format!("{word}_{last}"))))
}

/// The nouns of a path, each in the singular.
pub(super) fn nouns(operation: &Operation) -> Vec<String> {
    infer::segments(&operation.endpoint.path).iter().filter_map(noun).collect()
}
