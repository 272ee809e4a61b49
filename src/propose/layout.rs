//! Shares actions out among a given number of tools.

use indexmap::IndexMap;
use toolfold_runtime::surface::Access;

use super::merge::Action;
use super::outline::{SEARCH, Survey};
use super::resources::root;
use crate::infer::snake;

/// A tool about more things than these has no name that says so.
const MAX_SUBJECTS: usize = 3;
/// The fewest operations of a resource that gets tools apart from its parent's.
const MAJOR_RESOURCE: usize = 10;

/// The actions of one access on one family of resources.
pub(super) struct Group<'s> {
    pub access: Access,
    pub family: &'s [String],
    /// The most important first.
    pub actions: Vec<&'s Action<'s>>,
}

/// The groups that share a tool.
pub(super) struct Shelf<'s> {
    pub access: Access,
    pub groups: Vec<Group<'s>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    /// Every action gets a tool, however unrelated its company.
    Crowd,
    /// What no tool is about stays out.
    Omit,
}

/// Lays `actions` out in at most `count` tools.
pub(super) fn arrange<'s>(
    survey: &Survey<'_>,
    actions: &[&'s Action<'s>],
    count: usize,
    leftovers: Leftovers,
) -> Vec<Shelf<'s>> {
    let mut groups = groups(survey, actions);
    groups.sort_by(|a, b| b.value().total_cmp(&a.value()));
    let seeds = seeds(&groups, count, leftovers);
    let mut shelves = Vec::new();
    let mut rest = Vec::new();
    for (index, group) in groups.into_iter().enumerate() {
        if seeds.contains(&index) {
            shelves.push(Shelf {
                access: group.access,
                groups: vec![group],
            });
        } else {
            rest.push(group);
        }
    }
    // Parents go first, so that their children can follow them.
    rest.sort_by_key(|group| group.family.len());
    for group in rest {
        let hosts = shelves
            .iter_mut()
            .filter(|shelf| shelf.access == group.access);
        let offers = hosts.filter_map(|shelf| Some((shelf.welcome(&group, leftovers)?, shelf)));
        if let Some((_, shelf)) = offers.max_by(|a, b| a.0.total_cmp(&b.0)) {
            shelf.groups.push(group);
        }
    }
    shelves
}

fn groups<'s>(survey: &Survey<'_>, actions: &[&'s Action<'s>]) -> Vec<Group<'s>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for action in actions {
        let trail = &action.deed.trail;
        let family = survey.resources.family(trail);
        let stands_alone = survey.resources.size(family) >= MAJOR_RESOURCE;
        let family = if stands_alone { family } else { root(trail) };
        groups
            .entry((action.effect().access(), family))
            .or_default()
            .push(*action);
    }
    let groups = groups.into_iter().map(|((access, family), actions)| Group {
        access,
        family,
        actions,
    });
    groups.collect()
}

/// The groups that found a tool each, by their index.
fn seeds(groups: &[Group<'_>], count: usize, leftovers: Leftovers) -> Vec<usize> {
    let needed: &[Access] = match leftovers {
        Leftovers::Crowd => &Access::ALL,
        Leftovers::Omit => &[Access::Read, Access::Write],
    };
    let first_of = |access: &Access| groups.iter().position(|group| group.access == *access);
    let mut seeds: Vec<usize> = needed.iter().filter_map(first_of).take(count).collect();
    for (index, group) in groups.iter().enumerate() {
        if seeds.len() < count && !seeds.contains(&index) && group.operations() > 1 {
            seeds.push(index);
        }
    }
    seeds
}

impl Group<'_> {
    fn operations(&self) -> usize {
        self.actions.iter().map(|action| action.members.len()).sum()
    }

    /// Each further action adds less, so that breadth counts for more than bulk.
    fn value(&self) -> f64 {
        let members = self.actions.iter().flat_map(|action| {
            let cases = if action.by.is_some() {
                action.members.len()
            } else {
                1
            };
            std::iter::repeat_n(action.lead.importance, cases)
        });
        members
            .zip(0..)
            .map(|(importance, rank)| importance * 0.8_f64.powi(rank))
            .sum()
    }

    pub fn tag(&self) -> Option<&str> {
        self.actions
            .first()?
            .lead
            .operation
            .tags
            .first()
            .map(String::as_str)
    }

    /// Whether its operations take or return something that `other` is about.
    pub fn refers_to(&self, other: &Self) -> bool {
        let Some(noun) = other.family.last() else {
            return false;
        };
        self.actions.iter().take(4).any(|action| {
            let operation = action.lead.operation;
            let inputs = operation.inputs.iter().map(|input| &input.wire.name);
            inputs
                .chain(&operation.response.fields)
                .take(60)
                .any(|name| snake(name).contains(noun.as_str()))
        })
    }
}

impl<'s> Shelf<'s> {
    /// The groups that the tool is about: those whose parent it does not hold.
    pub fn subjects(&self) -> Vec<&Group<'s>> {
        let is_child = |group: &Group<'_>| group.family.len() > 1 && self.holds(root(group.family));
        self.groups
            .iter()
            .filter(|group| !is_child(group))
            .collect()
    }

    pub fn actions(&self) -> impl Iterator<Item = &'s Action<'s>> {
        self.groups
            .iter()
            .flat_map(|group| group.actions.iter().copied())
    }

    /// Drops all but the `count` most important actions.
    pub fn keep_best(&mut self, count: usize) {
        let mut best: Vec<_> = self.actions().collect();
        best.sort_by(|a, b| b.lead.importance.total_cmp(&a.lead.importance));
        best.truncate(count);
        self.retain(|action| best.iter().any(|kept| std::ptr::eq(*kept, action)));
    }

    pub fn retain(&mut self, keep: impl Fn(&Action<'s>) -> bool) {
        for group in &mut self.groups {
            group.actions.retain(|action| keep(action));
        }
        self.groups.retain(|group| !group.actions.is_empty());
    }

    fn holds(&self, family: &[String]) -> bool {
        self.groups.iter().any(|group| group.family == family)
    }

    /// How well `group` would fit here, if at all.
    fn welcome(&self, group: &Group<'_>, leftovers: Leftovers) -> Option<f64> {
        if self.holds(root(group.family)) {
            return Some(10.0);
        }
        let subjects = self.subjects();
        let is_full = subjects.len() >= MAX_SUBJECTS;
        let is_apart = self
            .groups
            .iter()
            .any(|host| host.family.len() > 1 || host.family == [SEARCH]);
        let shares_tag =
            group.tag().is_some() && subjects.iter().any(|host| host.tag() == group.tag());
        if leftovers == Leftovers::Omit && (is_full || is_apart && !shares_tag) {
            return None;
        }
        let refers = subjects
            .iter()
            .take(MAX_SUBJECTS)
            .any(|host| group.refers_to(host));
        let is_referred = subjects
            .iter()
            .take(MAX_SUBJECTS)
            .any(|host| host.refers_to(group));
        let signs = [
            (shares_tag, 4.0),
            (refers, 0.6),
            (is_referred, 0.6),
            (is_full, -1.0),
            (is_apart, -2.0),
        ];
        let kinship: f64 = signs
            .into_iter()
            .filter_map(|(holds, weight)| holds.then_some(weight))
            .sum();
        Some(kinship - 0.08 * self.actions().count() as f64)
    }
}
