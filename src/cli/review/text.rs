//! The review for a terminal.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use crate::cli::term::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, plain};
use crate::review::{ActionView, Comparison, Entry, Mark, Piece, Review, Topic};
use crate::text::prose::{counted, grouped};

const MAGENTA: Style = AnsiColor::Magenta.on_default();
/// The widest column of names; a longer name pushes its own line out.
const MAX_COLUMN: usize = 44;

pub fn text(review: &Review) -> String {
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}: {}", plain(&review.title), review.headline())];
    match &review.comparison {
        Some(comparison) => changes(comparison, &mut lines),
        None => placements(review, &mut lines),
    }
    lines.join("\n")
}

fn changes(comparison: &Comparison, lines: &mut Vec<String>) {
    let mut tally = Vec::new();
    for section in &comparison.sections {
        let colour = match section.topic {
            Topic::Breaking => RED,
            Topic::Power => MAGENTA,
            Topic::Warning => YELLOW,
            Topic::Info => CYAN,
        };
        let (heading, count) = (colour.bold(), grouped(section.count));
        lines.push(format!("\n{heading}{}{heading:#}", section.title));
        section.entries.iter().for_each(|entry| change(entry, colour, lines));
        tally.push(format!("{colour}{}: {count}{colour:#}", section.title));
    }
    lines.push(match comparison.summary.breaking {
        _ if tally.is_empty() => format!("{GREEN}No changes.{GREEN:#}"),
        0 => format!("\n{GREEN}Nothing breaks.{GREEN:#} {}", tally.join(", ")),
        _ => format!("\n{}", tally.join(", ")),
    });
}

fn change(entry: &Entry, colour: Style, lines: &mut Vec<String>) {
    let argument =
        (entry.argument.as_deref()).map(|name| format!("{BOLD}{}{BOLD:#} ", plain(name)));
    let (rule, argument) = (entry.rule.name(), argument.unwrap_or_default());
    let mut line = format!("  {colour}{rule}{colour:#}  {argument}{}", plain(&entry.message));
    let pieces: String = entry.brief().iter().map(|each| piece(each, entry.is_prose)).collect();
    if !entry.is_prose && !pieces.is_empty() {
        line += &format!(": {pieces}");
    }
    lines.push(line);
    let width = column(entry.places.iter().map(|place| &place.name));
    for place in &entry.places {
        let name = plain(&place.name);
        lines.push(match &place.operation {
            Some(operation) => format!("      {name:width$}  {DIM}{}{DIM:#}", plain(operation)),
            None => format!("      {name}"),
        });
    }
    if entry.is_prose && !pieces.is_empty() {
        lines.push(format!("      {pieces}"));
    }
}

/// The brackets, as in git's word diff, say the same where there is no colour.
fn piece(piece: &Piece, is_prose: bool) -> String {
    let text = plain(&piece.text);
    match (piece.mark, is_prose) {
        (Mark::Kept, _) => text,
        (Mark::Removed, true) => format!("{RED}[-{text}-]{RED:#}"),
        (Mark::Added, true) => format!("{GREEN}{{+{text}+}}{GREEN:#}"),
        (Mark::Removed, false) => format!("{RED}{text}{RED:#}"),
        (Mark::Added, false) => format!("{GREEN}{text}{GREEN:#}"),
    }
}

fn placements(review: &Review, lines: &mut Vec<String>) {
    for tool in &review.tools {
        let effects = tool.effects.iter().map(|effect| effect.as_str()).join(" and ");
        let (name, tokens) = (plain(&tool.listing.name), counted(tool.tokens, "token"));
        let about = match tool.operations {
            0 => format!("built in, {tokens}"),
            _ => format!("{effects}, {} → {tokens}", grouped(tool.tokens_before)),
        };
        lines.push(format!("\n{BOLD}{name}{BOLD:#}  {CYAN}{about}{CYAN:#}"));
        actions(&tool.actions, lines);
    }
    for area in &review.on_demand {
        lines.push(format!("\n{BOLD}on demand: {}{BOLD:#}", plain(&area.name)));
        actions(&area.actions, lines);
    }
    if !review.excluded.is_empty() {
        lines.push(format!("\n{BOLD}excluded{BOLD:#}"));
    }
    for it in &review.excluded {
        lines.push(format!("  {}  {DIM}{}{DIM:#}", plain(&it.operation), plain(&it.reason)));
    }
    lines.extend(review.findings.iter().map(|finding| format!("\n{}", term::styled(finding))));
}

fn actions(actions: &[ActionView], lines: &mut Vec<String>) {
    let width = column(actions.iter().map(|action| &action.name));
    for action in actions {
        for (index, each) in action.operations.iter().enumerate() {
            let name = if index == 0 { plain(&action.name) } else { String::new() };
            let case = each.case.as_deref().map(|case| format!("  {DIM}{}{DIM:#}", plain(case)));
            let (operation, case) = (plain(&each.operation), case.unwrap_or_default());
            lines.push(format!("  {name:width$} {DIM}←{DIM:#} {operation}{case}"));
        }
    }
}

fn column<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(String::len).max().unwrap_or(0).min(MAX_COLUMN)
}
