//! Parameter styles: how one value is spelled in a path, query, header or cookie.

use std::borrow::Cow;

use http::HeaderValue;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::input::Fault;
use crate::common::json::{is_nested, one_or_many, text};
use crate::common::media::{FORM, essence, is_json};
use crate::model::surface::{Style, Wire};

/// All but RFC 3986's unreserved characters.
const STRICT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const KEEPING_SLASHES: &AsciiSet = &STRICT.remove(b'/');

/// For `allowReserved`. `&`, `#` and `+` stay escaped, as they would end or change the value.
const KEEPING_RESERVED: &AsciiSet = &KEEPING_SLASHES
    .remove(b':')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'=')
    .remove(b'[')
    .remove(b']');

/// Percent-encodes text for any place in a URL.
pub(crate) fn escape(text: &str) -> String {
    escape_with(text, STRICT)
}

pub(super) fn path(wire: &Wire, value: &Value) -> String {
    let set = if wire.allow_reserved { KEEPING_SLASHES } else { STRICT };
    let value = content(wire, value);
    let explode = wire.explode == Some(true);
    let items = items(&value, explode, |text| escape_with(text, set));
    match wire.style {
        Some(Style::Label) => format!(".{}", items.join(if explode { "." } else { "," })),
        Some(Style::Matrix) => {
            let name = escape(&wire.name);
            let named = |item: &String| match item.as_str() {
                "" => format!(";{name}"),
                item => format!(";{name}={item}"),
            };
            match (explode, value.is_object()) {
                (true, true) => format!(";{}", items.join(";")),
                (true, false) => items.iter().map(named).collect(),
                (false, _) => named(&items.join(",")),
            }
        }
        style => items.join(&escaped_delimiter(style)),
    }
}

pub(super) fn header(wire: &Wire, value: &Value) -> String {
    let value = content(wire, value);
    let text = items(&value, wire.explode == Some(true), str::to_owned).join(delimiter(wire.style));
    // A header is ASCII, and JSON can say the same in it. Specs often declare JSON as a string.
    let holds_json = wire.media_type.as_deref().is_some_and(is_json)
        || serde_json::from_str(&text).is_ok_and(|json| is_nested(&json));
    if !holds_json {
        return text;
    }
    let escaped = text.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(ascii @ ..0x7f) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    escaped.collect()
}

/// The escaped `name=value` pairs of a query parameter or a form field.
pub(super) fn query(wire: &Wire, value: &Value) -> Vec<String> {
    let set = if wire.allow_reserved { KEEPING_RESERVED } else { STRICT };
    let delimiter = escaped_delimiter(wire.style);
    (pairs(wire, value, &delimiter, |text| escape_with(text, set)).iter())
        .map(|(name, value)| format!("{}={value}", utf8_percent_encode(name, STRICT)))
        .collect()
}

/// Adds an escaped pair in place of any others of its name.
pub(super) fn set_pair(pairs: &mut Vec<String>, name: &str, value: &str) {
    let start = format!("{}=", escape(name));
    pairs.retain(|pair| !pair.starts_with(&start));
    pairs.push(start + &escape(value));
}

/// The pieces of a query string that is given as one value.
pub(super) fn query_string(wire: &Wire, value: &Value) -> Vec<String> {
    let is_form = (wire.media_type.as_deref()).is_none_or(|media_type| essence(media_type) == FORM);
    match value {
        Value::Object(members) if is_form => (members.iter())
            .flat_map(|(name, value)| query(&free_field(name, value), value))
            .collect(),
        Value::String(ready) if is_form => vec![ready_made(ready)],
        _ => vec![escape(&text(&content(wire, value)))],
    }
}

/// A form that the caller has already encoded, with only what a URL cannot hold escaped.
pub(super) fn ready_made(form: &str) -> String {
    const KEEPING_STRUCTURE: &AsciiSet = &KEEPING_RESERVED.remove(b'&').remove(b'+').remove(b'%');
    escape_with(form.trim_start_matches('?'), KEEPING_STRUCTURE)
}

pub(super) fn cookies(wire: &Wire, value: &Value) -> Result<Vec<String>, Fault> {
    if wire.style != Some(Style::Cookie) {
        return Ok(query(wire, value));
    }
    (pairs(wire, value, ",", str::to_owned).iter())
        .map(|(name, value)| verbatim_cookie(name, value))
        .collect()
}

pub(super) fn verbatim_cookie(name: &str, value: &str) -> Result<String, Fault> {
    let breaks_out = |c: char| c == ';' || c.is_control();
    if name.contains(['=', ' ']) || name.contains(breaks_out) || value.contains(breaks_out) {
        return Err("travels in a cookie, so it cannot hold `;` or control characters".into());
    }
    Ok(format!("{name}={value}"))
}

/// The unescaped names and values of a multipart field.
pub(super) fn fields(wire: &Wire, value: &Value) -> Vec<(String, String)> {
    pairs(wire, value, delimiter(wire.style), str::to_owned)
}

/// The wire form of a form field that the spec does not declare.
pub(super) fn free_field(name: &str, value: &Value) -> Wire {
    let style = value.is_object().then_some(Style::DeepObject);
    Wire { name: name.to_owned(), style, ..Wire::default() }
}

/// A value in one of the form styles. Values pass through `escape`; names do not.
fn pairs(
    wire: &Wire,
    value: &Value,
    delimiter: &str,
    escape: impl Fn(&str) -> String,
) -> Vec<(String, String)> {
    let value = content(wire, value);
    let style = wire.style.unwrap_or(Style::Form);
    let explode = (wire.explode).unwrap_or(matches!(style, Style::Form | Style::Cookie));
    let name = wire.name.as_str();
    let mut pairs = Vec::new();
    let mut add = |name: &str, value: &Value| pairs.push((name.to_owned(), escape(&text(value))));
    match &*value {
        Value::Null => {}
        value if style == Style::DeepObject => bracketed(name, value, &mut add),
        Value::Array(_) if explode => exploded(name, &value, &mut add),
        Value::Object(members) if explode => {
            members.iter().for_each(|(key, member)| exploded(key, member, &mut add));
        }
        value => {
            let items = items(value, false, &escape);
            if !items.is_empty() {
                pairs.push((name.to_owned(), items.join(delimiter)));
            }
        }
    }
    pairs
}

/// Repeats the name for each item of a list of plain values, and leaves out a null.
fn exploded(name: &str, value: &Value, add: &mut impl FnMut(&str, &Value)) {
    match one_or_many(value) {
        items if items.iter().any(is_nested) => bracketed(name, value, add),
        items => present(items).for_each(|item| add(name, item)),
    }
}

/// Spells nesting as `a[b][0][c]`, as Stripe, Rails and PHP read it. A list of plain values is
/// `a[]`. An empty value stands for null or an empty list, which is how these APIs unset a field.
fn bracketed(name: &str, value: &Value, add: &mut impl FnMut(&str, &Value)) {
    let stem = name.strip_suffix("[]").unwrap_or(name);
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                bracketed(&format!("{stem}[{key}]"), member, add);
            }
        }
        Value::Array(items) if items.is_empty() => add(stem, &Value::Null),
        Value::Array(items) if items.iter().any(is_nested) => {
            for (index, item) in items.iter().enumerate() {
                bracketed(&format!("{stem}[{index}]"), item, add);
            }
        }
        Value::Array(items) => present(items).for_each(|item| add(&format!("{stem}[]"), item)),
        plain => add(name, plain),
    }
}

/// The items of a value, escaped. An object gives `key=value` when exploded, or else both in turn.
fn items(value: &Value, explode: bool, escape: impl Fn(&str) -> String) -> Vec<String> {
    match value {
        Value::Array(items) => present(items).map(|item| escape(&text(item))).collect(),
        Value::Object(members) => {
            let pairs = (members.iter())
                .filter(|(_, member)| !member.is_null())
                .map(|(key, member)| [escape(key), escape(&text(member))]);
            match explode {
                true => pairs.map(|pair| pair.join("=")).collect(),
                false => pairs.flatten().collect(),
            }
        }
        plain => vec![escape(&text(plain))],
    }
}

/// A `content` parameter becomes one string in its media type; any other value is left alone.
fn content<'a>(wire: &Wire, value: &'a Value) -> Cow<'a, Value> {
    match &wire.media_type {
        Some(media_type) if is_json(media_type) => Cow::Owned(value.to_string().into()),
        Some(_) => Cow::Owned(text(value).into()),
        None => Cow::Borrowed(value),
    }
}

fn delimiter(style: Option<Style>) -> &'static str {
    match style {
        Some(Style::SpaceDelimited) => " ",
        Some(Style::PipeDelimited) => "|",
        Some(Style::TabDelimited) => "\t",
        _ => ",",
    }
}

fn escaped_delimiter(style: Option<Style>) -> Cow<'static, str> {
    utf8_percent_encode(delimiter(style), &const { STRICT.remove(b',') }).into()
}

fn escape_with(text: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(text, set).to_string()
}

fn present(items: &[Value]) -> impl Iterator<Item = &Value> {
    items.iter().filter(|item| !item.is_null())
}

pub(super) fn header_value(text: &str) -> Result<HeaderValue, Fault> {
    HeaderValue::from_bytes(text.as_bytes()).map_err(|_| {
        "travels in a header, so it cannot hold line breaks or control characters".into()
    })
}
