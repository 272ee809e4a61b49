//! Text in columns.

use similar::TextDiff;

use super::term::{DIM, GREEN, RED, plain};
use crate::text::prose;
use crate::text::wrap::wrap;

const GAP: &str = "  ";
const SIDE_WIDTH: usize = 46;

/// The first row is the header.
pub fn table(rows: &[Vec<String>]) -> String {
    let clean = |row: &Vec<String>| row.iter().map(|cell| prose::line(cell)).collect();
    let rows: Vec<Vec<String>> = rows.iter().map(clean).collect();
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let mut lines = rows.iter().map(|row| aligned(row.iter().zip(widths.iter().copied())));
    let header = lines.next().map(|header| format!("{DIM}{header}{DIM:#}"));
    header.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// Texts under their titles, each wrapped in a column of its own.
pub fn side_by_side(sides: &[(String, String)]) -> String {
    let column = |(title, text): &(String, String)| {
        let text = format!("{title}\n{}\n{text}", "-".repeat(SIDE_WIDTH));
        text.lines().flat_map(|line| wrap(&plain(line), SIDE_WIDTH)).collect()
    };
    let columns: Vec<Vec<String>> = sides.iter().map(column).collect();
    let blank = String::new();
    let line =
        |at: usize| aligned(columns.iter().map(|it| (it.get(at).unwrap_or(&blank), SIDE_WIDTH)));
    let height = columns.iter().map(Vec::len).max().unwrap_or(0);
    (0..height).map(line).collect::<Vec<_>>().join("\n")
}

/// A unified diff, in colour.
pub fn patch(name: &str, before: &str, after: &str) -> String {
    let patch = TextDiff::from_lines(before, after).unified_diff().header(name, name).to_string();
    let coloured = patch.lines().map(|line| {
        let colour = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            _ => DIM,
        };
        format!("{colour}{}{colour:#}\n", plain(line))
    });
    coloured.collect()
}

pub fn indent(text: &str, spaces: usize) -> String {
    let lines = text.lines().map(|line| format!("{:spaces$}{line}", ""));
    lines.collect::<Vec<_>>().join("\n")
}

fn aligned<'a>(cells: impl Iterator<Item = (&'a String, usize)>) -> String {
    let padded = cells.map(|(cell, width)| {
        let room = width.saturating_sub(cell.chars().count());
        format!("{cell}{}{GAP}", " ".repeat(room))
    });
    padded.collect::<String>().trim_end().to_owned()
}
