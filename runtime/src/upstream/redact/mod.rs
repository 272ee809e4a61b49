//! Keeps secrets out of what the API says back, and leaves data that only resembles them alone.

mod judge;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use self::judge::{Reach, is_distinctive, labels_a_secret};
pub(super) use self::judge::{only_picks, proves};
use crate::reply::Reply;
use crate::surface::{Binding, Operation};
use crate::wire::escape;
use crate::{media, shape};

pub(crate) const MASK: &str = "REDACTED";
/// A shorter value turns up everywhere, and hides nothing.
const LEAST_BYTES: usize = 3;

/// Secrets in each spelling that an echo may take, the longest first.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<Spelling>);

#[derive(Clone)]
struct Spelling {
    text: Arc<str>,
    reach: Reach,
    /// Whether it is an echo even as part of a longer word.
    is_distinctive: bool,
}

impl Secrets {
    pub fn add(&mut self, credential: &str) {
        self.add_within(credential, Reach::Everywhere);
    }

    /// Adds the token of a value such as `Bearer abc`, and each part of one such as `a=1; b="2"`.
    pub fn add_header(&mut self, value: &str) {
        self.add_parts(value, Reach::Everywhere);
    }

    /// Adds a header of the operator's, which may as well hold a name that data holds too.
    pub fn add_fixed(&mut self, name: &str, value: &str) {
        let is_id = name.to_ascii_lowercase().ends_with("id");
        let is_credential =
            proves(name) || labels_a_secret(value) || (is_distinctive(value) && !is_id);
        self.add_parts(value, if is_credential { Reach::Everywhere } else { Reach::Errors });
    }

    /// Adds the values that are pinned to variables. Most are names or ids, which data must show.
    pub fn add_pins(&mut self, operation: &Operation) {
        for argument in &operation.arguments {
            let Binding::PinEnv(variable) = &argument.binding else {
                continue;
            };
            let value = std::env::var(variable).unwrap_or_default();
            self.add_pin(&format!("{} {variable}", argument.wire.name), value.trim());
        }
    }

    fn add_pin(&mut self, names: &str, value: &str) {
        self.insert(value, Reach::Errors);
        if labels_a_secret(names) || (proves(names) && is_distinctive(value)) {
            self.add_header(value);
        }
    }

    fn add_parts(&mut self, value: &str, most: Reach) {
        let is_scheme =
            |word: &str| word.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let token = match value.split_once(' ') {
            Some((scheme, token)) if is_scheme(scheme) => token.trim(),
            _ => value,
        };
        self.add_within(token, most);
        for (name, part) in token.split([';', ',']).filter_map(|pair| pair.split_once('=')) {
            let part = part.trim().trim_matches('"');
            // Beside a session, a cookie holds such things as `theme=high-contrast`.
            let is_credential =
                proves(name) || is_distinctive(part) || labels_a_secret(part) || part.len() >= 16;
            if !only_picks(name) {
                let most = if is_credential { most } else { Reach::Errors };
                self.add_within(part, most);
                self.add_within(&percent_decode_str(part).decode_utf8_lossy(), most);
            }
        }
    }

    fn add_within(&mut self, credential: &str, most: Reach) {
        self.insert(credential, judge::of_credential(credential).min(most));
    }

    fn insert(&mut self, secret: &str, reach: Reach) {
        if secret.len() < LEAST_BYTES {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_json = quoted.get(1..quoted.len() - 1).unwrap_or(secret);
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let is_distinctive =
            is_distinctive(secret) || (reach == Reach::Everywhere && secret.len() >= 8);
        for text in [
            secret,
            in_json,
            // JSON writers each escape some characters that they need not.
            &in_json.replace('/', "\\/"),
            &in_json.replace('+', "\\u002B"),
            &in_json.replace('=', "\\u003d"),
            &in_json.replace('&', "\\u0026"),
            &secret.replace('&', "&amp;"),
            &escape(secret),
            &escape(secret).replace("%3A", ":"),
            &in_form,
        ] {
            if !self.0.iter().any(|known| *known.text == *text && known.reach >= reach) {
                self.0.push(Spelling { text: text.into(), reach, is_distinctive });
            }
        }
        self.0.sort_by_key(|spelling| Reverse(spelling.text.len()));
    }

    pub fn are_in(&self, text: &str) -> bool {
        matches!(self.mask(text, "", Reach::Errors), Cow::Owned(_))
    }

    /// Masks the text of an error.
    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask(text, "", Reach::Errors)
    }

    /// Masks headers and text. A binary body is left as it is, since a change would corrupt it.
    pub fn scrub_reply(&self, mut reply: Reply) -> Reply {
        if self.0.is_empty() {
            return reply;
        }
        let least = if reply.status >= 400 { Reach::Errors } else { Reach::Everywhere };
        let label = reply.header("content-type").unwrap_or_default();
        let text = shape::text(&reply)
            .or_else(|| media::is_text(label).then(|| String::from_utf8_lossy(&reply.body)));
        let clean = text.and_then(|text| self.mask_body(&text, label, least));
        for (name, value) in &mut reply.headers {
            if name == "content-type" {
                if clean.is_some() && !value.is_empty() {
                    *value = media::essence(value) + "; charset=utf-8";
                }
            } else if let Cow::Owned(clean) = self.mask(value, name, least) {
                *value = clean;
            }
        }
        Reply { body: clean.map_or(reply.body, Into::into), ..reply }
    }

    /// The body without secrets, if it had any. JSON is masked value by value, and stays JSON.
    fn mask_body(&self, body: &str, label: &str, least: Reach) -> Option<String> {
        if !body.contains("\\u") && !self.0.iter().any(|secret| body.contains(&*secret.text)) {
            return None;
        }
        let start = body.trim_start_matches('\u{feff}').trim_start();
        if !media::is_json(label) && !start.starts_with(['{', '[']) {
            return Some(self.mask(body, "", least).into_owned()).filter(|clean| clean != body);
        }
        let (mut clean, mut key) = (String::with_capacity(body.len()), "");
        let mut tokens = shape::tokens(body).peekable();
        while let Some(token) = tokens.next() {
            let is_key = token.starts_with('"') && tokens.peek() == Some(&":");
            let is_number = token.parse::<f64>().is_ok();
            let string = shape::unquoted(token);
            let text = string.as_deref().unwrap_or(token);
            let masked = if is_key {
                self.mask(text, "", Reach::Everywhere)
            } else {
                self.mask(text, key, least)
            };
            match masked {
                Cow::Owned(masked) if string.is_some() || masked == MASK && is_number => {
                    clean += shape::Compact::of(&masked).text();
                }
                // Part of a number is no echo.
                Cow::Owned(masked) if !is_number && !matches!(token, "true" | "false" | "null") => {
                    clean += &masked
                }
                _ => clean += token,
            }
            key = if is_key {
                token
            } else if token == "}" {
                ""
            } else {
                key
            };
        }
        Some(clean).filter(|clean| clean != body)
    }

    /// Masks the secrets that reach this far, and the others where `name` or the text labels them.
    fn mask<'a>(&self, text: &'a str, name: &str, least: Reach) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text, secret| {
            let (mut clean, mut copied) = (String::new(), 0);
            for (start, found) in text.match_indices(&*secret.text) {
                let (before, after) = (&text[..start], &text[start + found.len()..]);
                let is_labelled = || match (before, after) {
                    ("", "") => labels_a_secret(name),
                    _ => labels_a_secret(last_words(before)),
                };
                if (secret.is_distinctive || stands_alone(before, after))
                    && (secret.reach >= least || is_labelled())
                {
                    clean.extend([&text[copied..start], MASK]);
                    copied = start + found.len();
                }
            }
            if copied == 0 { text } else { (clean + &text[copied..]).into() }
        })
    }
}

/// Whether what lies between two texts is a word of its own.
fn stands_alone(before: &str, after: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let follows_escape = matches!(before.as_bytes(), [.., b'%', _, _] | [.., b'\\', _]);
    (follows_escape || !before.ends_with(joins)) && !after.starts_with(joins)
}

/// Enough for `password is ` or `"api_key": "`.
fn last_words(text: &str) -> &str {
    text.char_indices().nth_back(16).map_or(text, |(at, _)| &text[at..])
}
