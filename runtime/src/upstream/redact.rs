//! Keeps secrets out of what the API says back.

use std::borrow::Cow;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::media;
use crate::reply::Reply;
use crate::wire::escape;

pub(crate) const MASK: &str = "REDACTED";

/// Secrets in each spelling that an echo may take, the longest first.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<Arc<str>>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        // A placeholder such as `test` or `admin` protects nothing, and masking it would garble data.
        let is_word = secret.len() < 8 && secret.bytes().all(|byte| byte.is_ascii_alphabetic());
        if secret.len() < 6 || is_word {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_json = quoted.get(1..quoted.len() - 1).unwrap_or(secret);
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for spelling in [
            secret,
            in_json,
            // JSON writers each escape some characters that they need not.
            &in_json.replace('/', "\\/"),
            &in_json.replace('+', "\\u002B"),
            &in_json.replace('=', "\\u003d"),
            &in_json.replace('&', "\\u0026"),
            &escape(secret),
            &in_form,
        ] {
            if !self.0.iter().any(|known| **known == *spelling) {
                self.0.push(spelling.into());
            }
        }
        self.0.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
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
            // A short number is an id or a time, which results hold too.
            let is_number = part.len() < 16 && part.bytes().all(|it| it.is_ascii_digit());
            if !is_number && !only_picks(name) {
                self.add(part);
                self.add(&percent_decode_str(part).decode_utf8_lossy());
            }
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(&**secret))
    }

    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text, secret| {
            if text.contains(&**secret) { text.replace(&**secret, MASK).into() } else { text }
        })
    }

    /// Masks headers and text. A binary body is left as it is, since a change would corrupt it.
    pub fn scrub_reply(&self, mut reply: Reply) -> Reply {
        if self.0.is_empty() {
            return reply;
        }
        for (_, value) in &mut reply.headers {
            if let Cow::Owned(clean) = self.scrub(value) {
                *value = clean;
            }
        }
        let is_tainted = match str::from_utf8(&reply.body) {
            Ok(text) => self.are_in(text),
            Err(_) => {
                reply.header("content-type").is_some_and(media::is_text)
                    && reply.body.utf8_chunks().any(|chunk| self.are_in(chunk.valid()))
            }
        };
        if is_tainted {
            let mut clean = Vec::with_capacity(reply.body.len());
            for chunk in reply.body.utf8_chunks() {
                clean.extend_from_slice(self.scrub(chunk.valid()).as_bytes());
                clean.extend_from_slice(chunk.invalid());
            }
            reply.body = clean.into();
        }
        reply
    }
}

/// Whether the name of a header or a cookie says that its value proves who is asking.
pub(super) fn proves(name: &str) -> bool {
    mentions(name, "auth cookie credential key pass secret session sign token")
}

/// Whether it says that the value only picks something, such as a version or a tenant, whose name
/// results need to show.
pub(super) fn only_picks(name: &str) -> bool {
    let picking = "accept account agent content-type lang org project region sudo tenant user version workspace";
    mentions(name, picking) && !proves(name)
}

fn mentions(name: &str, words: &str) -> bool {
    let name = name.to_ascii_lowercase();
    words.split(' ').any(|word| name.contains(word))
}
