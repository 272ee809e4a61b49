//! JSON whose numbers keep every digit.

use std::borrow::Cow;

use serde_json::Value;

/// Any decimal of this many digits survives a 64-bit float.
const SAFE_DIGITS: usize = 15;

/// Parses JSON. A number that neither a 64-bit integer nor a float can hold becomes a string.
pub(super) fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(&quote_inexact(json.trim_start_matches('\u{feff}'))).ok()
}

fn quote_inexact(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let mut quoted = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&byte) = bytes.get(at) {
                at += if byte == b'\\' { 2 } else { 1 };
                if byte == b'"' {
                    break;
                }
            }
        } else if byte == b'-' || byte.is_ascii_digit() {
            while matches!(bytes.get(at), Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')) {
                at += 1;
            }
            if let Some(number) = json.get(start..at).filter(|number| is_inexact(number)) {
                quoted.extend([json.get(copied..start).unwrap_or_default(), "\"", number, "\""]);
                copied = at;
            }
        }
    }
    match copied {
        0 => json.into(),
        _ => (quoted + json.get(copied..).unwrap_or_default()).into(),
    }
}

fn is_inexact(number: &str) -> bool {
    if number.len() <= SAFE_DIGITS && !number.contains(['e', 'E']) {
        return false;
    }
    if !number.contains(['.', 'e', 'E']) {
        return number.parse::<i64>().is_err() && number.parse::<u64>().is_err();
    }
    (number.parse::<f64>()).is_ok_and(|float| {
        !float.is_finite()
            || significant_digits(&format!("{float:e}")) != significant_digits(number)
    })
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}
