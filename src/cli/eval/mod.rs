//! `toolfold eval`: replays tasks against a surface and scores the choices, or checks the wording.

mod live;
mod text;

use std::path::{Path, PathBuf};

use super::model::ModelArgs;
use super::term::Progress;
use super::values::share;
use super::{SourceArgs, Status, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::report::Scores;
use crate::eval::report::statistics::Rate;
use crate::eval::report::view::View;
use crate::eval::{self, Competitor, Contender, Episode, Report, wording};
use crate::fold;
use crate::map::Editor;
use crate::project::Project;
use crate::review;

pub(super) use text::jobs as jobs_text;

const TASK_TURNS: u8 = 4;

#[derive(clap::Args)]
#[command(
    after_help = r#"Each line of TASKS is {"query": "Where is order 7?", "gold": ["GET /orders/{id}"]}.
With no --model, this only checks that the listing has the words that the tasks use.

With --live, each line is a job, which the model carries out against the API:
  {"query": "Cancel order 7.", "answer": "(?i)cancel",
   "verify": [{"operation": "GET /orders/{id}", "with": {"id": 7}, "expect": ".cancelled"}]}

Examples:
  toolfold eval toolfold.yaml tasks.jsonl
  toolfold eval toolfold.yaml tasks.jsonl --provider anthropic --model NAME --price 3,15 --estimate
  toolfold eval toolfold.yaml tasks.jsonl --provider-url http://127.0.0.1:8080/v1 --model local
  toolfold eval toolfold.yaml tasks.jsonl --against old.yaml --min-accuracy 85% --max-drop 2%
  toolfold eval toolfold.yaml jobs.jsonl --live --base-url http://127.0.0.1:3000 --reset ./seed.sh --model NAME"#
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Requests in plain words with the operations that answer them, or jobs, as JSON lines
    tasks: PathBuf,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    jobs: live::Args,
    #[command(flatten)]
    outcome: Outcome,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to play")]
struct Play {
    /// Another map to compare with (repeatable)
    #[arg(long, value_name = "SOURCE")]
    against: Vec<String>,
    /// Leave out the comparison with one tool per operation
    #[arg(long)]
    no_unfolded: bool,
    /// Another server's answer to tools/list, to be listed too (repeatable)
    #[arg(long, value_name = "FILE")]
    competitor: Vec<PathBuf>,
    /// Play only this many tasks, evenly spaced
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The most replies a task may take, searches and corrections included [default: 4, and 30
    /// with --live]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_turns: Option<u8>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The result")]
struct Outcome {
    /// Exit 1 if fewer first choices are the right operation, or fewer jobs are finished, as 0.85 or 85%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_accuracy: Option<f64>,
    /// Exit 1 if accuracy is more than this below that of the first --against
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

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args) -> Result<Status> {
    let project = args.source.load()?;
    if args.jobs.live {
        return live::run(&args, &project);
    }
    let edited = (args.outcome.apply.then(|| project.map_file())).transpose()?;
    let tasks = args.play.sampled(eval::read_tasks(&args.tasks, &project.api)?);
    let contenders = contenders(&args, &project)?;
    term::diagnostics(contenders.iter().filter_map(|it| it.unreachable(&tasks)));

    let turns = args.play.max_turns.unwrap_or(TASK_TURNS);
    let mut episodes = Episode::all(&contenders, &tasks, turns.into());
    let model = args.model.model()?;
    match &model {
        Some(model) if !args.model.converse(model, &mut episodes)? => return Ok(Status::Fine),
        Some(_) => {}
        None => Progress::during("checking the wording", || wording::play(&mut episodes)),
    }
    let report = Report::new(model.map(|it| it.name), &episodes);
    args.outcome.gated(&report.surfaces).try_for_each(check_answered)?;
    match args.outcome.format {
        Format::Text => term::out(text::render(&report, args.outcome.misses))?,
        Format::Json => term::json(&serde_json::json!(report))?,
        Format::Markdown => term::out(review::choices_markdown(&View::of(&report)))?,
    }
    if let Some(path) = edited {
        apply(&report, path)?;
    }
    Ok(args.outcome.gate(&report))
}

impl Args {
    /// What the report calls the surface of SOURCE.
    fn first_name(&self) -> &str {
        match self.play.against.is_empty() {
            false => &self.source.source,
            true if self.source.options.unfolded => "unfolded",
            true => "folded",
        }
    }
}

impl Play {
    fn sampled<T>(&self, tasks: Vec<T>) -> Vec<T> {
        let Some(size) = self.sample else { return tasks };
        eval::sample(tasks, size as usize)
    }
}

fn contenders(args: &Args, project: &Project) -> Result<Vec<Contender>> {
    let (play, options) = (&args.play, &args.source.options);
    let competitors = play.competitor.iter().map(|path| Competitor::read(path));
    let competitors = competitors.collect::<Result<Vec<_>>>()?;
    let contender = |name: &str, surface| Contender::new(name, surface, &competitors);
    let mut all = vec![contender(args.first_name(), project.surface.clone())];
    for other in &play.against {
        all.push(contender(other, options.load(other)?.surface));
    }
    if !play.no_unfolded && !options.unfolded {
        let mut unfolded = fold::unfolded(&project.api);
        // Only the tools may differ, or the comparison would measure the instructions too.
        unfolded.service = project.surface.service.clone();
        all.push(contender("unfolded", unfolded));
    }
    Ok(all)
}

fn check_answered(scores: &Scores) -> Result<()> {
    let Some(reason) = scores.first_refusal().filter(|_| scores.right_operation.is_none()) else {
        return Ok(());
    };
    let message = format!("no task of {} was answered: {reason}", scores.name);
    let remedy = "check --model and each --param, which can also allow a longer reply";
    Err(Diagnostic::error("provider", message).remedy(remedy).into())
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
    /// The surfaces that must have a figure: a gate must not pass for want of one to compare with.
    fn gated<'a, T>(&self, surfaces: &'a [T]) -> impl Iterator<Item = &'a T> {
        surfaces.iter().take(if self.max_drop.is_some() { 2 } else { 1 })
    }

    fn gate(&self, report: &Report) -> Status {
        let right = |surface: usize| report.surfaces.get(surface)?.right_operation;
        let figure = match (&report.model, right(0)) {
            (None, _) => "the share of tasks that the wording matches",
            (_, Some(rate)) if rate.of < report.tasks => "counting unanswered tasks, accuracy",
            _ => "accuracy",
        };
        self.hold(figure, report.tasks, right(0), right(1))
    }

    /// Holds the first surface's rate to the floors. `other` is that of the first `--against`.
    fn hold(&self, figure: &str, tasks: usize, own: Option<Rate>, other: Option<Rate>) -> Status {
        // Shares that are equal on paper may differ in their last bits.
        const SLACK: f64 = 1e-9;
        // A task that is left out counts against the first surface, and does not lower the bar.
        let accuracy = own.map_or(0.0, |it| it.count as f64 / tasks as f64);
        let other = other.map(|it| it.count as f64 / it.of as f64);
        let floors = [
            ("--min-accuracy", self.min_accuracy),
            ("--max-drop", self.max_drop.zip(other).map(|(drop, other)| other - drop)),
        ];
        let mut status = Status::Fine;
        for (flag, floor) in floors {
            if let Some(floor) = floor.filter(|floor| accuracy + SLACK < *floor) {
                let (accuracy, floor) = (accuracy * 100.0, floor * 100.0);
                let message =
                    format!("{figure} is {accuracy:.1}%, and {flag} asks for {floor:.1}%");
                term::diagnostics([Diagnostic::error("low-accuracy", message)]);
                status = Status::Findings;
            }
        }
        status
    }
}
