//! Exclusions, and the patterns by which they name operations.

use std::fmt;
use std::str::FromStr;

use serde_json::json;
use toolfold_runtime::surface::{Effect, Endpoint};

use super::format::{
    Always, Cursor, Custom, Form, Implied, Keys, List, ORIGIN, Origin, TEXT, keys,
};
use super::yaml::{Entry, Node};

const USUAL_REASON: &str = "excluded by the map";

keys! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Exclude {
        pub pattern: Pattern as Implied(|cursor| pattern(cursor, cursor.key)),
        /// Why no call may reach it.
        pub reason: String as Always(TEXT, USUAL_REASON.into()),
        /// Patterns for operations that this one leaves alone.
        pub except: Vec<Pattern> as List(PATTERN),
        pub origin: Origin as ORIGIN,
    }
}

impl Exclude {
    pub fn new(pattern: Pattern, reason: String) -> Self {
        Self { pattern, reason, except: Vec::new(), origin: Origin::default() }
    }

    pub fn endpoint(endpoint: &Endpoint, reason: String) -> Self {
        Self::new(Pattern::Glob(endpoint.to_string()), reason)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// An endpoint, where `*` stands for any text: `POST /admin/*`, `* /internal/*`.
    Glob(String),
    /// Written `tag:admin`.
    Tag(String),
    /// Written `effect:delete`.
    Effect(Effect),
}

impl Pattern {
    /// The one operation that it names, if it is an endpoint without a star.
    pub fn endpoint(&self) -> Option<Endpoint> {
        match self {
            Self::Glob(glob) if !glob.contains('*') => glob.parse().ok(),
            _ => None,
        }
    }

    /// A path alone stands for every method.
    pub fn parse(written: &str) -> Option<Self> {
        let written = written.trim();
        if let Some(tag) = written.strip_prefix("tag:") {
            return Some(Self::Tag(tag.trim().to_owned()));
        }
        if let Some(name) = written.strip_prefix("effect:") {
            let is_named = |effect: &Effect| effect.as_str().eq_ignore_ascii_case(name.trim());
            return Effect::ALL.into_iter().find(is_named).map(Self::Effect);
        }
        if written.starts_with('/') {
            return Some(Self::Glob(format!("* {written}")));
        }
        match written.parse::<Endpoint>() {
            Ok(endpoint) => Some(Self::Glob(endpoint.to_string())),
            Err(_) => written.contains('*').then(|| Self::Glob(written.to_owned())),
        }
    }
}

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text).ok_or(match text.trim().starts_with("effect:") {
            true => "the effects are read, create, update and delete",
            false => "write tag:NAME, effect:NAME, or an endpoint such as \"* /admin/*\"",
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Glob(glob) => f.write_str(glob),
            Self::Tag(tag) => write!(f, "tag:{tag}"),
            Self::Effect(effect) => write!(f, "effect:{effect}"),
        }
    }
}

/// Patterns with their reasons, or a plain list of patterns.
pub(super) const EXCLUSIONS: Custom<Vec<Exclude>> = Custom {
    read: |cursor| Some(cursor.items().iter().flat_map(exclusions).collect()),
    write: |all| {
        let entries = all.iter().map(|it| Entry::new(it.pattern.to_string(), it.shortest()));
        Node::Mapping(entries.collect())
    },
    schema: || {
        let terms = json!({"anyOf": [{"type": ["string", "null"]}, Exclude::schema()]});
        json!({"type": ["object", "array"], "additionalProperties": terms})
    },
};

const PATTERN: Custom<Pattern> = Custom {
    read: |cursor| pattern(cursor, &cursor.text()?),
    write: |pattern| TEXT.write(&pattern.to_string()),
    schema: TEXT.schema,
};

fn exclusions(item: &Cursor) -> Vec<Exclude> {
    let short = |cursor: &Cursor, pattern: Option<Pattern>, reason: Option<String>| {
        let reason = reason.unwrap_or_else(|| USUAL_REASON.into());
        Some(Exclude { origin: cursor.origin(), ..Exclude::new(pattern?, reason) })
    };
    if !item.value.is_object() {
        return Vec::from_iter(short(item, PATTERN.read(item), None));
    }
    let read = |entry: &Cursor| match entry.value.is_object() {
        true => Exclude::read(entry),
        false => short(entry, pattern(entry, entry.key), TEXT.read(entry)),
    };
    item.children().iter().filter_map(read).collect()
}

fn pattern(cursor: &Cursor, written: &str) -> Option<Pattern> {
    let pattern = Pattern::parse(written);
    if pattern.is_none() {
        let remedy = "write `POST /admin/*: why`, `\"* /admin/*\": why`, `\"tag:admin\": why` \
                      or `\"effect:delete\": why`";
        cursor.error("invalid-pattern", format!("`{written}` is not a pattern"), remedy);
    }
    pattern
}
