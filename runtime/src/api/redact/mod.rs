//! Keeps secrets out of what the API says back, and leaves data that only resembles them alone.

mod classify;
mod mask;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use self::classify::{Scope, is_distinctive};
pub(super) use self::classify::{names_a_credential, names_a_setting};
use crate::common::english::Lexicon;
use crate::common::words::plain_name;
use crate::model::surface::{Binding, Operation};
use crate::request::escape;

pub(crate) const MASK: &str = "REDACTED";
/// A shorter value turns up everywhere, and hides nothing.
const LEAST_BYTES: usize = 3;

/// Secrets in each spelling that an echo may take, the longest first. Requests share them.
#[derive(Clone, Default)]
pub(super) struct Secrets(Arc<Vec<Spelling>>);

#[derive(Clone)]
struct Spelling {
    text: Arc<str>,
    scope: Scope,
    /// Whether it is an echo even as part of a longer word.
    is_distinctive: bool,
}

impl Secrets {
    pub fn add(&mut self, credential: &str) {
        self.insert(credential, classify::of_credential(credential));
    }

    /// A password that is also the user's name shows wherever that does.
    pub fn add_password(&mut self, password: &str, username: &str) {
        match password == username && !is_distinctive(password) {
            true => self.insert(password, Scope::Labels),
            false => self.add(password),
        }
    }

    /// Adds the token of a value such as `Bearer abc`, and each part of one such as `a=1; b="2"`.
    pub fn add_header(&mut self, value: &str) {
        let is_scheme =
            |word: &str| word.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let token = match value.split_once(' ') {
            Some((scheme, token)) if is_scheme(scheme) => token.trim(),
            _ => value,
        };
        self.add(token);
        for (name, part) in token.split([';', ',']).filter_map(|pair| pair.split_once('=')) {
            let part = part.trim().trim_matches('"');
            // Beside a session, a cookie holds such things as `theme=high-contrast`.
            let is_credential =
                classify::seems_credential(name, part) || name.ends_with("sid") || part.len() >= 16;
            for part in [part, &percent_decode_str(part).decode_utf8_lossy()] {
                match is_credential {
                    _ if names_a_setting(name) => {}
                    true => self.add(part),
                    false => self.insert(part, Scope::Errors),
                }
            }
        }
    }

    /// Adds a header of the operator's, which may as well hold a name that data holds too.
    pub fn add_fixed(&mut self, name: &str, value: &str) {
        match classify::seems_credential(name, value) {
            true => self.add_header(value),
            false => self.insert(value, Scope::Errors),
        }
    }

    /// Adds the credentials in the query of a base URL, such as a signature.
    pub fn add_query(&mut self, base_url: &str) {
        static PROOFS: Lexicon = Lexicon::new("code hmac jwt sessionid sid sig signature");
        let query = base_url.split_once('?').map_or("", |(_, query)| query);
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            if PROOFS.has(&plain_name(name)) || classify::seems_pinned_credential(name, value) {
                let plain = percent_decode_str(value).decode_utf8_lossy();
                [value, &plain, &plain.replace('+', " ")].into_iter().for_each(|it| self.add(it));
            }
        }
    }

    /// Adds the values that are pinned to variables.
    pub fn add_pins(&mut self, operation: &Operation) {
        for argument in &operation.arguments {
            if let Binding::PinEnv(variable) = &argument.binding {
                let value = std::env::var(variable).unwrap_or_default();
                self.add_pin([&argument.wire.name, variable], value.trim());
            }
        }
    }

    fn add_pin(&mut self, names: [&str; 2], value: &str) {
        self.insert(value, Scope::Errors);
        if names.iter().any(|name| classify::seems_pinned_credential(name, value)) {
            self.add_header(value);
        }
    }

    fn insert(&mut self, secret: &str, scope: Scope) {
        if secret.len() < LEAST_BYTES {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_json = quoted.get(1..quoted.len() - 1).unwrap_or(secret);
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let in_url = escape(secret);
        let escapes = in_url.split_inclusive('%').enumerate();
        let in_lower_hex: String = escapes
            .map(|(at, part)| match part.split_at_checked(2).filter(|_| at > 0) {
                Some((hex, rest)) => hex.to_ascii_lowercase() + rest,
                None => part.to_owned(),
            })
            .collect();
        let is_no_name = secret.len() >= 16
            || secret.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let is_distinctive = is_distinctive(secret) || (scope == Scope::Everywhere && is_no_name);
        let spellings = Arc::make_mut(&mut self.0);
        for text in [
            secret,
            in_json,
            // JSON writers each escape some characters that they need not.
            &in_json.replace('/', "\\/"),
            &in_json.replace('+', "\\u002B"),
            &in_json.replace('=', "\\u003d"),
            &in_json.replace('&', "\\u0026"),
            &secret.replace('&', "&amp;"),
            &in_url,
            &in_lower_hex,
            &in_url.replace("%3A", ":"),
            &in_url.replace("%2F", "/"),
            // A URL within a URL.
            &escape(&in_url),
            &in_form,
        ] {
            if !spellings.iter().any(|known| *known.text == *text && known.scope == scope) {
                spellings.push(Spelling { text: text.into(), scope, is_distinctive });
            }
        }
        spellings.sort_by_key(|spelling| Reverse(spelling.text.len()));
    }
}
