//! Which endpoints went into which tool.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;
use toolfold_runtime::surface::{Action, Effect, Endpoint, Listing, Tool};

use crate::fold;

#[derive(Serialize)]
pub struct ToolView {
    #[serde(flatten)]
    pub listing: Listing,
    /// None for a built-in tool.
    pub effects: BTreeSet<Effect>,
    pub operations: usize,
    pub tokens: usize,
    /// What its operations cost as a tool each or, in a comparison, what it cost before.
    pub tokens_before: usize,
    pub actions: Vec<ActionView>,
}

/// A part of the API whose actions are on demand.
#[derive(Serialize)]
pub struct Area {
    pub name: String,
    pub operations: usize,
    pub actions: Vec<ActionView>,
}

#[derive(Serialize)]
pub struct ActionView {
    pub name: String,
    pub summary: String,
    pub effect: Effect,
    pub operations: Vec<OperationView>,
}

#[derive(Serialize)]
pub struct OperationView {
    pub operation: Endpoint,
    /// What picks it, as in `format: csv`, or its step, as in `step: close`.
    pub case: Option<String>,
}

impl ToolView {
    pub(super) fn of(tool: &Tool, tokens_before: usize) -> Self {
        Self {
            listing: tool.listing.clone(),
            effects: tool.actions.iter().map(|action| action.effect).collect(),
            operations: tool.actions.iter().map(|action| action.operations.len()).sum(),
            tokens: cost(tool),
            tokens_before,
            actions: tool.actions.iter().map(ActionView::of).collect(),
        }
    }
}

impl ActionView {
    fn of(action: &Action) -> Self {
        let steps = action.steps().iter().map(|step| OperationView {
            operation: step.operation.endpoint.clone(),
            case: Some(format!("step: {}", step.name)),
        });
        let own = action.operations.iter().filter(|it| !it.endpoint.is_job());
        let operations = own.map(|it| OperationView {
            operation: it.endpoint.clone(),
            case: (action.by.as_ref().zip(it.case.as_ref()))
                .map(|(by, case)| format!("{by}: {case}")),
        });
        Self {
            name: action.name.clone(),
            summary: action.summary.clone(),
            effect: action.effect,
            operations: operations.chain(steps).collect(),
        }
    }
}

pub(super) fn areas(on_demand: &[Action]) -> Vec<Area> {
    let area = |(name, actions): (&String, Vec<&Action>)| Area {
        name: name.clone(),
        operations: actions.iter().map(|action| action.operations.len()).sum(),
        actions: actions.into_iter().map(ActionView::of).collect(),
    };
    let by_area = on_demand.iter().into_group_map_by(|action| &action.area);
    by_area.into_iter().sorted_by_key(|(name, _)| *name).map(area).collect()
}

pub(super) fn cost(tool: &Tool) -> usize {
    fold::listing_tokens(std::slice::from_ref(tool))
}
