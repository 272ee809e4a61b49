//! A call after routing and validation, before it takes its form on the wire.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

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
