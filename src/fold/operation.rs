//! Folds one operation: its arguments, credentials, effect and rules.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, izip};
use serde_json::Value;
use toolfold_runtime::surface::{
    Argument, Binding, Effect, KeySlot, Operation, Place, Repeats, ResultRules,
};

use super::binding::{self, Binder};
use super::draft::Draft;
use super::repeats::{Write, is_idempotency_key, successful_redirects};
use super::settings::{is_nested, names_input};
use super::{conversions, merge, schema};
use crate::api::{self, Input};
use crate::diagnostic::Diagnostic;
use crate::map::{Layers, Locked};
use crate::text::prose;

const SUMMARY_CHARS: usize = 120;
const DESCRIPTION_CHARS: usize = 400;
const ARGUMENT_CHARS: usize = 300;

/// An operation, with what the listing and the lock need to know of it.
pub(super) struct FoldedOperation<'a> {
    pub source: &'a api::Operation,
    pub operation: Operation,
    /// One for each argument.
    pub visibilities: Vec<Visibility>,
    pub locked: Locked,
    pub problems: Vec<Diagnostic>,
}

/// What the map and the spec say that bears on listing an argument.
#[derive(Clone, Copy, Default)]
pub(super) struct Visibility {
    pub listed: Option<bool>,
    /// Whether it is among the operation's `listed` inputs, if the map names those.
    pub is_chosen: Option<bool>,
    /// Whether the description is the user's, and so is shown whole.
    pub is_described: bool,
    pub is_deprecated: bool,
}

pub fn fold<'a>(draft: &Draft, source: &'a api::Operation, layers: Layers) -> FoldedOperation<'a> {
    let locked = draft.lock.operations.get(&source.endpoint).cloned();
    let mut locked = locked.unwrap_or_else(|| inferred(draft, source));
    let effect = layers.find(|set| set.effect).unwrap_or(locked.effect);
    let write = (effect != Effect::Read).then(|| Write::of(source));
    let repeats = write.as_ref().map(|write| repeats(write, layers, effect, &locked));
    let mut repeats = repeats.unwrap_or_default();
    // A map or a lock that speaks of an input overrules the guess that it is no argument.
    let is_unclaimed = |Input { wire, .. }: &Input| {
        layers.of_input(wire).is_empty() && !locked.arguments.contains_key(&wire.key())
    };
    let (supplied, inputs): (Vec<&Input>, Vec<&Input>) = (source.inputs.iter())
        .filter(|input| !fills(repeats.idempotency_key.as_ref(), input))
        .filter(|input| !(effect == Effect::Read && is_for_writes(input) && is_unclaimed(input)))
        .partition(|it| draft.credentials.supplier(source, it).is_some() && is_unclaimed(it));

    let names = draft.vocabulary.names(source, &inputs, &locked.arguments);
    let mut arguments =
        inputs.iter().zip(&names).map(|(it, name)| argument(it, name)).collect_vec();
    let settings: Vec<_> = inputs.iter().map(|input| layers.of_input(&input.wire)).collect();
    let by = layers.action.and_then(|action| action.by.as_deref());
    let mut problems = binding::rename(source, &mut arguments, &settings, by);
    for (argument, settings, name) in izip!(&mut arguments, &settings, &names) {
        let deciding = layers.deciding(&argument.wire, name);
        Binder { source, definitions: &draft.api.schemas, argument, problems: &mut problems }
            .apply(settings, &deciding);
    }
    if let (Some(unless), Some(write)) = (&mut repeats.unless, &write) {
        let cumulative = inputs.iter().zip(&arguments).filter(|(it, _)| write.accumulates(it));
        unless.extend(cumulative.map(|(_, argument)| argument.name.clone()));
    }
    let chosen = layers.find(|set| set.listed.as_ref());
    // What a merge makes optional is still what most calls are about.
    let is_merged = layers.find(|set| set.merge.as_ref()).is_some();
    let visibilities = (inputs.iter().zip(&settings))
        .map(|(input, settings)| Visibility {
            listed: (settings.iter().find_map(|set| set.listed))
                .or((is_merged && input.required).then_some(true)),
            is_chosen: chosen.map(|keys| keys.iter().any(|key| names_input(key, &input.wire))),
            is_described: settings.iter().any(|set| set.description.is_some()),
            is_deprecated: is_deprecated(input),
        })
        .collect();

    let operation = Operation {
        id: source.id.as_deref().map(prose::line),
        summary: source.summary.sentences(SUMMARY_CHARS),
        description: source.description.sentences(DESCRIPTION_CHARS),
        deprecated: source.deprecated,
        server: source.server.clone().filter(|_| !draft.has_base_url),
        security: draft.credentials.security(source, &supplied),
        guards: if arguments.iter().any(may_hold_names) { layers.guards() } else { Vec::new() },
        arguments,
        body: source.body.clone(),
        accept: accept(&source.response.media_types),
        repeats,
        result: result_rules(source, layers, effect),
        ..Operation::new(source.endpoint.clone(), effect)
    };
    locked.id.clone_from(&source.id);
    // An input that cannot be read just now keeps its name.
    locked.arguments.retain(|_, _| draft.api.has_gaps);
    locked.arguments.extend(inputs.iter().map(|input| input.wire.key()).zip(names));
    locked.confined.retain(|_| draft.api.has_gaps);
    let guarded = operation.guards.iter().filter(|it| is_nested(draft.api, &it.name, source));
    locked.confined.extend(guarded.map(|guard| guard.name.clone()));
    let mut folded = FoldedOperation { source, operation, visibilities, locked, problems };
    conversions::add(draft.api, layers, &mut folded);
    merge::add(draft.api, layers, &mut folded);
    folded
}

/// Whether a call can give it something that has a name of its own, or it has one at its end.
pub(crate) fn may_hold_names(argument: &Argument) -> bool {
    let Argument { wire, schema, .. } = argument;
    argument.is_open()
        && (wire.name.is_empty() || wire.name.contains(['[', '.']) || !schema::is_plain(schema))
}

fn inferred(draft: &Draft<'_>, source: &api::Operation) -> Locked {
    let effect = draft.inferred_effect(source);
    Locked { id: None, alias: None, effect, arguments: BTreeMap::new(), confined: BTreeSet::new() }
}

fn repeats(write: &Write, layers: Layers, effect: Effect, locked: &Locked) -> Repeats {
    let stated = layers.find(|set| set.convergent);
    let convergent = stated.unwrap_or_else(|| write.converges(effect));
    // What a lock has as an argument stays one, unless a map has since made a read a write.
    let is_argument = |Input { wire, .. }: &Input| {
        locked.effect != Effect::Read && locked.arguments.contains_key(&wire.key())
    };
    let declared = || {
        let mut keys = write.operation.inputs.iter().filter(|it| is_idempotency_key(it));
        let wire = &keys.find(|it| !is_argument(it))?.wire;
        let slot = KeySlot { place: wire.place, name: wire.name.clone() };
        layers.of_input(wire).is_empty().then_some(slot)
    };
    Repeats {
        convergent,
        unless: (convergent && stated.is_none()).then(Vec::new),
        may_be_question: !convergent && write.may_be_question(),
        idempotency_key: layers.find(|set| set.idempotency_key.clone()).or_else(declared),
        key_window: layers.find(|set| set.key_window),
        done_window: layers.find(|set| set.done_window),
        unknown_window: layers.find(|set| set.unknown_window),
    }
}

/// Some specs declare the header of an idempotency key everywhere. In a query it may be a filter.
fn is_for_writes(input: &Input) -> bool {
    input.wire.place == Place::Header && !input.required && is_idempotency_key(input)
}

fn fills(slot: Option<&KeySlot>, input: &Input) -> bool {
    slot.is_some_and(|slot| {
        slot.place == input.wire.place && slot.name.eq_ignore_ascii_case(&input.wire.name)
    })
}

fn result_rules(source: &api::Operation, layers: Layers, effect: Effect) -> ResultRules {
    ResultRules {
        expression: layers.action.and_then(|action| action.result.clone()),
        fields: layers.find(|set| set.fields.clone()).unwrap_or_default(),
        decode: layers.find(|set| set.decode.clone()).unwrap_or_default(),
        max_bytes: layers.find(|set| set.max_bytes),
        paging: layers.find(|set| set.paging.clone()),
        failure: layers.find(|set| set.failure.clone()),
        redirects: if effect == Effect::Read { Vec::new() } else { successful_redirects(source) },
        headers: source.response.headers.clone(),
        xml_lists: source.response.xml_lists.clone(),
    }
}

fn argument(input: &Input, name: &str) -> Argument {
    let mut schema = schema::tidied(&input.schema);
    let own = schema.as_object_mut().and_then(|keywords| keywords.shift_remove("description"));
    let mut description = input.description.sentences(ARGUMENT_CHARS);
    if let (true, Some(Value::String(own))) = (description.is_empty(), own) {
        description = own;
    }
    let (name, wire) = (name.to_owned(), input.wire.clone());
    let binding = only_value(input).map_or(Binding::Open, Binding::Default);
    Argument { name, wire, required: input.required, description, schema, id_schema: None, binding }
}

fn is_deprecated(input: &Input) -> bool {
    let first_word =
        input.description.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    input.deprecated || first_word.is_some_and(|word| word.eq_ignore_ascii_case("deprecated"))
}

/// The value of a required parameter that can have no other, such as an API's version.
fn only_value(input: &Input) -> Option<Value> {
    let value = match input.schema.get("enum").and_then(Value::as_array) {
        Some(values) if values.len() == 1 => values.first(),
        _ => input.schema.get("const"),
    };
    let is_parameter = matches!(input.wire.place, Place::Query | Place::Header);
    value.filter(|value| is_parameter && input.required && value.is_string()).cloned()
}

/// JSON if it is on offer, else whatever is.
fn accept(offered: &[String]) -> Option<String> {
    let named =
        || offered.iter().filter(|it| !it.starts_with('*') && !it.contains(char::is_control));
    let json = (named().find(|kind| *kind == "application/json"))
        .or_else(|| named().find(|kind| kind.contains("json")));
    Some(json.cloned().unwrap_or_else(|| named().join(", "))).filter(|accept| !accept.is_empty())
}
