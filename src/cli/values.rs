//! Kinds of value that several commands take.

use serde::Serialize;
use serde_json::json;

use super::term;
use crate::diagnostic::Result;
use crate::project::web_address;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub fn print(self, data: impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self {
            Self::Text => term::out(text()),
            Self::Json => term::json(&json!(data)),
        }
    }
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = number.parse().ok().map(|number: f64| number / whole);
    (share.filter(|share| (0.0..=1.0).contains(share))).ok_or("give a share, as 0.85 or 85%")
}

/// Checks a `--base-url` that is to be written into a file, for a server that starts later.
pub fn base_url(text: &str) -> Result<String, &'static str> {
    match web_address(text).ok_or("give a whole URL, which starts with https:// or http://")? {
        url if url.username().is_empty() && url.password().is_none() => Ok(text.trim().to_owned()),
        _ => Err("a credential belongs in the server's variables, not in its URL"),
    }
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = parts.ok_or("write it as name=value")?;
    Ok((name.to_owned(), value.to_owned()))
}
