//! Which tools lose their tasks, to which, and the edit to the map that should help.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toolfold_runtime::surface::{Builtin, Operation, Tool};

use super::{Contender, Episode};
use crate::fold::NEGATIVE_CLAUSE;
use crate::infer::{self, Verb};
use crate::map::Map;
use crate::map::yaml::{self, Entry, Node};
use crate::text::prose;

/// A description of fewer words than this cannot say what a tool is for.
const FEW_WORDS: usize = 6;
const MAX_PURPOSES: usize = 3;

/// Where the tasks of one tool went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Confusion {
    pub tool: String,
    pub tasks: usize,
    pub kept: usize,
    /// The greatest loss first.
    pub lost: Vec<Loss>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Loss {
    /// None where no tool was chosen.
    pub to: Option<String>,
    pub tasks: usize,
}

/// About one tool that keeps no more than half of its tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Advice {
    pub tool: String,
    pub description: String,
    pub tasks: usize,
    pub kept: usize,
    /// None where the lost tasks led to no listed tool.
    pub rival: Option<Rival>,
    pub edits: Vec<Edit>,
}

/// The tool that wins most of the lost tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rival {
    pub tool: String,
    pub description: String,
    pub tasks: usize,
    /// Whether it belongs to another server.
    pub competitor: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "key", rename_all = "snake_case")]
pub(crate) enum Edit {
    NotFor { tool: String, neighbour: String, purpose: String },
    Description { tool: String, text: String },
}

pub(super) fn confusion(episodes: &[&Episode<'_>]) -> Vec<Confusion> {
    let tools = episodes.first().map(|it| &it.contender.tools);
    let rows = tools.into_iter().flatten().map(|tool| {
        let own = episodes.iter().filter(|it| it.expected_tool() == Some(tool.name()));
        let mut lost = IndexMap::<_, usize>::new();
        for episode in own.clone().filter(|it| !it.trial.right_tool) {
            *lost.entry(episode.chosen_tool()).or_default() += 1;
        }
        lost.sort_by_key(|to, tasks| (Reverse(*tasks), to.is_none()));
        let loss = |(to, tasks): (Option<&str>, _)| Loss { to: to.map(str::to_owned), tasks };
        Confusion {
            tool: tool.name().to_owned(),
            tasks: own.clone().count(),
            kept: own.filter(|it| it.trial.right_tool).count(),
            lost: lost.into_iter().map(loss).collect(),
        }
    });
    rows.filter(|row| row.tasks > 0).collect()
}

/// None for a tool that keeps most of its tasks.
pub(super) fn advise(row: &Confusion, episodes: &[&Episode<'_>]) -> Option<Advice> {
    if row.kept * 2 > row.tasks {
        return None;
    }
    let contender = episodes.first()?.contender;
    let tool = contender.tool(&row.tool)?;
    let mut winners = row.lost.iter();
    let rival = winners.find_map(|loss| Some((contender.tool(loss.to.as_ref()?)?, loss.tasks)));
    let lost = (episodes.iter())
        .filter(|it| it.expected_tool() == Some(&row.tool) && !it.trial.right_tool);
    let clause = rival.and_then(|(rival, _)| {
        let taken = lost.filter(|it| it.chosen_tool() == Some(rival.name()));
        let operations = taken.filter_map(|it| contender.operation(&it.task.gold));
        negative_clause(contender, rival, tool, operations)
    });
    let fuller = fuller_description(tool).filter(|_| clause.is_none() || is_terse(tool));
    Some(Advice {
        tool: row.tool.clone(),
        description: tool.listing.description.clone(),
        tasks: row.tasks,
        kept: row.kept,
        rival: rival.map(|(rival, tasks)| Rival {
            tool: rival.name().to_owned(),
            description: rival.listing.description.clone(),
            tasks,
            competitor: contender.is_competitor(rival.name()),
        }),
        edits: clause.into_iter().chain(fuller).collect(),
    })
}

/// The clause goes on the winner, since that is the description that the model believed.
fn negative_clause<'a>(
    contender: &Contender,
    rival: &Tool,
    loser: &Tool,
    taken: impl Iterator<Item = &'a Operation>,
) -> Option<Edit> {
    // What is on demand has to be found before a dispatcher can run it.
    let neighbour = loser.builtin().map_or(loser.name(), |_| Builtin::Search.name());
    contender.tool(neighbour)?;
    let summaries = taken.map(|operation| as_purpose(&operation.summary));
    let purpose = summaries.filter(|it| !it.is_empty()).unique().take(MAX_PURPOSES).join(" or ");
    // An empty purpose is contained in any description.
    let helps = is_mapped(rival) && !rival.listing.description.contains(&purpose);
    let (tool, neighbour) = (rival.name().to_owned(), neighbour.to_owned());
    helps.then_some(Edit::NotFor { tool, neighbour, purpose })
}

/// The tool's own words, followed by what the spec says of its operations.
fn fuller_description(tool: &Tool) -> Option<Edit> {
    let operations = tool.actions.iter().flat_map(|action| &action.operations);
    let sentences = operations.filter_map(|operation| {
        let first = prose::split(&operation.description).next();
        let sentence = prose::sentence(first.unwrap_or(&operation.summary).trim());
        (!tool.listing.description.contains(&sentence)).then_some(sentence)
    });
    let added = sentences.unique().join(" ");
    let text = prose::sentences(&format!("{} {added}", purpose_of(tool)), 400);
    let helps = is_mapped(tool) && !added.is_empty();
    helps.then(|| Edit::Description { tool: tool.name().to_owned(), text })
}

/// Whether the map words it: not a built-in, an unfolded operation or another server's.
fn is_mapped(tool: &Tool) -> bool {
    !tool.actions.is_empty() && tool.listing.has_selector()
}

fn is_terse(tool: &Tool) -> bool {
    purpose_of(tool).split_whitespace().count() < FEW_WORDS
}

fn purpose_of(tool: &Tool) -> &str {
    let mut parts = tool.listing.description.split(NEGATIVE_CLAUSE);
    parts.next().unwrap_or_default().trim()
}

/// "Refund a charge" as "refunding a charge". A summary that opens with no verb stays as it is.
fn as_purpose(summary: &str) -> String {
    let summary = prose::cut(summary.trim_end_matches('.'), 80);
    let (first, rest) = summary.split_once(' ').unwrap_or((&summary, ""));
    let word = first.to_lowercase();
    let opening = Verb::in_prose(&word).map_or(word, |verb| infer::gerund(&verb.word));
    format!("{opening} {rest}").trim_end().to_owned()
}

impl Edit {
    /// A purpose that the map already gives for the same neighbour is kept.
    pub(crate) fn apply(&self, map: &mut Map) {
        let (Self::NotFor { tool, .. } | Self::Description { tool, .. }) = self;
        let Some(tool) = map.tools.iter_mut().find(|it| it.name == *tool) else { return };
        match self {
            Self::Description { text, .. } => tool.description = Some(text.clone()),
            Self::NotFor { neighbour, purpose, .. } => {
                let known = tool.not_for.entry(neighbour.clone());
                (known.and_modify(|known| *known += &format!(", or {purpose}")))
                    .or_insert_with(|| purpose.clone());
            }
        }
    }

    /// As it would stand under `tools:` in the map.
    pub(super) fn yaml(&self) -> String {
        let (tool, entry) = match self {
            Self::Description { tool, text } => (tool, Entry::inline("description", &**text)),
            Self::NotFor { tool, neighbour, purpose } => {
                (tool, Entry::inline("not_for", serde_json::json!({neighbour: purpose})))
            }
        };
        yaml::block(&[Entry::new(tool, Node::Mapping(vec![entry]))], 0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn summaries_become_purposes() {
        for (summary, purpose) in [
            ("Refund a charge", "refunding a charge"),
            ("Gets one order.", "getting one order"),
            ("Create an order", "creating an order"),
            ("Movie credits", "movie credits"),
            ("", ""),
        ] {
            assert_eq!(super::as_purpose(summary), purpose);
        }
    }
}
