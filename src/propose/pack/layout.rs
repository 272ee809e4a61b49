//! Which tools there are: one for each of the most wanted areas, and one for all the rest.

use indexmap::IndexMap;
use toolfold_runtime::surface::Access;

use super::candidate::Candidate;

/// Fewer actions than these are not worth the tokens of a tool.
const LEAST_ACTIONS: usize = 3;

/// A tool, by its access and its area. Without an area, it takes what no other tool is about.
pub(super) type ToolKey<'a> = (Access, Option<&'a str>);

#[derive(Default)]
pub(super) struct Layout<'a>(Vec<ToolKey<'a>>);

/// The actions of one area and access.
#[derive(Default)]
struct Group {
    actions: usize,
    worth: f64,
}

impl<'a> Layout<'a> {
    /// At most `slots` tools for `actions`, which are the most wanted first.
    pub fn of(actions: &[&'a Candidate<'a>], slots: usize) -> Self {
        let mut groups: IndexMap<(Access, &str), Group> = IndexMap::new();
        for action in actions {
            let group = groups.entry((action.access(), &action.lead.area)).or_default();
            group.actions += 1;
            group.worth += action.worth;
        }
        // A tool serves best where it takes many actions off the general one.
        let gain = |group: &Group| group.worth * group.actions as f64;
        groups.sort_by(|_, a, _, b| gain(b).total_cmp(&gain(a)));
        let tools_for = |own: &[(Access, &'a str)]| {
            let is_general = |access: &Access| {
                groups.keys().any(|group| group.0 == *access && !own.contains(group))
            };
            let general = Access::ALL.into_iter().filter(is_general).map(|access| (access, None));
            own.iter().map(|(access, area)| (*access, Some(*area))).chain(general).collect()
        };
        let mut own = Vec::new();
        for (&(access, area), group) in &groups {
            let has_counterpart = own.iter().any(|(_, other)| *other == area);
            let least = LEAST_ACTIONS - usize::from(has_counterpart && access != Access::Delete);
            own.push((access, area));
            let tools: Vec<_> = tools_for(&own);
            if group.actions < least || tools.len() > slots {
                own.pop();
            }
        }
        let mut tools: Vec<_> = tools_for(&own);
        tools.truncate(slots);
        Self(tools)
    }

    /// The tool that would hold `action`, if any has its access.
    pub fn tool_for(&self, action: &'a Candidate<'a>) -> Option<ToolKey<'a>> {
        let keys = [Some(action.lead.area.as_str()), None].map(|area| (action.access(), area));
        keys.into_iter().find(|key| self.0.contains(key))
    }
}
