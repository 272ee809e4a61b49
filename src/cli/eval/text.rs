//! An evaluation as text for a terminal.

use crate::cli::layout::{indent, side_by_side, table};
use crate::cli::term::{BOLD, DIM, GREEN, plain, plain_lines};
use crate::eval::report::view::{Case, View};
use crate::eval::{Report, live};

pub(super) fn render(report: &Report, with_misses: bool) -> String {
    let view = View::of(report);
    let legend = format!("{DIM}{}{DIM:#}", view.legend);
    let remarks = view.remarks.iter().map(plain);
    let mut parts = vec![
        format!("{BOLD}{}: {}{BOLD:#}", view.title, plain(&view.heading)),
        table(&view.scores),
        [legend].into_iter().chain(remarks).collect::<Vec<_>>().join("\n"),
        table(&view.confusion),
    ];
    parts.extend(view.cases.iter().map(case));
    if with_misses && !report.misses.is_empty() {
        parts.push(table(&view.misses));
    }
    parts.join("\n\n")
}

pub fn jobs(view: &live::View<'_>) -> String {
    let legend = format!("{DIM}{}{DIM:#}", view.legend);
    let remarks = view.remarks.iter().map(plain);
    let mut parts = vec![
        format!("{BOLD}{}: {}{BOLD:#}", view.title, plain(&view.heading)),
        table(&view.scores),
        [legend].into_iter().chain(remarks).collect::<Vec<_>>().join("\n"),
    ];
    if !view.failures.is_empty() {
        let failures = view.failures.iter().map(plain).collect::<Vec<_>>().join("\n");
        parts.push(format!("{BOLD}Not finished{BOLD:#}\n{}", indent(&failures, 2)));
    }
    parts.join("\n\n")
}

fn case(case: &Case) -> String {
    let (verdict, sides) = (plain(&case.verdict), side_by_side(&case.sides));
    let mut text = format!("{BOLD}{verdict}{BOLD:#}\n\n{}", indent(&sides, 2));
    if !case.edit.is_empty() {
        let edit = indent(&plain_lines(&case.edit), 4);
        text +=
            &format!("\n\n  Under `tools:` in the map (--apply does it):\n{GREEN}{edit}{GREEN:#}");
    }
    text
}
