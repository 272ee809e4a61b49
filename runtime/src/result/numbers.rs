//! JSON numbers that keep every digit.

use std::borrow::Cow;

use serde_json::Number;

/// The number as `serde_json` writes it, or in quotes if neither a 64-bit integer nor a float holds it.
pub(super) fn exact(number: &str) -> Cow<'_, str> {
    if number != "-0" && (number.parse::<i64>().is_ok() || number.parse::<u64>().is_ok()) {
        return number.into();
    }
    let is_float = number.contains(['.', 'e', 'E']) || number == "-0";
    let float = number.parse().ok().filter(|_| is_float).and_then(Number::from_f64);
    (float.map(|float| float.to_string()))
        .filter(|float| float == number || significant_digits(float) == significant_digits(number))
        .unwrap_or_else(|| format!("\"{number}\""))
        .into()
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}
