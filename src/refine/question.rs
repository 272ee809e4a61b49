//! What the model is asked: a part of the API that fits a context, under an overview of the whole.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::entry::Entry;
use super::rating;
use crate::fold::Draft;
use crate::map::Budget;
use crate::model::{Billed, Conversation, Prompt, Reply};
use crate::text::prose::{self, head};
use crate::text::tokens;

const INSTRUCTIONS: &str = include_str!("instructions.txt");

const MAX_ACTIONS: usize = 130;
/// What is shown of one action, and of the overview.
const MAX_OPERATIONS: usize = 6;
const MAX_INPUTS: usize = 40;
const MAX_AREAS: usize = 80;
const MAX_EXAMPLES: usize = 5;
const SUMMARY_CHARS: usize = 140;
const NAME_CHARS: usize = 200;
/// The usual length of the answer for one action and for jobs, and the longest reply.
const ANSWER_TOKENS: usize = 25;
const JOBS_TOKENS: usize = 1000;
const MAX_REPLY_TOKENS: u32 = 16_000;

pub(crate) struct Question {
    /// The entries that it asks about, which are none if it asks for jobs.
    pub(super) entries: Range<usize>,
    instructions: &'static str,
    text: String,
    tokens: usize,
    /// The reply, or why there is none.
    pub(super) reply: Option<Result<String, String>>,
    billed: Option<Billed>,
}

impl Question {
    pub(super) fn new(instructions: &'static str, text: String, entries: Range<usize>) -> Self {
        let tokens = tokens::count(instructions) + tokens::count(&text);
        Self { entries, instructions, text, tokens, reply: None, billed: None }
    }

    pub(super) fn all(entries: &[Entry<'_>], draft: &Draft<'_>, budget: Budget) -> Vec<Self> {
        // Entries with no rows come first.
        let unknown = entries.partition_point(|entry| entry.rows.is_empty());
        let known = entries.get(unknown..).unwrap_or_default();
        let areas: Vec<_> = known.chunk_by(|a, b| area(a) == area(b)).collect();
        let overview = overview(&areas, draft, budget);
        let mut start = unknown;
        let question = |size: usize| {
            let range = start..start + size;
            start = range.end;
            let part = entries.get(range.clone()).unwrap_or_default();
            let part: String = part.iter().filter_map(|entry| describe(entry, draft)).collect();
            let text = format!("{overview}\nAnswer for these {size} actions:\n\n{part}");
            Self::new(INSTRUCTIONS, text, range)
        };
        sizes(areas.iter().map(|area| area.len()), known.len()).into_iter().map(question).collect()
    }

    /// The text of the reply, which is empty if there is none.
    pub(super) fn answer(&self) -> &str {
        self.reply.iter().flatten().next().map_or("", String::as_str)
    }

    /// What it took, as the provider counted or else as toolfold does.
    pub(crate) fn spent(&self) -> Billed {
        let output = || tokens::count(self.answer()) as u64;
        self.billed.unwrap_or_else(|| Billed { input: self.tokens as u64, output: output() })
    }
}

impl Conversation for Question {
    fn prompt(&self) -> Option<Prompt<'_>> {
        self.reply.is_none().then(|| Prompt {
            system: self.instructions,
            user: &self.text,
            tools: &[],
            exchanges: &[],
            max_tokens: MAX_REPLY_TOKENS,
            input_tokens: self.tokens,
            output_tokens: match self.entries.len() {
                0 => JOBS_TOKENS,
                actions => actions * ANSWER_TOKENS,
            },
        })
    }

    fn receive(&mut self, reply: Reply) {
        (self.reply, self.billed) = (Some(Ok(reply.text)), reply.billed);
    }

    fn abandon(&mut self, reason: String, billed: Option<Billed>) {
        (self.reply, self.billed) = (Some(Err(reason)), Some(billed.unwrap_or_default()));
    }
}

/// The sizes of parts that are about equal, and that divide only an area too large for one.
fn sizes(areas: impl Iterator<Item = usize>, total: usize) -> Vec<usize> {
    let even = total.div_ceil(total.div_ceil(MAX_ACTIONS).max(1));
    let mut sizes: Vec<usize> = Vec::new();
    for area in areas {
        let parts = area.div_ceil(MAX_ACTIONS);
        for size in (0..parts).map(|part| (area + part) / parts) {
            match sizes.last_mut() {
                Some(last) if *last < even && *last + size <= MAX_ACTIONS => *last += size,
                _ => sizes.push(size),
            }
        }
    }
    sizes
}

fn area<'e>(entry: &'e Entry<'_>) -> &'e str {
    entry.lead().map_or("", |lead| &lead.area)
}

fn overview(areas: &[&[Entry<'_>]], draft: &Draft<'_>, budget: Budget) -> String {
    let actions = areas.iter().map(|area| area.len()).sum();
    let [five, four, three, two] = rating::quotas(actions, budget);
    let largest = areas.iter().sorted_by_key(|area| Reverse(area.len())).take(MAX_AREAS);
    let lines = largest.filter_map(|entries| {
        let best = entries.iter().sorted_by(|a, b| b.weight().total_cmp(&a.weight()));
        let names = best.take(MAX_EXAMPLES).map(|it| &it.id).join(", ");
        Some(format!("{} ({}): {names}\n", area(entries.first()?), entries.len()))
    });
    format!(
        "API: {}\nIt has {actions} actions, and about {} can be listed. Over the whole API, rate \
         about {five} of them 5, {four} of them 4, {three} of them 3, {two} of them 2, and the \
         rest 1 or 0.\n\nIts areas, each with its size and some of its actions:\n{}",
        shown(&draft.api().title),
        rating::room(budget).min(actions),
        lines.collect::<String>(),
    )
}

/// All of it comes from the spec. The map, which may hold pinned values, is never shown.
fn describe(entry: &Entry<'_>, draft: &Draft<'_>) -> Option<String> {
    let lead = entry.lead()?;
    let effect = entry.rows.iter().map(|row| row.effect).max()?;
    let mut lines = vec![format!("{} | {effect} | {} | {}", entry.id, lead.area, lead.subject)];
    for row in entry.rows.iter().take(MAX_OPERATIONS) {
        let operation = draft.api().operation(&row.operation)?;
        let said =
            [&operation.summary, &operation.description].map(|text| text.sentences(SUMMARY_CHARS));
        // A summary of one word is mostly the operation's identifier.
        let said =
            said.iter().find(|it| it.contains(' ')).or(said.iter().find(|it| !it.is_empty()));
        let mark = if operation.deprecated { " (deprecated)" } else { "" };
        let said = said.map(|said| format!(": {said}")).unwrap_or_default();
        lines.push(format!("  {}{mark}{said}", shown(&row.operation.to_string())));
    }
    let inputs: Vec<_> = entry.optional.iter().take(MAX_INPUTS).map(|it| shown(&it.key)).collect();
    if !inputs.is_empty() {
        lines.push(format!("  optional: {}", inputs.join(", ")));
    }
    Some(lines.join("\n") + "\n")
}

pub(super) fn shown(text: &str) -> String {
    prose::line(head(text, NAME_CHARS))
}
