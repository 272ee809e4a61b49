//! The surface with one tool for each operation, against which folding is measured.

use std::collections::HashSet;

use toolfold_runtime::surface::{Builtin, Surface, Tool};

use super::action::FoldedAction;
use super::draft::Draft;
use super::settings::Layers;
use super::{listing, operation, schema, service};
use crate::api::{Api, Operation};
use crate::infer;
use crate::map::{self, Lock, Map};

/// Leaves room for a number within the 64 characters that hosts allow.
const MAX_NAME_CHARS: usize = 58;

/// One tool for each operation, with the same arguments and prose that folding starts from.
pub(crate) fn unfolded(api: &Api) -> Surface {
    let draft = Draft::new(api);
    let mut names = ToolNames::besides([]);
    let tool = |source| {
        let plan = map::Action { name: names.next(source), ..Default::default() };
        let folded = operation::fold(&draft, source, &Layers::default(), None, &mut Vec::new());
        let listing = listing::list_operation(api, &plan.name, &folded.operation);
        let action = FoldedAction::plain(&plan, vec![folded]);
        Tool { listing, actions: vec![action.into_action()] }
    };
    let mut surface = Surface {
        service: service::describe(&draft, &Map::default(), &mut Lock::default()),
        tools: api.operations.iter().map(tool).collect(),
        excluded: api.unreadable.clone(),
        ..Surface::default()
    };
    surface.definitions = schema::definitions_of(&surface, &api.schemas);
    surface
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
