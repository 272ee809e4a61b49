//! A tool call as data.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The values that a call gives, by name.
pub(crate) type Arguments = Map<String, Value>;

/// A call that is ready to send, as `next` and `repeat` offer it.
///
/// [`serde_json::from_value`] reads one from a result, such as its `more.next`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// The tool's name.
    pub tool: String,
    /// Its arguments, `action` among them.
    pub arguments: Map<String, Value>,
}

impl Call {
    /// A call with the members of a JSON object as its arguments. Any other value gives none.
    pub fn new(tool: impl Into<String>, arguments: Value) -> Self {
        let arguments = if let Value::Object(members) = arguments { members } else { Map::new() };
        Self { tool: tool.into(), arguments }
    }

    pub(crate) fn of<'a>(
        tool: &str,
        arguments: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        let arguments = arguments.into_iter().map(|(name, value)| (name.into(), value));
        Self { tool: tool.to_owned(), arguments: arguments.collect() }
    }
}
