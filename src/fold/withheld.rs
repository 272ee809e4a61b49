//! Keeps a placed operation from being served: it is excluded, or has lost an input that was confined.

use std::borrow::Cow;

use indexmap::IndexMap;
use toolfold_runtime::surface::Exclusion;

use super::patterns::overruling;
use super::settings::{inner_wire, takes, wire_of};
use crate::api::{Api, Input, Operation};
use crate::diagnostic::Diagnostic;
use crate::map::{ArgumentSettings, Layers, Lock, Locked, Map};

pub(super) const OVERRULED: &str = "excluded-placement";
pub(crate) const HELD: &str = "held-operation";

/// The part of `map` that is served, and the placed operations that are not.
pub(super) fn served<'m>(
    api: &Api,
    map: &'m Map,
    lock: &Lock,
    problems: &mut Vec<Diagnostic>,
) -> (Cow<'m, Map>, Vec<Exclusion>) {
    let mut withheld = IndexMap::new();
    for (placement, layers) in Layers::of_placements(map) {
        let endpoint = &placement.endpoint;
        let Some(source) = api.operation(endpoint) else { continue };
        let lost = || lost_input(api, source, lock.operations.get(endpoint)?, layers);
        let exclude = overruling(api, map, source, layers.decided_effect(lock, endpoint));
        let (reason, problem) = if let (Some(exclude), Some(step)) = (exclude, &placement.step) {
            let (name, pattern) = (&step.name, &exclude.pattern);
            let message =
                format!("the step `{name}` runs `{endpoint}`, which `{pattern}` excludes");
            let remedy = "change the job, or give the pattern `{reason: …, except: [OPERATION]}`; \
                          an operation that only steps name is reached only through them";
            (exclude.reason.clone(), Diagnostic::error("excluded-step", message).remedy(remedy))
        } else if let Some(exclude) = exclude {
            let pattern = &exclude.pattern;
            let message =
                format!("`{endpoint}` is placed, but not served: `{pattern}` excludes it");
            let remedy = "run `toolfold sync` to remove the placement; to serve it, give the \
                          pattern `{reason: …, except: [OPERATION]}`";
            (exclude.reason.clone(), Diagnostic::warning(OVERRULED, message).remedy(remedy))
        } else if let Some((key, setting)) = lost() {
            let reason = format!("its input `{key}` was {}, and is gone", setting.restraint());
            let remedy = format!(
                "restore the input, or move the setting to its new name; \
                 `toolfold sync --lift {key}` serves the operation without it"
            );
            let message = format!("`{endpoint}` is not served: {reason}");
            (reason, Diagnostic::warning(HELD, message).remedy(remedy))
        } else {
            continue;
        };
        problems.push(problem.at(&placement.origin));
        withheld.entry(endpoint.clone()).or_insert(reason);
    }
    let mut served = Cow::Borrowed(map);
    if !withheld.is_empty() {
        served.to_mut().retain_placements(|_, _, placed| !withheld.contains_key(&placed.endpoint));
    }
    let exclusion = |(operation, reason)| Exclusion { operation, reason };
    (served, withheld.into_iter().map(exclusion).collect())
}

/// A confined input that the lock knows and the spec lacks, unless its setting reaches a new one.
/// Or else such a property inside an input.
fn lost_input<'a>(
    api: &Api,
    source: &Operation,
    locked: &'a Locked,
    layers: Layers<'a>,
) -> Option<(&'a str, &'a ArgumentSettings)> {
    for (key, name) in &locked.arguments {
        let Some(setting) = layers.confining(&wire_of(key), name) else { continue };
        let still_holds = source.inputs.iter().any(|Input { wire, .. }| {
            let replaces_it = !locked.arguments.contains_key(&wire.key())
                && layers.confining(wire, "").is_some_and(|it| std::ptr::eq(it, setting));
            replaces_it || wire.key() == *key
        });
        if !still_holds {
            return Some((key, setting));
        }
    }
    let mut gone = locked.confined.iter().filter(|name| !takes(api, name, source));
    gone.find_map(|name| Some((name.as_str(), layers.confining(&inner_wire(name), "")?)))
}
