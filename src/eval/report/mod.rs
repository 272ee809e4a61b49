//! The figures of an evaluation. Their JSON form is what `eval --format json` prints.

pub(crate) mod statistics;
pub(crate) mod view;

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toolfold_runtime::surface::Endpoint;

use super::advice::{Advice, Confusion, advise, confusion};
use super::episode::{Episode, Trial};
use super::live;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;
use crate::model::Billed;
use statistics::{Rate, mean, p_value};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Report {
    pub version: u32,
    /// None for a check of wording.
    pub model: Option<String>,
    pub tasks: usize,
    /// The surface under test, then those that it is held against.
    pub surfaces: Vec<Scores>,
    pub comparisons: Vec<Comparison>,
    /// This and the rest are about the first surface.
    pub confusion: Vec<Confusion>,
    pub advice: Vec<Advice>,
    pub misses: Vec<Miss>,
}

/// Rates and means are over the tasks whose requests were not refused, nor their replies cut off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub name: String,
    pub tools: usize,
    pub listing_tokens: usize,
    pub right_tool: Option<Rate>,
    pub right_operation: Option<Rate>,
    /// Of the first choices among this surface's tools.
    pub valid_arguments: Option<Rate>,
    pub completed: Option<Rate>,
    pub searched: Option<Rate>,
    pub mean_turns: Option<f64>,
    pub mean_tokens: Option<f64>,
    pub total_tokens: usize,
    pub billed: Option<Billed>,
    pub refused: usize,
    pub trials: Vec<Trial>,
}

/// The first surface against another, task by task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub against: String,
    /// Tasks whose operation only the first surface got right.
    pub wins: usize,
    pub losses: usize,
    pub p_value: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Miss {
    pub line: usize,
    pub query: String,
    pub expected: Endpoint,
    pub tool: Option<String>,
    pub operation: Option<Endpoint>,
}

impl Report {
    /// `episodes` are those of [`Episode::all`], played.
    pub(crate) fn new(model: Option<String>, episodes: &[Episode<'_>]) -> Self {
        let groups = episodes.chunk_by(|a, b| std::ptr::eq(a.contender, b.contender));
        let subject = groups.clone().next().unwrap_or_default();
        let answered: Vec<&Episode<'_>> = subject.iter().filter(|it| is_answered(it)).collect();
        let confusion = confusion(&answered);
        let scores = |group| Scores::new(group, model.is_some());
        Self {
            version: VERSION,
            tasks: subject.len(),
            surfaces: groups.clone().filter_map(scores).collect(),
            comparisons: (groups.skip(1).filter_map(|it| compare(subject, it))).collect(),
            advice: confusion.iter().filter_map(|row| advise(row, &answered)).collect(),
            confusion,
            misses: answered.iter().filter_map(|it| miss(it)).collect(),
            model,
        }
    }
}

/// What `eval --format json` printed.
pub(crate) enum Saved {
    Choices(Report),
    Jobs(live::Played),
}

impl Saved {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let root = Document::read(path)?.root;
        let invalid = |reason: String| {
            let message = format!("cannot read this as an evaluation: {reason}");
            let error = Diagnostic::error("invalid-report", message);
            let error = error.at(Location::file(path.display()));
            error.remedy("write it with `toolfold eval --format json`").into()
        };
        let saved = match root["version"].as_u64().filter(|it| *it != u64::from(VERSION)) {
            Some(version) => return Err(invalid(format!("it is of version {version}"))),
            None if root.get("jobs").is_some() => serde_json::from_value(root).map(Self::Jobs),
            None => serde_json::from_value(root).map(Self::Choices),
        };
        saved.map_err(|why| invalid(why.to_string()))
    }
}

impl Scores {
    fn new(episodes: &[Episode<'_>], writes_arguments: bool) -> Option<Self> {
        let contender = episodes.first()?.contender;
        let answered = episodes.iter().filter(|episode| is_answered(episode));
        let trials: Vec<&Trial> = answered.map(|episode| &episode.trial).collect();
        let rate = |holds: fn(&Trial) -> bool| Rate::of(trials.iter().map(|it| holds(it)));
        let validity = trials.iter().filter_map(|it| it.choice.as_ref()?.valid);
        let ended = trials.iter().filter(|it| it.refusal.is_none());
        Some(Self {
            name: contender.name.clone(),
            tools: contender.tools.len(),
            listing_tokens: contender.listing_tokens,
            right_tool: rate(|trial| trial.right_tool),
            right_operation: rate(|trial| trial.right_operation),
            valid_arguments: Rate::of(validity).filter(|_| writes_arguments),
            completed: Rate::of(ended.map(|it| it.completed)).filter(|_| writes_arguments),
            searched: rate(|trial| trial.searches > 0),
            mean_turns: mean(trials.iter().map(|trial| trial.turns)),
            mean_tokens: mean(trials.iter().map(|trial| trial.tokens)),
            total_tokens: trials.iter().map(|trial| trial.tokens).sum(),
            billed: Billed::total(episodes.iter().map(|it| it.trial.billed)),
            refused: episodes.len() - trials.len(),
            trials: episodes.iter().map(|it| it.trial.clone()).collect(),
        })
    }

    pub(crate) fn first_refusal(&self) -> Option<&str> {
        let mut unanswered = self.trials.iter().filter(|trial| trial.choice.is_none());
        unanswered.find_map(|trial| trial.refusal.as_deref())
    }
}

impl Comparison {
    /// `outcomes` has a pair for each task that both surfaces answered: whether each got it right.
    pub(super) fn of(against: &str, outcomes: impl Iterator<Item = (bool, bool)>) -> Option<Self> {
        let outcomes = outcomes.counts();
        let count = |outcome| outcomes.get(&outcome).copied().unwrap_or(0);
        let (wins, losses) = (count((true, false)), count((false, true)));
        let (against, p_value) = (against.to_owned(), p_value(wins, losses));
        (!outcomes.is_empty()).then_some(Self { against, wins, losses, p_value })
    }
}

/// A refusal after the first choice takes nothing from that choice.
fn is_answered(episode: &Episode<'_>) -> bool {
    episode.trial.refusal.is_none() || episode.trial.choice.is_some()
}

fn compare(subject: &[Episode<'_>], other: &[Episode<'_>]) -> Option<Comparison> {
    let pairs = subject.iter().zip(other).filter(|(a, b)| is_answered(a) && is_answered(b));
    let outcomes = pairs.map(|(a, b)| (a.trial.right_operation, b.trial.right_operation));
    Comparison::of(&other.first()?.contender.name, outcomes)
}

fn miss(episode: &Episode<'_>) -> Option<Miss> {
    let Episode { task, trial, .. } = episode;
    (!trial.right_operation).then(|| Miss {
        line: task.line,
        query: task.query.clone(),
        expected: task.gold.clone(),
        tool: episode.chosen_tool().map(str::to_owned),
        operation: trial.choice.as_ref().and_then(|it| it.operation.clone()),
    })
}
