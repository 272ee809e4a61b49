//! The values of a call after routing and validation, before they take their form on the wire.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::Failure;
use crate::common::json::whole_float;
use crate::model::surface::{Argument, Binding, Body, BodyFormat, Operation, Wire};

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
}

/// What is wrong with a value, worded to follow its name.
pub(super) type Fault = String;

/// An argument with its value.
pub(super) struct Input<'a> {
    pub argument: &'a Argument,
    pub value: Value,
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
        let mut value = request.arguments.get(&argument.name)?.clone();
        match spelling(body, argument, &value, request) {
            Some(spelling) => value = spelling.into(),
            None => drop_zero_fractions(&mut value),
        }
        Some(Input { argument, value })
    });
    inputs.collect()
}

/// Notes the decimals that a call gives as strings, before validation makes numbers of them.
pub(crate) fn spellings(arguments: &Map<String, Value>) -> Vec<(String, String)> {
    (arguments.iter().filter_map(|(name, value)| Some((name, value.as_str()?.trim()))))
        .filter(|(_, text)| text.contains('.') && text.parse::<f64>().is_ok())
        .map(|(name, text)| (name.clone(), text.to_owned()))
        .collect()
}

/// Where a number travels as text, it keeps the digits that it came with: to Slack, the timestamp
/// `1.120` is not `1.12`.
fn spelling<'a>(
    body: Option<&Body>,
    argument: &Argument,
    value: &Value,
    request: &'a Request,
) -> Option<&'a str> {
    let (_, text) = request.spellings.iter().find(|(name, _)| *name == argument.name)?;
    let is_in_json = argument.wire.media_type.is_some()
        || (argument.wire.place.is_in_body()
            && body.is_some_and(|it| it.format == BodyFormat::Json));
    let is_unchanged = value.as_f64() == text.parse().ok();
    (is_unchanged && !is_in_json && argument.schema["type"] == "number").then_some(text)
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
