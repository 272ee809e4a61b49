//! Proposes a map for an API that has none.
//!
//! Each operation is read into an [`outline`]: the resource that it acts on, and its verb.
//! Outlines that answer the same question [`merge`] into actions, which are ranked by
//! [`importance`]. The best are laid out in tools until the [`budget`] is spent.

mod affinity;
mod budget;
mod centrality;
mod command;
mod deed;
mod describe;
mod exclude;
mod importance;
mod layout;
mod merge;
mod names;
mod outline;
mod place;
mod resources;
mod route;
mod shelf;
mod stated;
#[cfg(test)]
mod tests;
mod vocabulary;

pub(crate) use place::{Placed, place};

use crate::api::Api;
use crate::diagnostic::Result;
use crate::fold::Draft;
use crate::map::{Budget, Exclude, Map, Pattern};
use outline::Survey;

/// A map that places every operation of `api` within `budget`. Its `spec` is left to the caller.
pub(crate) fn propose(api: &Api, budget: Budget) -> Result<Map> {
    let draft = Draft::new(api);
    let survey = Survey::of(api);
    let actions = merge::actions(&survey, &draft);
    let exclude = api.operations.iter().filter_map(|operation| {
        Some(Exclude {
            reason: exclude::reason(operation)?.to_owned(),
            pattern: Pattern::Glob(operation.endpoint.to_string()),
            origin: Default::default(),
        })
    });
    Ok(Map { exclude: exclude.collect(), ..budget::fill(&survey, &actions, &draft, budget)? })
}
