//! The stricter rules by which a public directory reviews a server.

use toolfold_runtime::surface::{Action, Builtin, Endpoint, Surface};

use super::Subject;
use crate::diagnostic::Diagnostic;

const SAFE_METHODS: [&str; 5] = ["GET", "HEAD", "OPTIONS", "QUERY", "TRACE"];
/// Wording that reaches beyond a server's own tools.
const MEDDLING: [&str; 9] = [
    "always call",
    "always use",
    "any other tool",
    "before any other",
    "ignore previous",
    "ignore all",
    "instead of other tools",
    "never use other",
    "system prompt",
];

pub(super) fn check_tool(subject: &Subject<'_>, surface: &Surface) -> Vec<Diagnostic> {
    let findings = [mixed_methods(subject, surface), meddling(subject)];
    findings.into_iter().flatten().map(|finding| finding.at(subject.origin())).collect()
}

fn mixed_methods(subject: &Subject<'_>, surface: &Surface) -> Option<Diagnostic> {
    let (actions, remedy): (Vec<&Action>, _) = match subject.tool.builtin() {
        Some(Builtin::Dispatch(access)) => (
            surface
                .actions()
                .map(|(_, action)| action)
                .filter(|action| action.effect.access() == access)
                .collect(),
            "a dispatcher runs every action of its effect: exclude one kind, or leave none of this effect on demand",
        ),
        _ => (subject.tool.actions.iter().collect(), "give one kind a tool of its own"),
    };
    let endpoints = || {
        actions.iter().flat_map(|action| &action.operations).map(|operation| &operation.endpoint)
    };
    let is_safe = |endpoint: &&Endpoint| SAFE_METHODS.contains(&endpoint.method.as_str());
    let (safe, other) =
        (endpoints().find(is_safe)?, endpoints().find(|endpoint| !is_safe(endpoint))?);
    let message =
        format!("`{}` mixes safe and unsafe HTTP methods: `{safe}` and `{other}`", subject.name());
    Some(Diagnostic::error("mixed-methods", message).remedy(remedy))
}

fn meddling(subject: &Subject<'_>) -> Option<Diagnostic> {
    let listing = &subject.tool.listing;
    let said = format!("{} {}", listing.description, listing.input_schema).to_lowercase();
    let phrase = MEDDLING.iter().find(|phrase| said.contains(*phrase))?;
    let message =
        format!("`{}` tells the model how to treat other tools: \"{phrase}\"", subject.name());
    Some(
        Diagnostic::error("meddling-description", message)
            .remedy("describe only what the tool does and what it is not for"),
    )
}
