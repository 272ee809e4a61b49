//! Finds what makes a surface hard for a model to use, or impossible for a host to take.

mod design;
mod directory;
mod hosts;
mod pins;
mod values;

#[cfg(test)]
mod tests;

use toolfold_runtime::surface::{Surface, Tool};

use crate::diagnostic::Diagnostic;
use crate::fold;
use crate::map::{self, Map};

/// Which rules apply beyond those that always do.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Profile {
    /// The review rules of Claude's connector directory
    Directory,
}

/// A listed tool, and the part of the map that it came from, if any did.
struct Listed<'a> {
    name: &'a str,
    tool: &'a Tool,
    plan: Option<&'a map::Tool>,
}

/// All findings, in the order of the map's lines.
pub(crate) fn lint(surface: &Surface, map: &Map, profile: Option<Profile>) -> Vec<Diagnostic> {
    let listed = surface.tools.iter().map(|tool| {
        let plan = map.tools.iter().find(|plan| plan.name == tool.name());
        Listed { name: tool.name(), tool, plan }
    });
    let tools: Vec<_> = listed.collect();
    let mut findings = Vec::from_iter(fold::overrun(surface, map));
    findings.extend(hosts::check_server(surface).into_iter().map(|it| it.at(&map.origin)));
    findings.extend(design::overlaps(&tools));
    findings.extend(pins::check(surface, map));
    for tool in &tools {
        let mut own = hosts::check_tool(tool, &surface.service);
        own.extend(design::check_tool(tool, surface, map));
        own.extend(values::check_tool(tool));
        if profile == Some(Profile::Directory) {
            own.extend(directory::mixed_methods(tool, surface));
            own.extend(directory::meddling(tool));
        }
        // What has no place of its own is about the tool as a whole.
        let origin = tool.plan.map_or(&map.origin, |plan| &plan.origin);
        let place = |it: Diagnostic| if it.location.is_some() { it } else { it.at(origin) };
        findings.extend(own.into_iter().map(place));
    }
    findings.sort_by(|a, b| a.location.cmp(&b.location));
    findings
}

/// An error for each `# review:` comment, for those who want every doubt settled.
pub(crate) fn review_marks(map: &Map) -> impl Iterator<Item = Diagnostic> {
    map.review_marks().into_iter().map(|(said, place)| {
        Diagnostic::error("review-mark", format!("left to review: {said}"))
            .at(place)
            .remedy("settle it in the map, then delete the comment")
    })
}
