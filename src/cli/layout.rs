//! Text in columns.

use std::io::Write;

use itertools::Itertools;
use similar::TextDiff;
use tabwriter::TabWriter;

use super::term::{DIM, GREEN, RED, plain};
use crate::text::prose;
use crate::text::wrap::wrap;

const SIDE_WIDTH: usize = 46;

/// Lines up the cells of each line, which tabs part. They may hold styles.
pub fn columns(lines: impl IntoIterator<Item = String>) -> String {
    let mut writer = TabWriter::new(Vec::new()).minwidth(0).ansi(true);
    // A write to memory cannot fail.
    let _ = writer.write_all(lines.into_iter().join("\n").as_bytes());
    let aligned = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&aligned).lines().map(str::trim_end).join("\n")
}

/// The first row is the header.
pub fn table(rows: impl IntoIterator<Item: AsRef<[String]>>) -> String {
    let mut lines =
        (rows.into_iter()).map(|row| row.as_ref().iter().map(|it| prose::line(it)).join("\t"));
    let header = lines.next().map(|header| format!("{DIM}{header}{DIM:#}"));
    columns(header.into_iter().chain(lines))
}

/// Texts under their titles, each wrapped in a column of its own.
pub fn side_by_side(sides: &[(String, String)]) -> String {
    let wrapped = |(title, text): &(String, String)| {
        let text = format!("{title}\n{}\n{text}", "-".repeat(SIDE_WIDTH));
        text.lines().flat_map(|line| wrap(&plain(line), SIDE_WIDTH)).collect_vec()
    };
    let sides = sides.iter().map(wrapped).collect_vec();
    let height = sides.iter().map(Vec::len).max().unwrap_or(0);
    columns((0..height).map(|at| sides.iter().map(|it| it.get(at).map_or("", |it| it)).join("\t")))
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
    text.lines().map(|line| format!("{:spaces$}{line}", "")).join("\n")
}
