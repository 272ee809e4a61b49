//! Finds what an agent will notice between two surfaces.
//!
//! The modules here only detect changes. [`rules`] judges them, and `review` prints them.

mod arguments;
mod findings;
mod keywords;
mod operations;
mod replies;
mod routes;
mod rules;
mod schemas;
mod service;
#[cfg(test)]
pub mod tests;
mod tools;

use toolfold_runtime::surface::Surface;

use crate::api::Api;
use crate::fold;
use findings::Findings;
pub use findings::{Change, Subject};
use routes::Pairing;
pub use rules::{Rule, Severity};

/// Every change from `old` to `new`, the gravest first. Only their `apis` tell of replies.
pub fn compare(old: &Surface, new: &Surface, apis: Option<[&Api; 2]>) -> Vec<Change> {
    let pairing = Pairing::of(old, new);
    let mut found = Findings::default();
    service::compare(&old.service, &new.service, &mut found);
    operations::compare(old, new, &pairing, &mut found);
    tools::compare(old, new, &pairing, &mut found);
    // Alone, a new count could only come from a new order.
    if !found.changes.is_empty() {
        let [before, after] = [old, new].map(|surface| fold::listing_tokens(&surface.tools));
        let direction = if after > before { "more" } else { "fewer" };
        let message = format!("the listing costs {} {direction} tokens", before.abs_diff(after));
        found.subject = Subject::default();
        found.changed(Rule::TokensChanged, &message, [before, after]);
    }
    apis.into_iter().for_each(|apis| replies::compare(apis, &pairing, &mut found));
    let mut changes = found.changes;
    changes.sort_by(|a, b| (a.severity, a.rule, &a.subject).cmp(&(b.severity, b.rule, &b.subject)));
    changes.dedup();
    changes
}
