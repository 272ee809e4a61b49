//! Proposes a map for an API that has none.
//!
//! The offline [`rules`] write an outline, whose [`Row`]s say what each operation is called and how
//! much it is wanted. [`pack`] turns any outline into a map that keeps to a budget, with the
//! [`mod@settings`] that spare a model the API's bookkeeping.

mod exclude;
mod outline;
mod pack;
mod rules;
mod settings;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use outline::{Row, action};
pub(crate) use pack::pack;
pub(crate) use rules::{Placed, features, outline, place};
pub(crate) use settings::settings;

use crate::api::Api;
use crate::diagnostic::Result;
use crate::fold::Draft;
use crate::map::{Budget, Exclude, Map};

/// A map that places every operation of `api` within `budget`. Its `spec` is left to the caller.
pub(crate) fn propose(api: &Api, budget: Budget) -> Result<Map> {
    let draft = Draft::new(api);
    let exclude = api.operations.iter().filter_map(|operation| {
        Some(Exclude::endpoint(&operation.endpoint, exclude::reason(operation)?.to_owned()))
    });
    Ok(Map { exclude: exclude.collect(), ..pack(&outline(&draft), &draft, budget)? })
}
