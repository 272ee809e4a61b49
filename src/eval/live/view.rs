//! A live report in words and tables, which the terminal, Markdown and the page all lay out.

use itertools::Itertools;
use serde::Serialize;

use super::report::{Report, Scores, Trial};
use crate::eval::report::view::{Figures, Row, comparison, scores};
use crate::text::prose::{self, counted, grouped};

const FAULT_CHARS: usize = 200;

#[derive(Serialize)]
pub(crate) struct View<'a> {
    #[serde(flatten)]
    pub figures: Figures,
    pub failures: Vec<String>,
    jobs: Vec<JobView<'a>>,
}

#[derive(Serialize)]
struct JobView<'a> {
    query: &'a str,
    runs: Vec<RunView<'a>>,
}

#[derive(Serialize)]
struct RunView<'a> {
    arm: &'a str,
    verdict: &'static str,
    cost: String,
    trial: &'a Trial,
}

const ROWS: &[Row<Scores>] = &[
    ("", |it| Some(it.arm.name.clone())),
    ("Tools", |it| it.arm.tools.map(grouped)),
    ("Listing tokens", |it| it.arm.listing_tokens.map(grouped)),
    ("Jobs finished", |it| it.finished.map(|it| format!("{} of {}, {it}", it.count, it.of))),
    ("Turns a job", |it| Some(format!("{:.1}", mean(it, it.turns)?))),
    ("Calls a job", |it| Some(format!("{:.1}", mean(it, it.calls)?))),
    ("Errors a job", |it| Some(format!("{:.1}", mean(it, it.errors)?))),
    ("Tokens a job", |it| tokens(it, it.total_tokens)),
    ("for the listing", |it| tokens(it, it.tokens.listing)),
    ("for the conversation", |it| tokens(it, it.tokens.conversation)),
    ("Tokens in all", |it| it.finished.map(|_| grouped(it.total_tokens))),
    ("Billed in, out", |it| it.billed.map(|it| format!("{}, {}", it.input, it.output))),
];

impl<'a> View<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let arms = &report.surfaces;
        let runs =
            arms.iter().flat_map(|it| it.arm.trials.iter().map(|trial| (&it.arm.name, trial)));
        let job = |job: (usize, &'a str)| {
            let own = runs.clone().filter(|(_, trial)| trial.job() == job);
            JobView { query: job.1, runs: own.map(|(arm, trial)| run(arm, trial)).collect() }
        };
        let failed = runs.clone().filter(|(_, trial)| !trial.finished && !trial.left_out);
        let jobs = counted(report.jobs, "job");
        let caveats = arms.iter().filter_map(left_out).chain(arms.iter().filter_map(held_before));
        let figures = Figures {
            title: "Jobs",
            heading: format!("{jobs} of {}, played by {}", report.file, report.model),
            scores: scores(arms, ROWS),
            legend: "Intervals are at 95%. The listing and the conversation so far are paid for on every turn.",
            remarks: caveats.chain(report.comparisons.iter().map(comparison)).collect(),
        };
        let failures = failed.map(|(arm, it)| format!("{arm}, line {}: {}", it.line, fault(it)));
        let jobs = runs.clone().map(|(_, trial)| trial.job()).unique().map(job);
        Self { figures, failures: failures.collect(), jobs: jobs.collect() }
    }
}

fn mean(scores: &Scores, sum: usize) -> Option<f64> {
    scores.finished.map(|rate| sum as f64 / rate.of as f64)
}

fn tokens(scores: &Scores, sum: usize) -> Option<String> {
    mean(scores, sum).map(|mean| grouped(mean.round() as usize))
}

fn run<'a>(arm: &'a str, trial: &'a Trial) -> RunView<'a> {
    let verdict = match (trial.left_out, trial.finished) {
        (true, _) => "left out",
        (_, true) => "finished",
        _ => "not finished",
    };
    let parts = [(trial.calls, "call"), (trial.errors, "error"), (trial.tokens.total(), "token")];
    let cost = parts.map(|(count, noun)| counted(count, noun)).join(", ");
    RunView { arm, verdict, cost, trial }
}

fn fault(trial: &Trial) -> String {
    prose::cut(&prose::line(trial.faults.first().map_or("", String::as_str)), FAULT_CHARS)
}

fn left_out(scores: &Scores) -> Option<String> {
    let first = scores.arm.trials.iter().find(|it| it.left_out)?;
    let (jobs, name) = (counted(scores.left_out, "job"), &scores.arm.name);
    Some(format!("The figures leave out {jobs} of {name}. The first: {}", fault(first)))
}

fn held_before(scores: &Scores) -> Option<String> {
    let held: Vec<_> = scores.arm.trials.iter().filter(|it| it.held_before).collect();
    let (jobs, name, line) = (counted(held.len(), "job"), &scores.arm.name, held.first()?.line);
    Some(format!(
        "In {name}, {jobs} would have passed with nothing done, the first at line {line}."
    ))
}
