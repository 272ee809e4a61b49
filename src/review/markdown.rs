//! The review as a comment on a pull request.

use std::fmt::Display;

use itertools::Itertools;
use toolfold_runtime::tooling::shortened;

use super::changes::Place;
use super::{ActionView, Comparison, Entry, Mark, Piece, Review, Topic};
use crate::diagnostic::Diagnostic;
use crate::eval::live;
use crate::eval::report::view::{Figures, View};
use crate::text::markdown;
use crate::text::prose::{counted, grouped};

/// GitHub takes 65,536 characters. Bytes are never fewer.
const MAX_BYTES: usize = 65_000;
/// Room for the line that says how much of a block was left out.
const NOTICE_BYTES: usize = 80;
/// The most characters of any one value, so that it cannot crowd out the rest.
const MAX_VALUE: usize = 400;
const MAX_PLACES: usize = 25;

pub fn markdown(review: &Review) -> String {
    let mut blocks =
        vec![Block::new(format!("## {}\n\n{}\n", text(&review.title), opening(review)), [], "")];
    let sets = review.jobs.iter().map(|it| format!("\n{}\n", jobs_markdown(&live::View::of(it))));
    blocks.push(Block::new(String::new(), sets, ""));
    match &review.comparison {
        Some(comparison) => blocks.extend(changes(comparison)),
        None => blocks.push(tool_table(review)),
    }
    let findings = review.findings.iter().map(finding);
    blocks.push(Block::folded(&counted(findings.len(), "lint finding"), findings));
    if review.comparison.is_none() {
        blocks.extend(placements(review));
    }
    fit(&blocks)
}

/// The report of `eval --live`.
pub fn jobs_markdown(view: &live::View<'_>) -> String {
    let failures = view.failures.iter().map(|it| format!("- {}\n", text(it)));
    let failures = fit(&[Block::folded("Jobs that were not finished", failures)]);
    format!("{}\n{failures}", figures(&view.figures)).trim_end().to_owned()
}

/// The report of any other `eval`.
pub fn choices_markdown(view: &View) -> String {
    format!("{}\n\n{}", figures(&view.figures), table(&view.confusion))
}

fn figures(Figures { title, heading, scores, legend, remarks }: &Figures) -> String {
    let parts = [format!("### {title}: {}", text(heading)), table(scores), text(legend)];
    parts.into_iter().chain(remarks.iter().map(|it| text(it))).join("\n\n")
}

/// The first row is the header.
fn table(rows: &[Vec<String>]) -> String {
    let mut lines =
        rows.iter().map(|row| format!("| {} |", row.iter().map(|it| text(it)).join(" | ")));
    let rule = rows.first().map(|header| "|---".repeat(header.len()) + "|");
    lines.next().into_iter().chain(rule).chain(lines).join("\n")
}

/// Items between an opening and a close. Only the items are ever left out.
#[derive(Default)]
struct Block {
    open: String,
    items: Vec<String>,
    close: &'static str,
}

impl Block {
    fn new(open: String, items: impl IntoIterator<Item = String>, close: &'static str) -> Self {
        Self { open, items: items.into_iter().collect(), close }
    }

    /// Shown on a click, and not at all if it is empty.
    fn folded(summary: &str, items: impl Iterator<Item = String>) -> Self {
        let open = format!("\n<details><summary>{summary}</summary>\n\n");
        let block = Self::new(open, items, "\n</details>\n");
        if block.items.is_empty() { Self::default() } else { block }
    }
}

/// Gives the room to the earlier blocks first, but none may take all that is left.
fn fit(blocks: &[Block]) -> String {
    let frames: usize = blocks.iter().map(|it| it.open.len() + it.close.len() + NOTICE_BYTES).sum();
    let mut room = MAX_BYTES.saturating_sub(frames);
    let mut comment = String::new();
    for (index, block) in blocks.iter().enumerate() {
        let later: usize =
            blocks.iter().skip(index + 1).flat_map(|it| &it.items).map(String::len).sum();
        let reserve = later.min(room / 3);
        comment += &block.open;
        let mut left_out = 0;
        for item in &block.items {
            if item.len() + reserve <= room {
                room -= item.len();
                comment += item;
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            comment +=
                &format!("\n… and {} more; `--format html` shows them all.\n", grouped(left_out));
        }
        comment += block.close;
    }
    comment.trim_end().to_owned()
}

fn opening(review: &Review) -> String {
    let Some(Comparison { summary, changes, .. }) = &review.comparison else {
        return format!("**{}**", review.headline());
    };
    let verdict = match (changes.len(), summary.breaking) {
        (0, _) => "No changes".into(),
        (_, 0) => "Nothing breaks".into(),
        (_, breaking) => counted(breaking, "breaking change"),
    };
    let power = match summary.gains_power {
        0 => String::new(),
        gains => format!(", {} of power", counted(gains, "gain")),
    };
    let (old, new) = (code(&review.before.label), code(&review.after.label));
    format!("**{verdict}{power}.** {old} → {new}: {}.", review.headline())
}

fn changes(comparison: &Comparison) -> impl Iterator<Item = Block> {
    comparison.sections.iter().map(|section| {
        let title = format!("{} ({})", section.title, grouped(section.count));
        let items = section.entries.iter().map(change);
        match section.topic {
            Topic::Info => Block::folded(&title, items),
            _ => Block::new(format!("\n### {title}\n\n"), items, ""),
        }
    })
}

fn change(entry: &Entry) -> String {
    let argument = entry.argument.as_deref().map(|name| code(name) + " ").unwrap_or_default();
    let mut item = format!("- **{}**: {argument}{}", entry.rule.name(), message(&entry.message));
    let pieces = entry.brief();
    if !pieces.is_empty() {
        item += if entry.is_prose { "<br>" } else { ": " };
        item.extend(pieces.iter().map(|each| piece(each, entry.is_prose)));
    }
    item.extend(entry.places.iter().take(MAX_PLACES).map(place));
    if entry.places.len() > MAX_PLACES {
        item += &format!("\n  - and {} more", grouped(entry.places.len() - MAX_PLACES));
    }
    item + "\n"
}

fn piece(piece: &Piece, is_prose: bool) -> String {
    match (piece.mark, is_prose) {
        (Mark::Kept, _) => spaced(&piece.text),
        (_, false) => code(&piece.text),
        (Mark::Removed, true) => format!("<del>{}</del>", spaced(&piece.text)),
        (Mark::Added, true) => format!("<ins>{}</ins>", spaced(&piece.text)),
    }
}

fn place(place: &Place) -> String {
    let operation = place.operation.as_ref().map(|it| format!(" ← {}", code(it)));
    format!("\n  - {}{}", code(&place.name), operation.unwrap_or_default())
}

fn finding(finding: &Diagnostic) -> String {
    let location = finding.location.as_ref().map(|it| format!(" ({})", code(it)));
    let (rule, location) = (finding.rule, location.unwrap_or_default());
    format!("- **{rule}**: {}{location}\n", message(&finding.message))
}

fn tool_table(review: &Review) -> Block {
    let rows = review.tools.iter().map(|tool| {
        let (name, tokens) = (markdown::code(&tool.listing.name), grouped(tool.tokens));
        let effects = tool.effects.iter().map(|effect| effect.as_str()).join(", ");
        let before = grouped(tool.tokens_before);
        match tool.operations {
            0 => format!("| {name} | built in | | | {tokens} |\n"),
            count => format!("| {name} | {effects} | {count} | {before} | {tokens} |\n"),
        }
    });
    let head =
        "\n| Tool | Effect | Operations | Tokens unfolded | Tokens |\n|---|---|--:|--:|--:|\n";
    Block::new(head.into(), rows, "")
}

fn placements(review: &Review) -> [Block; 3] {
    let tools = review.tools.iter().filter(|tool| tool.operations > 0).map(|tool| {
        let actions: String = tool.actions.iter().map(action).collect();
        let description = tool.listing.description.lines().map(whole_text).join("<br>");
        format!("#### {}\n\n> {description}\n\n{actions}\n", code(&tool.listing.name))
    });
    let on_demand: usize = review.on_demand.iter().map(|area| area.operations).sum();
    let excluded = (review.excluded.iter())
        .map(|it| format!("- {}: {}\n", code(&it.operation), text(&it.reason)));
    let actions = review.on_demand.iter().flat_map(|area| &area.actions).map(action);
    [
        Block::folded("What the model sees, and the endpoints behind it", tools),
        Block::folded(&format!("{} excluded", grouped(review.excluded.len())), excluded),
        Block::folded(&format!("{} on demand", grouped(on_demand)), actions),
    ]
}

fn action(action: &ActionView) -> String {
    let endpoints = action.operations.iter().map(|it| code(&it.operation)).join(", ");
    format!("- {} ← {endpoints}\n", code(&action.name))
}

/// One of our messages, in which backticks set off names and values.
fn message(message: &str) -> String {
    let message = shortened(message, MAX_VALUE);
    let part = |(index, part)| {
        if index % 2 == 0 { spaced(part) } else { code(part) }
    };
    message.split('`').enumerate().map(part).collect()
}

/// Text that keeps the space at each of its ends.
fn spaced(foreign: &str) -> String {
    let gap = |is_there| if is_there { " " } else { "" };
    let (before, after) =
        (foreign.starts_with(char::is_whitespace), foreign.ends_with(char::is_whitespace));
    format!("{}{}{}", gap(before), text(foreign), gap(after && !foreign.trim().is_empty()))
}

fn text(foreign: &str) -> String {
    whole_text(&shortened(foreign, MAX_VALUE))
}

/// GitHub would also notify `@someone`, and link `#12` and `www.` addresses.
fn whole_text(foreign: &str) -> String {
    let escaped = markdown::escape(foreign).replace("www.", "www\\.");
    escaped.replace('#', "#&#8203;").replace('@', "@&#8203;")
}

/// A code span outside a table, where a bar needs no escape.
fn code(foreign: impl Display) -> String {
    markdown::code(&shortened(&foreign.to_string(), MAX_VALUE)).replace("\\|", "|")
}
