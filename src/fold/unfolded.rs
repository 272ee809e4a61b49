//! The surface with one tool for each operation, against which folding is measured.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use toolfold_runtime::surface::{Builtin, Surface, Tool};

use super::action::FoldedAction;
use super::draft::Draft;
use super::{listing, operation, schema, service};
use crate::api::{Api, Operation};
use crate::infer;
use crate::map::{self, Layers, Lock, Map, Settings};

/// Leaves room for a number within the 64 characters that hosts allow.
const MAX_NAME_CHARS: usize = 58;

/// One tool for each operation, with the same arguments and prose that folding starts from.
pub(crate) fn unfolded(api: &Api) -> Surface {
    unfolded_within(api, &Map::default())
}

/// The same, with the pins, hides and enums of a map and none of its other settings.
pub(crate) fn unfolded_within(api: &Api, map: &Map) -> Surface {
    let placed = Layers::of_placements(map).filter(|(it, _)| it.step.is_none());
    let confined: HashMap<_, _> =
        placed.map(|(it, layers)| (&it.endpoint, confining(layers))).collect();
    let draft = Draft::new(api);
    let mut names = ToolNames::besides([]);
    let names: Vec<String> = api.operations.iter().map(|source| names.next(source)).collect();
    let tool = |(source, name): (&Operation, String)| {
        let plan = map::Action { name, ..Default::default() };
        let layers = Layers { defaults: confined.get(&source.endpoint), ..Layers::default() };
        let folded = operation::fold(&draft, source, layers);
        let listing = listing::list_operation(api, &plan.name, &folded);
        let action = FoldedAction::plain(&plan, vec![folded]);
        Tool { listing, actions: vec![action.into_action()] }
    };
    let mut surface = Surface {
        service: service::describe(&draft, &Map::default(), &mut Lock::default()),
        tools: api.operations.par_iter().zip(names).map(tool).collect(),
        excluded: api.unreadable.clone(),
        ..Surface::default()
    };
    surface.definitions = schema::definitions_of(&surface, &api.schemas);
    surface
}

fn confining(layers: Layers<'_>) -> Settings {
    let mut all = layers.in_one();
    for set in all.arguments.values_mut() {
        (set.name, set.description, set.lookup, set.encode) = (None, None, None, None);
    }
    Settings { arguments: all.arguments, ..Settings::default() }
}

/// Hands out the names of one-operation tools, each once.
pub(super) struct ToolNames(HashSet<String>);

impl ToolNames {
    pub(super) fn besides(taken: impl IntoIterator<Item = String>) -> Self {
        let builtins = Builtin::ALL.map(|builtin| builtin.name().to_owned());
        Self(taken.into_iter().chain(builtins).collect())
    }

    /// The `operationId` in snake case, or else the method and path.
    pub(super) fn next(&mut self, operation: &Operation) -> String {
        let id = operation.id.as_deref().map(infer::snake);
        let id = id.filter(|id| id.starts_with(|c: char| c.is_ascii_alphabetic()));
        let mut name = id.unwrap_or_else(|| infer::snake(&operation.endpoint.to_string()));
        name.truncate(MAX_NAME_CHARS);
        let numbered = (2..10).chain(self.0.len()..).map(|number| format!("{name}_{number}"));
        let mut candidates = [name.clone()].into_iter().chain(numbered);
        candidates.find(|candidate| self.0.insert(candidate.clone())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use toolfold_runtime::surface::Binding;

    use super::*;
    use crate::document::Document;

    #[test]
    fn a_plain_tool_keeps_its_pins_and_gets_no_help() {
        let inputs = "[{name: owner, in: query}, {name: label, in: query}]";
        let api = crate::spec::from_text(&format!(
            "openapi: 3.1.0\npaths: {{/a: {{get: {{parameters: {inputs}}}}}}}"
        ));
        let map = "spec: a\ndefaults: {arguments: {owner: {pin: acme}}}\n\
            on_demand: {a: {operation: GET /a, arguments: {label: {lookup: {operation: GET /a}}}}}";
        let (map, _) = map::read(Document::parse("map", map.as_bytes()).unwrap()).unwrap();
        let surface = unfolded_within(&api, &map);
        let operation = surface.operations().next().unwrap();
        assert!(operation.arguments.iter().any(|it| it.binding == Binding::Pin("acme".into())));
        assert_eq!(operation.lookups, []);
    }
}
