//! An evaluation as text for a terminal.

use itertools::Itertools;

use crate::cli::layout::{indent, side_by_side, table};
use crate::cli::term::{BOLD, DIM, GREEN, plain, plain_lines};
use crate::eval::report::view::{Case, Figures, View};
use crate::eval::{Report, live};

pub(super) fn render(report: &Report, with_misses: bool) -> String {
    let view = View::of(report);
    let mut parts = vec![figures(&view.figures), table(&view.confusion)];
    parts.extend(view.cases.iter().map(case));
    if with_misses && !report.misses.is_empty() {
        parts.push(table(&view.misses));
    }
    parts.join("\n\n")
}

pub fn jobs(view: &live::View<'_>) -> String {
    let mut text = figures(&view.figures);
    if !view.failures.is_empty() {
        let failures = view.failures.iter().map(plain).join("\n");
        text += &format!("\n\n{BOLD}Not finished{BOLD:#}\n{}", indent(&failures, 2));
    }
    text
}

fn figures(Figures { title, heading, scores, legend, remarks }: &Figures) -> String {
    let notes =
        [format!("{DIM}{legend}{DIM:#}")].into_iter().chain(remarks.iter().map(plain)).join("\n");
    format!("{BOLD}{title}: {}{BOLD:#}\n\n{}\n\n{notes}", plain(heading), table(scores))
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
