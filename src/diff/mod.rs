//! Finds what an agent will notice between two surfaces.
//!
//! The modules here only detect changes. [`rules`] judges them, and `review` prints them.

mod arguments;
mod keywords;
mod operations;
mod routes;
mod rules;
mod schemas;
mod service;
#[cfg(test)]
pub mod tests;
mod tools;

use std::fmt::Display;

use serde::Serialize;
use toolfold_runtime::surface::{Effect, Endpoint, Surface};

use self::routes::Pairing;
pub use self::rules::{Rule, Severity};
use crate::fold;

/// Every change from `old` to `new`, the gravest first.
pub fn compare(old: &Surface, new: &Surface) -> Vec<Change> {
    let pairing = Pairing::of(old, new);
    let renames = tools::renames(old, new, &pairing);
    let mut found = Findings::default();
    service::compare(&old.service, &new.service, &mut found);
    operations::compare(old, new, &pairing, &renames, &mut found);
    tools::compare(old, new, &pairing, &renames, &mut found);
    // Alone, a new count could only come from a new order.
    if !found.changes.is_empty() {
        compare_tokens(old, new, &mut found);
    }
    let mut changes = found.changes;
    changes.sort_by(|a, b| (a.severity, a.rule, &a.subject).cmp(&(b.severity, b.rule, &b.subject)));
    changes.dedup();
    changes
}

fn compare_tokens(old: &Surface, new: &Surface, found: &mut Findings) {
    let [before, after] = [old, new].map(|surface| fold::listing_tokens(&surface.tools));
    if before != after {
        let direction = if after > before { "more" } else { "fewer" };
        let message = format!("the listing costs {} {direction} tokens", before.abs_diff(after));
        found.about(Subject::default());
        found.changed(Rule::TokensChanged, message, before, after);
    }
}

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

/// Collects changes, each about the subject that was named last.
#[derive(Default)]
struct Findings {
    changes: Vec<Change>,
    subject: Subject,
}

impl Findings {
    fn about(&mut self, subject: Subject) {
        self.subject = subject;
    }

    fn about_argument(&mut self, name: &str) {
        self.subject.argument = Some(name.to_owned()).filter(|name| !name.is_empty());
    }

    fn add(&mut self, rule: Rule, message: impl Into<String>) {
        self.push(rule, message.into(), None);
    }

    /// Adds a change if the two values differ.
    fn changed(
        &mut self,
        rule: Rule,
        message: impl Into<String>,
        before: impl Display,
        after: impl Display,
    ) {
        let (before, after) = (before.to_string(), after.to_string());
        if before != after {
            self.push(rule, message.into(), Some((before, after)));
        }
    }

    /// The same for values that are best shown as JSON.
    fn changed_data<T: Serialize + PartialEq>(
        &mut self,
        rule: Rule,
        message: &str,
        before: &T,
        after: &T,
    ) {
        if before != after {
            let [before, after] = [before, after].map(|value| serde_json::json!(value));
            let shown = |value| {
                if value == serde_json::json!(null) { "none".into() } else { format!("{value}") }
            };
            self.changed(rule, message, shown(before), shown(after));
        }
    }

    fn push(&mut self, rule: Rule, message: String, values: Option<(String, String)>) {
        let (before, after) = values.unzip();
        self.changes.push(Change {
            rule,
            severity: rule.severity(),
            gains_power: rule.gains_power(self.subject.effect),
            subject: self.subject.clone(),
            message,
            before,
            after,
        });
    }
}
