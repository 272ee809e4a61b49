//! Finds properties that a call can give although an input of their name is pinned or hidden.

use std::collections::{HashMap, HashSet, VecDeque};

use toolfold_runtime::surface::{Argument, Definitions, Place, Surface, reference};
use toolfold_runtime::tooling::one_or_many;

use crate::diagnostic::Diagnostic;
use crate::map::{ArgumentSettings, Map, Settings};

/// Keywords whose schemas describe the same value, or an item of it, and what they add to a path.
const BENEATH: [(&str, &str); 8] = [
    ("allOf", ""),
    ("anyOf", ""),
    ("oneOf", ""),
    ("then", ""),
    ("else", ""),
    ("items", "[]"),
    ("prefixItems", "[]"),
    ("additionalProperties", ".*"),
];

pub(super) fn check(surface: &Surface, map: &Map) -> Vec<Diagnostic> {
    let operations: HashMap<_, _> = (surface.actions().flat_map(|(_, action)| &action.operations))
        .map(|operation| (&operation.endpoint, operation))
        .collect();
    let mut findings = Vec::new();
    for (tool, action) in map.actions() {
        for placement in &action.placements {
            let Some(operation) = operations.get(&placement.endpoint) else { continue };
            let layers = [&placement.settings, &action.settings].into_iter();
            let layers = layers.chain(tool.map(|tool| &tool.settings)).chain([&map.defaults]);
            for carrier in operation.arguments.iter().filter(|argument| argument.is_open()) {
                for (name, setting) in withheld(layers.clone(), carrier) {
                    let Some(path) = path_to(name, carrier, &surface.definitions) else { continue };
                    let state = if setting.pin.is_some() { "pinned" } else { "hidden" };
                    let message = format!(
                        "`{name}` is {state}, but a call of `{}` can still give `{path}`",
                        placement.endpoint
                    );
                    let finding = Diagnostic::warning("nested-namesake", message);
                    findings
                        .push(finding.at(setting.origin.clone()).remedy(remedy(carrier, &path)));
                }
            }
        }
    }
    findings
}

/// The names that the map seems to keep out of `carrier`, each by the nearest setting that says who
/// decides it. A key such as `query:force` is about another place, and so matches no property.
fn withheld<'a>(
    layers: impl Iterator<Item = &'a Settings>,
    carrier: &Argument,
) -> Vec<(&'a str, &'a ArgumentSettings)> {
    let is_body = matches!(carrier.wire.place, Place::Body | Place::ExtraFields | Place::WholeBody);
    let name = |key: &'a str| key.strip_prefix("body:").filter(|_| is_body).unwrap_or(key);
    let mut seen = HashSet::new();
    (layers.flat_map(|layer| &layer.arguments))
        .map(|(key, setting)| (name(key), setting))
        .filter(|(name, setting)| setting.binds() && seen.insert(*name))
        .filter(|(_, setting)| setting.pin.is_some() || setting.hide == Some(true))
        .collect()
}

/// The shortest way to a property called `name`, as in `items[].owner`.
fn path_to(name: &str, carrier: &Argument, definitions: &Definitions) -> Option<String> {
    let mut pending = VecDeque::from([(carrier.name.clone(), &carrier.schema)]);
    let mut seen = HashSet::new();
    while let Some((path, schema)) = pending.pop_front() {
        // `false` is how a schema forbids a property.
        if schema["properties"].get(name).is_some_and(|property| *property != false) {
            return Some(format!("{path}.{name}"));
        }
        let referent =
            reference(schema).filter(|it| seen.insert(*it)).and_then(|it| definitions.get(it));
        pending.extend(referent.map(|schema| (path.clone(), schema)));
        for (keyword, step) in BENEATH {
            let schemas = schema.get(keyword).map_or(&[][..], one_or_many);
            pending.extend(schemas.iter().map(|schema| (format!("{path}{step}"), schema)));
        }
        let properties = schema["properties"].as_object().into_iter().flatten();
        pending.extend(properties.map(|(key, schema)| (format!("{path}.{key}"), schema)));
    }
    None
}

fn remedy(carrier: &Argument, path: &str) -> String {
    let verb = if carrier.required { "pin" } else { "hide or pin" };
    format!(
        "a setting does not reach inside another input: {verb} all of `{}`, confine `{}` with a \
         policy rule, or exclude the operation",
        carrier.wire.key(),
        path.replace("[]", ""),
    )
}
