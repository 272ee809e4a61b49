//! Turns an outline into a map whose listing keeps to a budget. It reads no prose.
//!
//! All that can be listed has a worth, which is how often it would be used, and a size. What is
//! worth at least some price for each byte is listed, and the lowest price that fits is sought.

mod candidate;
mod select;
mod tools;

use itertools::Itertools;
use rayon::prelude::*;
use toolfold_runtime::surface::Access;

use super::Row;
use crate::diagnostic::{Diagnostic, Result};
use crate::fold::{Draft, Price};
use crate::map::{Action, Budget, Map, Tool};
use candidate::Candidate;
use select::{RESERVED_BYTES, Selection};

/// No resident action costs fewer tokens than these.
const LEAST_ACTION_TOKENS: usize = 12;
/// The prices that are tried, as powers of two. The most wanted action is worth 1.
const PRICES: (f64, f64) = (-22.0, -2.0);
const BISECTIONS: usize = 10;
const MOST_RESERVED_BYTES: usize = 1200;
/// No listing has more bytes to a token, so past this there is no need to count.
const MAX_BYTES_PER_TOKEN: usize = 5;

pub(crate) fn pack(outline: &[Row], draft: &Draft<'_>, budget: Budget) -> Result<Map> {
    let candidates = Candidate::all(outline, draft, budget.max_tokens / LEAST_ACTION_TOKENS);
    let mut packer = Packer { candidates: &candidates, draft, budget, priced: Vec::new() };
    packer.whole().map_or_else(|| packer.partial(), Ok)
}

#[derive(PartialEq, Eq)]
enum Fit {
    Good,
    OverBudget,
    /// Within the budget, but one tool is too large for hosts.
    CrowdedTool,
}

struct Packer<'a> {
    /// The most wanted first.
    candidates: &'a [Candidate<'a>],
    draft: &'a Draft<'a>,
    budget: Budget,
    /// As the price settles, most tools come out as they did before.
    priced: Vec<(Tool, Price)>,
}

impl Packer<'_> {
    /// Every action resident, with as many arguments as the listing finds room for.
    fn whole(&mut self) -> Option<Map> {
        let all: Vec<&Candidate<'_>> = self.candidates.iter().collect();
        let builtins = self.draft.price_builtins(&Map::default(), &[], &[]).0;
        let slots = self.budget.max_tools.checked_sub(builtins)?;
        // Every tool repeats some arguments, so few are better than all that would be allowed.
        let few = all.len().div_ceil(5).max(all.len().div_ceil(3).min(6)).max(3).min(slots);
        let whole = |slots| Selection::whole(&all, slots);
        let mut wholes = [few, slots].into_iter().filter_map(whole);
        wholes.find(|it| self.fit(it, &[]) == Fit::Good).map(|selection| self.map(&selection))
    }

    fn partial(&mut self) -> Result<Map> {
        let accesses = self.candidates.iter().map(|it| it.effect.access()).unique().collect_vec();
        let mut best = Selection::default();
        let on_demand = best.on_demand(self.candidates);
        let (tools, tokens) = self.draft.price_builtins(&Map::default(), &on_demand, &accesses);
        let Budget { max_tools, max_tokens } = self.budget;
        let spare = max_tools.checked_sub(tools).zip(max_tokens.checked_sub(tokens));
        let (slots, room) = spare.ok_or_else(|| self.too_small(tools, tokens))?;
        let (mut too_low, mut enough) = PRICES;
        let (mut reserved, mut bisections) = (RESERVED_BYTES, 0);
        while bisections < BISECTIONS {
            let middle = f64::midpoint(too_low, enough);
            let selection = Selection::at(middle.exp2(), self.candidates, slots, reserved);
            let is_hopeless = selection.bytes() > room.saturating_mul(MAX_BYTES_PER_TOKEN);
            match if is_hopeless { Fit::OverBudget } else { self.fit(&selection, &accesses) } {
                Fit::Good => (best, enough) = (selection, middle),
                // Sizes are estimates. A higher price would starve the tools that have room.
                Fit::CrowdedTool if reserved < MOST_RESERVED_BYTES => {
                    reserved += RESERVED_BYTES / 2;
                    continue;
                }
                _ => too_low = middle,
            }
            bisections += 1;
        }
        Ok(self.map(&best))
    }

    fn map(&self, selection: &Selection<'_>) -> Map {
        let rest = selection.on_demand(self.candidates).into_iter();
        let mut on_demand = rest.map(|(it, named)| Action { named, ..it.clone() }).collect_vec();
        on_demand.sort_by_cached_key(|action| {
            (action.area.clone(), action.placements.first().map(|first| first.endpoint.clone()))
        });
        let tools = tools::write(selection, !on_demand.is_empty());
        Map { tools, on_demand, budget: self.budget, ..Map::default() }
    }

    fn fit(&mut self, selection: &Selection<'_>, accesses: &[Access]) -> Fit {
        let on_demand = selection.on_demand(self.candidates);
        let map = Map { tools: tools::write(selection, !on_demand.is_empty()), ..Map::default() };
        let price = |tool: &Tool| {
            let known = self.priced.iter().find(|(priced, _)| priced == tool);
            known.map_or_else(|| self.draft.price(tool), |(_, price)| *price)
        };
        let ((tools, tokens), prices) = rayon::join(
            || self.draft.price_builtins(&map, &on_demand, accesses),
            || map.tools.par_iter().map(price).collect::<Vec<_>>(),
        );
        self.priced.extend(map.tools.into_iter().zip(prices.iter().copied()));
        let tokens = tokens + prices.iter().map(|it| it.tokens).sum::<usize>();
        if tools + prices.len() > self.budget.max_tools || tokens > self.budget.max_tokens {
            Fit::OverBudget
        } else if prices.iter().all(|price| price.fits) {
            Fit::Good
        } else {
            Fit::CrowdedTool
        }
    }

    fn too_small(&self, tools: usize, tokens: usize) -> Diagnostic {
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
