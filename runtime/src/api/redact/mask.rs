//! Replaces the echoes of secrets in a text or a reply.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::classify::{Scope, is_label};
use super::{MASK, Secrets};
use crate::common::media;
use crate::model::reply::{OVERWRITTEN, Reply};
use crate::result::{self, Compact};

/// What a text is. An error has no data to spoil, so more is masked in it.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Data,
    Error,
}

impl Secrets {
    pub fn are_in(&self, text: &str) -> bool {
        matches!(self.scrub(text), Cow::Owned(_))
    }

    /// Masks the text of an error.
    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.mask(text, "", Kind::Error)
    }

    /// Masks the headers and the body.
    pub fn scrub_reply(&self, mut reply: Reply) -> Reply {
        if self.0.is_empty() {
            return reply;
        }
        let kind = if reply.status >= 400 { Kind::Error } else { Kind::Data };
        let is_text = reply.header("content-type").is_some_and(media::is_text);
        let text =
            result::text(&reply).or_else(|| is_text.then(|| String::from_utf8_lossy(&reply.body)));
        let overwritten = text.is_none().then(|| self.mask_bytes(&reply.body)).flatten();
        let clean = text.and_then(|text| self.mask_body(&text, kind).filter(|it| *it != text));
        for (name, value) in &mut reply.headers {
            if name == "content-type" {
                if clean.is_some() {
                    *value = media::essence(value) + "; charset=utf-8";
                }
            } else if let Cow::Owned(clean) = self.mask(value, name, kind) {
                *value = clean;
            }
        }
        reply.headers.extend(overwritten.is_some().then(|| (OVERWRITTEN.into(), "true".into())));
        let clean = clean.map(String::into_bytes).or(overwritten);
        Reply { body: clean.map_or(reply.body, Into::into), ..reply }
    }

    /// Overwrites secrets byte for byte, so that a file's offsets hold. None if there are none.
    fn mask_bytes(&self, body: &[u8]) -> Option<Vec<u8>> {
        /// Among many bytes, fewer would be found by chance.
        const LEAST_BYTES: usize = 6;
        let mut clean: Option<Vec<u8>> = None;
        let sure = self.0.iter().filter(|it| it.scope == Scope::Everywhere);
        for secret in sure.map(|it| it.text.as_bytes()).filter(|it| it.len() >= LEAST_BYTES) {
            let is_echo = |bytes: &[u8]| bytes.first() == secret.first() && bytes == secret;
            for (start, _) in body.windows(secret.len()).enumerate().filter(|it| is_echo(it.1)) {
                let echo = clean.get_or_insert_with(|| body.to_vec()).iter_mut().skip(start);
                echo.take(secret.len()).for_each(|byte| *byte = b'*');
            }
        }
        clean
    }

    /// None if no secret can be in the body.
    fn mask_body(&self, body: &str, kind: Kind) -> Option<String> {
        let mut escaped = (body.split("\\u").skip(1))
            .filter_map(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok())
            .map(char::from_u32);
        let is_in_a_secret = |letter| self.0.iter().any(|secret| secret.text.contains(letter));
        if !self.0.iter().any(|secret| body.contains(&*secret.text))
            && !escaped.any(|letter| letter.is_none_or(is_in_a_secret))
        {
            return None;
        }
        let values = serde_json::Deserializer::from_str(body.trim_start_matches('\u{feff}'));
        Some(match values.into_iter::<IgnoredAny>().all(|value| value.is_ok()) {
            true => self.mask_json(body, kind),
            false => self.mask(body, "", kind).into_owned(),
        })
    }

    /// Masks value by value, so that JSON stays JSON.
    fn mask_json(&self, json: &str, kind: Kind) -> String {
        let (mut clean, mut key) = (String::with_capacity(json.len()), "");
        let mut tokens = result::tokens(json).peekable();
        while let Some(token) = tokens.next() {
            let masked = match result::unquoted(token) {
                Some(text) if tokens.peek() == Some(&":") => {
                    key = token;
                    changed(self.mask(&text, "", Kind::Data))
                }
                Some(text) => changed(self.mask(&text, key, kind)),
                // Part of a number is no echo.
                None if token.starts_with(|c: char| c.is_ascii_digit()) => {
                    changed(self.mask(token, key, kind)).filter(|masked| masked == MASK)
                }
                None => None,
            };
            clean += masked.map(|it| Compact::of(&it)).as_ref().map_or(token, Compact::text);
        }
        clean
    }

    /// `name` is that of the member or header whose value the text is.
    fn mask<'a>(&self, text: &'a str, name: &str, kind: Kind) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text, secret| {
            let (mut clean, mut copied) = (String::new(), 0);
            for (start, found) in text.match_indices(&*secret.text) {
                let (before, after) = (&text[..start], &text[start + found.len()..]);
                let is_echo = secret.is_distinctive
                    || (kind == Kind::Error && found.len() >= 8)
                    || stands_alone(before, after);
                let is_labelled = || is_label(if before.is_empty() { name } else { before });
                let is_in_scope = match secret.scope {
                    Scope::Errors => kind == Kind::Error,
                    Scope::Labels => is_labelled(),
                    Scope::LabelsAndErrors => kind == Kind::Error || is_labelled(),
                    Scope::Everywhere => true,
                };
                if is_echo && is_in_scope {
                    clean.extend([&text[copied..start], MASK]);
                    copied = start + found.len();
                }
            }
            if copied == 0 { text } else { (clean + &text[copied..]).into() }
        })
    }
}

fn changed(text: Cow<'_, str>) -> Option<String> {
    if let Cow::Owned(changed) = text { Some(changed) } else { None }
}

/// Whether what lies between two texts is a word of its own.
fn stands_alone(before: &str, after: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let follows_escape = matches!(before.as_bytes(), [.., b'%', _, _] | [.., b'\\', _]);
    (follows_escape || !before.ends_with(joins)) && !after.starts_with(joins)
}
