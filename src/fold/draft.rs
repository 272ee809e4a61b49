//! Folds and prices parts of a surface, for those who are still writing its map.

use std::collections::HashMap;
use std::sync::OnceLock;

use toolfold_runtime::surface::{Access, Argument, Builtin, Endpoint, Listing};

use super::credentials::Credentials;
use super::names::Vocabulary;
use super::settings::Layers;
use super::{action, forwarded, listing, operation};
use crate::api::{self, Api};
use crate::map::{self, Lock, Locked, Map};
use crate::text::tokens;

/// What is known of an API as a whole, from which any one part can be folded.
pub(crate) struct Draft<'a> {
    pub(super) api: &'a Api,
    pub(super) credentials: Credentials,
    pub(super) vocabulary: Vocabulary<'a>,
    lock: Option<&'a Lock>,
    arguments: HashMap<&'a Endpoint, OnceLock<Vec<Argument>>>,
}

/// The cost of listing one tool, or several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Price {
    pub tokens: usize,
    /// Whether it meets the limits of hosts without dropping what a model needs.
    pub fits: bool,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(api: &'a Api) -> Self {
        Self {
            api,
            credentials: Credentials::of(api),
            vocabulary: Vocabulary::of(api),
            lock: None,
            arguments: (api.operations.iter()).map(|it| (&it.endpoint, OnceLock::new())).collect(),
        }
    }

    /// A draft that keeps to what `lock` has fixed.
    pub(crate) fn within(api: &'a Api, lock: &'a Lock) -> Self {
        Self { lock: Some(lock), ..Self::new(api) }
    }

    pub(super) fn locked(&self, endpoint: &Endpoint) -> Option<&'a Locked> {
        self.lock?.operations.get(endpoint)
    }

    /// The arguments that `source` has while the map says nothing about them.
    pub(crate) fn arguments(&self, source: &api::Operation) -> &[Argument] {
        let fold = || {
            let folded = operation::fold(self, source, &Layers::default(), None, &mut Vec::new());
            folded.operation.arguments
        };
        self.arguments.get(&source.endpoint).map_or(&[], |known| known.get_or_init(fold))
    }

    /// Whether some call would fit both operations equally, so that they cannot share a list.
    pub(crate) fn may_tie(&self, one: &api::Operation, other: &api::Operation) -> bool {
        action::may_tie(self.arguments(one), self.arguments(other))
    }

    pub(crate) fn price(&self, tool: &map::Tool) -> Price {
        let actions = action::fold_tool(self, tool, &Layers::default(), &mut Vec::new());
        let listed = listing::list_tool(self.api, tool, &actions, &[], Builtin::Search);
        Price { fits: listed.fits, ..price_of(&[listed.listing]) }
    }

    /// The price of the built-in tools beside the tools of `map`, search among them.
    pub(crate) fn price_builtins(&self, map: &Map) -> Price {
        price_of(&self.builtins(map))
    }

    /// The most built-in tools that `map` can need.
    pub(crate) fn builtin_count(&self, map: &Map) -> usize {
        self.builtins(map).len()
    }

    fn builtins(&self, map: &Map) -> Vec<Listing> {
        let mut needs = listing::Needs { search: true, ..Default::default() };
        for action in &map.on_demand {
            let Some((first, source)) = (action.placements.iter())
                .find_map(|placement| Some((placement, self.api.operation(&placement.endpoint)?)))
            else {
                continue;
            };
            let effect = (first.settings.effect.or(action.settings.effect))
                .or(self.locked(&source.endpoint).map(|locked| locked.effect))
                .unwrap_or_else(|| crate::infer::effect(source).effect);
            needs.add_on_demand(action::area(action, Some(source)), effect.access());
        }
        let worst = |access: Access| listing::hints_of_access(access);
        needs.listings(map, worst)
    }
}

fn price_of(listings: &[Listing]) -> Price {
    // One more for the comma or bracket beside it in the list.
    let cost = |listing| tokens::count(&forwarded(listing).to_string()) + 1;
    Price { tokens: listings.iter().map(cost).sum(), fits: true }
}
