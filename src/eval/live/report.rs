//! The figures of a live run. Their JSON form is what `eval --live --format json` prints.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attempt::Attempt;
use crate::eval::report::statistics::Rate;
use crate::eval::report::{Comparison, VERSION};
use crate::model::Billed;

#[derive(Serialize)]
pub(crate) struct Report {
    pub version: u32,
    pub model: String,
    /// The file of jobs, as it was named.
    pub file: String,
    pub jobs: usize,
    /// The surface under test, then those that it is held against.
    pub surfaces: Vec<Scores>,
    pub comparisons: Vec<Comparison>,
}

/// The part of a report from which the rest follows.
#[derive(Deserialize)]
pub(crate) struct Played {
    model: String,
    file: String,
    surfaces: Vec<Trials>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trials {
    pub name: String,
    /// This and the next may be absent where jobs on several APIs are pooled.
    pub tools: Option<usize>,
    pub listing_tokens: Option<usize>,
    pub trials: Vec<Trial>,
}

/// Sums over the jobs that are not left out.
#[derive(Serialize)]
pub(crate) struct Scores {
    pub finished: Option<Rate>,
    pub left_out: usize,
    pub turns: usize,
    pub calls: usize,
    pub errors: usize,
    pub tokens: Tokens,
    pub total_tokens: usize,
    pub billed: Option<Billed>,
    #[serde(flatten)]
    pub arm: Trials,
}

/// What became of a job in one arm.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trial {
    pub line: usize,
    pub query: String,
    pub finished: bool,
    /// Set if the model never replied, or the run was stopped during a write.
    pub left_out: bool,
    /// Set if the job would have passed with nothing done.
    pub held_before: bool,
    /// Why it is not finished.
    pub faults: Vec<String>,
    pub turns: usize,
    pub calls: usize,
    pub errors: usize,
    pub tokens: Tokens,
    pub billed: Option<Billed>,
    pub transcript: Vec<Turn>,
}

/// Summed over all turns, by the same count as `inspect` makes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub listing: usize,
    pub conversation: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Turn {
    pub text: String,
    pub calls: Vec<CallMade>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CallMade {
    pub tool: String,
    pub arguments: Value,
    pub result: String,
    pub is_error: bool,
}

impl Tokens {
    pub(super) fn total(self) -> usize {
        self.listing.saturating_add(self.conversation)
    }
}

impl Report {
    /// `attempts` are those of [`Stage::attempts`](super::Stage::attempts), played.
    pub(crate) fn new(model: &str, file: String, attempts: &[Attempt<'_>]) -> Self {
        let surfaces = attempts.chunk_by(|a, b| std::ptr::eq(a.arm, b.arm)).filter_map(|all| {
            let arm = all.first()?.arm;
            Some(Trials {
                name: arm.name.clone(),
                tools: Some(arm.tools.len()),
                listing_tokens: Some(arm.listing_tokens),
                trials: all.iter().map(Attempt::trial).collect(),
            })
        });
        Self::of(Played { model: model.to_owned(), file, surfaces: surfaces.collect() })
    }

    /// Puts side by side the arms of all runs that had one model play one file. Each run comes with
    /// a label, which tells arms of the same name apart.
    pub(crate) fn joined(runs: Vec<(String, Played)>) -> Vec<Self> {
        let mut sets: Vec<Played> = Vec::new();
        for (label, run) in runs {
            let same = sets.iter_mut().find(|it| it.file == run.file && it.model == run.model);
            let Some(set) = same else {
                sets.push(run);
                continue;
            };
            for mut arm in run.surfaces {
                if set.surfaces.iter().any(|it| it.name == arm.name) {
                    arm.name += &format!(" ({label})");
                }
                set.surfaces.push(arm);
            }
        }
        sets.into_iter().map(Self::of).collect()
    }

    fn of(Played { model, file, surfaces }: Played) -> Self {
        let others = surfaces.iter().skip(1);
        Self {
            version: VERSION,
            model,
            file,
            jobs: surfaces.iter().flat_map(|it| &it.trials).map(Trial::job).unique().count(),
            comparisons: others.filter_map(|it| compare(surfaces.first()?, it)).collect(),
            surfaces: surfaces.into_iter().map(Scores::of).collect(),
        }
    }
}

impl Trial {
    /// The same in every arm.
    pub(super) fn job(&self) -> (usize, &str) {
        (self.line, &self.query)
    }
}

impl Trials {
    fn counted(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|it| !it.left_out)
    }
}

impl Scores {
    fn of(arm: Trials) -> Self {
        let sum =
            |part: fn(&Trial) -> usize| arm.counted().map(part).fold(0, usize::saturating_add);
        let tokens = Tokens {
            listing: sum(|it| it.tokens.listing),
            conversation: sum(|it| it.tokens.conversation),
        };
        Self {
            finished: Rate::of(arm.counted().map(|it| it.finished)),
            left_out: arm.trials.len() - arm.counted().count(),
            turns: sum(|it| it.turns),
            calls: sum(|it| it.calls),
            errors: sum(|it| it.errors),
            tokens,
            total_tokens: tokens.total(),
            billed: Billed::total(arm.trials.iter().map(|it| it.billed)),
            arm,
        }
    }
}

fn compare(first: &Trials, other: &Trials) -> Option<Comparison> {
    let outcomes = first.counted().filter_map(|ours| {
        let theirs = other.counted().find(|it| it.job() == ours.job())?;
        Some((ours.finished, theirs.finished))
    });
    Comparison::of(&other.name, outcomes)
}
