//! Whose an entry or a page is.

use std::fmt::Write;

use ring::digest::{Context, SHA256};

use crate::Caller;

/// A caller as the store knows them: the same across tokens, hosts and restarts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub id: String,
    /// For the operator who lists entries.
    pub label: String,
}

impl Owner {
    /// `account` tells apart the API accounts of one caller; it is never stored as it is.
    pub fn new(caller: &Caller, account: &str) -> Self {
        Self {
            id: digest(&[&caller.issuer, &caller.subject, account]),
            label: caller.subject.replace(char::is_control, " "),
        }
    }
}

/// A name of 160 bits for a sequence of texts, which no other way of splitting them shares.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_be_bytes());
        context.update(part.as_bytes());
    }
    hex(context.finish().as_ref().iter().take(20))
}

pub(crate) fn hex<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> String {
    bytes.into_iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
