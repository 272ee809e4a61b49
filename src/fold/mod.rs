//! Folds an API into the surface that its map describes.
//!
//! Every name and effect comes from the map, else from the lock, else from inference.

mod action;
mod aliases;
mod binding;
mod conversions;
mod coverage;
mod credentials;
mod draft;
mod job;
mod listing;
mod merge;
mod names;
mod operation;
mod patterns;
mod pricing;
pub(crate) mod providers;
mod reads;
mod repeats;
mod replies;
mod schema;
mod service;
mod settings;
mod unfolded;
mod withheld;

#[cfg(test)]
pub(crate) mod tests;

use itertools::Itertools;
use rayon::prelude::*;
use toolfold_runtime::surface::{Action, Surface, Tool};

pub(crate) use draft::Draft;
pub(crate) use listing::{MAX_DESCRIPTION_BYTES, MAX_SCHEMA_BYTES, NEGATIVE_CLAUSE, Property};
pub(crate) use merge::{object_in_reply, takes_a_batch};
pub(crate) use operation::may_hold_names;
pub(crate) use patterns::{excluding, is_served, matches, matches_endpoint, overruling};
pub(crate) use pricing::Price;
pub(crate) use reads::{OF_THE_CALL, narrows_reply};
pub(crate) use replies::{Shape, names_read};
pub(crate) use schema::{fault, fields, may_be, parts, properties_within, references};
pub(crate) use service::service_name;
pub(crate) use settings::{
    applies, has_input, inner_wire, lock_has, names_input, spells_input, split, takes, wire_of,
};
pub(crate) use unfolded::{unfolded, unfolded_within};
pub(crate) use withheld::HELD;

use crate::api::Api;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::map::{Layers, Lock, Map};
use crate::text::tokens;
use action::{FoldedAction, FoldedTool};
use coverage::Coverage;

#[derive(Debug)]
pub(crate) struct Folded {
    pub surface: Surface,
    /// Complete and current: it covers the operations that the map places or excludes.
    pub lock: Lock,
    pub warnings: Vec<Diagnostic>,
}

/// Resolves `map` against `api`, or reports all that is wrong with it.
pub(crate) fn fold(api: &Api, map: &Map, lock: &Lock) -> Result<Folded> {
    let mut problems = settings::check_inputs_exist(api, map, lock);
    let mut coverage = Coverage::of(api, map, &mut problems);
    let only_steps = job::reached_only_by_steps(map);
    let (mut draft, (mut served, withheld)) = rayon::join(
        || Draft::within(api, lock),
        || withheld::served(api, map, lock, &mut problems),
    );
    draft.has_base_url = map.base_url.is_some();
    job::inherit_own_settings(&mut served);
    let map = &*served;
    problems.extend(replies::check(api, map));
    let defaults = Layers::of(map);
    let (resident, on_demand) = rayon::join(
        || map.tools.iter().map(|tool| FoldedTool::of(&draft, tool, defaults)).collect_vec(),
        || FoldedAction::all(&draft, &map.on_demand, defaults),
    );
    problems.extend(resident.iter().flat_map(FoldedTool::problems));
    problems.extend(on_demand.iter().flat_map(FoldedAction::problems));

    let mut lock = lock.clone();
    // What is withheld stays as it was locked, which is how a lost input is known the next time.
    lock.operations.retain(|endpoint, _| withheld.iter().any(|it| it.operation == *endpoint));
    // An operation's own action has the last word.
    let actions = resident.iter().flat_map(|tool| &tool.actions).chain(&on_demand);
    for folded in actions.sorted_by_key(|it| it.job.is_none()).flat_map(FoldedAction::sent) {
        lock.operations.insert(folded.source.endpoint.clone(), folded.locked.clone());
    }
    coverage.record(api, map, &mut lock);
    coverage.excluded.extend(withheld);
    coverage.excluded.sort_by(|a, b| a.operation.cmp(&b.operation));
    let mut service = service::describe(&draft, map, &mut lock);
    service.unserved = coverage.unserved(api).into_iter().chain(only_steps).unique().collect();
    let listings = listing::list_all(&draft, map, &resident, &on_demand, &mut problems);
    let actions = resident.into_iter().map(|tool| into_actions(tool.actions));
    let mut surface = Surface {
        service,
        tools: (listings.into_iter().zip(actions.chain(std::iter::repeat(Vec::new()))))
            .map(|(listing, actions)| Tool { listing, actions })
            .collect(),
        on_demand: into_actions(on_demand),
        excluded: coverage.excluded,
        ..Surface::default()
    };
    surface.definitions = schema::definitions_of(&surface, &api.schemas);
    if map.operation_aliases {
        aliases::lock_operation_names(api, &mut lock);
    }
    problems.extend(aliases::attach(map, &lock, &mut surface));
    problems.extend(reads::check_served(api, map, &surface));
    let warnings = Error::check(problems)?;
    Ok(Folded { surface, lock, warnings })
}

/// Whether a problem comes of a map and its spec having moved apart, which `sync` mostly mends.
pub(crate) fn is_drift(problem: &Diagnostic) -> bool {
    [
        "unknown-input",
        "unknown-operation",
        "unplaced-operation",
        withheld::OVERRULED,
        HELD,
        job::BROKEN_STEP,
        reads::UNSERVED,
    ]
    .contains(&problem.rule)
}

fn into_actions(folded: Vec<FoldedAction<'_>>) -> Vec<Action> {
    folded.into_iter().map(FoldedAction::into_action).collect()
}

/// What a model pays on every turn for the names, descriptions and schemas of `tools`.
pub(crate) fn listing_tokens(tools: &[Tool]) -> usize {
    let each: Vec<_> =
        tools.par_iter().map(|it| providers::forwarded(&it.listing).to_string()).collect();
    tokens::count(&format!("[{}]", each.join(",")))
}

/// A warning if `surface` is over the map's budget. This loads the tokenizer, as `fold` never does.
pub(crate) fn overrun(surface: &Surface, map: &Map) -> Option<Diagnostic> {
    let (tools, tokens) = (surface.tools.len(), listing_tokens(&surface.tools));
    let (max_tools, max_tokens) = (map.budget.max_tools, map.budget.max_tokens);
    (tools > max_tools || tokens > max_tokens).then(|| {
        let message = format!(
            "the listing has {tools} tools and {tokens} tokens, \
             and the budget is {max_tools} tools and {max_tokens} tokens"
        );
        Diagnostic::warning("over-budget", message)
            .at(&map.origin)
            .remedy("move rarely used actions to `on_demand`, or raise `budget`")
    })
}
