//! `toolfold review` and `toolfold diff`: a surface for a person to judge.

mod text;

use std::path::PathBuf;

use itertools::Itertools;

use super::eval::jobs_text;
use super::term::{self, Progress};
use super::{SourceArgs, SourceOptions, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::live;
use crate::eval::report::Saved;
use crate::eval::report::view::View;
use crate::project::{Snapshot, Version};
use crate::review::{self, Review};

pub use text::text;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold review toolfold.yaml
  toolfold review openapi.yaml --format html > review.html")]
pub struct ReviewArgs {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold diff toolfold.yaml                              the last commit against the working tree
  toolfold diff main:toolfold.yaml toolfold.yaml --format markdown
  toolfold diff server toolfold.yaml                       what generating again would change

Exit status: 0 nothing breaks, 1 a change is breaking, 2 could not run.")]
pub struct DiffArgs {
    /// A map, a spec, a generated crate, or REV:path for one of these in git
    old: String,
    /// The same. Without it, OLD as last committed is compared with OLD as it is now
    new: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: SourceOptions,
}

#[derive(clap::Args)]
struct Output {
    /// How to print the review
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// What `toolfold eval --format json` printed, to be shown too. Runs of the same jobs are
    /// joined (repeatable)
    #[arg(long, value_name = "FILE")]
    eval: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Text,
    /// For a comment on a pull request
    Markdown,
    /// For a program
    Json,
    /// One self-contained page
    Html,
}

pub fn review(args: ReviewArgs) -> Result<Status> {
    let project = args.source.load()?;
    let folded = Snapshot::new(&args.source.source, project.surface, project.map);
    let review =
        Progress::during("counting tokens", || Review::consolidation(&project.api, folded));
    print(review, &args.output)
}

pub fn diff(args: DiffArgs) -> Result<Status> {
    let (old, new) = match &args.new {
        Some(new) => (Version::named(&args.old), Version::named(new)),
        None => (Version::Committed(&args.old), Version::Present(&args.old)),
    };
    let load = |version: Version| {
        let _progress = Progress::start(format!("reading {version}"));
        version.load(&args.options.options())
    };
    let ((new, warnings), (old, mut doubts)) = (load(new)?, load(old)?);
    // Nobody can mend the past.
    doubts.retain(|warning| warning.rule == Version::UNVERSIONED);
    term::diagnostics(doubts.iter().chain(&warnings));
    print(Progress::during("comparing", || Review::comparison(&old, &new)), &args.output)
}

fn print(mut review: Review, output: &Output) -> Result<Status> {
    add_evaluations(&mut review, output)?;
    match output.format {
        Format::Text => {
            let sets = review.jobs.iter().map(|it| jobs_text(&live::View::of(it)));
            term::out([text(&review)].into_iter().chain(sets).join("\n\n"))?;
        }
        Format::Markdown => term::out(review::markdown(&review))?,
        Format::Json => term::json(&review.json())?,
        Format::Html => term::out(review::html(&review)?)?,
    }
    Ok(if review.is_breaking() { Status::Findings } else { Status::Fine })
}

fn add_evaluations(review: &mut Review, output: &Output) -> Result<()> {
    let mut runs = Vec::new();
    for path in &output.eval {
        match Saved::read(path)? {
            Saved::Jobs(played) => runs.push((path.display().to_string(), played)),
            Saved::Choices(_) if !matches!(output.format, Format::Html) => {
                let error = Diagnostic::error("usage", "only the HTML page shows an evaluation");
                return Err(error.remedy("add --format html").into());
            }
            Saved::Choices(_) if review.evaluation.is_some() => {
                let error = Diagnostic::error("usage", "the page shows one evaluation of tasks");
                return Err(error.remedy("compare maps in one run, with `eval --against`").into());
            }
            Saved::Choices(report) => review.evaluation = Some(View::of(&report)),
        }
    }
    review.jobs = live::Report::joined(runs);
    Ok(())
}
