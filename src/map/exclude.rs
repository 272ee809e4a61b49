//! Exclusions, and the patterns by which they name operations.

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

#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Pattern {
    /// An endpoint, where `*` stands for any text: `POST /admin/*`, `* /internal/*`.
    #[strum(to_string = "{0}")]
    Glob(String),
    #[strum(to_string = "tag:{0}")]
    Tag(String),
    #[strum(to_string = "effect:{0}")]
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
}

impl FromStr for Pattern {
    type Err = &'static str;

    /// A path alone stands for every method.
    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let written = written.trim();
        if let Some(tag) = written.strip_prefix("tag:") {
            return Ok(Self::Tag(tag.trim().to_owned()));
        }
        if let Some(name) = written.strip_prefix("effect:") {
            let is_named = |effect: &Effect| effect.as_str().eq_ignore_ascii_case(name.trim());
            let effect = Effect::ALL.into_iter().find(is_named).map(Self::Effect);
            return effect.ok_or("the effects are read, create, update and delete");
        }
        if written.starts_with('/') {
            return Ok(Self::Glob(format!("* {written}")));
        }
        match written.parse::<Endpoint>() {
            Ok(endpoint) => Ok(Self::Glob(endpoint.to_string())),
            Err(_) if written.contains('*') => Ok(Self::Glob(written.to_owned())),
            Err(_) => Err("write tag:NAME, effect:NAME, or an endpoint such as \"* /admin/*\""),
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
    let pattern = written.parse().ok();
    if pattern.is_none() {
        let remedy = "write `POST /admin/*: why`, `\"* /admin/*\": why`, `\"tag:admin\": why` \
                      or `\"effect:delete\": why`";
        cursor.error("invalid-pattern", format!("`{written}` is not a pattern"), remedy);
    }
    pattern
}
