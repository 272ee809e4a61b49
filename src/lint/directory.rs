//! The stricter rules by which a public directory reviews a server.

use toolfold_runtime::surface::{Action, Builtin, Endpoint, Surface};

use super::Listed;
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

pub(super) fn mixed_methods(listed: &Listed<'_>, surface: &Surface) -> Option<Diagnostic> {
    let Listed { name, tool, .. } = listed;
    let mut actions: Vec<&Action> = tool.actions.iter().collect();
    let mut remedy = "give one kind a tool of its own";
    if let Some(Builtin::Dispatch(access)) = tool.builtin() {
        let all = surface.actions().map(|(_, action)| action);
        actions = all.filter(|action| action.effect.access() == access).collect();
        remedy = "a dispatcher runs every action of its effect: exclude one kind, or leave none of \
                  this effect on demand";
    }
    // A job that reads before it writes is one write.
    let plain = || actions.iter().filter(|it| it.job.is_none());
    let endpoints = || plain().flat_map(|it| &it.operations).map(|it| &it.endpoint);
    let is_safe = |endpoint: &&Endpoint| SAFE_METHODS.contains(&endpoint.method.as_str());
    let (safe, other) = (endpoints().find(is_safe)?, endpoints().find(|it| !is_safe(it))?);
    let message = format!("`{name}` mixes safe and unsafe HTTP methods: `{safe}` and `{other}`");
    Some(Diagnostic::error("mixed-methods", message).remedy(remedy))
}

pub(super) fn meddling(Listed { name, tool, .. }: &Listed) -> Option<Diagnostic> {
    let said = format!("{} {}", tool.listing.description, tool.listing.input_schema).to_lowercase();
    let phrase = MEDDLING.iter().find(|phrase| said.contains(*phrase))?;
    let message = format!("`{name}` tells the model how to treat other tools: \"{phrase}\"");
    let remedy = "describe only what the tool does and what it is not for";
    Some(Diagnostic::error("meddling-description", message).remedy(remedy))
}
