//! Changes, and the means to collect them.

use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Endpoint};

use super::rules::{Rule, Severity};

/// One difference, with its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub rule: Rule,
    pub severity: Severity,
    /// Whether an agent can now do something that it could not.
    pub gains_power: bool,
    #[serde(flatten)]
    pub subject: Subject,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

/// What a change is about, by its new names if it still exists.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Subject {
    /// For an on-demand action, its dispatcher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Endpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// With the path to a field within it, as in `items[].sku`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
}

/// Collects changes, each about the `subject` of the moment.
#[derive(Default)]
pub struct Findings {
    pub changes: Vec<Change>,
    pub subject: Subject,
}

impl Findings {
    pub fn about_argument(&mut self, name: &str) {
        self.subject.argument = Some(name.to_owned()).filter(|name| !name.is_empty());
    }

    pub fn add(&mut self, rule: Rule, message: impl Into<String>) {
        self.push(rule, message.into(), None);
    }

    /// Adds a change if the old value and the new one differ.
    pub fn changed<T: Display + PartialEq>(&mut self, rule: Rule, message: &str, values: [T; 2]) {
        if values[0] != values[1] {
            self.push(rule, message.into(), Some(values.map(|it| it.to_string()).into()));
        }
    }

    /// The same for each row of a table that is drawn up for the old thing and for the new.
    pub fn changed_rows<T, const N: usize>(
        &mut self,
        both: [T; 2],
        table: impl Fn(T) -> [(Rule, &'static str, Shown); N],
    ) {
        let [old, new] = both.map(table);
        for ((rule, message, before), (.., after)) in old.into_iter().zip(new) {
            self.changed(rule, message, [before, after]);
        }
    }

    fn push(&mut self, rule: Rule, message: String, values: Option<(String, String)>) {
        let (subject, (before, after)) = (self.subject.clone(), values.unzip());
        let (severity, gains_power) = (rule.severity(), rule.gains_power(subject.effect));
        self.changes.push(Change { rule, severity, gains_power, subject, message, before, after });
    }
}

/// A value as a change shows it: text as it is, and data as JSON.
#[derive(PartialEq)]
pub enum Shown {
    Text(String),
    Data(Value),
}

pub fn text(value: impl Display) -> Shown {
    Shown::Text(value.to_string())
}

pub fn data(value: impl Serialize) -> Shown {
    Shown::Data(json!(value))
}

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Data(Value::Null) => f.write_str("none"),
            Self::Data(value) => value.fmt(f),
        }
    }
}
