//! Finds the inputs by which a call can still name what a pin or a hide was meant to keep from it.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::surface::{Argument, Endpoint, Place, Surface, Wire, spelling};
use toolfold_runtime::tooling::sole_type;

use crate::diagnostic::Diagnostic;
use crate::fold;
use crate::infer::Segment::{Literal, Parameter};
use crate::infer::{self, Lexicon, Segment};
use crate::map::{ArgumentSettings, Layers, Map};
use crate::text::prose;

const MAX_NAMED: usize = 3;
/// Words that say how a thing is identified, and not which thing it is.
static IDENTIFIERS: Lexicon =
    Lexicon::new("code gid guid handle id identifier key login name number path sid slug uid uuid");

/// The calls that get round one setting by one name.
struct Bypass<'a> {
    setting: &'a ArgumentSettings,
    is_same_name: bool,
    endpoints: Vec<&'a Endpoint>,
}

pub(super) fn check(surface: &Surface, map: &Map) -> Vec<Diagnostic> {
    let operations: HashMap<_, _> = (surface.actions().flat_map(|(_, action)| &action.operations))
        .filter(|operation| !operation.endpoint.is_job())
        .map(|operation| (&operation.endpoint, operation))
        .collect();
    let served = operations.keys().copied().chain(&surface.service.unserved);
    let paths: Vec<_> = served.map(|endpoint| infer::segments(&endpoint.path)).collect();
    let mut entities = HashMap::new();
    let mut bypasses: IndexMap<(&str, String), Bypass> = IndexMap::new();
    for (placement, layers) in Layers::of_placements(map).filter(|(it, _)| it.step.is_none()) {
        let Some(operation) = operations.get(&placement.endpoint) else { continue };
        let bindings = layers.arguments().filter(|(_, set)| set.binds()).unique_by(|(key, _)| *key);
        for (key, setting) in bindings.filter(|(_, set)| set.withholds()) {
            let (place, name) = fold::split(key);
            let entity = entities.entry(name).or_insert_with(|| Entity::new(name, &paths));
            let inputs = operation.arguments.iter().flat_map(|it| undecided(it, &layers, surface));
            for input in inputs.filter(|input| entity.is_named_by(input)) {
                let is_same_name = spelling(input.name) == spelling(name);
                // A key that has its place says that the name means something else in others.
                if is_same_name && place.is_some_and(|it| it != Place::Body || input.place != it) {
                    continue;
                }
                let bypass = Bypass { setting, is_same_name, endpoints: Vec::new() };
                let bypass = bypasses.entry((name, input.path)).or_insert(bypass);
                bypass.endpoints.push(&operation.endpoint);
            }
        }
    }
    bypasses.into_iter().map(|((name, path), bypass)| bypass.finding(name, &path)).collect()
}

impl Bypass<'_> {
    fn finding(mut self, name: &str, path: &str) -> Diagnostic {
        self.endpoints.dedup();
        let calls = prose::either(prose::first_few(&self.endpoints, MAX_NAMED));
        let state = self.setting.restraint();
        let message = format!("`{name}` is {state}, but a call of {calls} can still give `{path}`");
        let (rule, remedy) = if self.is_same_name {
            ("nested-namesake", format!("write the key as `{name}`, which holds at any depth"))
        } else {
            let remedy = "give that name a `pin`, `hide` or `enum` too, or exclude the operations; \
                          `hide: false` says that it may stay open";
            ("other-name", remedy.into())
        };
        Diagnostic::warning(rule, message).at(&self.setting.origin).remedy(remedy)
    }
}

/// An argument, or a property inside one.
struct Input<'a> {
    name: &'a str,
    /// How a finding shows it.
    path: String,
    place: Place,
    schema: &'a Value,
    description: &'a str,
}

/// What a call can give through `argument`, and the map has not decided on.
fn undecided<'a>(argument: &'a Argument, layers: &Layers, surface: &'a Surface) -> Vec<Input<'a>> {
    let Argument { name, wire, schema, description, .. } = argument;
    if !argument.is_open() {
        return Vec::new();
    }
    let is_open = |wire: &Wire, name: &str| {
        !layers.deciding(wire, name).iter().any(|set| set.confines() || set.hide.is_some())
    };
    let is_body = matches!(wire.place, Place::WholeBody | Place::ExtraFields);
    let place = if is_body { Place::Body } else { wire.place };
    let own = Input { name: &wire.name, path: wire.name.clone(), place, schema, description };
    let inner = fold::properties_within(name, schema, &surface.definitions);
    let inner = inner.into_iter().unique_by(|it| it.name);
    // No key names this place, so only bare ones count.
    let nested =
        |name: &str| Wire { place: Place::QueryString, name: name.into(), ..Wire::default() };
    let inner = inner.filter(|it| is_open(&nested(it.name), "")).map(|it| {
        let description = it.schema["description"].as_str().unwrap_or_default();
        Input { name: it.name, path: it.path, place, schema: it.schema, description }
    });
    is_open(wire, name).then_some(own).into_iter().chain(inner).collect()
}

/// The thing that a pinned or hidden input identifies.
struct Entity {
    name: String,
    noun: Vec<String>,
    /// The nouns of the path parameters that stand where it does.
    synonyms: BTreeSet<String>,
}

impl Entity {
    fn new(name: &str, paths: &[Vec<Segment>]) -> Self {
        let pairs = || paths.iter().flat_map(|path| path.iter().tuple_windows());
        let (mut collections, mut scoped) = (BTreeSet::new(), BTreeSet::new());
        for pair in pairs() {
            match pair {
                (Literal(collection), Parameter(it)) if spelling(it) == spelling(name) => {
                    collections.insert(collection);
                }
                // In `/repos/{owner}/{repo}` it does not name the repository, but what holds some.
                (Parameter(it), Parameter(held)) if spelling(it) == spelling(name) => {
                    scoped.insert(noun(held));
                }
                _ => {}
            }
        }
        let synonyms = pairs().filter_map(|pair| match pair {
            (Literal(it), Parameter(other)) if collections.contains(it) => {
                (!scoped.contains(&noun(other))).then_some(other)
            }
            (Parameter(other), Literal(it) | Parameter(it)) => {
                scoped.contains(&noun(it)).then_some(other)
            }
            _ => None,
        });
        let synonyms = synonyms.map(|it| noun(it).concat()).filter(|it| !it.is_empty());
        Self { name: spelling(name), synonyms: synonyms.collect(), noun: noun(name) }
    }

    fn is_named_by(&self, input: &Input) -> bool {
        if spelling(input.name) == self.name {
            return true;
        }
        let (theirs, opening) = (noun(input.name), noun(prose::head(input.description, 60)));
        // As in "owner of the repository" and "The name of the owner."
        let mut opening =
            opening.split(|it| ["the", "a", "of", "to"].contains(&&**it) || IDENTIFIERS.has(it));
        let is_described = opening.find(|words| !words.is_empty()) == Some(&self.noun);
        // `org` is short for `organization`.
        let is_synonym = |it: &String| match &theirs[..] {
            [word] if it.len() == 3 && word.len() > 7 => word.starts_with(it),
            words => words.concat() == *it,
        };
        sole_type(input.schema) != Some("boolean")
            && (!self.noun.is_empty() && (theirs.ends_with(&self.noun) || is_described)
                || self.synonyms.iter().any(is_synonym))
    }
}

/// The words of a name in the singular, without those at its ends that only say that it is one.
fn noun(name: &str) -> Vec<String> {
    let snake = infer::snake(name);
    let words = snake.split('_').filter(|it| !it.is_empty()).map(infer::singular);
    let mut words: Vec<String> = words.skip_while(|it| it == "id").collect();
    while words.pop_if(|last| IDENTIFIERS.has(last)).is_some() {}
    words
}
