//! Removes operations that are gone or excluded, and the settings that went with them.

use std::collections::BTreeMap;

use serde_json::Value;
use toolfold_runtime::surface::{Endpoint, Wire};

use super::{Scope, Step, place_of, scopes};
use crate::api::{Api, Input};
use crate::fold;
use crate::map::{ArgumentSettings, Exclude, Layers, Lock, Map, Placement};

/// `former` is the lock as it was written, and `lock` the one that has followed the moves.
pub fn prune(
    api: &Api,
    former: &Lock,
    lock: &mut Lock,
    lifted: &[String],
    map: &mut Map,
    steps: &mut Vec<Step>,
) {
    let has_history = map.placements().any(|it| lock.operations.contains_key(&it.endpoint));
    let removed = prune_placements(api, lock, map, steps);
    let known = lock.clone();
    let released = release(api, lock, lifted, steps);

    let was_in = |lock: &Lock, endpoints: &[Endpoint], key: &str| {
        endpoints.iter().any(|endpoint| fold::lock_has(lock, endpoint, key))
    };
    let all = Vec::from_iter(former.operations.keys().cloned());
    for scope in scopes(map) {
        let (is_default, reach) = (scope.is_default, scope.reach.clone());
        let may_go = |key: &str, setting: &ArgumentSettings| {
            let mut excluded = removed.iter().filter_map(|it| api.operation(it));
            let went_along = excluded.any(|it| fold::applies(api, key, setting, it))
                || was_in(&known, &removed, key);
            if !setting.confines() {
                // A name that the API never had is a slip, for its author to mend.
                return went_along || !api.has_gaps && (!has_history || was_in(former, &all, key));
            }
            let is_lifted = lifted.iter().any(|it| it == key)
                || released.iter().any(|it| fold::spells_input(key, it, ""));
            !was_in(lock, &reach, key) && (is_lifted || went_along && !is_default)
        };
        prune_settings(api, scope, &may_go, steps);
    }
}

fn prune_placements(api: &Api, lock: &Lock, map: &mut Map, steps: &mut Vec<Step>) -> Vec<Endpoint> {
    let before = map.clone();
    let mut overruled = BTreeMap::new();
    for (Placement { endpoint, .. }, layers) in Layers::of_placements(&before) {
        let Some(source) = api.operation(endpoint) else { continue };
        let exclude = fold::overruling(api, &before, source, layers.decided_effect(lock, endpoint));
        overruled.extend(exclude.map(|exclude| (endpoint, (source, exclude))));
    }
    // An effect that was stated goes with the placement, and the operation must not come back.
    for (endpoint, (source, exclude)) in &overruled {
        if fold::excluding(api, &before, source).is_none() {
            map.exclude.push(Exclude::endpoint(endpoint, exclude.reason.clone()));
        }
    }
    let mut removed = Vec::new();
    let emptied = map.retain_placements(|tool, action, placed| {
        // Only its author can say what a job should do without a step.
        if placed.step.is_some() {
            return true;
        }
        let (endpoint, place) = (placed.endpoint.clone(), place_of(tool, action));
        steps.push(match overruled.get(&endpoint) {
            Some((_, exclude)) => {
                let reason = format!("was in {place}, but `{}` excludes it", exclude.pattern);
                Step::Excluded { endpoint, reason }
            }
            None if api.has(&endpoint) => return true,
            None => Step::Removed { endpoint, place },
        });
        removed.push(placed.endpoint.clone());
        false
    });
    for gone in &emptied {
        steps.push(dropped(format!("the tool {gone}"), "it has no actions left"));
        let kept = before.tools.iter().filter(|tool| !emptied.contains(&tool.name));
        for tool in kept.filter(|tool| tool.not_for.contains_key(gone)) {
            steps.push(dropped(format!("{}: not_for {gone}", tool.name), "that tool is gone"));
        }
    }
    removed
}

/// Has the lock forget the vanished inputs that the owner named, and returns them.
fn release(api: &Api, lock: &mut Lock, lifted: &[String], steps: &mut Vec<Step>) -> Vec<Wire> {
    let mut released = Vec::new();
    for (endpoint, locked) in &mut lock.operations {
        let Some(operation) = api.operation(endpoint) else { continue };
        let mut stays = |key: &str, wire: Wire, is_there: bool| {
            let goes = !is_there && lifted.iter().any(|name| fold::spells_input(name, &wire, ""));
            if goes {
                steps.push(dropped(format!("{endpoint}: the hold on {key}"), "it was lifted"));
                released.push(wire);
            }
            !goes
        };
        locked.arguments.retain(|key, _| {
            stays(key, fold::wire_of(key), operation.inputs.iter().any(|it| it.wire.key() == *key))
        });
        (locked.confined)
            .retain(|name| stays(name, fold::inner_wire(name), fold::takes(api, name, operation)));
    }
    released
}

/// `may_go` says whether a setting that has no input any more may be dropped.
fn prune_settings(
    api: &Api,
    scope: Scope,
    may_go: &impl Fn(&str, &ArgumentSettings) -> bool,
    steps: &mut Vec<Step>,
) {
    // An operation that cannot be read may still have the input.
    let operations: Option<Vec<_>> = scope.reach.iter().map(|it| api.operation(it)).collect();
    let Some(operations) = operations else { return };
    let named = |key: &str| -> Vec<&Input> {
        let inputs = operations.iter().flat_map(|operation| &operation.inputs);
        inputs.filter(|input| fold::names_input(key, &input.wire)).collect()
    };
    let mut report =
        |what: String, why: &str| steps.push(dropped(format!("{}: {what}", scope.name), why));

    scope.settings.arguments.retain(|key, setting| {
        let is_idle = !operations.iter().any(|it| fold::applies(api, key, setting, it));
        if is_idle && may_go(key, setting) {
            let what = if setting.is_pinned() { "pin on" } else { "settings of" };
            report(format!("the {what} {key}"), "the input is gone");
            return false;
        }
        let invalid = prune_values(api, setting, &named(key));
        for what in &invalid {
            report(format!("{what} of {key}"), "the API no longer takes it");
        }
        invalid.is_empty() || !setting.is_empty()
    });
    if let Some(listed) = scope.settings.listed.as_mut().filter(|_| !api.has_gaps) {
        for key in listed.extract_if(.., |key| !fold::has_input(&operations, key)) {
            report(format!("{key} in listed"), "there is no such input");
        }
    }
    let parameter = scope.settings.paging.as_ref().and_then(|paging| paging.parameter.clone());
    let is_gone = |name: &String| named(name).is_empty() && may_go(name, &Default::default());
    if let Some(gone) = parameter.filter(is_gone) {
        scope.settings.paging = None;
        report(format!("paging by {gone}"), "the input is gone");
    }
}

/// Drops a default or some values of an enum that no input takes. Pins and whole enums stay,
/// because dropping those would give the model more power.
fn prune_values(api: &Api, setting: &mut ArgumentSettings, inputs: &[&Input]) -> Vec<String> {
    let suits = |value: &Value, schema: &Value| fold::fault(value, schema, &api.schemas).is_none();
    let is_taken = |value: &Value| {
        let takes = |input: &&Input| {
            suits(value, &input.schema)
                || input.schema.get("items").is_some_and(|it| suits(value, it))
        };
        inputs.is_empty() || inputs.iter().any(takes)
    };
    let mut invalid = Vec::new();
    if let Some(values) = setting.values.as_mut().filter(|values| values.iter().any(is_taken)) {
        let refused = values.extract_if(.., |value| !is_taken(value));
        invalid.extend(refused.map(|value| format!("the value {value}")));
    }
    let is_hidden = setting.hide == Some(true);
    if let Some(value) = setting.default.take_if(|value| !is_hidden && !is_taken(value)) {
        invalid.push(format!("the default {value}"));
    }
    invalid
}

fn dropped(what: String, why: &str) -> Step {
    Step::Dropped { what, why: why.into() }
}
