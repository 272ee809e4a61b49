//! `toolfold eval`: replays tasks against a surface and scores the choices.

mod model;
mod text;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::values::{Format, share};
use super::{SourceArgs, Status, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{self, Competitor, Contender, Episode, Report};
use crate::fold;
use crate::map::Editor;
use crate::project::Project;

#[derive(clap::Args)]
#[command(
    after_help = r#"Each line of TASKS is {"query": "Where is order 7?", "gold": ["GET /orders/{id}"]}.

Examples:
  toolfold eval toolfold.yaml tasks.jsonl
  toolfold eval toolfold.yaml tasks.jsonl --provider anthropic --model NAME --price 3,15 --estimate
  toolfold eval toolfold.yaml tasks.jsonl --provider-url http://127.0.0.1:8080/v1 --model local
  toolfold eval toolfold.yaml tasks.jsonl --against old.yaml --min-accuracy 85% --max-drop 2%"#
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Requests in plain words with the operations that answer them, as JSON lines
    tasks: PathBuf,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    outcome: Outcome,
    #[command(flatten)]
    model: model::Args,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to play")]
struct Play {
    /// Another map to compare with
    #[arg(long, value_name = "SOURCE")]
    against: Option<String>,
    /// Leave out the comparison with one tool per operation
    #[arg(long)]
    no_unfolded: bool,
    /// Another server's answer to tools/list, to be listed too (repeatable)
    #[arg(long, value_name = "FILE")]
    competitor: Vec<PathBuf>,
    /// Play only this many tasks, evenly spaced
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The most replies a task may take, searches and corrections included
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..))]
    max_turns: u8,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The result")]
struct Outcome {
    /// Exit 1 if fewer first choices are the right operation, as 0.85 or 85%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_accuracy: Option<f64>,
    /// Exit 1 if accuracy is more than this below that of --against
    #[arg(long, value_name = "SHARE", value_parser = share, requires = "against")]
    max_drop: Option<f64>,
    /// List each task that went wrong
    #[arg(long)]
    misses: bool,
    /// Make the suggested edits to the map
    #[arg(long, conflicts_with = "unfolded")]
    apply: bool,
    /// How to print the report; `review --eval` takes the JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    let project = args.source.load()?;
    let edited = (args.outcome.apply.then(|| project.map_file())).transpose()?;
    let mut tasks = eval::read_tasks(&args.tasks, &project.api)?;
    if let Some(size) = args.play.sample {
        tasks = eval::sample(tasks, size as usize);
    }
    let contenders = contenders(&args, &project)?;
    let unreachable = contenders.iter().filter_map(|it| it.unreachable(&tasks));
    term::diagnostics(&unreachable.collect::<Vec<_>>());

    let mut episodes = Episode::all(&contenders, &tasks, args.play.max_turns.into());
    if !args.model.play(&mut episodes)? {
        return Ok(Status::Fine);
    }
    let report = Report::new(args.model.model, &episodes);
    check_answered(&report)?;
    match args.outcome.format {
        Format::Text => term::out(text::render(&report, args.outcome.misses))?,
        Format::Json => term::json(&json!(report))?,
    }
    if let Some(path) = edited {
        apply(&report, path)?;
    }
    Ok(args.outcome.gate(&report))
}

fn contenders(args: &Args, project: &Project) -> Result<Vec<Contender>> {
    let (play, options) = (&args.play, &args.source.options);
    let competitors = play.competitor.iter().map(|path| Competitor::read(path));
    let competitors = competitors.collect::<Result<Vec<_>>>()?;
    let contender = |name: &str, surface| Contender::new(name, surface, &competitors);
    let is_unfolded = options.options().unfolded;
    let name = match &play.against {
        Some(_) => &args.source.source,
        None if is_unfolded => "unfolded",
        None => "folded",
    };
    let mut all = vec![contender(name, project.surface.clone())];
    if let Some(other) = &play.against {
        all.push(contender(other, options.load(other)?.surface));
    }
    if !play.no_unfolded && !is_unfolded {
        let mut unfolded = fold::unfolded(&project.api);
        // Only the tools may differ, or the comparison would measure the instructions too.
        unfolded.service = project.surface.service.clone();
        all.push(contender("unfolded", unfolded));
    }
    Ok(all)
}

fn check_answered(report: &Report) -> Result<()> {
    let subject = report.surfaces.first().filter(|it| it.refused == report.tasks);
    let Some(reason) = subject.and_then(|scores| scores.first_refusal()) else {
        return Ok(());
    };
    let error = Diagnostic::error("provider", format!("every request was refused with {reason}"));
    Err(error.remedy("check --model and each --param").into())
}

fn apply(report: &Report, path: &Path) -> Result<()> {
    let mut editor = Editor::open(path)?;
    let mut map = editor.map().clone();
    let edits = report.advice.iter().flat_map(|advice| &advice.edits);
    edits.for_each(|edit| edit.apply(&mut map));
    if map == *editor.map() {
        term::note("There is nothing to change in the map.");
        return Ok(());
    }
    editor.apply(&map)?;
    editor.save(path)?;
    term::note(format_args!("Edited {}; run eval again to see the effect.", path.display()));
    Ok(())
}

impl Outcome {
    fn gate(&self, report: &Report) -> Status {
        // Shares that are equal on paper may differ in their last bits.
        const SLACK: f64 = 1e-9;
        let accuracy = report.accuracy(0).unwrap_or_default();
        let relative = self.max_drop.zip(report.accuracy(1));
        let floors = [
            ("--min-accuracy", self.min_accuracy),
            ("--max-drop", relative.map(|(drop, other)| other - drop)),
        ];
        let mut status = Status::Fine;
        for (flag, floor) in floors {
            if let Some(floor) = floor.filter(|floor| accuracy + SLACK < *floor) {
                let (accuracy, floor) = (accuracy * 100.0, floor * 100.0);
                let message =
                    format!("accuracy is {accuracy:.1}%, and {flag} asks for {floor:.1}%");
                term::diagnostics(&[Diagnostic::error("low-accuracy", message)]);
                status = Status::Findings;
            }
        }
        status
    }
}
