//! `toolfold generate`.

use std::path::{Path, PathBuf};

use super::layout::columns;
use super::term::{self, BOLD, DIM, Progress, plain, shell_word};
use super::{SourceArgs, Status, summary};
use crate::diagnostic::Result;
use crate::emit::{self, Change, Runtime};
use crate::generator::{Generator, Report};
use crate::hosts;
use crate::project::{MAP_FILE, Project};

/// How many changed files are named.
const NAMED: usize = 12;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold generate openapi.yaml --out server             propose a map, and save it with the crate
  toolfold generate toolfold.yaml --out server            generate from a map
  toolfold generate toolfold.yaml --out server --check    fail if either is out of date

The package's name and the runtime's source are remembered for the next run.")]
pub struct Args {
    /// The crate's folder
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Write nothing, and exit 1 if the crate or the map is out of date
    #[arg(long)]
    check: bool,
    /// Discard edits to generated files
    #[arg(long, conflicts_with = "check")]
    force: bool,
    /// The name of the package and its binary [default: the server's name with -mcp]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Where the crate gets its runtime")]
struct RuntimeArgs {
    /// Copy its source into the crate (the default)
    #[arg(long, group = "runtime")]
    runtime_copy: bool,
    /// Depend on this folder
    #[arg(long, group = "runtime", value_name = "DIR")]
    runtime_path: Option<PathBuf>,
    /// Depend on this git repository
    #[arg(long, group = "runtime", value_name = "URL")]
    runtime_git: Option<String>,
    /// The revision of that repository
    #[arg(long, requires = "runtime_git", value_name = "REV")]
    runtime_rev: Option<String>,
    /// Depend on this version from the registry
    #[arg(long, group = "runtime", value_name = "VERSION")]
    runtime_version: Option<String>,
}

impl RuntimeArgs {
    fn choice(self) -> Option<Runtime> {
        let rev = self.runtime_rev;
        (self.runtime_copy.then_some(Runtime::Copy))
            .or(self.runtime_path.map(Runtime::Path))
            .or(self.runtime_git.map(|url| Runtime::Git { url, rev }))
            .or(self.runtime_version.map(Runtime::Version))
    }
}

pub fn run(args: Args) -> Result<Status> {
    let progress = Progress::start(format!("reading {}", args.source.source));
    let writing =
        emit::Options { name: args.name, runtime: args.runtime.choice(), force: args.force };
    let reading = args.source.options.options();
    let generator = Generator { source: args.source.source, reading, writing };
    if args.check {
        let report = generator.check(&args.out)?;
        drop(progress);
        return checked(&report, &args.out);
    }
    let first_run = !emit::is_crate(&args.out);
    let project = generator.load(&args.out)?;
    let proposed = project.map_path.is_none() && !generator.reading.unfolded;
    let (report, summary) = rayon::join(
        || generator.prepare(&project, &args.out)?.apply(),
        || if proposed { summary::folding(&project) } else { summary::counts(&project) },
    );
    let report = report?;
    drop(progress);

    term::diagnostics(&project.warnings);
    term::out(summary)?;
    let out = args.out.display();
    if first_run {
        term::out(format_args!("Wrote the crate to {out}."))?;
    } else if report.is_current() {
        term::out(format_args!("{out} is up to date."))?;
    } else {
        term::out(changes(&report, ["added", "updated", "removed"]))?;
    }
    if proposed {
        let map = args.out.join(MAP_FILE);
        term::out(format_args!("The map is {}: edit it, and generate again.", map.display()))?;
    }
    if first_run || proposed {
        term::out(next_steps(&project, &args.out))?;
    }
    // The process ends here, which frees a large API faster than dropping it does.
    std::mem::forget(project);
    Ok(Status::Fine)
}

fn checked(report: &Report, out: &Path) -> Result<Status> {
    term::diagnostics(report.warnings());
    if report.is_current() {
        term::out(format_args!("{} is up to date.", out.display()))?;
        return Ok(Status::Fine);
    }
    if !report.changes.is_empty() {
        term::out(changes(report, ["missing", "outdated", "stale"]))?;
    }
    let first =
        if report.findings.is_empty() { "" } else { "settle what is reported above, then " };
    term::out(format_args!("{} is out of date: {first}run `toolfold generate`.", out.display()))?;
    Ok(Status::Findings)
}

fn changes(report: &Report, [added, updated, removed]: [&str; 3]) -> String {
    let line = |(path, change): &(PathBuf, Change)| {
        let word = match change {
            Change::Added => added,
            Change::Updated => updated,
            Change::Removed => removed,
        };
        format!("  {DIM}{word:8}{DIM:#} {}", path.display())
    };
    let mut lines: Vec<_> = report.changes.iter().take(NAMED).map(line).collect();
    if report.changes.len() > NAMED {
        lines.push(format!("  and {} more", report.changes.len() - NAMED));
    }
    lines.join("\n")
}

fn next_steps(project: &Project, out: &Path) -> String {
    let variables = hosts::variables(&project.surface).into_iter().filter(|it| it.usual);
    let rows =
        columns(variables.map(|it| format!("  {}\t{DIM}{}{DIM:#}", it.name, plain(&it.purpose))));
    let settings = match rows.is_empty() {
        true => "The API needs no credentials.".to_owned(),
        false => format!("{BOLD}Set{BOLD:#} what the API needs of these\n{rows}"),
    };
    let (manifest, readme) = (shell_word(&out.join("Cargo.toml")), out.join("README.md"));
    format!(
        "\n{settings}\n{BOLD}Run{BOLD:#}\n  cargo run --release --manifest-path {manifest}\n\
         Host configuration and other settings: {}",
        readme.display()
    )
}
