//! The chance that an everyday call gives an optional input, or a field within one.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use serde_json::Value;
use toolfold_runtime::surface::Place;
use toolfold_runtime::tooling::english::written_words;
use toolfold_runtime::tooling::template;

use super::{Features, WEIGHTS, singular, snake, words};
use crate::api::{Api, Input, Operation};
use crate::text::prose::head;

/// How much of a description is read.
const OPENING_CHARACTERS: usize = 400;

/// Each value is compared with its siblings, so many thousands would take too long.
const MAX_SIBLINGS: usize = 1000;

/// Past this position, the order of a spec tells nothing more.
const FAR_DOWN: usize = 20;

/// The chance, from 0 to 1, that an everyday call gives each optional input, by `place:name`.
pub(crate) type Chances = IndexMap<String, f64>;

/// How the API as a whole uses the names of its inputs.
pub(crate) struct InputUsage {
    operations: usize,
    /// How many operations take each name, and how many of those require it.
    uses: HashMap<String, (usize, usize)>,
}

/// A value that a call may give, as far as it can be judged without its operation.
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub description: &'a str,
    /// The names of all the values beside it, its own included, in the order of the spec.
    pub siblings: &'a [&'a str],
    /// The fields that the spec's example of the body fills in, if this is within the body.
    pub example: Option<&'a BTreeSet<String>>,
}

impl InputUsage {
    pub(crate) fn of(api: &Api) -> Self {
        let mut uses: HashMap<&str, (usize, usize)> = HashMap::new();
        for input in api.operations.iter().flat_map(|operation| &operation.inputs) {
            let (taken, required) = uses.entry(&input.wire.name).or_default();
            *taken += 1;
            *required += usize::from(input.required && input.wire.place != Place::Path);
        }
        let uses = uses.into_iter().map(|(name, counts)| (name.to_owned(), counts)).collect();
        Self { operations: api.operations.len(), uses }
    }

    pub(crate) fn chances(&self, operation: &Operation) -> Chances {
        let chance = |features| 1.0 / (1.0 + (-WEIGHTS.arguments.score(&features)).exp());
        let inputs = self.features(operation).into_iter();
        inputs.map(|(input, features)| (input.wire.key(), chance(features))).collect()
    }

    pub(crate) fn features<'o>(&self, operation: &'o Operation) -> Vec<(&'o Input, Features)> {
        let Operation { inputs, summary, description, response, endpoint, .. } = operation;
        let is_in_body = |input: &Input| input.wire.place == Place::Body;
        let optional = || inputs.iter().filter(|input| !input.required);
        let prose = [summary, head(description, OPENING_CHARACTERS)].map(snake).join("_");
        let prose = format!("_{prose}_");
        let subject = singulars(&(template::fill(&endpoint.path, |_| "") + " " + summary));
        let requires_fields = inputs.iter().any(|input| input.required && is_in_body(input));
        let describe = |input: &'o Input| {
            let Input { wire, schema, description, .. } = input;
            let siblings = inputs.iter().filter(|other| other.wire.place == wire.place);
            let siblings: Vec<&str> = siblings.map(|other| other.wire.name.as_str()).collect();
            let example = is_in_body(input).then_some(&operation.example_fields);
            let field =
                Field { name: &wire.name, schema, description, siblings: &siblings, example };
            let (name, own) = (snake(&wire.name), singulars(&wire.name));
            let is_subject = |word: &String| word != "id" && subject.contains(word);
            let (taken, required) = self.uses.get(&*wire.name).copied().unwrap_or_default();
            let features = field.features().flags([
                ("header", matches!(wire.place, Place::Header | Place::Cookie)),
                ("whole body", wire.place == Place::WholeBody),
                ("extra fields", wire.place == Place::ExtraFields),
                ("query of a GET", wire.place == Place::Query && endpoint.method == "GET"),
                ("field of a POST", is_in_body(input) && endpoint.method == "POST"),
                ("field of a body that requires none", is_in_body(input) && !requires_fields),
                ("deprecated", input.deprecated),
                ("in the operation's prose", prose.contains(&format!("_{name}_"))),
                ("about the subject", own.iter().any(is_subject)),
                ("in the reply", response.fields.contains(&wire.name)),
                ("required elsewhere", required > 0),
                ("taken nearly everywhere", taken >= 20 && taken * 4 >= self.operations),
            ]);
            let counts = [("takers", taken), ("optional inputs", optional().count())];
            (input, features.counts(counts).words(&endpoint.method, own))
        };
        optional().take(MAX_SIBLINGS).map(describe).collect()
    }
}

impl Field<'_> {
    /// Orders the fields of one object, the most needed highest.
    pub(crate) fn score(&self) -> f64 {
        let is_comparable = self.siblings.len() <= MAX_SIBLINGS;
        if is_comparable { WEIGHTS.arguments.score(&self.features()) } else { 0.0 }
    }

    fn features(&self) -> Features {
        let Self { name, schema, description, siblings, example } = *self;
        let own = singulars(name);
        let said: Vec<&str> = written_words(head(description, OPENING_CHARACTERS)).collect();
        let says = |word: &str| said.iter().any(|said| said.eq_ignore_ascii_case(word));
        // Authors put first what matters most, unless a tool has sorted it.
        let is_sorted = siblings.is_sorted_by_key(|name| name.to_lowercase());
        let position = siblings.iter().position(|other| *other == name).unwrap_or(0);
        let is_left_out = example.is_some_and(|it| !it.is_empty() && !it.contains(name));
        let refines = |other: &&str| *other != name && name.starts_with(other);
        Features::default()
            .flags([
                ("any", true),
                ("boolean", schema["type"] == "boolean"),
                ("structure", schema.get("properties").is_some()),
                ("list", schema["type"] == "array"),
                ("enum", schema.get("enum").or(schema["items"].get("enum")).is_some()),
                ("has a default", schema.get("default").is_some()),
                ("not in the example", is_left_out),
                ("said to be required", says("required") || says("must")),
                ("said to be deprecated", says("deprecated")),
                ("refines a sibling", siblings.iter().any(refines)),
            ])
            .counts([
                ("position", if is_sorted { siblings.len() / 3 } else { position }.min(FAR_DOWN)),
                ("words in the name", own.len().max(1)),
            ])
            .words("name", [own.join("_")])
            .words("word", &own)
    }
}

fn singulars(text: &str) -> Vec<String> {
    words(text).iter().map(|word| singular(word)).collect()
}
