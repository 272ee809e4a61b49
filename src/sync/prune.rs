//! Removes vanished operations, and the settings that went with them.

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, Endpoint};

use super::{Scope, Step, place_of, scopes};
use crate::api::{Api, Input};
use crate::fold;
use crate::map::{Action, ArgumentSettings, Lock, Map};

pub fn prune(api: &Api, lock: &Lock, map: &mut Map, steps: &mut Vec<Step>) {
    let is_locked = |endpoint: &Endpoint| lock.operations.contains_key(endpoint);
    let has_history = map.placements().any(|placed| is_locked(&placed.endpoint));
    for tool in &mut map.tools {
        prune_actions(api, Some(&tool.name), &mut tool.actions, steps);
    }
    prune_actions(api, None, &mut map.on_demand, steps);
    prune_tools(map, steps);

    // A name that the API never had is a slip. Dropping it would hide that a pin is not in force.
    let once_existed = |key: &str| {
        let mut keys = lock.operations.values().flat_map(|locked| locked.arguments.keys());
        let is_named = |known: &str| known.eq_ignore_ascii_case(key);
        !has_history
            || keys.any(|known| {
                is_named(known) || known.split_once(':').is_some_and(|(_, name)| is_named(name))
            })
    };
    for scope in scopes(map) {
        prune_settings(api, scope, &once_existed, steps);
    }
}

fn prune_actions(api: &Api, tool: Option<&str>, actions: &mut Vec<Action>, steps: &mut Vec<Step>) {
    actions.retain_mut(|action| {
        let gone = action.placements.extract_if(.., |placed| !api.has(&placed.endpoint));
        steps.extend(gone.map(|placed| Step::Removed {
            endpoint: placed.endpoint,
            place: place_of(tool, &action.name),
        }));
        !action.placements.is_empty()
    });
}

fn prune_tools(map: &mut Map, steps: &mut Vec<Step>) {
    let emptied: Vec<_> = map.tools.extract_if(.., |tool| tool.actions.is_empty()).collect();
    for gone in emptied {
        steps.push(dropped(format!("the tool {}", gone.name), "it has no actions left"));
        for tool in &mut map.tools {
            if tool.not_for.shift_remove(&gone.name).is_some() {
                steps.push(dropped(
                    format!("{}: not_for {}", tool.name, gone.name),
                    "that tool is gone",
                ));
            }
        }
    }
}

fn prune_settings(
    api: &Api,
    scope: Scope,
    once_existed: &impl Fn(&str) -> bool,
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
        let inputs = named(key);
        if inputs.is_empty() && once_existed(key) {
            let what = if setting.pin.is_some() { "pin on" } else { "settings of" };
            report(format!("the {what} {key}"), "the input is gone");
            return false;
        }
        let invalid = prune_values(setting, &inputs, &api.schemas);
        invalid
            .iter()
            .for_each(|what| report(format!("{what} of {key}"), "the API no longer takes it"));
        invalid.is_empty() || !setting.is_empty()
    });
    let parameter = scope.settings.paging.as_ref().and_then(|paging| paging.parameter.clone());
    if let Some(gone) = parameter.filter(|name| named(name).is_empty() && once_existed(name)) {
        scope.settings.paging = None;
        report(format!("paging by {gone}"), "the input is gone");
    }
}

/// Drops a default or some values of an enum that no input takes. Pins and whole enums stay,
/// because dropping those would give the model more power.
fn prune_values(
    setting: &mut ArgumentSettings,
    inputs: &[&Input],
    definitions: &Definitions,
) -> Vec<String> {
    let suits = |value: &Value, schema: &Value| fold::fault(value, schema, definitions).is_none();
    let is_taken = |value: &Value| {
        let takes = |input: &&Input| {
            suits(value, &input.schema)
                || input.schema.get("items").is_some_and(|it| suits(value, it))
        };
        inputs.is_empty() || inputs.iter().any(takes)
    };
    let mut invalid = Vec::new();
    if let Some(values) = setting.values.as_mut().filter(|values| values.iter().any(is_taken)) {
        invalid.extend(
            values
                .extract_if(.., |value| !is_taken(value))
                .map(|value| format!("the value {value}")),
        );
    }
    if setting.hide != Some(true) {
        invalid.extend(
            setting
                .default
                .take_if(|value| !is_taken(value))
                .map(|value| format!("the default {value}")),
        );
    }
    invalid
}

fn dropped(what: String, why: &str) -> Step {
    Step::Dropped { what, why: why.into() }
}
