//! Which tools there are: one for each of the most wanted areas, and one for all the rest.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use toolfold_runtime::surface::Access;

use super::candidate::Candidate;

/// Fewer actions than these are not worth the tokens of a tool.
const LEAST_ACTIONS: usize = 3;

/// A tool, by its access and its area. Without an area, it takes what no other tool is about.
pub(super) type ToolKey<'a> = (Access, Option<&'a str>);

pub(super) struct Layout<'a>(Vec<ToolKey<'a>>);

impl<'a> Layout<'a> {
    /// At most `slots` tools for `actions`, which are the most wanted first.
    pub fn of(actions: &[&'a Candidate<'a>], slots: usize) -> Self {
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
        Self(tools_for(&own).into_iter().take(slots).collect())
    }

    /// The tool that would hold `action`, if any has its access and it could be resident.
    pub fn tool_for(&self, action: &'a Candidate<'a>) -> Option<ToolKey<'a>> {
        let keys = [Some(&*action.lead.area), None].map(|area| (action.effect.access(), area));
        keys.into_iter().find(|key| self.0.contains(key) && action.arguments.is_some())
    }
}
