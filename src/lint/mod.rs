//! Finds what makes a surface hard for a model to use, or impossible for a host to take.

mod design;
mod directory;
mod hosts;
mod pins;
mod values;

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use toolfold_runtime::surface::{Surface, Tool};

use crate::diagnostic::Diagnostic;
use crate::fold;
use crate::map::{self, Map, Origin};

/// Which rules apply beyond those that always do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Profile {
    /// The review rules of a public directory of servers.
    pub directory: bool,
}

/// All findings, in the order of the map's lines.
pub(crate) fn lint(surface: &Surface, map: &Map, profile: Profile) -> Vec<Diagnostic> {
    let plans: HashMap<&str, &map::Tool> =
        map.tools.iter().map(|plan| (&*plan.name, plan)).collect();
    let subjects: Vec<Subject<'_>> = (surface.tools.iter())
        .map(|tool| Subject { tool, plan: plans.get(tool.name()).copied(), map })
        .collect();
    let mut findings = Vec::from_iter(fold::overrun(surface, map));
    findings.extend(hosts::check_server(surface, map));
    findings.extend(design::overlaps(&subjects));
    findings.extend(pins::check(surface, map));
    for subject in &subjects {
        findings.extend(hosts::check_tool(subject, &surface.service));
        findings.extend(design::check_tool(subject, surface));
        findings.extend(values::check_tool(subject));
        if profile.directory {
            findings.extend(directory::check_tool(subject, surface));
        }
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

/// A listed tool, and the part of the map that it came from, if any did.
struct Subject<'a> {
    tool: &'a Tool,
    plan: Option<&'a map::Tool>,
    map: &'a Map,
}

impl Subject<'_> {
    fn name(&self) -> &str {
        self.tool.name()
    }

    fn origin(&self) -> Origin {
        self.plan.map_or(&self.map.origin, |plan| &plan.origin).clone()
    }

    fn action_origin(&self, name: &str) -> Origin {
        let action =
            (self.plan.iter().flat_map(|plan| &plan.actions)).find(|action| action.name == name);
        action.map_or_else(|| self.origin(), |action| action.origin.clone())
    }
}
