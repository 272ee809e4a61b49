//! Chooses the tools, actions, arguments and names that are worth their bytes at a given price.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use toolfold_runtime::surface::{Access, Effect};

use super::candidate::Candidate;
use crate::fold::{MAX_DESCRIPTION_BYTES, MAX_SCHEMA_BYTES, Property};
use crate::map::Action;

/// What a name alone is worth beside a resident action: a wrong guess at the arguments costs a call.
const NAMED_WORTH: f64 = 0.27;
/// The share of an action's worth that is lost when a call needs an argument that is not listed.
const UNREADY_LOSS: f64 = 0.66;
/// More optional arguments than these make a signature hard to read.
const MAX_OPTIONAL: usize = 12;
/// More actions than these make a tool hard to choose within.
const MAX_ACTIONS: usize = 36;
/// Fewer actions than these are not worth the tokens of a tool.
const LEAST_ACTIONS: usize = 3;
/// What a description and a schema usually need beside their signatures and properties.
pub(super) const RESERVED_BYTES: usize = 420;
/// By how much, and how often, a crowded tool's price is raised.
const PRICE_STEP: f64 = 1.2;
const MAX_PRICE_STEPS: usize = 100;
/// What each further action costs by making the choice harder, as if in bytes.
const CHOICE_BYTES: usize = 30;
/// The punctuation around a name in a signature or an enum.
const PUNCTUATION: usize = 3;

/// A tool, by its access and its area. Without an area, it takes what no other tool is about.
type ToolKey<'a> = (Access, Option<&'a str>);

#[derive(Default)]
pub(super) struct Selection<'a> {
    pub tools: IndexMap<ToolKey<'a>, Contents<'a>>,
    named: HashSet<&'a str>,
}

/// What a tool holds.
#[derive(Default)]
pub(super) struct Contents<'a> {
    pub residents: Vec<Resident<'a>>,
    properties: HashSet<&'a str>,
    size: Size,
}

pub(super) struct Resident<'a> {
    pub candidate: &'a Candidate<'a>,
    /// The optional arguments to list, unless that is left to the listing.
    pub listed: Option<Vec<&'a Property>>,
}

/// Bytes of a tool's description, and of its schema.
#[derive(Clone, Copy, Default)]
struct Size(usize, usize);

impl<'a> Selection<'a> {
    /// All of `actions`, if `slots` tools have room for each.
    pub fn whole(actions: &[&'a Candidate<'a>], slots: usize) -> Option<Self> {
        let (layout, mut selection) = (layout(actions, slots), Self::default());
        for candidate in actions {
            let tool = selection.tools.entry(holder(&layout, candidate)?).or_default();
            tool.residents.push(Resident { candidate, listed: None });
        }
        selection.tools.values().all(|it| it.residents.len() <= MAX_ACTIONS).then_some(selection)
    }

    /// All that is worth `price` for each byte, in at most `slots` tools that each keep `reserved`
    /// bytes free.
    pub fn at(price: f64, candidates: &'a [Candidate<'a>], slots: usize, reserved: usize) -> Self {
        // What would be resident in one tool without limits tells which areas deserve a tool.
        let mut all = Contents::default();
        for candidate in candidates {
            all.offer(candidate, price, None);
        }
        let wanted: Vec<_> = all.residents.iter().map(|resident| resident.candidate).collect();
        let layout = layout(&wanted, slots);

        let mut applicants: IndexMap<ToolKey<'a>, Vec<&Candidate<'a>>> = IndexMap::new();
        for (tool, it) in candidates.iter().filter_map(|it| Some((holder(&layout, it)?, it))) {
            applicants.entry(tool).or_default().push(it);
        }
        let tools =
            applicants.iter().map(|(key, all)| (*key, Contents::best(all, price, reserved)));
        let mut selection = Self { tools: tools.collect(), named: HashSet::new() };
        let mut rest = selection.rest(candidates);
        rest.extend(selection.update_for_the_dispatcher(&rest));
        selection.tools.retain(|_, tool| !tool.residents.is_empty());
        let mut used: HashMap<Access, usize> = HashMap::new();
        for candidate in rest {
            let used = used.entry(candidate.effect.access()).or_insert(RESERVED_BYTES);
            let bytes = candidate.action.name.len() + 1;
            let pays = candidate.worth * NAMED_WORTH >= price * bytes as f64;
            if pays && *used + bytes <= MAX_DESCRIPTION_BYTES {
                *used += bytes;
                selection.named.insert(&candidate.action.name);
            }
        }
        selection
    }

    /// The write dispatcher can run resident updates too, and is marked destructive for them.
    /// That reads as a mistake where all else that it runs only adds, so it is given one.
    fn update_for_the_dispatcher(&mut self, rest: &[&Candidate<'_>]) -> Option<&'a Candidate<'a>> {
        let gravest = rest.iter().map(|it| it.effect).filter(|it| *it != Effect::Delete).max();
        let updates = self.residents().filter(|it| it.effect == Effect::Update);
        let least = updates.min_by(|a, b| a.worth.total_cmp(&b.worth));
        let least = least.filter(|_| gravest == Some(Effect::Create))?;
        for tool in self.tools.values_mut() {
            tool.residents.retain(|resident| resident.candidate.action.name != least.action.name);
        }
        Some(least)
    }

    /// The actions of `candidates` that no tool holds, each named or not.
    pub fn on_demand<'c>(&self, candidates: &'c [Candidate<'c>]) -> Vec<(&'c Action, bool)> {
        let actions = self.rest(candidates).into_iter().map(|candidate| &candidate.action);
        actions.map(|action| (action, self.named.contains(&*action.name))).collect()
    }

    fn rest<'c>(&self, candidates: &'c [Candidate<'c>]) -> Vec<&'c Candidate<'c>> {
        let resident: HashSet<&str> = self.residents().map(|it| &*it.action.name).collect();
        candidates.iter().filter(|it| !resident.contains(&*it.action.name)).collect()
    }

    fn residents(&self) -> impl Iterator<Item = &'a Candidate<'a>> {
        self.tools.values().flat_map(|tool| &tool.residents).map(|resident| resident.candidate)
    }

    /// An estimate that leaves out what every tool says of itself.
    pub fn bytes(&self) -> usize {
        let tools = self.tools.values().map(|tool| tool.size.total());
        tools.chain(self.named.iter().map(|name| name.len())).sum()
    }
}

/// At most `slots` tools for `actions`: one for each of the most wanted areas, and one for the rest.
fn layout<'a>(actions: &[&'a Candidate<'a>], slots: usize) -> Vec<ToolKey<'a>> {
    let mut groups: IndexMap<(Access, &str), Vec<f64>> = IndexMap::new();
    for Candidate { lead, effect, worth, .. } in actions {
        groups.entry((effect.access(), &lead.area)).or_default().push(*worth);
    }
    // A tool serves best where it takes many actions off the general one.
    let gain = |worths: &[f64]| worths.iter().sum::<f64>() * worths.len() as f64;
    groups.sort_by(|_, a, _, b| gain(b).total_cmp(&gain(a)));
    let tools_for = |own: &[(Access, &'a str)]| {
        let rest = groups.keys().filter(|group| !own.contains(group));
        let general: BTreeSet<_> = rest.map(|(access, _)| (*access, None)).collect();
        own.iter().map(|(access, area)| (*access, Some(*area))).chain(general).collect_vec()
    };
    let mut own = Vec::new();
    for (&(access, area), group) in &groups {
        let has_counterpart = own.iter().any(|(_, other)| *other == area);
        let least = LEAST_ACTIONS - usize::from(has_counterpart && access != Access::Delete);
        own.push((access, area));
        if group.len() < least || tools_for(&own).len() > slots {
            own.pop();
        }
    }
    tools_for(&own).into_iter().take(slots).collect()
}

/// The one of `tools` that would hold `action`, if any has its access and it could be resident.
fn holder<'a>(tools: &[ToolKey<'a>], action: &'a Candidate<'a>) -> Option<ToolKey<'a>> {
    let keys = [Some(&*action.lead.area), None].map(|area| (action.effect.access(), area));
    keys.into_iter().find(|key| tools.contains(key) && action.arguments.is_some())
}

impl<'a> Contents<'a> {
    /// The best of `candidates` that one tool can hold. Where the limits of hosts leave less room
    /// than the budget does, bytes cost more, lest the first actions spend all on their arguments.
    fn best(candidates: &[&'a Candidate<'a>], least_price: f64, reserved: usize) -> Self {
        let within_limits = |price: f64| {
            let mut tool = Self::default();
            for candidate in candidates {
                if tool.residents.len() < MAX_ACTIONS && tool.size.fits(reserved) {
                    tool.offer(candidate, price, None);
                }
            }
            tool.size.fits(reserved).then_some(tool)
        };
        let prices = std::iter::successors(Some(least_price), |price| Some(price * PRICE_STEP));
        let mut tool = prices.take(MAX_PRICE_STEPS).find_map(within_limits).unwrap_or_default();
        for &candidate in candidates {
            if !tool.residents.iter().any(|it| std::ptr::eq(it.candidate, candidate)) {
                tool.offer(candidate, least_price, Some(reserved));
            }
        }
        tool.residents.sort_by(|a, b| b.candidate.worth.total_cmp(&a.candidate.worth));
        tool
    }

    /// Takes `candidate`, with those of its arguments that are worth their bytes, if the whole is.
    /// With `reserved` bytes to keep free, it must also fit.
    fn offer(&mut self, candidate: &'a Candidate<'a>, price: f64, reserved: Option<usize>) {
        let Some(arguments) = &candidate.arguments else { return };
        let Candidate { action, worth, .. } = candidate;
        let name = action.name.len() + PUNCTUATION;
        let mut size = Size(name + action.description.as_ref().map_or(0, String::len), name);
        let (mut shown, mut optional) = (Vec::new(), Vec::new());
        for (property, chance) in arguments {
            let is_new = !self.properties.contains(&*property.name);
            let own = Size(property.name.len() + PUNCTUATION, usize::from(is_new) * property.bytes);
            let is_worth_it = worth * chance * UNREADY_LOSS >= price * own.total() as f64;
            if property.is_always_listed || is_worth_it && optional.len() < MAX_OPTIONAL {
                optional.extend((!property.is_always_listed).then(|| own.total()));
                // Paging and the arguments that most actions take are mostly said once for all.
                let is_said_once = property.is_always_listed && !is_new;
                size = size.plus(if is_said_once { Size(own.0 / 2, 0) } else { own });
                shown.push(property);
            }
        }
        // Its optional arguments have each paid their way, so it is judged without them.
        let bytes = CHOICE_BYTES + size.total() - optional.iter().sum::<usize>();
        let is_worth_it = *worth >= price * bytes as f64;
        let grown = self.size.plus(size);
        let has_room = |reserved| self.residents.len() < MAX_ACTIONS && grown.fits(reserved);
        if !is_worth_it || !reserved.is_none_or(has_room) {
            return;
        }
        self.size = grown;
        self.properties.extend(shown.iter().map(|property| property.name.as_str()));
        shown.retain(|property| !property.is_always_listed);
        let has_choice = arguments.iter().any(|(property, _)| !property.is_always_listed);
        self.residents.push(Resident { candidate, listed: has_choice.then_some(shown) });
    }
}

impl Size {
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    fn fits(self, reserved: usize) -> bool {
        self.0 + reserved <= MAX_DESCRIPTION_BYTES && self.1 + reserved <= MAX_SCHEMA_BYTES
    }

    fn total(self) -> usize {
        self.0 + self.1
    }
}
