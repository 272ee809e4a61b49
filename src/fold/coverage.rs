//! Accounts for every operation: placed, excluded with a reason, or reported as neither.

use std::collections::HashSet;

use toolfold_runtime::surface::{Endpoint, Exclusion};

use super::job::BROKEN_STEP;
use super::patterns::{excluding, is_unused};
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::map::{Exclude, Lock, Map, Pattern, Placement};
use crate::text::prose;

/// A suggestion costs a pass over the API, so a map for quite another API gets only a few.
const MAX_SUGGESTIONS: usize = 20;
const MAX_NAMED: usize = 3;

/// The operations that the map does not place.
pub(super) struct Coverage {
    pub excluded: Vec<Exclusion>,
    /// Those of which it says nothing.
    unplaced: Vec<Endpoint>,
}

impl Coverage {
    pub(super) fn of(api: &Api, map: &Map, problems: &mut Vec<Diagnostic>) -> Self {
        let unknown = map.placements().filter(|it| api.operation(&it.endpoint).is_none());
        problems.extend(unknown.zip(0..).map(|(it, earlier)| unknown_operation(api, it, earlier)));
        let placed: HashSet<&Endpoint> = map.placements().map(|it| &it.endpoint).collect();
        let (mut excluded, mut unplaced) = (api.unreadable.clone(), Vec::new());
        for source in api.operations.iter().filter(|it| !placed.contains(&it.endpoint)) {
            let operation = source.endpoint.clone();
            match excluding(api, map, source) {
                Some(it) => excluded.push(Exclusion { operation, reason: it.reason.clone() }),
                None => unplaced.push(operation),
            }
        }
        let idle = map.exclude.iter().filter(|it| is_unused(api, &it.pattern));
        problems.extend(idle.filter_map(unused));
        if !unplaced.is_empty() {
            let named = prose::list(&prose::first_few(&unplaced, MAX_NAMED));
            let message = format!("not in the map, and so not exposed: {named}");
            let remedy = "run `toolfold sync` on the map, or add a pattern under `exclude`";
            let warning = Diagnostic::warning("unplaced-operation", message).remedy(remedy);
            problems.push(warning.at(&map.origin));
        }
        Self { excluded, unplaced }
    }

    /// Brings what `lock` knows of excluded operations up to date.
    pub(super) fn record(&self, api: &Api, map: &Map, lock: &mut Lock) {
        // One that is gone stays while it may be among the unplaced.
        lock.excluded.retain(|endpoint, _| !self.unplaced.is_empty() && !api.has(endpoint));
        let operations = self.excluded.iter().filter_map(|it| api.operation(&it.operation));
        lock.excluded.extend(operations.map(|it| (it.endpoint.clone(), it.id.clone())));
        // One that has lost the tag or effect which excluded it stays until it is placed.
        lock.excluded_by_tag.retain(|endpoint, _| self.unplaced.contains(endpoint));
        lock.excluded_by_effect.retain(|endpoint, _| self.unplaced.contains(endpoint));
        for operation in &api.operations {
            let Some(exclude) = excluding(api, map, operation) else { continue };
            let endpoint = operation.endpoint.clone();
            match &exclude.pattern {
                Pattern::Tag(tag) => _ = lock.excluded_by_tag.insert(endpoint, tag.clone()),
                Pattern::Effect(effect) => _ = lock.excluded_by_effect.insert(endpoint, *effect),
                Pattern::Glob(_) => {}
            }
        }
    }

    /// All that the API has and no action runs.
    pub(super) fn unserved(&self, api: &Api) -> Vec<Endpoint> {
        let any_method = |path: &String| Endpoint { method: "*".into(), path: path.clone() };
        let known = self.excluded.iter().map(|it| &it.operation).chain(&self.unplaced).cloned();
        known.chain(api.unreadable_paths.iter().map(any_method)).collect()
    }
}

fn unused(exclude: &Exclude) -> Option<Diagnostic> {
    let message = match &exclude.pattern {
        Pattern::Glob(glob) => format!("no operation matches `{glob}`"),
        Pattern::Tag(tag) => format!("no operation has the tag `{tag}`"),
        // It cannot be misspelled, and is there for later operations too.
        Pattern::Effect(_) => return None,
    };
    let warning = Diagnostic::warning("unused-exclude", message).at(&exclude.origin);
    Some(warning.remedy("correct the pattern, or remove it"))
}

/// The error for a placement that names no operation, with `earlier` such before it.
fn unknown_operation(api: &Api, placement: &Placement, earlier: usize) -> Diagnostic {
    let wanted = &placement.endpoint;
    let (rule, otherwise) = match placement.step {
        Some(_) => (BROKEN_STEP, "`toolfold sync` follows one that has moved; else change the job"),
        None => ("unknown-operation", "If the spec has changed, run `toolfold sync` on the map"),
    };
    let problem = |message| Diagnostic::error(rule, message).at(&placement.origin);
    if api.has(wanted) {
        let unreadable = api.unreadable.iter().find(|unreadable| unreadable.operation == *wanted);
        let reason = unreadable.map_or("its path leads to no operations", |it| &it.reason);
        return problem(format!("`{wanted}` cannot be read from the spec: {reason}"))
            .remedy("mend the spec, with an overlay if it is not yours, or take the operation out of the map");
    }
    let known = api.operations.iter().map(|operation| operation.endpoint.to_string());
    let nearest =
        (earlier < MAX_SUGGESTIONS).then(|| prose::nearest(&wanted.to_string(), known)).flatten();
    let guess = nearest.map(|nearest| format!("did you mean `{nearest}`? ")).unwrap_or_default();
    problem(format!("the spec has no operation `{wanted}`")).remedy(format!("{guess}{otherwise}"))
}
