//! Small questions about JSON values, and about the schemas that are written in them.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

/// A string as it is, null as nothing, and anything else as JSON.
pub(crate) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        // JSON may use an exponent, which few parsers of parameters take.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        other => other.to_string().into(),
    }
}

/// The length of a value's compact JSON, which is not built.
pub(crate) fn size(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

/// The value at a dotted path. A key may itself hold dots, as `@odata.nextLink` does.
pub(crate) fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    value.get(path).or_else(|| path.split('.').try_fold(value, child))
}

/// The member with this key, or the item at this index.
pub(crate) fn child<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}

/// The items of a list, or else the value alone.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Whether a value is null, `""`, `[]` or `{}`.
pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Whether a value is what hosts send for an argument that they have no use for.
pub(crate) fn is_filler(value: &Value) -> bool {
    value.is_null() || value == ""
}

pub(crate) fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// The integer that a float such as `2.0` stands for, if it can stand for only one.
pub(crate) fn whole_float(value: &Value) -> Option<i64> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let float = value.as_f64().filter(|_| value.is_f64())?;
    (float.fract() == 0.0 && float.abs() < EXACT).then_some(float as i64)
}

/// Whether a text is a JSON number that neither a 64-bit integer nor a float holds.
pub(crate) fn loses_digits(text: &str) -> bool {
    // A float holds any 15 digits.
    text.len() > 15
        && serde_json::from_str::<serde_json::Number>(text).is_ok_and(|number| {
            significant_digits(&number.to_string()) != significant_digits(text.trim())
        })
}

pub(crate) fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}

/// The schemas that a schema combines.
pub(crate) fn branches(schema: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| schema[keyword].as_array());
    lists.into_iter().flatten().flatten()
}

/// The types that a schema itself names.
pub(crate) fn types(schema: &Value) -> impl Iterator<Item = &str> {
    one_or_many(&schema["type"]).iter().filter_map(Value::as_str)
}

/// The one type that a schema names, whether or not it also admits null.
pub fn sole_type(schema: &Value) -> Option<&str> {
    super::only(types(schema).filter(|kind| *kind != "null"))
}
