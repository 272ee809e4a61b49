//! `toolfold check`: lints a surface.

use itertools::Itertools;
use serde_json::json;

use super::values::Format;
use super::{SourceArgs, Status, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::lint;
use crate::text::prose::counted;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolfold check toolfold.yaml
  toolfold check toolfold.yaml --deny-warnings --ignore values-in-description
  toolfold check toolfold.yaml --profile directory --format json")]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// A further set of rules
    #[arg(long, value_enum)]
    profile: Option<lint::Profile>,
    /// Leave out the findings of a rule (repeatable)
    #[arg(long, value_name = "RULE")]
    ignore: Vec<String>,
    /// Exit 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Report each `# review:` comment left in the map as an error
    #[arg(long)]
    deny_review: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    let project = args.source.options.load_quietly(&args.source.source)?;
    let mut findings = project.warnings;
    findings.extend(lint::lint(&project.surface, &project.map, args.profile));
    if args.deny_review {
        findings.extend(lint::review_marks(&project.map));
    }
    findings.retain(|finding| !args.ignore.iter().any(|rule| rule == finding.rule));
    args.format.print(json!({"findings": findings}), || text(&findings))?;
    let fails = findings.iter().any(|finding| args.deny_warnings || finding.is_error());
    Ok(if fails { Status::Findings } else { Status::Fine })
}

fn text(findings: &[Diagnostic]) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let summary =
        format!("{}, {}", counted(errors, "error"), counted(findings.len() - errors, "warning"));
    findings.iter().map(term::styled).chain([summary]).join("\n\n")
}
