//! A surface as a generated crate holds it: static tables beside JSON text.
//!
//! The tables say enough to list tools and route a call. An action's JSON is parsed when it is
//! first used, so a server starts as fast with a thousand operations as with ten.

use crate::Effect;

/// The version of these tables and their JSON that this runtime reads up to.
pub const FORMAT: u32 = 1;

/// A whole server. `A` is the crate's own enum of actions, which its hooks match on.
#[derive(Debug)]
pub struct Server<A: 'static> {
    pub format: u32,
    /// The JSON of a [`Service`](crate::model::surface::Service).
    pub service: &'static str,
    /// The JSON of the [`Definitions`](crate::model::surface::Definitions).
    pub definitions: &'static str,
    pub tools: &'static [Tool<A>],
    pub on_demand: &'static [Action<A>],
}

#[derive(Debug)]
pub struct Tool<A: 'static> {
    /// The JSON of a [`Listing`](crate::model::surface::Listing).
    pub listing: &'static str,
    pub actions: &'static [Action<A>],
}

#[derive(Debug)]
pub struct Action<A> {
    pub id: A,
    pub name: &'static str,
    pub effect: Effect,
    /// The endpoints behind the action, such as `GET /orders/{id}`.
    pub operations: &'static [&'static str],
    /// Whether the definition has aliases, and so is needed to route a name that is not listed.
    pub aliased: bool,
    /// The JSON of an [`Action`](crate::model::surface::Action).
    pub definition: &'static str,
}

impl<A: Copy> Server<A> {
    /// Resident actions in the order of their tools, then those on demand.
    pub(crate) fn ids(&self) -> Vec<A> {
        let resident = self.tools.iter().flat_map(|tool| tool.actions);
        resident.chain(self.on_demand).map(|it| it.id).collect()
    }
}
