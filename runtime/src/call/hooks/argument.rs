//! Typed access to the arguments of a request.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::common::json::whole_float;
use crate::{Failure, Request};

/// The name and the type of one argument of an action.
///
/// A generated crate has a constant for each, such as `write_orders::create::ITEMS`, so a hook
/// that uses it stops compiling when the argument is renamed, removed or given another type.
///
/// ```
/// use toolfold_runtime::{Argument, Request};
///
/// const LIMIT: Argument<i64> = Argument::new("limit");
///
/// let mut request = Request::default();
/// request.set(LIMIT, 20);
/// assert_eq!(request.get(LIMIT).ok(), Some(Some(20)));
/// ```
#[derive(Debug)]
pub struct Argument<T> {
    name: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T> Argument<T> {
    /// The argument that the model calls `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }

    /// Its key in [`Request::arguments`].
    pub const fn name(&self) -> &'static str {
        self.name
    }
}

impl Request {
    /// An argument's value, unless it was left out or is null.
    ///
    /// A value that does not fit `T`, such as an integer beyond `i64`, is a failure and not `None`,
    /// so that it cannot slip past a hook's check.
    pub fn get<T: DeserializeOwned>(&self, argument: Argument<T>) -> Result<Option<T>, Failure> {
        let Some(value) = self.arguments.get(argument.name).filter(|it| !it.is_null()) else {
            return Ok(None);
        };
        // To JSON Schema, 2.0 is an integer.
        let read = T::deserialize(value)
            .ok()
            .or_else(|| T::deserialize(Value::from(whole_float(value)?)).ok());
        let refusal = || format!("This server cannot take that value for `{}`.", argument.name);
        read.map(Some).ok_or_else(|| Failure::invalid(refusal()))
    }

    /// Gives an argument a value, which is not validated again.
    pub fn set<T: Into<Value>>(&mut self, argument: Argument<T>, value: impl Into<T>) {
        self.arguments.insert(argument.name.to_owned(), value.into().into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Code;

    #[test]
    fn a_value_is_read_as_its_type_or_refused() {
        let read = |value: Value| {
            let mut request = Request::default();
            request.arguments.insert("amount".into(), value);
            request.get(Argument::<i64>::new("amount")).map_err(|failure| failure.code)
        };
        assert_eq!(read(json!(7)), Ok(Some(7)));
        assert_eq!(read(json!(7.0)), Ok(Some(7)));
        assert_eq!(read(json!(null)), Ok(None));
        assert_eq!(read(json!(u64::MAX)), Err(Code::InvalidArguments));
        assert_eq!(read(json!("7")), Err(Code::InvalidArguments));
    }
}
