//! Which writes are the same: the canonical form of a request, and the key derived from it.
//!
//! Servers of different ages must agree on a key, so the canonical form never changes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Number, Value};

use super::intent::Intent;
use crate::common::ids::digest;
use crate::state::store::{Identity, Seal};

/// Parts of the names of headers that prove or trace a request, and do not say what it does.
const INCIDENTAL_HEADERS: &str = "api-key apikey authorization correlation cookie date nonce \
    request-id secret signature timestamp token trace";

/// A decimal with more digits may share its float, and so its key, with another.
const EXACT_DIGITS: usize = 15;

impl Intent<'_> {
    pub fn key(&self) -> String {
        self.identity().key
    }

    pub(super) fn identity(&self) -> Identity {
        let (owner, base_url) = (&self.owner.id, self.base_url.trim_end_matches('/'));
        let values = values(self);
        let request = digest(&[base_url, &self.operation.endpoint.to_string(), &values]);
        let key = match self.explicit_key {
            Some(given) => digest(&[owner, base_url, given]),
            None => digest(&[owner, &request]),
        };
        let mut facts = vec![self.account, base_url, &values];
        facts.extend(long_decimals(self));
        Identity { key, request, seal: Seal::of(&facts) }
    }
}

/// One line a value, by its name on the wire, since the model's name for it may change.
pub(super) fn values(intent: &Intent<'_>) -> String {
    let mut lines = BTreeMap::<_, String>::new();
    for (name, value) in intent.arguments {
        let declared = (intent.operation.arguments.iter()).find(|argument| argument.name == *name);
        let place = declared.map_or_else(|| format!("argument:{name}"), |known| known.wire.key());
        write_canonical(lines.entry(place).or_default(), value);
    }
    for (name, value) in &intent.request.headers {
        let name = name.to_ascii_lowercase();
        if !is_incidental(&name) {
            lines.insert(format!("hook:{name}"), quoted(value));
        }
    }
    lines.iter().map(|(place, value)| format!("{}={value}\n", quoted(place))).collect()
}

fn long_decimals<'a>(intent: &Intent<'a>) -> BTreeSet<&'a str> {
    let spellings = intent.request.spellings.iter().map(|(_, text)| text.as_str());
    spellings.filter(|text| text.matches(char::is_numeric).count() > EXACT_DIGITS).collect()
}

fn is_incidental(header: &str) -> bool {
    let words = format!("-{header}");
    INCIDENTAL_HEADERS.split(' ').any(|part| words.contains(&format!("-{part}")))
}

/// JSON with sorted keys and plain decimals. Its depth is bounded by the parser's.
fn write_canonical(text: &mut String, value: &Value) {
    match value {
        Value::Number(number) => text.push_str(&decimal(number)),
        Value::Array(items) => {
            text.push('[');
            for item in items {
                write_canonical(text, item);
                text.push(',');
            }
            text.push(']');
        }
        Value::Object(fields) => {
            text.push('{');
            for (name, field) in fields.iter().collect::<BTreeMap<_, _>>() {
                text.push_str(&quoted(name));
                text.push(':');
                write_canonical(text, field);
                text.push(',');
            }
            text.push('}');
        }
        other => text.push_str(&other.to_string()),
    }
}

/// Integers never pass through a float, and floats print with no exponent or trailing zero.
fn decimal(number: &Number) -> String {
    match number.as_f64().filter(|_| number.is_f64()) {
        Some(0.0) => "0".into(),
        Some(float) => float.to_string(),
        None => number.to_string(),
    }
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
