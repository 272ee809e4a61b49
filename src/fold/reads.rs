//! Folds the read that a `lookup` or a `merge` names, and checks that it is served.

use std::collections::BTreeMap;

use serde_json::Value;
use toolfold_runtime::surface::{
    Argument, Binding, Effect, Endpoint, InputSource, Operation, Place, PriorRead, Surface, Wire,
    spelling,
};
use toolfold_runtime::tooling::template::variables;

use super::settings::names_input;
use crate::api::{Api, Input};
use crate::diagnostic::Diagnostic;
use crate::infer::{Lexicon, words};
use crate::map::{self, Map, Origin, Settings};

pub(super) const UNSERVED: &str = "unserved-read";
/// What starts a value of `with` that names an input of the call.
pub(crate) const OF_THE_CALL: &str = "$inputs.";
/// Inputs that may leave fields out of a reply, as do those whose names end in `fields`.
static NARROWING: Lexicon = Lexicon::new(
    "attributes columns exclude excludedattributes fieldmask include includes omit only \
     projection properties readmask select view",
);

/// `except` is the index of the argument that the read is for, which cannot be one of its inputs.
pub(super) fn fold(
    api: &Api,
    stated: &map::PriorRead,
    call: &Operation,
    except: Option<usize>,
    origin: &Origin,
    problems: &mut Vec<Diagnostic>,
) -> Option<PriorRead> {
    // One that the spec lacks is reported with those that are not served.
    let (read, operation) = (api.operation(&stated.operation)?, stated.operation.clone());
    let others = call.arguments.iter().enumerate().filter(|(index, _)| Some(*index) != except);
    let arguments: Vec<&Argument> = others.map(|(_, argument)| argument).collect();
    let mut with = BTreeMap::new();
    for input in &read.inputs {
        // A merge would wipe what its read does not return.
        let must_be_whole = except.is_none() && narrows_reply(input);
        let shared = counterpart(input, &operation, call, &arguments)
            .filter(|it| !must_be_whole || it.binding == Binding::Pin("*".into()))
            .map(|it| InputSource::Argument(it.name.clone()));
        let full = widest(input).filter(|_| must_be_whole).cloned().map(InputSource::Value);
        with.extend(full.or(shared).map(|source| (input.wire.key(), source)));
    }
    for (key, value) in &stated.with {
        let input = read.inputs.iter().find(|input| names_input(key, &input.wire));
        let message = match (input, source(value, &arguments)) {
            (Some(input), Some(source)) => {
                with.insert(input.wire.key(), source);
                continue;
            }
            (None, _) => format!("`{operation}` has no input `{key}`"),
            (_, None) => format!("{value} is no input of `{}`", call.endpoint),
        };
        let problem =
            Diagnostic::error("invalid-read", message).at(&origin.child("with").child(key));
        problems.push(problem.remedy("name inputs as the API does, as in `ref: $inputs.branch`"));
    }
    Some(PriorRead { operation, with })
}

fn source(value: &Value, arguments: &[&Argument]) -> Option<InputSource> {
    let Some(text) = value.as_str().filter(|it| it.starts_with('$')) else {
        return Some(InputSource::Value(value.clone()));
    };
    let key = text.strip_prefix(OF_THE_CALL)?;
    let by_api = arguments.iter().find(|it| names_input(key, &it.wire));
    let argument = by_api.or_else(|| arguments.iter().find(|it| it.name == key))?;
    Some(InputSource::Argument(argument.name.clone()))
}

pub(crate) fn narrows_reply(Input { wire, schema, .. }: &Input) -> bool {
    let name = words(wire.name.split('[').next().unwrap_or_default()).concat();
    // A switch such as `include_custom_fields` adds some.
    let lists_fields = name.ends_with("fields") && schema["type"] != "boolean";
    wire.place != Place::Path && (lists_fields || NARROWING.has(&name))
}

/// The value of its enum that asks for everything, such as `BOOK_VIEW_FULL`.
fn widest(input: &Input) -> Option<&Value> {
    let is_full = |text| words(text).pop().is_some_and(|last| last == "full");
    input.schema["enum"].as_array()?.iter().find(|it| it.as_str().is_some_and(is_full))
}

/// The argument of the call that an input of the read evidently stands for.
fn counterpart<'a>(
    input @ Input { wire, required, .. }: &Input,
    read: &Endpoint,
    call: &Operation,
    arguments: &[&'a Argument],
) -> Option<&'a Argument> {
    let find = |fits: &dyn Fn(&Argument) -> bool| arguments.iter().copied().find(|it| fits(it));
    if let Some(name) = same_in_path(wire, read, &call.endpoint) {
        return find(&|it| it.wire.place == Place::Path && it.wire.name == name);
    }
    let says_where = *required || words(&wire.name).pop().is_some_and(|last| last == "id");
    // A list's own page and filters are not those of the list that it looks a name up in.
    let is_of_a_write = call.effect != Effect::Read
        && !wire.name.to_lowercase().starts_with("if-")
        && !narrows_reply(input);
    let is_pinned = |it: &Argument| matches!(it.binding, Binding::Pin(_) | Binding::PinEnv(_));
    let is_named = |it: &Argument| spelling(&it.wire.name) == spelling(&wire.name);
    // A bare `id` is the call's own, and so says nothing of another path's things.
    let is_bare_id = spelling(&wire.name) == "id" && read.path != call.endpoint.path;
    let same =
        find(&|it| it.wire.key() == wire.key() && (says_where || is_of_a_write || is_pinned(it)));
    let moved =
        || find(&|it| says_where && is_named(it) && (*required || read.path != call.endpoint.path));
    same.or_else(moved).filter(|_| !is_bare_id)
}

/// The call's name for a parameter of the read's path, where both paths are alike up to it.
fn same_in_path<'a>(wire: &Wire, read: &Endpoint, call: &'a Endpoint) -> Option<&'a str> {
    let is_alike = |(theirs, ours): &(&str, &str)| {
        theirs == ours || theirs.starts_with('{') && ours.starts_with('{')
    };
    let segments = read.path.split('/').zip(call.path.split('/')).take_while(is_alike);
    let mut names = segments.flat_map(|(theirs, ours)| variables(theirs).zip(variables(ours)));
    names
        .find(|(theirs, _)| wire.place == Place::Path && *theirs == wire.name)
        .map(|(_, ours)| ours)
}

/// Reports each read that is excluded, gone or no read, or that lacks an input which it demands.
pub(super) fn check_served(api: &Api, map: &Map, surface: &Surface) -> Vec<Diagnostic> {
    let operations = || surface.actions().flat_map(|(_, action)| &action.operations);
    let served = |endpoint: &Endpoint| operations().find(|it| it.endpoint == *endpoint);
    let mut problems = Vec::new();
    for level in map.levels() {
        for (stated, origin) in level.settings().take(1).flat_map(Settings::prior_reads) {
            let endpoint = &stated.operation;
            let (rule, fault, remedy) = match served(endpoint) {
                None if api.has(endpoint) => (UNSERVED, "is not served".into(), "place it"),
                None => (UNSERVED, "is not in the spec".into(), "name another read"),
                Some(read) if read.effect != Effect::Read => {
                    ("invalid-read", "is no read".into(), "name a read")
                }
                Some(read) => {
                    let calls = level.reach(map).into_iter().filter_map(|it| served(&it.endpoint));
                    let mut reads = calls.flat_map(Operation::prior_reads);
                    let Some(key) = reads.find_map(|it| missing_input(it, read)) else { continue };
                    let fault = format!("needs `{key}`, which the call does not have");
                    ("invalid-read", fault, "give it under `with`")
                }
            };
            let problem =
                Diagnostic::error(rule, format!("`{endpoint}` is read first, but {fault}"));
            problems.push(problem.at(&origin).remedy(format!("{remedy}, or remove the setting")));
        }
    }
    problems
}

fn missing_input(made: &PriorRead, read: &Operation) -> Option<String> {
    let demanded = read.arguments.iter().filter(|it| it.is_demanded()).map(|it| it.wire.key());
    demanded.filter(|_| made.operation == read.endpoint).find(|key| !made.with.contains_key(key))
}
