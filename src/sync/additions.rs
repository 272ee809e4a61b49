//! Places new operations, within the budget and marked for review.

use toolfold_runtime::surface::{Endpoint, Surface};

use super::{Step, place_of, unmentioned};
use crate::api::{Api, Operation};
use crate::diagnostic::{Error, Result};
use crate::fold::{self, Folded};
use crate::infer;
use crate::map::{Budget, Exclude, Lock, Map};
use crate::propose::{self, Placed};

/// Adds to `map` each operation that it says nothing about, and folds the result.
pub fn place(
    api: &Api,
    lock: &Lock,
    budget: Budget,
    map: &mut Map,
    steps: &mut Vec<Step>,
) -> Result<Folded> {
    let new: Vec<Endpoint> = unmentioned(api, map).map(|it| it.endpoint.clone()).collect();
    if new.is_empty() {
        return fold::fold(api, map, lock);
    }
    let mut plan =
        Plan { api, lock, budget, base: map, additions: propose::place(api, map, lock, &new) };
    plan.confine_overflow();
    plan.mark_for_review();
    if let Err(error) = plan.fold() {
        plan.exclude_faulty(&error);
    }
    plan.keep_to_budget()?;
    let folded = plan.fold()?;
    steps.extend(plan.additions.iter().filter_map(step));
    *map = plan.map();
    Ok(folded)
}

struct Plan<'a> {
    api: &'a Api,
    lock: &'a Lock,
    budget: Budget,
    base: &'a Map,
    /// The most important first.
    additions: Vec<Placed>,
}

impl Plan<'_> {
    /// What its tool confines stays confined if there is no room for an action there.
    fn confine_overflow(&mut self) {
        for addition in &mut self.additions {
            let Some(source) = source(self.api, addition) else { continue };
            let Placed::Resident { tool, overflow, .. } = addition else { continue };
            let tools = self.base.tools.iter().filter(|it| it.name == *tool);
            let confining = (tools.flat_map(|it| it.settings.arguments.clone()))
                .filter(|(key, set)| set.confines() && fold::applies(self.api, key, set, source));
            overflow.settings.arguments.extend(confining);
        }
    }

    fn mark_for_review(&mut self) {
        for addition in &mut self.additions {
            let inferred = source(self.api, addition).map(infer::effect);
            // A default effect was chosen for the operations that its author knew.
            let own_effect =
                inferred.filter(|own| self.base.defaults.effect.is_some_and(|set| set != *own));
            if own_effect.is_some() {
                put_on_demand(addition);
            }
            let actions = match addition {
                Placed::Resident { action, overflow, .. } => vec![action, &mut **overflow],
                Placed::OnDemand(action) => vec![action],
                Placed::Excluded { .. } => Vec::new(),
            };
            for placement in actions.into_iter().flat_map(|action| &mut action.placements) {
                let doubt = placement.review.take().map(|doubt| format!("; {doubt}"));
                placement.review = Some(format!("new in the spec{}", doubt.unwrap_or_default()));
                placement.settings.effect = placement.settings.effect.or(own_effect);
            }
        }
    }

    /// A shared setting, such as a pin, may not suit a new operation. That one waits for a person.
    fn exclude_faulty(&mut self, error: &Error) {
        for addition in &mut self.additions {
            let Some(endpoint) = endpoint(addition).cloned() else { continue };
            let named = format!("`{endpoint}`");
            let mut messages = error.diagnostics().iter().map(|it| &it.message);
            if let Some(problem) = messages.find(|message| message.contains(&named)) {
                let reason = format!("new in the spec, and needs settings of its own: {problem}");
                *addition = Placed::Excluded { endpoint, reason };
            }
        }
    }

    /// Keeps as many of the most important additions resident as fit.
    fn keep_to_budget(&mut self) -> Result<()> {
        if self.fits(&self.fold()?.surface) {
            return Ok(());
        }
        let proposed = self.additions.clone();
        let with_resident = |count: usize| {
            let mut additions = proposed.clone();
            let resident = additions.iter_mut().filter(|it| matches!(it, Placed::Resident { .. }));
            resident.skip(count).for_each(put_on_demand);
            additions
        };
        let resident = proposed.iter().filter(|it| matches!(it, Placed::Resident { .. })).count();
        let fitting = Vec::from_iter(1..resident).partition_point(|count| {
            self.additions = with_resident(*count);
            self.fold().is_ok_and(|folded| self.fits(&folded.surface))
        });
        self.additions = with_resident(fitting);
        Ok(())
    }

    fn fits(&self, surface: &Surface) -> bool {
        let mut listings = surface.tools.iter().map(|tool| &tool.listing);
        fold::listing_tokens(&surface.tools) <= self.budget.max_tokens
            && listings.all(|listing| {
                listing.description.len() <= fold::MAX_DESCRIPTION_BYTES
                    && listing.input_schema.to_string().len() <= fold::MAX_SCHEMA_BYTES
            })
    }

    fn fold(&self) -> Result<Folded> {
        fold::fold(self.api, &self.map(), self.lock)
    }

    fn map(&self) -> Map {
        let mut map = self.base.clone();
        for addition in self.additions.iter().cloned() {
            match addition {
                Placed::Resident { tool, action, .. } => {
                    map.actions_of(Some(&tool)).into_iter().for_each(|it| it.push(action.clone()))
                }
                Placed::OnDemand(action) => map.on_demand.push(action),
                Placed::Excluded { endpoint, reason } => {
                    map.exclude.push(Exclude::endpoint(&endpoint, reason))
                }
            }
        }
        map
    }
}

fn put_on_demand(addition: &mut Placed) {
    if let Placed::Resident { overflow, .. } = addition {
        *addition = Placed::OnDemand(std::mem::take(overflow));
    }
}

fn endpoint(addition: &Placed) -> Option<&Endpoint> {
    let (Placed::Resident { action, .. } | Placed::OnDemand(action)) = addition else {
        return None;
    };
    Some(&action.placements.first()?.endpoint)
}

fn source<'a>(api: &'a Api, addition: &Placed) -> Option<&'a Operation> {
    api.operation(endpoint(addition)?)
}

fn step(addition: &Placed) -> Option<Step> {
    let place = match addition.clone() {
        Placed::Resident { tool, action, .. } => place_of(Some(&tool), &action.name),
        Placed::OnDemand(action) => place_of(None, &action.name),
        Placed::Excluded { endpoint, reason } => return Some(Step::Excluded { endpoint, reason }),
    };
    Some(Step::Added { endpoint: endpoint(addition)?.clone(), place })
}
