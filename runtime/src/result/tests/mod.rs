//! Tests of shaping, from a reply to what a model reads.

mod errors;
mod paging;
mod results;

use serde_json::{Value, json};

use crate::model::reply::Reply;
use crate::model::surface::Operation;

/// A read, with `changes` laid over its JSON.
fn operation(changes: Value) -> Operation {
    let mut operation = json!({"endpoint": "GET /things", "effect": "read"});
    for (key, value) in changes.as_object().unwrap() {
        operation[key] = value.clone();
    }
    serde_json::from_value(operation).unwrap()
}

/// A reply that is labelled as JSON unless a header says otherwise.
fn reply(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
    let headers = headers.iter().chain(&[("content-type", "application/json")]);
    Reply {
        status,
        headers: headers.map(|&(name, value)| (name.into(), value.into())).collect(),
        body: body.as_ref().to_vec().into(),
    }
}
