//! A surface laid out for a person to review, on its own or against an earlier one.
//!
//! [`Review`] is plain data. Each format prints it and decides nothing.

mod changes;
mod html;
mod markdown;
#[cfg(test)]
mod tests;
mod tools;
mod words;

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Endpoint, Exclusion, Surface, Tool};

pub use self::changes::{Entry, Section, Summary, Topic};
pub use self::html::html;
pub use self::markdown::{choices_markdown, jobs_markdown, markdown};
pub use self::tools::{ActionView, Area, ToolView};
pub use self::words::{Mark, Piece};
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::diff::{self, Change, Rule};
use crate::eval::live;
use crate::eval::report::view::View;
use crate::project::Snapshot;
use crate::text::prose::{counted, grouped};
use crate::{fold, lint};

/// The version of the JSON form.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Review {
    pub title: String,
    pub before: Totals,
    pub after: Totals,
    /// None for a first consolidation.
    pub comparison: Option<Comparison>,
    pub tools: Vec<ToolView>,
    pub on_demand: Vec<Area>,
    pub excluded: Vec<Exclusion>,
    pub findings: Vec<Diagnostic>,
    /// Only the page shows it.
    #[serde(skip)]
    pub evaluation: Option<View>,
    /// One for each file of jobs that was played.
    #[serde(skip)]
    pub jobs: Vec<live::Report>,
}

#[derive(Serialize)]
pub struct Totals {
    pub label: String,
    pub tools: usize,
    pub operations: usize,
    pub tokens: usize,
}

#[derive(Serialize)]
pub struct Comparison {
    pub summary: Summary,
    #[serde(skip)]
    pub changes: Vec<Change>,
    /// The same changes for reading, with equal ones told once.
    pub sections: Vec<Section>,
}

impl Review {
    /// The first consolidation, against one tool for each operation that `folded` exposes.
    pub fn consolidation(api: &Api, folded: Snapshot) -> Self {
        let operations = folded.surface.actions().flat_map(|(_, action)| &action.operations);
        let exposed: HashSet<&Endpoint> = operations.map(|it| &it.endpoint).collect();
        let mut unfolded = fold::unfolded(api);
        (unfolded.tools).retain(|tool| endpoints(tool).all(|it| exposed.contains(it)));
        let alone: HashMap<&Endpoint, &Tool> = (unfolded.tools.iter())
            .flat_map(|tool| endpoints(tool).map(move |it| (it, tool)))
            .collect();
        let cost_before = |tool: &Tool| {
            endpoints(tool).filter_map(|it| alone.get(it)).map(|it| tools::cost(it)).sum()
        };
        Self::of(&folded, Totals::of("one tool per operation", &unfolded), cost_before)
    }

    pub fn comparison(old: &Snapshot, new: &Snapshot) -> Self {
        let apis = old.api.as_ref().zip(new.api.as_ref()).map(Into::into);
        let changes = diff::compare(&old.surface, &new.surface, apis);
        let renames =
            changes.iter().filter(|it| matches!(it.rule, Rule::ToolRenamed | Rule::ToolAliased));
        let former: HashMap<String, String> =
            renames.filter_map(|it| it.after.clone().zip(it.before.clone())).collect();
        let old_tools: HashMap<&str, &Tool> =
            old.surface.tools.iter().map(|it| (it.name(), it)).collect();
        let cost_before = |tool: &Tool| {
            let name = former.get(tool.name()).map_or(tool.name(), String::as_str);
            old_tools.get(name).map_or(0, |it| tools::cost(it))
        };
        let (summary, sections) = (Summary::of(&changes), changes::sections(&changes));
        let comparison = Some(Comparison { summary, changes, sections });
        Self { comparison, ..Self::of(new, Totals::of(&old.label, &old.surface), cost_before) }
    }

    fn of(snapshot: &Snapshot, before: Totals, cost_before: impl Fn(&Tool) -> usize) -> Self {
        let Snapshot { label, surface, map, .. } = snapshot;
        let service = &surface.service;
        let findings = map.iter().flat_map(|map| lint::lint(surface, map, None));
        Self {
            title: if service.title.is_empty() { &service.name } else { &service.title }.clone(),
            before,
            evaluation: None,
            jobs: Vec::new(),
            after: Totals::of(label, surface),
            comparison: None,
            tools: surface.tools.iter().map(|tool| ToolView::of(tool, cost_before(tool))).collect(),
            on_demand: tools::areas(&surface.on_demand),
            excluded: surface.excluded.clone(),
            findings: findings.collect(),
        }
    }

    pub fn is_breaking(&self) -> bool {
        (self.comparison.iter()).any(|it| it.summary.breaking > 0)
    }

    pub fn json(&self) -> Value {
        let mut report = json!({"version": VERSION, "before": self.before, "after": self.after});
        if let Some(Comparison { summary, changes, .. }) = &self.comparison {
            report["summary"] = json!(summary);
            report["changes"] = json!(changes);
        } else {
            report["tools"] = json!(self.tools);
            report["on_demand"] = json!(self.on_demand);
            report["excluded"] = json!(self.excluded);
        }
        report["findings"] = json!(self.findings);
        if !self.jobs.is_empty() {
            report["jobs"] = json!(self.jobs);
        }
        report
    }

    /// Operations, tools and tokens, before and after.
    pub fn headline(&self) -> String {
        let Self { before, after, .. } = self;
        let step = |old, new, noun| match old == new {
            true => counted(new, noun),
            false => format!("{} → {}", grouped(old), counted(new, noun)),
        };
        let tokens = step(before.tokens, after.tokens, "token");
        if self.comparison.is_none() {
            let operations = counted(after.operations, "operation");
            return format!("{operations} → {}, {tokens}", counted(after.tools, "tool"));
        }
        let operations = step(before.operations, after.operations, "operation");
        format!("{operations}, {}, {tokens}", step(before.tools, after.tools, "tool"))
    }
}

impl Totals {
    fn of(label: &str, surface: &Surface) -> Self {
        Self {
            label: label.to_owned(),
            tools: surface.tools.len(),
            operations: surface.actions().map(|(_, action)| action.operations.len()).sum(),
            tokens: fold::listing_tokens(&surface.tools),
        }
    }
}

fn endpoints(tool: &Tool) -> impl Iterator<Item = &Endpoint> {
    (tool.actions.iter().flat_map(|action| &action.operations)).map(|it| &it.endpoint)
}
