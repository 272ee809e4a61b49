//! A report in words and tables, which the terminal and the HTML review both lay out.

use itertools::Itertools;
use serde::Serialize;

use super::{Comparison, Miss, Rate, Report, Scores};
use crate::eval::advice::{Advice, Confusion, Edit, Loss};
use crate::text::prose::counted;

/// Rows of cells, the header first.
pub(crate) type Table = Vec<Vec<String>>;

/// What every report opens with.
#[derive(Debug, Serialize)]
pub(crate) struct Figures {
    pub title: &'static str,
    pub heading: String,
    pub scores: Table,
    pub legend: &'static str,
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct View {
    #[serde(flatten)]
    pub figures: Figures,
    pub confusion: Table,
    pub cases: Vec<Case>,
    pub misses: Table,
}

/// One tool that is seldom chosen.
#[derive(Debug, Serialize)]
pub(crate) struct Case {
    pub verdict: String,
    /// The names and descriptions of the tool and of its rival.
    pub sides: Vec<(String, String)>,
    /// YAML to merge under `tools:`.
    pub edit: String,
}

impl View {
    pub(crate) fn of(report: &Report) -> Self {
        let tasks = counted(report.tasks, "task");
        let refusals = report.surfaces.iter().filter_map(refusal);
        let figures = match &report.model {
            Some(model) => Figures {
                title: "Tool selection",
                heading: format!("{tasks}, chosen by {model}"),
                scores: scores(&report.surfaces, &[LISTING, CHOICES].concat()),
                legend: "Rates are of first choices, with 95% intervals.",
                remarks: refusals.chain(report.comparisons.iter().map(comparison)).collect(),
            },
            None => Figures {
                title: "Check of wording",
                heading: format!("{tasks}, matched word by word against the listing"),
                scores: scores(&report.surfaces, &[LISTING, WORDING].concat()),
                legend: "This finds words that descriptions lack. It predicts no model's accuracy; --model measures that.",
                remarks: report.comparisons.iter().map(difference).collect(),
            },
        };
        Self {
            figures,
            confusion: table(["Tool", "Kept", "Lost to"], report.confusion.iter().map(confusion)),
            cases: report.advice.iter().map(case).collect(),
            misses: table(["Line", "Task", "Expected", "Chosen"], report.misses.iter().map(miss)),
        }
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Table {
    [header.map(str::to_owned)].into_iter().chain(rows).map(Vec::from).collect()
}

/// A label, and the cell of each surface.
pub(in crate::eval) type Row<S = Scores> = (&'static str, fn(&S) -> Option<String>);

const LISTING: &[Row] = &[
    ("", |it| Some(it.name.clone())),
    ("Tools", |it| Some(it.tools.to_string())),
    ("Listing tokens", |it| Some(it.listing_tokens.to_string())),
];

const CHOICES: &[Row] = &[
    ("Right tool", |it| Some(it.right_tool?.to_string())),
    ("Right operation", |it| Some(it.right_operation?.to_string())),
    ("Valid arguments", |it| Some(it.valid_arguments?.to_string())),
    ("Right in the end", |it| Some(it.completed?.to_string())),
    ("Searched", |it| Some(it.searched.filter(|it| it.count > 0)?.to_string())),
    ("Turns a task", |it| Some(format!("{:.2}", it.mean_turns?))),
    ("Tokens a task", |it| Some(format!("{:.0}", it.mean_tokens?))),
    ("Tokens in all", |it| it.mean_tokens.map(|_| it.total_tokens.to_string())),
    ("Billed in, out", |it| it.billed.map(|it| format!("{}, {}", it.input, it.output))),
];

/// Counts, as a rate would be read as an accuracy.
const WORDING: &[Row] = &[
    ("Words lead to the tool", |it| it.right_tool.map(tally)),
    ("Words lead to the operation", |it| it.right_operation.map(tally)),
    ("Needed a search", |it| it.searched.filter(|it| it.count > 0).map(tally)),
];

fn tally(rate: Rate) -> String {
    format!("{} of {}", rate.count, rate.of)
}

pub(in crate::eval) fn scores<S>(surfaces: &[S], rows: &[Row<S>]) -> Table {
    let filled = rows.iter().filter(|(_, cell)| surfaces.iter().any(|it| cell(it).is_some()));
    let row = |(label, cell): &Row<S>| {
        let cells = surfaces.iter().map(|it| cell(it).unwrap_or("-".into()));
        [(*label).to_owned()].into_iter().chain(cells).collect()
    };
    filled.map(row).collect()
}

fn refusal(scores: &Scores) -> Option<String> {
    let (tasks, reason) = (counted(scores.refused, "task"), scores.first_refusal()?);
    let name = &scores.name;
    Some(format!("The figures leave out {tasks} of {name} with no answer. The first: {reason}"))
}

pub(in crate::eval) fn comparison(comparison: &Comparison) -> String {
    let Comparison { against, wins, losses, p_value } = comparison;
    let verdict = if *p_value < 0.05 { "is unlikely to be" } else { "could be" };
    format!(
        "Against {against}: {wins} won, {losses} lost, which {verdict} chance (p = {p_value:.3})."
    )
}

fn difference(Comparison { against, wins, losses, .. }: &Comparison) -> String {
    format!("Against {against}: {wins} matched only here, {losses} only there.")
}

fn confusion(row: &Confusion) -> [String; 3] {
    let loss = |it: &Loss| format!("{} {}", it.to.as_deref().unwrap_or("no call"), it.tasks);
    [row.tool.clone(), format!("{}/{}", row.kept, row.tasks), row.lost.iter().map(loss).join(", ")]
}

fn case(advice: &Advice) -> Case {
    let Advice { tool, kept, .. } = advice;
    let mut verdict =
        format!("{tool} was chosen for {kept} of its {}", counted(advice.tasks, "task"));
    let mut sides = vec![(tool.clone(), advice.description.clone())];
    if let Some(rival) = &advice.rival {
        let whose = if rival.competitor { ", of another server," } else { "" };
        verdict += &format!("; {}{whose} took {}", rival.tool, rival.tasks);
        sides.push((rival.tool.clone(), rival.description.clone()));
    }
    Case { verdict: verdict + ".", sides, edit: advice.edits.iter().map(Edit::yaml).collect() }
}

fn miss(miss: &Miss) -> [String; 4] {
    let operation = miss.operation.as_ref().map(ToString::to_string);
    let chosen = operation.or(miss.tool.clone()).unwrap_or("no call".into());
    [miss.line.to_string(), miss.query.clone(), miss.expected.to_string(), chosen]
}
