//! A tool call as data.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A call that is ready to send, as `next` and `repeat` offer it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
}
