//! From the arguments of a call to those of a request: understood, checked and completed.

mod bindings;
mod blanks;
mod escapes;
mod extras;
mod guards;
pub(crate) mod lookup;
pub(crate) mod merge;
mod misspelt;
mod names;
mod operators;
mod repair;
pub(crate) mod signature;

use serde_json::{Map, Value};

pub(crate) use bindings::{bind, pinned_from_environment, variable};
use blanks::Blanks;
pub(crate) use blanks::narrows;
pub(crate) use escapes::decode_escapes;

use crate::common::json::{sole_type, types};
use crate::common::words::{clip, listed, quoted};
use crate::model::call::Arguments;
use crate::model::catalog::{Entry, Extras, Target};
use crate::model::failure::IS_CORRECTED;
use crate::model::surface::{Argument, Body, Operation, Place};
use crate::model::validation::Flaw;
use crate::request::{body_for, restore_spellings, spellings};
use crate::{Effect, Failure};

/// The room for the list of problems in a message, which leaves some for the corrected call.
const PROBLEMS_ROOM: usize = 1300;

/// The arguments of a valid call, freed of its host's habits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checked {
    pub given: Arguments,
    pub extras: Extras,
    /// Names the blanks that an update or a delete goes without.
    pub not_sent: Option<String>,
}

/// Who wrote a call's values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// A model, whose slips and whose host's habits are seen through.
    Caller,
    /// A job, a hook or the server, which may have copied them from a reply.
    Program,
}

/// How the arguments of one call are read, and what has been found wrong with them.
struct Review<'a> {
    target: Target<'a>,
    author: Author,
    /// Whether a null inside an object is no filler, but removes a member from what is merged.
    null_removes: bool,
    /// Whether the caller may learn of an action.
    may_see: &'a dyn Fn(&Entry) -> bool,
    problems: Vec<String>,
}

/// Validates a call, reporting all its problems at once. Its messages name only the actions that
/// the caller `may_see`.
pub(crate) fn check(
    target: &Target,
    mut given: Arguments,
    author: Author,
    may_see: &dyn Fn(&Entry) -> bool,
) -> Result<Checked, Failure> {
    let (blanks, spellings) = (Blanks::of(target, &given), spellings(&given));
    let (extras, mut uncorrectable) = extras::take(target, &mut given);
    // What a null would take away may hold something that the map guards.
    let Operation { merge, effect, guards, .. } = target.operation;
    let may_remove = merge.is_some() && *effect == Effect::Update && guards.is_empty();
    let null_removes = may_remove && author == Author::Caller && !blanks.is_filled;
    let mut review =
        Review { target: *target, author, null_removes, may_see, problems: Vec::new() };
    let (arguments, mut problems) = review.run(given);
    let not_sent = blanks.judge(target, &arguments).unwrap_or_else(|problem| {
        uncorrectable.push(problem);
        None
    });
    problems.extend(uncorrectable.clone());
    if problems.is_empty() {
        return Ok(Checked { given: arguments, extras, not_sent });
    }
    let (mut corrected, remaining) = review.run(arguments);
    if remaining.is_empty() && uncorrectable.is_empty() {
        restore_spellings(&mut corrected, &spellings);
        let failure = Failure::invalid(summary(&problems) + IS_CORRECTED);
        return Err(failure.with_next(target.call(corrected, &extras)));
    }
    let summary = summary(&problems);
    let advice = signature::advice(target, PROBLEMS_ROOM.saturating_sub(summary.len()).max(260));
    Err(Failure::invalid(summary + &advice))
}

impl Review<'_> {
    /// The arguments with every evident correction made, and the problems of the call as given.
    fn run(&mut self, given: Arguments) -> (Arguments, Vec<String>) {
        let (operation, mut arguments) = (self.target.operation, Map::new());
        let (named, unmatched) = names::sort(self, given);
        for (argument, value) in named {
            let checked = repair::check_value(self, argument, value);
            arguments.extend(checked.map(|value| (argument.name.clone(), value)));
        }
        let mut problems = std::mem::take(&mut self.problems);
        let absent = operation.demanded().filter(|it| !arguments.contains_key(&it.name));
        problems.extend(absent.map(missing));
        let overrides = bindings::overrides(operation, &arguments);
        problems.extend(match overrides.is_empty() {
            true => guards::violations(operation, &arguments),
            false => overrides,
        });
        problems.extend(split_options_problem(operation, &arguments));
        problems.extend(operators::missing_operand(operation, &arguments));
        if problems.is_empty() {
            problems = body_problems(&self.target, &arguments);
        }
        // Unmatched values stay, lest a call that has lost a real value be offered as corrected.
        arguments.extend(unmatched);
        (arguments, problems)
    }
}

fn missing(argument: &Argument) -> String {
    let schema = &argument.schema;
    let hint = match (schema["enum"].as_array(), sole_type(schema)) {
        (Some(values), _) => format!(" (one of {})", listed(values, 200)),
        (None, Some(kind)) if types(schema).count() > 1 => format!(" ({kind} or null)"),
        (None, Some(kind)) => format!(" ({kind})"),
        (None, None) => String::new(),
    };
    let usual = (schema.get("default").filter(|it| !it.is_null()))
        .map_or_else(String::new, |it| format!("; the usual value is {}", quoted(it)));
    format!("`{}` is required{hint}{usual}.", argument.name)
}

/// A delete that takes its options in the query or in the body may read only one of the two, and
/// so miss a `dryRun`.
fn split_options_problem(operation: &Operation, given: &Arguments) -> Option<String> {
    if operation.endpoint.method != "DELETE" {
        return None;
    }
    let sent = bind(operation, given.clone()).ok()?;
    let is_sent = |argument: &&Argument| sent.contains_key(&argument.name);
    let in_body = &operation.placed(Place::Body).find(is_sent)?.name;
    operation.placed(Place::Query).filter(is_sent).find_map(|Argument { name, wire, .. }| {
        let is_twin = |it: &&Argument| it.wire.name == wire.name && it.is_open() && !is_sent(it);
        let twin = &operation.placed(Place::Body).find(is_twin)?.name;
        Some(format!("Beside `{in_body}`, the API may ignore `{name}`; give it as `{twin}` too."))
    })
}

/// Checks the rules that bind several properties of the body together.
fn body_problems(target: &Target, given: &Arguments) -> Vec<String> {
    let operation = target.operation;
    let has_rules = |body: &&Body| body.constraint.is_some() || !body.alternatives.is_empty();
    let Some(body) = operation.body.as_ref().filter(has_rules) else { return Vec::new() };
    // A variable that is not set is reported when the request is made.
    let Ok(bound) = bind(operation, given.clone()) else { return Vec::new() };
    let body = match body_for(operation, &bound) {
        Ok(chosen) => chosen.unwrap_or(body),
        Err(problem) => return vec![problem],
    };
    let mut object = Map::new();
    for argument in &operation.arguments {
        match (argument.wire.place, bound.get(&argument.name)) {
            (Place::Body, Some(value)) => {
                object.insert(argument.wire.name.clone(), value.clone());
            }
            (Place::ExtraFields, Some(Value::Object(extra))) => object.extend(extra.clone()),
            _ => {}
        }
    }
    if object.is_empty() && !body.required {
        return Vec::new();
    }
    let object = Value::Object(object);
    let found = target.body_flaws(body, &object);
    let is_removal = |flaw: &Flaw| operation.merge.is_some() && flaw.is_null_member(&object);
    (found.iter().filter(|flaw| !flaw.is_cosmetic() && !is_removal(flaw)))
        .map(|flaw| flaw.describe_in_body(operation))
        .collect()
}

/// As many problems as there is room for, each given a fair share of it.
fn summary(problems: &[String]) -> String {
    const MOST: usize = 12;
    if problems.iter().map(String::len).sum::<usize>() <= PROBLEMS_ROOM {
        return format!("Nothing was sent. {}", problems.join(" "));
    }
    let share = PROBLEMS_ROOM / problems.len().min(MOST);
    let mut shown: Vec<_> = problems.iter().take(MOST).map(|it| clip(it, share)).collect();
    if shown.len() < problems.len() {
        shown.push(format!("There are {} more.", problems.len() - shown.len()));
    }
    format!("Nothing was sent. {}", shown.join(" "))
}
