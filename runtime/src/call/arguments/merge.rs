//! Completes the body of a write with what the object holds now.

use serde_json::{Map, Value};

use super::guards;
use super::repair::drop_filler;
use crate::api::MASK;
use crate::common::english::{Lexicon, words};
use crate::common::json::{is_nested, one_or_many};
use crate::common::words::listed;
use crate::common::{only, paths};
use crate::model::call::Arguments;
use crate::model::catalog::Target;
use crate::model::reply::Reply;
use crate::model::surface::{
    Argument, Binding, KeySlot, Merge, Operation, Place, is_group, spelling,
};
use crate::model::validation::{Fault, Flaw};
use crate::request::{Request, decode_value, is_otherwise_encoded};
use crate::{Code, Failure};

/// A number of fewer characters is never turned into a string.
const FLOAT_DIGITS: usize = 15;

/// The object as the API returned it.
pub(crate) struct Current {
    pub data: Value,
    pub reply: Reply,
}

/// Adds to `request` all of the object that the call, which gave `given`, does not change.
pub(crate) fn merge(
    target: &Target,
    rule: &Merge,
    given: &Arguments,
    Current { data, reply }: Current,
    request: &mut Request,
) -> Result<(), Failure> {
    let operation = target.operation;
    let mut object = object_in(operation, rule, data)?;
    let is_unreadable = is_otherwise_encoded(&object);
    for path in &rule.read_only {
        for (holder, name) in paths::holders(&mut object, path) {
            holder.shift_remove(name);
        }
    }
    // All that goes back without the call's having said so, by name.
    let mut returned = Map::new();
    for argument in &operation.arguments {
        let (name, wire) = (&argument.name, &argument.wire);
        let old = match wire.place {
            Place::Body => object.shift_remove(&wire.name),
            Place::WholeBody => Some(std::mem::take(&mut object).into()),
            _ => None,
        };
        let Some(old) = old else { continue };
        if argument.binding == Binding::Hidden && wire.place == Place::Body {
            request.kept.fields.insert(wire.name.clone(), old);
            continue;
        }
        let change = request.arguments.get(name).filter(|_| given.contains_key(name)).cloned();
        let is_encoded = operation.encoded.contains(name);
        let is_partial = |change: &Value| change.is_object() && old.is_object() && !is_encoded;
        if !argument.is_open() || change.as_ref().is_some_and(|it| !is_partial(it)) {
            continue;
        }
        let mut value = decoded(operation, name, old)
            .filter(|_| !(is_encoded && is_unreadable))
            .ok_or_else(|| cannot_keep(name, "the API did not return it as base64"))?;
        change.into_iter().for_each(|change| overlay(&mut value, change));
        let Some(value) = as_input(target, argument, value)? else { continue };
        for name in [name, &wire.name].into_iter().filter(|name| !name.is_empty()) {
            returned.insert(name.clone(), value.clone());
        }
        let whole_body = value.as_object().filter(|_| wire.name.is_empty());
        returned.extend(whole_body.cloned().unwrap_or_default());
        let before = request.arguments.insert(name.clone(), value);
        request.kept.unmerged.push((name.clone(), before));
    }
    if rule.keeps_undeclared {
        object
            .retain(|name, _| !is_annotation(name) && !is_set_otherwise(operation, request, name));
        returned.extend(object.clone());
        request.kept.fields.extend(object);
    }
    let mut sent_back = returned.iter().chain(&request.kept.fields);
    let text = String::from_utf8_lossy(&reply.body);
    if let Some((name, why)) = sent_back.find_map(|(name, it)| Some((name, distortion(it, &text)?)))
    {
        return Err(cannot_keep(name, why));
    }
    let own = passwords(given);
    let mut kept = passwords(&returned).into_iter().chain(passwords(&request.kept.fields));
    let is_new = |text: &str| own.iter().any(|(_, own)| *own == text);
    if let Some((name, _)) = kept.find(|(_, text)| !is_new(text)) {
        return Err(cannot_keep(name, "the API may return a password hashed or masked"));
    }
    if let Some(name) = guards::confined_within(operation, &returned.into()) {
        return Err(cannot_keep(&name, "this server may not send the value that it has"));
    }
    request.kept.etag =
        reply.header("etag").filter(|it| takes_etag(operation, request, it)).map(String::from);
    require(&rule.required, request, "the API did not return")
}

/// Fails unless each of these arguments has a value, and says `why` the call must give it.
pub(crate) fn require(names: &[String], request: &Request, why: &str) -> Result<(), Failure> {
    let missing = names.iter().filter(|name| !request.arguments.contains_key(*name));
    match listed(missing.map(|name| format!("`{name}`")), 400) {
        none if none.is_empty() => Ok(()),
        names => Err(Failure::invalid(format!("Nothing was written. Give {names}, which {why}."))),
    }
}

/// The object within a reply.
fn object_in(
    operation: &Operation,
    rule: &Merge,
    mut data: Value,
) -> Result<Map<String, Value>, Failure> {
    let found = match &rule.within {
        Some(field) => data.get_mut(field).map(Value::take),
        None => Some(data),
    };
    let body = || operation.arguments.iter().map(|it| &it.wire).filter(|it| it.place.is_in_body());
    let is_the_object = |found: &Map<String, Value>| {
        body().any(|wire| wire.place == Place::WholeBody || found.contains_key(&wire.name))
    };
    let Some(Value::Object(mut object)) =
        found.filter(|it| it.as_object().is_some_and(is_the_object))
    else {
        let message = format!(
            "Nothing was written: `{}` did not return the object that this would replace.",
            rule.read.operation
        );
        return Err(Failure::new(Code::Rejected, message));
    };
    for Argument { wire, .. } in operation.placed(Place::Body) {
        if !object.contains_key(&wire.name)
            && let Some(value) = returned_otherwise(&object, &wire.name).cloned()
        {
            object.insert(wire.name.clone(), value);
        }
    }
    Ok(object)
}

/// Whether a member is one that frameworks add to a reply, and may refuse in a request.
fn is_annotation(name: &str) -> bool {
    matches!(name, "_created" | "_etag" | "_links" | "_updated" | "@odata.context")
}

/// A field in another spelling, `owner_id` as `owner`, or one inside a mere group of fields.
fn returned_otherwise<'o>(object: &'o Map<String, Value>, name: &str) -> Option<&'o Value> {
    let named = |object: &'o Map<String, Value>, name: &str| {
        object.iter().find(|(key, _)| spelling(key) == spelling(name)).map(|(_, value)| value)
    };
    let id = || {
        let words = words(name);
        let (_, thing) = words.split_last().filter(|(last, _)| *last == "id")?;
        named(object, &thing.join("_"))?.get("id")
    };
    let grouped = || {
        let groups = object.values().filter_map(Value::as_object).filter(|it| is_group(it.keys()));
        only(groups.filter_map(|group| named(group, name)))
    };
    named(object, name).or_else(id).or_else(grouped)
}

/// Why a value that was read is not the one that the API holds, if it is not.
fn distortion(value: &Value, reply: &str) -> Option<&'static str> {
    match value {
        Value::Array(items) => items.iter().find_map(|it| distortion(it, reply)),
        Value::Object(members) => members.values().find_map(|it| distortion(it, reply)),
        Value::String(text) if text.contains(MASK) => {
            Some("it holds a secret, which the server does not repeat")
        }
        Value::String(text)
            if !text.contains(' ')
                && ["****", "••••"].iter().any(|it| text.starts_with(it) || text.ends_with(it)) =>
        {
            Some("the API returns it masked")
        }
        Value::String(text) => {
            let was_number = text.len() > FLOAT_DIGITS
                && text.parse::<f64>().is_ok()
                && reply.contains(text)
                && !reply.contains(&format!("\"{text}\""));
            was_number.then_some("it has a number with more digits than can be sent")
        }
        _ => None,
    }
}

/// The name and text of each password, however deep in objects and lists.
fn passwords(members: &Map<String, Value>) -> Vec<(&str, &str)> {
    static NAMES: Lexicon = Lexicon::new("passcode passphrase passwd password pwd");
    static SETTINGS: Lexicon = Lexicon::new("allow change force has is require requires reset use");
    let mut found = Vec::new();
    for (name, value) in members {
        let is_password = || match &words(name)[..] {
            [first, .., last] => NAMES.has(last) && !SETTINGS.has(first),
            [only] => NAMES.has(only),
            [] => false,
        };
        let text = value.as_str().filter(|text| !text.is_empty() && is_password());
        found.extend(text.map(|text| (name.as_str(), text)));
        found.extend(one_or_many(value).iter().filter_map(Value::as_object).flat_map(passwords));
    }
    found
}

/// An argument's value with its encoded parts as a call would give them.
fn decoded(operation: &Operation, name: &str, value: Value) -> Option<Value> {
    let mut arguments = Map::from_iter([(name.to_owned(), value)]);
    for path in &operation.encoded {
        let mut parts = paths::values(&mut arguments, path).into_iter();
        parts.all(|part| part.is_null() || decode_value(part)).then_some(())?;
    }
    arguments.shift_remove(name)
}

/// An object is changed member by member, unless it becomes another kind. All else is replaced.
fn overlay(old: &mut Value, change: Value) {
    let differs = |key: &&str| old.get(key).zip(change.get(key)).is_some_and(|(a, b)| a != b);
    let is_other_kind = ["type", "kind", "@type", "@odata.type"].iter().any(differs);
    match (old, change) {
        (Value::Object(old), Value::Object(changes)) if !is_other_kind => {
            for (name, change) in changes {
                overlay(old.entry(name).or_insert(Value::Null), change);
            }
        }
        (old, change) => *old = change,
    }
}

/// Removes each inner member that the call has set to null, where the API takes none, and says
/// whether there was any.
pub(crate) fn remove_nulled(target: &Target, given: &Arguments, request: &mut Request) -> bool {
    let mut has_removed = false;
    for argument in &target.operation.arguments {
        let name = &argument.name;
        let Some((change, value)) = given.get(name).zip(request.arguments.get_mut(name)) else {
            continue;
        };
        for flaw in target.flaws_with_ids(argument, change) {
            has_removed |= flaw.is_null_member(change) && drop_filler(value, &flaw.at);
        }
    }
    has_removed
}

/// A returned value as the write takes it: an id for a whole record, and nothing for a null.
fn as_input(
    target: &Target,
    argument: &Argument,
    mut value: Value,
) -> Result<Option<Value>, Failure> {
    let flaws = |value: &Value| target.flaws_with_ids(argument, value);
    let found = flaws(&value);
    if value.is_null() {
        return Ok(found.is_empty().then_some(value));
    }
    let is_of_type = |flaw: &&Flaw| matches!(flaw.fault, Fault::Type(_));
    // A spec that is wrong about a plain value is no reason to refuse the API's own.
    let mut reduced = Vec::new();
    for flaw in found.iter().filter(is_of_type) {
        if let Some(part) = value.pointer_mut(&flaw.at).filter(|it| is_nested(it)) {
            if let Some(key) = rival_of_id(part).filter(|_| !takes_ids(argument)) {
                let why = format!("the API may take its `id` or its `{key}`");
                return Err(cannot_keep(&argument.name, &why));
            }
            *part = part.get("id").unwrap_or(part).clone();
            reduced.push(&flaw.at);
        }
    }
    let is_left = |flaw: &Flaw| reduced.contains(&&flaw.at);
    if !reduced.is_empty() && flaws(&value).iter().filter(is_of_type).any(is_left) {
        let why = "the API returns it in another form than it takes";
        return Err(cannot_keep(&argument.name, why));
    }
    Ok(Some(value))
}

/// Another key of a record, in whose place its id would pass for that of some other record.
fn rival_of_id(record: &Value) -> Option<&'static str> {
    let id = record.get("id")?;
    let differs = |key: &&str| record.get(key).is_some_and(|it| !it.is_null() && it != id);
    ["identifier", "iid", "number"].into_iter().find(differs)
}

fn takes_ids(Argument { wire, description, .. }: &Argument) -> bool {
    static IDS: Lexicon = Lexicon::new("id ids pk uuid uuids");
    [&wire.name, description].into_iter().any(|text| IDS.has_any(&words(text)))
}

/// Whether a field that the spec does not declare would stand beside, or against, another value.
fn is_set_otherwise(operation: &Operation, request: &Request, field: &str) -> bool {
    let is_key = |slot: &KeySlot| slot.name == field;
    operation.repeats.idempotency_key.as_ref().is_some_and(is_key)
        || operation.arguments.iter().any(|it| match it.wire.place {
            Place::ExtraFields => {
                request.arguments.get(&it.name).is_some_and(|extra| extra.get(field).is_some())
            }
            place => {
                (place == Place::Body || !it.is_open())
                    && spelling(&it.wire.name) == spelling(field)
            }
        })
}

/// A weak tag never meets `If-Match` (RFC 9110), except at an API that asks for the header.
fn takes_etag(operation: &Operation, request: &Request, etag: &str) -> bool {
    match operation.arguments.iter().find(|it| it.wire.is_if_match()) {
        Some(own) => own.is_open() && !request.arguments.contains_key(&own.name),
        None => !etag.starts_with("W/"),
    }
}

fn cannot_keep(name: &str, why: &str) -> Failure {
    Failure::invalid(format!(
        "Nothing was written. `{name}` cannot be left as it is, since {why}. Give it in the call."
    ))
}
