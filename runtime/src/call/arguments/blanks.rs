//! Blank values in an update or a delete, where leaving them out changes what the call does.

use serde_json::Value;

use crate::Effect;
use crate::common::english::{Lexicon, is_plural, singular, words};
use crate::common::json::{at, child, is_blank, sole_type};
use crate::common::words::{listed, plain_name};
use crate::model::call::Arguments;
use crate::model::catalog::Target;
use crate::model::surface::{
    ACTION, Argument, Binding, BodyFormat, Operation, Place, Wire, is_selector, spelling,
};
use crate::request::body_for;

/// Inputs that say how a write is made, and not to which items.
static OPTIONS: Lexicon = Lexicon::new(
    "apiversion async cascade comment confirm dryrun force format notify permanent pretty purge \
    reason recursive refresh timeout version wait",
);
const NAMES_ROOM: usize = 300;

/// What a call gave for an update or a delete, before any repair.
#[derive(Default)]
pub(super) struct Blanks {
    /// The argument that each blank is in, and its dotted path.
    found: Vec<(String, String)>,
    /// The arguments that hold a real value.
    valued: Vec<String>,
    /// Whether the call gives all that its tool lists, as a host does that can leave nothing out.
    pub is_filled: bool,
}

impl Blanks {
    pub fn of(target: &Target, given: &Arguments) -> Self {
        let mut blanks = Self::default();
        if !target.operation.effect.is_destructive() {
            return blanks;
        }
        for (name, value) in given {
            // Some hosts send an object as a JSON string.
            let is_text = |it: &Argument| sole_type(&it.schema) == Some("string");
            let json =
                value.as_str().filter(|_| !argument(target.operation, name).is_some_and(is_text));
            let parsed = json.and_then(|json| serde_json::from_str(json).ok()).map(Value::Object);
            blanks.gather(name, name.clone(), parsed.as_ref().unwrap_or(value));
        }
        let by = target.entry.action().by.as_deref();
        let is_given =
            |name: &String| name == ACTION || Some(name.as_str()) == by || given.contains_key(name);
        let tool = target.catalog.tool_of(target.entry);
        let listed = tool.and_then(|it| it.listing.input_schema.get("properties")?.as_object());
        blanks.is_filled = listed.is_some_and(|listed| listed.keys().all(is_given));
        blanks
    }

    /// Its depth is bounded by the parser's.
    fn gather(&mut self, name: &str, path: String, value: &Value) {
        match value {
            _ if is_blank(value) => self.found.push((name.to_owned(), path)),
            Value::Object(members) => members
                .iter()
                .for_each(|(key, member)| self.gather(name, format!("{path}.{key}"), member)),
            _ => self.valued.push(name.to_owned()),
        }
    }

    /// What to say beside the result about the blanks that are not among `sent`, or else why the
    /// call cannot go without them.
    pub fn judge(&self, target: &Target, sent: &Arguments) -> Result<Option<String>, String> {
        if self.found.is_empty() {
            return Ok(None);
        }
        let operation = target.operation;
        // A blank inside any other value is that value's business.
        let is_lost = |name: &str| is_selector(name) || !self.valued.iter().any(|it| it == name);
        let filters = self.paths(|name| is_filter(target, name) && is_lost(name));
        let is_filtered = self.valued.iter().any(|name| is_filter(target, name));
        // One blank alone is no sign of a host's filler, and a filter may matter on an item too.
        let is_filler_on_one = self.found.len() > 1
            && !operation.endpoint.is_on_many()
            && !self.found.iter().any(|(name, _)| is_selector(name));
        let may_do_without = self.is_filled && (is_filtered || is_filler_on_one);
        if !filters.is_empty() && !may_do_without {
            return Err(format!(
                "A blank is no filter, so with {} the call could change more items than you mean. \
                 Give a value, or leave it out if all of them are meant.",
                names(&filters)
            ));
        }
        let mut unsent = Vec::new();
        if operation.effect == Effect::Update {
            let changes = changes(operation, sent);
            unsent = self.paths(|name| argument(operation, name).is_some_and(holds_change));
            unsent.retain(|path| at(&changes, path).is_none());
            if !unsent.is_empty() && is_void(&changes) && self.needs_a_change(operation) {
                return Err(format!(
                    "The API takes no blank for {}, and no other change is given. To clear a \
                     field, give a value that its schema allows, or look for an action that does it.",
                    names(&unsent)
                ));
            }
        }
        unsent.retain(|path| !filters.contains(path));
        unsent.extend(filters.into_iter().filter(|path| !is_sent(operation, sent, path)));
        Ok((!unsent.is_empty())
            .then(|| format!("Blank, and so without effect on this call: {}.", names(&unsent))))
    }

    fn paths(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let wanted = self.found.iter().filter(|(name, _)| is_wanted(name));
        wanted.map(|(_, path)| path.as_str()).collect()
    }

    /// Whether it only sets values. A command such as `POST /orders/1/close` does without any.
    fn needs_a_change(&self, operation: &Operation) -> bool {
        match operation.endpoint.method.as_str() {
            "PATCH" => true,
            "PUT" => !self.is_filled,
            _ => !self.is_filled && operation.endpoint.path.ends_with('}'),
        }
    }
}

/// A blank that the schema accepts goes to the API, but only a body can spell an empty list.
fn is_sent(operation: &Operation, sent: &Arguments, path: &str) -> bool {
    let mut steps = path.split('.');
    let name = steps.next().unwrap_or_default();
    let value = sent.get(name).and_then(|outer| steps.try_fold(outer, child));
    let is_in_body = argument(operation, name).is_some_and(|it| it.wire.place.is_in_body());
    value.is_some_and(|it| it.is_string() || is_in_body && !it.is_null())
}

fn names(paths: &[&str]) -> String {
    listed(paths.iter().map(|path| format!("`{path}`")), NAMES_ROOM)
}

fn argument<'o>(operation: &'o Operation, name: &str) -> Option<&'o Argument> {
    let open = || operation.arguments.iter().filter(|it| it.is_open());
    (open().find(|it| it.name == name))
        .or_else(|| open().find(|it| spelling(&it.name) == spelling(name)))
        .or_else(|| open().find(|it| it.wire.name == name))
}

/// Whether a value of this name would narrow the write to fewer items.
fn is_filter(target: &Target, name: &str) -> bool {
    let operation = target.operation;
    let Some(own) = argument(operation, name) else {
        // It would have chosen a narrower one of the action's operations.
        let mut all = target.entry.action().operations.iter().filter_map(|it| argument(it, name));
        return operation.endpoint.is_on_many() && all.any(Argument::is_demanded);
    };
    narrows(operation, own)
}

/// Whether an update or a delete would reach more items without this argument.
pub(crate) fn narrows(operation: &Operation, Argument { wire, binding, .. }: &Argument) -> bool {
    let is_in_query = matches!(wire.place, Place::Query | Place::QueryString);
    let is_delete = operation.effect == Effect::Delete;
    let name = plain_name(&wire.name);
    // With no collection in the path, a `search` in the body may be a setting.
    let has_collection = || words(&operation.endpoint.path).iter().any(|it| is_plural(it));
    let is_search = name == "search" && (is_in_query || is_delete || has_collection());
    let selects = (is_selector(&name) || is_search)
        && (is_in_query || is_delete || operation.endpoint.is_on_many());
    let may_select = (is_in_query || (is_delete && wire.place.is_in_body())) && !OPTIONS.has(&name);
    let is_narrowing = selects || may_select && operation.endpoint.is_on_many();
    *binding == Binding::Open && (is_narrowing || picks_a_part(operation, wire))
}

/// Whether a delete may remove all that is at its path unless this names one: `/shares/{user}?id=`.
fn picks_a_part(operation: &Operation, wire: &Wire) -> bool {
    static IDENTIFIERS: Lexicon = Lexicon::new("code id key name path uid uuid");
    // These name the request, or what takes over from the item.
    static OTHERS: Lexicon =
        Lexicon::new("correlation idempotency new reassign replacement request to trace transfer");
    let words = words(&wire.name);
    operation.effect == Effect::Delete
        && wire.place == Place::Query
        && words.last().is_some_and(|word| IDENTIFIERS.has(&singular(word)))
        && !OTHERS.has_any(&words)
}

fn holds_change(argument: &Argument) -> bool {
    argument.wire.place.is_in_body() || argument.wire.place == Place::Query
}

/// The values that an update sends, in its body if it has one.
fn changes(operation: &Operation, sent: &Arguments) -> Value {
    let body = body_for(operation, sent).ok().flatten();
    let takes_null = body.is_some_and(|it| it.format == BodyFormat::Json);
    let is_sent = |(name, value): &(&String, &Value)| {
        let is_change = |it: &Argument| match body {
            Some(_) => it.wire.place.is_in_body() || is_blank(value),
            None => holds_change(it),
        };
        argument(operation, name).is_some_and(is_change) && (takes_null || !value.is_null())
    };
    sent.iter().filter(is_sent).map(|(name, value)| (name, value.clone())).collect()
}

/// Whether a value is nothing but objects.
fn is_void(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.values().all(is_void))
}
