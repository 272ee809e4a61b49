//! Statements, rows and errors, in the dialect that both databases understand.

use std::time::Duration;

use bytes::Bytes;

/// Stands in a statement for the database's clock, in microseconds since the Unix epoch.
pub(super) const NOW: &str = "{now}";

/// One statement, with parameters `$1`, `$2` and so on.
pub(super) struct Statement {
    pub text: &'static str,
    pub values: Vec<Value>,
    pub writes: bool,
    /// Whether what has been deleted must leave the database's log too.
    pub erases: bool,
}

#[derive(Debug)]
pub(super) enum Value {
    Integer(i64),
    Text(String),
    Blob(Bytes),
    /// Whatever else a column holds, which no statement expects.
    Other,
}

/// The columns of a row, taken from left to right.
pub(super) struct Row(std::vec::IntoIter<Value>);

/// Why the store could not be used, in words that are safe to show to anyone.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct StoreError {
    pub(super) message: String,
    /// Whether the statement may have been committed all the same.
    pub in_doubt: bool,
}

impl StoreError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), in_doubt: false }
    }
}

impl Statement {
    pub fn read(text: &'static str) -> Self {
        Self { text, values: Vec::new(), writes: false, erases: false }
    }

    pub fn write(text: &'static str) -> Self {
        Self { writes: true, ..Self::read(text) }
    }

    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }
}

impl Row {
    pub fn new(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }

    pub fn count(changed: impl TryInto<i64>) -> Self {
        Self::new(vec![Value::Integer(changed.try_into().unwrap_or(i64::MAX))])
    }

    pub fn integer(&mut self) -> Result<i64, StoreError> {
        let Some(Value::Integer(integer)) = self.0.next() else { return Err(damaged()) };
        Ok(integer)
    }

    pub fn text(&mut self) -> Result<String, StoreError> {
        let Some(Value::Text(text)) = self.0.next() else { return Err(damaged()) };
        Ok(text)
    }

    pub fn blob(&mut self) -> Result<Bytes, StoreError> {
        let Some(Value::Blob(blob)) = self.0.next() else { return Err(damaged()) };
        Ok(blob)
    }
}

pub(super) fn damaged() -> StoreError {
    StoreError::new("the ledger is damaged: it holds a row that cannot be read")
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<Duration> for Value {
    fn from(duration: Duration) -> Self {
        // Capped so that adding the time of day cannot overflow.
        const LONGEST: i64 = i64::MAX / 2;
        Self::Integer(i64::try_from(duration.as_micros()).map_or(LONGEST, |n| n.min(LONGEST)))
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Value {
    fn from(text: &T) -> Self {
        // PostgreSQL's text cannot hold a NUL.
        Self::Text(text.as_ref().replace('\0', "\u{fffd}"))
    }
}

impl From<Bytes> for Value {
    fn from(blob: Bytes) -> Self {
        Self::Blob(blob)
    }
}
