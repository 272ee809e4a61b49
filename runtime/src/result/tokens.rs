//! The tokens of JSON text: its strings, and numbers that keep every digit.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Number};

use crate::common::json::significant_digits;

/// Splits JSON into strings, bare words or numbers, and single other bytes.
pub(crate) fn tokens(mut json: &str) -> impl Iterator<Item = &str> {
    let is_bare =
        |byte: u8| !matches!(byte, b'"' | b'[' | b']' | b'{' | b'}' | b',' | b':' | ..=b' ');
    std::iter::from_fn(move || {
        let (bytes, mut end) = (json.as_bytes(), 1);
        let first = *bytes.first()?;
        if first == b'"' {
            while end < bytes.len() && bytes[end] != b'"' {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            end = bytes.len().min(end + 1);
        } else if is_bare(first) {
            while end < bytes.len() && is_bare(bytes[end]) {
                end += 1;
            }
        }
        let token;
        (token, json) = json.split_at_checked(end)?;
        Some(token)
    })
}

/// The text of a JSON string. Half a surrogate pair, as cutting an emoji leaves it, is replaced.
pub(crate) fn unquoted(json: &str) -> Option<Cow<'_, str>> {
    /// A string that is read as bytes need not be valid Unicode.
    #[derive(Deserialize)]
    struct Unchecked<'a>(#[serde(borrow)] Cow<'a, [u8]>);

    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains('\\') {
        return Some(inner.into());
    }
    let Unchecked(bytes) = Unchecked::deserialize(&mut Deserializer::from_str(json)).ok()?;
    let text = String::from_utf8(bytes.into_owned());
    Some(text.unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()).into())
}

/// JSON with each decimal in quotes that has more digits than any float is written with, as a parser
/// would round it.
pub fn quote_long_decimals(json: &str) -> Cow<'_, str> {
    const FLOAT_DIGITS: usize = 17;
    let is_long = |token: &str| {
        token.len() > FLOAT_DIGITS
            && token.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && token.contains('.')
            && significant_digits(token).len() > FLOAT_DIGITS
    };
    if !tokens(json).any(is_long) || serde_json::from_str::<IgnoredAny>(json).is_err() {
        return json.into();
    }
    let quoted = |token: &str| if is_long(token) { format!("\"{token}\"") } else { token.into() };
    tokens(json).map(quoted).collect::<String>().into()
}

/// The number as `serde_json` writes it, or in quotes if neither a 64-bit integer nor a float holds it.
pub(super) fn exact_number(number: &str) -> Cow<'_, str> {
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
