//! Checks one value, seeing through the habits of hosts.
//!
//! What leaves no doubt is repaired in silence; a guess is reported, and goes into the corrected
//! call. A valid value is sent as it came, unless it is JSON text or has a misspelt field.

use std::collections::BTreeSet;
use std::fmt::Display;

use jsonschema::JsonType;
use serde_json::{Map, Value};

use super::{Author, Review, misspelt};
use crate::Effect;
use crate::common::json::{is_filler, is_nested, loses_digits, significant_digits, whole_float};
use crate::common::pointer::unescape;
use crate::common::suggest::evidently_meant;
use crate::model::catalog::Target;
use crate::model::surface::{Argument, BodyFormat, Place, is_selector};
use crate::model::validation::{Fault, Flaw, TOO_LARGE, dotted};
use crate::request::is_upload_form;
use crate::result::tokens;

/// Each round may uncover more, as when an object in a string holds numbers in strings.
const MOST_ROUNDS: usize = 16;
/// The parser's own limit, which JSON inside strings inside JSON must not get round.
const DEEPEST: usize = 127;

/// The value to use, or none if it was filler. Problems are added to the review.
pub(super) fn check_value(
    review: &mut Review,
    argument: &Argument,
    mut value: Value,
) -> Option<Value> {
    let Review { ref target, author, null_removes, ref mut problems, .. } = *review;
    let in_body = argument.wire.place.is_in_body();
    if value.is_null() && !in_body {
        return None;
    }
    let inspect = |value: &Value| {
        let mut flaws = target.argument_flaws(argument, value);
        flaws.retain(|flaw| !(null_removes && in_body && flaw.is_null_member(value)));
        flaws
    };
    if author == Author::Caller && in_body {
        let is_meant =
            |it: &Value| is_meant_as_json(target, argument, it) && inspect(it).is_empty();
        value = other_spelling(&value).filter(is_meant).unwrap_or(value);
    }
    let mut flaws = inspect(&value);
    // The request has the spelling of an argument that is one decimal, and sends that.
    let keeps_spelling =
        argument.wire.media_type.is_none() && argument.wire.place != Place::WholeBody;
    if let Some(text) =
        value.as_str().filter(|it| keeps_spelling && it.contains('.') && loses_digits(it))
        && let Ok(number) = serde_json::from_str::<Value>(text)
        && !flaws.is_empty()
        && inspect(&number).is_empty()
    {
        return Some(number);
    }
    for _ in 0..MOST_ROUNDS {
        if !flaws.is_empty() && is_filler(&value) {
            return None;
        }
        if !repair(&mut value, &flaws, &inspect) {
            break;
        }
        flaws = inspect(&value);
    }
    if author == Author::Caller {
        let misspelt = misspelt::correct(target, argument, &mut value);
        if !misspelt.is_empty() {
            flaws = inspect(&value);
        }
        problems.extend(misspelt);
    }
    // Outside a body an integer is only its digits, however many.
    flaws.retain(|flaw| in_body || !is_long_integer(flaw, &value));
    let mut reported = BTreeSet::new();
    flaws.retain(|it| matches!(it.fault, Fault::Missing(_)) || reported.insert(it.at.clone()));
    problems.extend(flaws.iter().map(|flaw| describe(flaw, &argument.name, &value)));
    if flaws.is_empty()
        && let Some(at) = find_rounded(&value)
    {
        problems.push(format!("{} {TOO_LARGE}.", dotted(&format!("{}{at}", argument.name))));
    }
    flaws.iter().for_each(|flaw| guess(&mut value, flaw));
    Some(value)
}

/// Whether text that spells `parsed` is a host's way to send that, though text would fit too. In a
/// question, a filter, an upload or a whole body of no type it is. Anywhere else, the text may be
/// what is to be stored.
fn is_meant_as_json(target: &Target, argument: &Argument, parsed: &Value) -> bool {
    let effect = target.operation.effect;
    let asks = effect == Effect::Read || effect == Effect::Delete && is_selector(&argument.name);
    let is_any_body = argument.wire.place == Place::WholeBody
        && argument.schema.as_object().is_some_and(Map::is_empty)
        && target.operation.body.as_ref().is_some_and(|body| body.format == BodyFormat::Json);
    (asks || is_any_body) && is_nested(parsed) || is_upload_form(argument, parsed)
}

fn describe(flaw: &Flaw, name: &str, root: &Value) -> String {
    let text = root.pointer(&flaw.at).and_then(Value::as_str).unwrap_or("");
    let wants_number = wants_any(flaw, &[JsonType::Number, JsonType::Array, JsonType::Object]);
    if !(wants_number && has_long_decimal(text)) {
        return flaw.describe(name, root);
    }
    let place = dotted(&format!("{name}{}", flaw.at));
    format!("{place} has a decimal that would lose digits; here 15 significant digits are safe.")
}

fn wants_any(flaw: &Flaw, types: &[JsonType]) -> bool {
    flaw.wanted_types().is_some_and(|wanted| types.iter().any(|it| wanted.contains(*it)))
}

fn has_long_decimal(json: &str) -> bool {
    tokens(json).any(|token| token.contains('.') && loses_digits(token))
}

/// Makes the repairs that leave no doubt, and says whether there were any.
fn repair(root: &mut Value, flaws: &[Flaw], inspect: &dyn Fn(&Value) -> Vec<Flaw>) -> bool {
    let mut changed = false;
    for flaw in flaws {
        changed |= drop_filler(root, &flaw.at) || respell(root, flaw);
    }
    if changed {
        return true;
    }
    // Among several forms, repairs count only if they make the value fit one.
    let forms = flaws.iter().filter_map(|flaw| match &flaw.fault {
        Fault::NoForm(forms) => Some(forms),
        _ => None,
    });
    let repaired = forms.flatten().take(MOST_ROUNDS).find_map(|form| {
        let mut trial = root.clone();
        let mended =
            (form.iter()).all(|it| drop_filler(&mut trial, &it.at) || respell(&mut trial, it));
        (mended && inspect(&trial).len() < flaws.len()).then_some(trial)
    });
    repaired.map(|trial| *root = trial).is_some()
}

/// Removes the property at `at` if it holds filler.
pub(super) fn drop_filler(root: &mut Value, at: &str) -> bool {
    let Some((parent, key)) = at.rsplit_once('/') else { return false };
    root.pointer(at).is_some_and(is_filler)
        && (root.pointer_mut(parent).and_then(Value::as_object_mut))
            .is_some_and(|object| object.shift_remove(&*unescape(key)).is_some())
}

/// Replaces a value with the same one in the type that the schema asks for.
fn respell(root: &mut Value, flaw: &Flaw) -> bool {
    let Some(value) = root.pointer_mut(&flaw.at) else { return false };
    let other = match &flaw.fault {
        Fault::Inexact => whole_float(value).map(Value::from),
        Fault::Type(types) => other_spelling(value).filter(|other| {
            let is_integer = other.is_i64() || other.is_u64() || whole_float(other).is_some();
            types.contains(JsonType::from(other)) || is_integer && types.contains(JsonType::Integer)
        }),
        Fault::Choice(valid) => other_spelling(value).filter(|other| valid.contains(other)),
        _ => None,
    };
    let fits = |other: &Value| flaw.at.matches('/').count() + depth(other) <= DEEPEST;
    other.filter(fits).map(|other| *value = other).is_some()
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The JSON inside a string, or the string for an integer or a boolean. A float has no one spelling.
fn other_spelling(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => (serde_json::from_str(text).ok()).filter(|inner: &Value| {
            !inner.is_string() && !is_rounded(inner) && !has_long_decimal(text)
        }),
        Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        _ => None,
    }
}

/// Makes the correction that a flaw suggests, if it suggests one.
fn guess(root: &mut Value, flaw: &Flaw) {
    let Some(value) = root.pointer_mut(&flaw.at) else { return };
    match (&flaw.fault, value.as_str()) {
        (Fault::Choice(valid), Some(given)) => {
            if let Some(meant) = evidently_meant(given, valid.iter().filter_map(Value::as_str)) {
                *value = meant.into();
            }
        }
        (Fault::Type(types), text) if types.contains(JsonType::Array) => match text {
            Some(text) if text.contains([',', '[']) => {}
            _ => *value = Value::Array(vec![value.take()]),
        },
        _ => {}
    }
}

fn is_long_integer(flaw: &Flaw, root: &Value) -> bool {
    let text = root.pointer(&flaw.at).and_then(Value::as_str).unwrap_or("");
    let digits = text.strip_prefix('-').unwrap_or(text);
    wants_any(flaw, &[JsonType::Integer, JsonType::Number])
        && digits.len() >= 19
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The pointer to a number that has lost digits on its way here.
fn find_rounded(value: &Value) -> Option<String> {
    let inside = |step: &dyn Display, inner| Some(format!("/{step}{}", find_rounded(inner)?));
    match value {
        Value::Array(items) => items.iter().enumerate().find_map(|(at, it)| inside(&at, it)),
        Value::Object(object) => object.iter().find_map(|(key, it)| inside(key, it)),
        _ => is_rounded(value).then(String::new),
    }
}

/// Whether a number is past 64 bits and fills a float's digits, which `1e30` does not.
fn is_rounded(value: &Value) -> bool {
    let huge = value.as_f64().filter(|float| value.is_f64() && float.abs() >= i64::MAX as f64);
    huge.is_some_and(|float| significant_digits(&format!("{float:e}")).len() > 15)
}
