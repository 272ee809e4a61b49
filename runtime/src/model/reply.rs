//! What became of a request.

use bytes::Bytes;
use serde_json::Value;

use crate::Failure;
use crate::common::media;

/// The header that the server adds to a binary reply in which it has overwritten a secret.
pub(crate) const OVERWRITTEN: &str = "toolfold-overwritten";

/// A reply of the API, read whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
    pub status: u16,
    /// The headers that bear on the result, with names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
}

impl Reply {
    /// A reply of the server's own making.
    pub fn json(status: u16, data: &Value) -> Self {
        let headers = vec![("content-type".into(), media::JSON.into())];
        Self { status, headers, body: data.to_string().into() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(known, _)| known == name)?;
        Some(value)
    }
}

/// The outcome of sending a request, told apart by what may have happened at the API.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Delivery {
    /// It took effect.
    Done(Reply),
    /// The API said no: a 4xx, or a failure inside a 200.
    Refused { status: u16, failure: Failure },
    /// It never left.
    NotSent(Failure),
    /// It left, and no clear answer came: a timeout, a reset or a 5xx.
    Unclear(Failure),
}
