//! Finds the most that can be resident within a budget.

use std::cell::RefCell;
use std::collections::HashSet;

use toolfold_runtime::surface::{Effect, Endpoint};

use super::describe;
use super::layout::{Layout, Leftovers};
use super::merge::Action;
use super::names::Namer;
use super::outline::Survey;
use super::shelf::Shelf;
use super::vocabulary::distinct;
use crate::diagnostic::{Diagnostic, Result};
use crate::fold::{Draft, Price};
use crate::map::{self, Budget, Map, Tool};

/// No action costs fewer tokens than these, which bounds the search.
const LEAST_ACTION_TOKENS: usize = 20;
/// Past the first few actions, one that has this share of the best's importance is not worth its tokens.
const NEGLIGIBLE: f64 = 0.12;
const ALWAYS_CONSIDERED: usize = 60;
/// More actions than these make a tool hard to choose within.
const MAX_ACTIONS: usize = 22;

/// A map of `actions` whose listing keeps to `budget`.
pub(super) fn fill<'s>(
    survey: &'s Survey<'s>,
    actions: &'s [Action<'s>],
    draft: &Draft<'_>,
    budget: Budget,
) -> Result<Map> {
    let mut namer = Namer::default();
    let on_demand = actions.iter().map(|action| {
        let mut named = action.on_demand(namer.on_demand(action, &survey.resources));
        named.settings.effect = Some(action.effect());
        named
    });
    let planner = Planner {
        layout: Layout::new(survey),
        prices: RefCell::default(),
        draft,
        budget,
        actions: actions.iter().collect(),
        on_demand: on_demand.collect(),
    };
    let mut map =
        planner.whole().or_else(|| planner.partial()).ok_or_else(|| planner.impossible())?;
    for action in &mut map.on_demand {
        action.settings.effect = None;
    }
    Ok(map)
}

struct Planner<'s, 'd> {
    layout: Layout<'s>,
    draft: &'d Draft<'d>,
    budget: Budget,
    /// The most important first.
    actions: Vec<&'s Action<'s>>,
    /// The same actions, as they would stand on demand. Each states its effect while plans are
    /// priced, or the draft would infer it again for every one.
    on_demand: Vec<map::Action>,
    /// Most tools recur from one attempt to the next, and pricing is the dear part.
    prices: RefCell<Vec<(Tool, Price)>>,
}

impl<'s> Planner<'s, '_> {
    /// Everything resident, in as few tools as read well.
    fn whole(&self) -> Option<Map> {
        let count = self.actions.len();
        if count > self.budget.max_tokens / LEAST_ACTION_TOKENS {
            return None;
        }
        let most = self.budget.max_tools.checked_sub(self.draft.builtin_count(&Map::default()))?;
        let comfortable = count.div_ceil(5).max(count.div_ceil(3).min(6)).max(3).min(most);
        distinct([comfortable, most]).into_iter().find_map(|tools| {
            let shelves = self.layout.arrange(&self.actions, tools, Leftovers::Crowd);
            let sizes: Vec<usize> = shelves.iter().map(|shelf| shelf.actions().count()).collect();
            let is_whole = sizes.iter().sum::<usize>() == count
                && sizes.iter().all(|size| *size <= MAX_ACTIONS);
            let map = Map {
                tools: describe::tools(&self.layout, &shelves, false),
                budget: self.budget,
                ..Map::default()
            };
            (is_whole && self.holds(&map)).then_some(map)
        })
    }

    /// The most important actions resident, and the rest on demand.
    fn partial(&self) -> Option<Map> {
        let bare = self.with_tools(Vec::new());
        let slots = self.budget.max_tools.checked_sub(self.draft.builtin_count(&bare))?;
        let allowance =
            self.budget.max_tokens.checked_sub(self.draft.price_builtins(&bare).tokens)?;
        let best = self.actions.first().map_or(0.0, |action| action.importance);
        let ranked = self.actions.iter().copied().take(allowance / LEAST_ACTION_TOKENS).enumerate();
        let worthy = ranked.take_while(|(rank, action)| {
            *rank < ALWAYS_CONSIDERED || action.importance >= NEGLIGIBLE * best
        });
        let candidates: Vec<_> = worthy.map(|(_, action)| action).collect();
        // Costs rise with the number of candidates, near enough for a bisection.
        let (mut low, mut high) = (0, candidates.len());
        let mut found = Vec::new();
        while low < high {
            let middle = (low + high).div_ceil(2);
            let (tools, tokens) = self.tools(candidates.get(..middle).unwrap_or_default(), slots);
            if tokens <= allowance {
                found.push(tools);
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        let mut maps = found.into_iter().rev().map(|tools| self.with_tools(tools));
        Some(maps.find(|map| self.holds(map)).unwrap_or(bare))
    }

    /// Tools for as many of `candidates` as hosts' limits allow, and their cost.
    fn tools(&self, candidates: &[&'s Action<'s>], slots: usize) -> (Vec<Tool>, usize) {
        let mut shelves = self.layout.arrange(candidates, slots, Leftovers::Omit);
        for shelf in &mut shelves {
            shelf.keep_best(MAX_ACTIONS);
        }
        loop {
            self.leave_an_update_on_demand(&mut shelves);
            shelves.retain(|shelf| !shelf.groups.is_empty());
            let tools = describe::tools(&self.layout, &shelves, true);
            let prices: Vec<_> = tools.iter().map(|tool| self.price(tool)).collect();
            let oversized = tools.iter().zip(&prices).filter(|(_, price)| !price.fits);
            let oversized: HashSet<&Endpoint> =
                oversized.flat_map(|(tool, _)| endpoints(tool)).collect();
            if oversized.is_empty() {
                let tokens = prices.iter().map(|price| price.tokens).sum();
                return (tools, tokens);
            }
            for shelf in &mut shelves {
                if shelf.actions().any(|action| oversized.contains(&action.lead.operation.endpoint))
                {
                    let count = shelf.actions().count();
                    shelf.keep_best(count - count.div_ceil(8));
                }
            }
        }
    }

    /// The write dispatcher can run resident updates too, and is marked destructive for them.
    /// That reads as a mistake where all that is on demand only adds.
    fn leave_an_update_on_demand(&self, shelves: &mut [Shelf<'s>]) {
        let count = |effect| {
            let resident = shelves
                .iter()
                .flat_map(Shelf::actions)
                .filter(|action| action.effect() == effect)
                .count();
            self.actions.iter().filter(|action| action.effect() == effect).count() - resident
        };
        if count(Effect::Create) == 0 || count(Effect::Update) > 0 {
            return;
        }
        let updates = shelves
            .iter()
            .flat_map(Shelf::actions)
            .filter(|action| action.effect() == Effect::Update);
        if let Some(least) = updates.min_by(|a, b| a.importance.total_cmp(&b.importance)) {
            for shelf in shelves {
                shelf.retain(|action| !std::ptr::eq(action, least));
            }
        }
    }

    fn with_tools(&self, tools: Vec<Tool>) -> Map {
        let resident: HashSet<&Endpoint> = tools.iter().flat_map(endpoints).collect();
        let is_left = |action: &&map::Action| {
            action.placements.iter().all(|placement| !resident.contains(&placement.endpoint))
        };
        let mut on_demand: Vec<map::Action> =
            self.on_demand.iter().filter(is_left).cloned().collect();
        on_demand.sort_by_cached_key(|action| {
            (action.area.clone(), action.placements.first().map(|first| first.endpoint.clone()))
        });
        Map { tools, on_demand, budget: self.budget, ..Map::default() }
    }

    fn holds(&self, map: &Map) -> bool {
        let prices: Vec<_> = map.tools.iter().map(|tool| self.price(tool)).collect();
        let tokens = prices.iter().map(|price| price.tokens).sum::<usize>()
            + self.draft.price_builtins(map).tokens;
        map.tools.len() + self.draft.builtin_count(map) <= self.budget.max_tools
            && tokens <= self.budget.max_tokens
            && prices.iter().all(|price| price.fits)
    }

    fn price(&self, tool: &Tool) -> Price {
        let mut prices = self.prices.borrow_mut();
        let known = prices.iter().find(|(priced, _)| priced == tool).map(|(_, price)| *price);
        known.unwrap_or_else(|| {
            let price = self.draft.price(tool);
            prices.push((tool.clone(), price));
            price
        })
    }

    fn impossible(&self) -> Diagnostic {
        let bare = self.with_tools(Vec::new());
        let (tools, tokens) =
            (self.draft.builtin_count(&bare), self.draft.price_builtins(&bare).tokens);
        let Budget { max_tools, max_tokens } = self.budget;
        let message = format!(
            "this API does not fit {max_tools} tools and {max_tokens} tokens: \
             with every action on demand, the built-in tools alone are {tools} and cost {tokens} tokens"
        );
        let (tools, tokens) = (tools.max(max_tools), tokens.max(max_tokens));
        Diagnostic::error("budget-too-small", message)
            .remedy(format!("allow at least `--max-tools {tools} --max-tokens {tokens}`"))
    }
}

fn endpoints(tool: &Tool) -> impl Iterator<Item = &Endpoint> {
    tool.actions.iter().flat_map(|action| &action.placements).map(|placement| &placement.endpoint)
}
