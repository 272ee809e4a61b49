//! The identity of an operation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::common::english::{is_plural, words};

/// An operation's identity, written `GET /orders/{id}`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Endpoint {
    /// The template as the spec spells it, with any `?query` or `#fragment`.
    pub path: String,
    /// In upper case.
    pub method: String,
}

impl Endpoint {
    /// Whether the path names no single item: `/items`, or `/projects/{id}/items/archive`.
    pub(crate) fn is_on_many(&self) -> bool {
        let path = self.path.split(['?', '#']).next().unwrap_or_default();
        (path.rsplit_once('}')).is_none_or(|(_, end)| words(end).iter().any(|word| is_plural(word)))
    }

    /// Whether the path goes on after its item, as `/orders/{id}/close` and `{id}:close` do.
    pub(crate) fn is_command(&self) -> bool {
        let end = self.path.trim_end_matches('/').rsplit('}').next();
        end.is_some_and(|end| end.contains(['/', ':']))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (method, path) = (text.trim().split_once(char::is_whitespace))
            .ok_or_else(|| format!("`{text}` is not a method and a path, as in `GET /orders`"))?;
        Ok(Self { method: method.to_ascii_uppercase(), path: path.trim_start().to_owned() })
    }
}

impl TryFrom<String> for Endpoint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.to_string()
    }
}
