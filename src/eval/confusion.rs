//! Which tools lose their tasks, and to which.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::episode::Episode;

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
