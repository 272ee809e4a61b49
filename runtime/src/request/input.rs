//! The values of a call after routing and validation, before they take their form on the wire.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::Failure;
use crate::common::json::{loses_digits, sole_type, whole_float};
use crate::common::words::plain_name;
use crate::model::surface::{Argument, Binding, Body, BodyFormat, Operation, Place, Wire};

/// What is about to be asked of the API. Hooks may rewrite it; policy and the ledger see the result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Values by argument name, with defaults and pins filled in.
    pub arguments: Map<String, Value>,
    /// Headers to send besides those that the operation declares.
    pub headers: BTreeMap<String, String>,
    /// Decimals that the call gave as strings, by argument name.
    pub(crate) spellings: Vec<(String, String)>,
    pub(crate) kept: Kept,
}

/// What a merge adds to a request besides the values of its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kept {
    /// The object's fields that no call can give, by the API's names.
    pub fields: Map<String, Value>,
    /// The version of the object that was read.
    pub etag: Option<String>,
    /// The arguments that took something from the object, each with its value before that.
    pub unmerged: Vec<(String, Option<Value>)>,
}

impl Kept {
    /// Makes an argument of each thing that was kept, so that it is sent as any other.
    pub(super) fn add_to(self, operation: &mut Operation, values: &mut Map<String, Value>) {
        let fields = self.fields.into_iter().map(|(name, value)| (Place::Body, name, value));
        let etag = self.etag.map(|etag| (Place::Header, "If-Match".to_owned(), etag.into()));
        for (place, name, value) in fields.chain(etag) {
            let mut wire = Wire { place, name, ..Wire::default() };
            if let Some(hidden) = operation.arguments.iter().find(|it| it.wire.key() == wire.key())
            {
                wire.clone_from(&hidden.wire);
            }
            if let Some(body) = operation.body.as_mut().filter(|it| !it.takes.is_empty()) {
                body.takes.insert(wire.key(), false);
            }
            values.insert(wire.key(), value);
            operation.arguments.push(Argument { name: wire.key(), wire, ..Argument::default() });
        }
    }

    /// Takes out what was read, which may differ from one try of a call to the next.
    pub(super) fn unmerge(&self, values: &mut Map<String, Value>) {
        for (name, before) in &self.unmerged {
            match before {
                Some(value) => values.insert(name.clone(), value.clone()),
                None => values.shift_remove(name),
            };
        }
    }
}

/// What is wrong with a value, worded to follow its name.
pub(super) type Fault = String;

/// An argument with its value.
pub(super) struct Input<'a> {
    pub argument: &'a Argument,
    pub value: Value,
    /// What to write for it in a JSON body, where `value` has lost digits.
    pub digits: Option<String>,
}

impl Input<'_> {
    pub fn wire(&self) -> &Wire {
        &self.argument.wire
    }

    pub fn invalid(&self, fault: &str) -> Failure {
        invalid_argument(self.argument, fault)
    }
}

pub(super) fn inputs<'a>(
    operation: &'a Operation,
    body: Option<&Body>,
    request: &Request,
) -> Vec<Input<'a>> {
    let is_sent = |argument: &&Argument| {
        argument.binding != Binding::Hidden && body.is_none_or(|it| it.carries(argument))
    };
    let inputs = operation.arguments.iter().filter(is_sent).filter_map(|argument| {
        let (mut value, mut digits) = (request.arguments.get(&argument.name)?.clone(), None);
        let is_in_json = argument.wire.media_type.is_some()
            || (argument.wire.place.is_in_body()
                && body.is_some_and(|it| it.format == BodyFormat::Json));
        match spelling(argument, &value, request) {
            // As text, a number keeps its zeros too: to Slack, the timestamp `1.120` is not `1.12`.
            Some(spelling) if !is_in_json => value = spelling.into(),
            spelling => {
                digits = spelling.filter(|it| loses_digits(it)).map(str::to_owned);
                drop_zero_fractions(&mut value);
            }
        }
        Some(Input { argument, value, digits })
    });
    let mut inputs: Vec<_> = inputs.collect();
    // Among keys such as `orderby.year`, the first to be given counts most. They go last, and
    // the rest keep their order.
    inputs.sort_by_key(|Input { argument, .. }| {
        let (stem, _) = argument.wire.name.split_once(['.', '['])?;
        let sorts = matches!(&*plain_name(stem), "order" | "orderby" | "sort" | "sortby");
        sorts.then(|| request.arguments.keys().position(|name| *name == argument.name))
    });
    inputs
}

/// Notes the decimals that a call gives as strings, before validation makes numbers of them.
pub(crate) fn spellings(arguments: &Map<String, Value>) -> Vec<(String, String)> {
    (arguments.iter().filter_map(|(name, value)| Some((name, value.as_str()?.trim()))))
        .filter(|(_, text)| text.contains('.') && text.parse::<f64>().is_ok())
        .map(|(name, text)| (name.clone(), text.to_owned()))
        .collect()
}

/// Puts those strings back, for a call that is handed out. Its arguments may have been renamed.
pub(crate) fn restore_spellings(
    arguments: &mut Map<String, Value>,
    spellings: &[(String, String)],
) {
    for (name, text) in spellings {
        let is_same = |value: &Value| value.is_number() && value.as_f64() == text.parse().ok();
        let is_renamed = !arguments.contains_key(name);
        let mut all = arguments.iter_mut();
        if let Some((_, value)) = all.find(|(key, it)| (is_renamed || *key == name) && is_same(it))
        {
            *value = text.as_str().into();
        }
    }
}

/// The digits that a number came with, unless a hook has changed it.
fn spelling<'a>(argument: &Argument, value: &Value, request: &'a Request) -> Option<&'a str> {
    let (_, text) = request.spellings.iter().find(|(name, _)| *name == argument.name)?;
    let is_unchanged = value.as_f64() == text.parse().ok();
    let is_number = sole_type(&argument.schema) == Some("number");
    (is_unchanged && (is_number || loses_digits(text))).then_some(text)
}

/// Turns `2.0` into `2`. JSON Schema holds them equal, but an API that wants an integer may not,
/// and one that wants a number takes both.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(members) => members.values_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(whole) = whole_float(value) {
                *value = whole.into();
            }
        }
    }
}

pub(super) fn invalid_argument(argument: &Argument, fault: &str) -> Failure {
    invalid(&format!("`{}` {fault}.", argument.name))
}

pub(super) fn invalid(problem: &str) -> Failure {
    Failure::invalid(format!("{problem} Nothing was sent."))
}
