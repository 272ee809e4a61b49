//! Folds and prices parts of a surface, for those who are still writing its map.

use toolfold_runtime::surface::{Access, Argument, Builtin, Endpoint, Listing};

use super::action::{self, FoldedAction, FoldedTool};
use super::draft::Draft;
use super::{listing, operation, providers};
use crate::api;
use crate::map::{self, Layers, Map};
use crate::text::tokens;

/// The cost of listing one tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Price {
    pub tokens: usize,
    /// Whether it meets the limits of hosts without dropping what a model needs.
    pub fits: bool,
}

impl Draft<'_> {
    /// The arguments that `source` has while the map says nothing about them.
    pub(crate) fn arguments(&self, source: &api::Operation) -> &[Argument] {
        let arguments = || operation::fold(self, source, Layers::default()).operation.arguments;
        self.untuned.get(&source.endpoint).map_or(&[], |it| it.arguments.get_or_init(arguments))
    }

    /// Whether some call would fit both operations equally, so that they cannot share a list.
    pub(crate) fn may_tie(&self, one: &api::Operation, other: &api::Operation) -> bool {
        action::may_tie(self.arguments(one), self.arguments(other))
    }

    /// The arguments of an operation as a lean listing would show them.
    pub(crate) fn properties(&self, endpoint: &Endpoint) -> Vec<listing::Property> {
        let placements = vec![map::Placement::of(endpoint.clone())];
        let plan = map::Action { placements, ..map::Action::default() };
        listing::properties(self, &FoldedAction::of(self, &plan, Layers::default()))
    }

    pub(crate) fn price(&self, tool: &map::Tool) -> Price {
        let tool = FoldedTool::of(self, tool, Layers::default());
        let opening = listing::opening(&tool, &[], Builtin::Search);
        let listed = listing::list_tool(self, &tool, &opening);
        Price { fits: listed.fits, tokens: tokens_of(&listed.listing) }
    }

    /// How many built-in tools `map` needs at most, and their tokens, with a dispatcher for each of
    /// `dispatched` and with these actions on demand, each named or not.
    pub(crate) fn price_builtins(
        &self,
        map: &Map,
        on_demand: &[(&map::Action, bool)],
        dispatched: &[Access],
    ) -> (usize, usize) {
        let mut needs = listing::Needs::searching(dispatched);
        for &(action, is_named) in on_demand {
            let Some(first) = action.placements.first() else { continue };
            let is_needed = is_named || action.area.is_none();
            let source = is_needed.then(|| self.api.operation(&first.endpoint)).flatten();
            needs.add_area(action::area(action, source));
            if let Some(source) = source.filter(|_| is_named) {
                let effect = (Layers::of(map).at(action, first))
                    .decided_effect(self.lock, &source.endpoint)
                    .unwrap_or_else(|| self.inferred_effect(source));
                needs.add_action(effect.access(), Some(&action.name));
            }
        }
        let listings = needs.listings(map, listing::hints_of_access);
        (listings.len(), listings.iter().map(tokens_of).sum())
    }
}

fn tokens_of(listing: &Listing) -> usize {
    // One more for the comma or bracket beside it in the list.
    tokens::count(&providers::forwarded(listing).to_string()) + 1
}
