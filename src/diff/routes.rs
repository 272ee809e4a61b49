//! How each operation is called, and which old operation is which new one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use toolfold_runtime::surface::{Action, Alias, Builtin, Operation, Surface, Tool};

use super::findings::Subject;

/// What a call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address<'a> {
    pub tool: &'a str,
    pub action: Option<&'a str>,
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tool)?;
        self.action.map_or(Ok(()), |action| write!(f, ".{action}"))
    }
}

/// An operation in its place.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub tool: Option<&'a Tool>,
    pub action: &'a Action,
    pub operation: &'a Operation,
    index: usize,
}

impl<'a> Route<'a> {
    pub fn address(&self) -> Address<'a> {
        let has_selector = self.tool.is_none_or(|tool| tool.listing.has_selector());
        Address {
            tool: self.tool.map_or(self.dispatcher(), Tool::name),
            action: has_selector.then_some(&self.action.name),
        }
    }

    pub fn aliases(&self) -> BTreeSet<Address<'a>> {
        self.addresses(|alias| alias.operation.is_none_or(|index| index == self.index))
    }

    /// Whether `address` names this very operation, so that it needs no case.
    pub fn is_named_by(&self, address: Address) -> bool {
        (self.addresses(|alias| alias.operation == Some(self.index))).contains(&address)
    }

    pub fn answers_to(&self, address: Address) -> bool {
        self.address() == address || self.aliases().contains(&address)
    }

    /// The second enum and the value that picks this operation.
    pub fn case(&self) -> Option<(&'a str, &'a str)> {
        self.action.by.as_deref().zip(self.operation.case.as_deref())
    }

    pub fn subject(&self) -> Subject {
        let Address { tool, action } = self.address();
        Subject {
            tool: Some(tool.to_owned()),
            action: action.map(str::to_owned),
            operation: Some(self.operation.endpoint.clone()),
            effect: Some(self.operation.effect),
            argument: None,
        }
    }

    fn addresses(&self, wanted: impl Fn(&&Alias) -> bool) -> BTreeSet<Address<'a>> {
        let address = |alias: &'a Alias| Address {
            tool: alias.tool.as_deref().unwrap_or(self.dispatcher()),
            action: alias.action.as_deref(),
        };
        self.action.aliases.iter().filter(wanted).map(address).collect()
    }

    fn dispatcher(&self) -> &'static str {
        Builtin::Dispatch(self.action.effect.access()).name()
    }
}

/// The operations of two surfaces, matched up.
#[derive(Default)]
pub struct Pairing<'a> {
    pub kept: Vec<(Route<'a>, Route<'a>)>,
    pub removed: Vec<Route<'a>>,
    pub added: Vec<Route<'a>>,
    /// The new name of each tool that was renamed.
    pub renames: BTreeMap<&'a str, &'a str>,
}

impl<'a> Pairing<'a> {
    pub fn of(old: &'a Surface, new: &'a Surface) -> Self {
        let mut pairing = Self { removed: routes(old), added: routes(new), ..Self::default() };
        pairing.match_by(|route| &route.operation.endpoint);
        // To an agent, another endpoint behind the same call is the same operation.
        pairing.match_by(|route| (route.address(), route.case(), required_names(route)));
        pairing.match_by(|route| (route.address(), route.case()));
        // What stands for a job's endpoint changes with its name and its tool's.
        pairing.match_by(|route| {
            let steps = route.action.steps().iter().map(|step| &step.operation.endpoint);
            let own = Some(&route.operation.endpoint).filter(|it| !it.is_job());
            own.into_iter().chain(steps).collect_vec()
        });
        pairing.renames = pairing.find_renames(old, new);
        pairing
    }

    /// A tool that is gone was renamed if most of its operations are in one tool that is new.
    fn find_renames(&self, old: &Surface, new: &Surface) -> BTreeMap<&'a str, &'a str> {
        let tools = self.kept.iter().filter_map(|(before, after)| before.tool.zip(after.tool));
        let shared = tools.into_group_map_by(|(before, after)| (before.name(), after.name()));
        let lacks = |surface: &Surface, name| surface.tools.iter().all(|it| it.name() != name);
        let size = |tool: &Tool| tool.actions.iter().map(|it| it.operations.len()).sum::<usize>();
        let renamed = shared.into_iter().filter(|((before, after), pairs)| {
            let is_most = |(a, b): &(&Tool, &Tool)| pairs.len() * 2 > size(a).max(size(b));
            lacks(new, *before) && lacks(old, *after) && pairs.first().is_some_and(is_most)
        });
        renamed.map(|(names, _)| names).collect()
    }

    fn match_by<K: Ord>(&mut self, key: impl Fn(&Route<'a>) -> K) {
        let mut added: BTreeMap<K, Vec<Route>> = BTreeMap::new();
        for route in self.added.drain(..) {
            added.entry(key(&route)).or_default().push(route);
        }
        for before in std::mem::take(&mut self.removed) {
            match added.get_mut(&key(&before)).and_then(Vec::pop) {
                Some(after) => self.kept.push((before, after)),
                None => self.removed.push(before),
            }
        }
        self.added = added.into_values().flatten().collect();
    }
}

fn required_names<'a>(route: &Route<'a>) -> BTreeSet<&'a str> {
    let demanded = route.operation.arguments.iter().filter(|it| it.is_demanded());
    demanded.map(|argument| argument.name.as_str()).collect()
}

/// One for each endpoint, in their order.
fn routes(surface: &Surface) -> Vec<Route<'_>> {
    let routes = surface.actions().flat_map(|(tool, action)| {
        let operations = action.operations.iter().enumerate();
        operations.map(move |(index, operation)| Route { tool, action, operation, index })
    });
    BTreeMap::from_iter(routes.map(|it| (&it.operation.endpoint, it))).into_values().collect()
}
