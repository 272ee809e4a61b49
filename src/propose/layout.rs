//! Shares actions out among a given number of tools.
//!
//! Families that belong together make a topic, and each topic has a shelf for each access. The
//! most valuable shelves become tools, and the others join their nearest kin.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolfold_runtime::surface::Access;

use super::affinity::Affinity;
use super::merge::Action;
use super::outline::Survey;
use super::resources::root;
use super::shelf::{Group, Shelf};

/// The affinity at which two families share tools though each could have its own.
const CLOSE: f64 = 0.45;
/// The affinity below which a family is better found on demand than in a stranger's tool.
const RELATED: f64 = 0.12;
/// A tool with more actions than these has no room for another subject.
const BUSY: usize = 14;

/// What becomes of a shelf that no tool is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    /// It joins the nearest, however unrelated.
    Crowd,
    Omit,
}

pub(super) struct Layout<'s> {
    pub survey: &'s Survey<'s>,
    pub affinity: Affinity<'s>,
}

/// The actions on each of some families.
type Topic<'s> = Vec<Group<'s>>;

impl<'s> Layout<'s> {
    pub fn new(survey: &'s Survey<'s>) -> Self {
        Self { survey, affinity: Affinity::of(survey) }
    }

    /// Lays `actions` out in at most `count` tools.
    pub fn arrange(
        &self,
        actions: &[&'s Action<'s>],
        count: usize,
        leftovers: Leftovers,
    ) -> Vec<Shelf<'s>> {
        let shelves = shelves(&self.topics(actions, count, leftovers), leftovers);
        let founders = founders(&shelves, count, leftovers);
        let (tools, rest): (Vec<_>, Vec<_>) =
            shelves.into_iter().enumerate().partition(|(index, _)| founders.contains(index));
        let mut tools: Vec<Shelf<'s>> = tools.into_iter().map(|(_, shelf)| shelf).collect();
        let mut rest: Vec<_> = rest
            .into_iter()
            .flat_map(|(_, shelf)| shelf.groups.into_iter().map(move |group| (shelf.access, group)))
            .collect();
        if leftovers == Leftovers::Omit {
            // Seats are few, and a group does not earn one by the company that it came in.
            rest.sort_by(|(_, a), (_, b)| b.value().total_cmp(&a.value()));
        }
        // Children follow their parents, and writes keep the company that their reads do. Where
        // all must fit, lone actions choose first, as they have the one right place.
        rest.sort_by_key(|(access, group)| {
            (*access, group.family.len(), leftovers == Leftovers::Crowd && group.actions.len() > 1)
        });
        for (access, group) in rest {
            let read_with =
                tools.iter().find(|tool| tool.access == Access::Read && tool.holds(group.family));
            let hosts = tools.iter().enumerate().rev().filter(|(_, tool)| tool.access == access);
            let offers = hosts.filter_map(|(index, tool)| {
                Some((index, self.welcome(tool, &group, read_with, leftovers)?))
            });
            let best = offers.max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some(tool) = best.and_then(|(index, _)| tools.get_mut(index)) {
                tool.groups.push(group);
            }
        }
        tools
    }

    fn topics(
        &self,
        actions: &[&'s Action<'s>],
        count: usize,
        leftovers: Leftovers,
    ) -> Vec<Topic<'s>> {
        let mut families: IndexMap<_, Vec<_>> = IndexMap::new();
        for action in actions {
            families
                .entry(self.survey.resources.major(&action.deed.trail))
                .or_default()
                .push(*action);
        }
        let mut groups: Vec<_> =
            families.into_iter().map(|(family, actions)| Group { family, actions }).collect();
        groups.sort_by(|a, b| b.value().total_cmp(&a.value()));
        let is_cramped = groups.iter().map(Group::accesses).sum::<usize>() > count;
        let may_pair = |one: &Group<'s>, other: &Group<'s>| {
            // Where all fits, only the API's own tags are reason enough to share a tool unforced.
            let is_warranted = leftovers == Leftovers::Omit && other.actions.len() > 1
                || self.affinity.share_a_tag(one.family, other.family);
            is_cramped && is_warranted && !self.is_specialised(one) && !self.is_specialised(other)
        };
        let mut topics: Vec<Topic<'s>> = Vec::new();
        for group in groups {
            let hosts = topics
                .iter_mut()
                .take(count)
                .rev()
                .filter(|topic| topic.iter().all(|host| may_pair(host, &group)));
            let offers = hosts.filter_map(|topic| Some((self.closeness(topic, &group)?, topic)));
            match offers.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, topic)) => topic.push(group),
                None => topics.push(vec![group]),
            }
        }
        topics
    }

    /// How close `group` is to `topic`, if close enough to join it unforced.
    fn closeness(&self, topic: &Topic<'s>, group: &Group<'s>) -> Option<f64> {
        let all = || topic.iter().chain([group]);
        let has_room = all().map(|group| group.actions.len()).sum::<usize>() <= 3 * BUSY / 2;
        let closeness = self.mean_affinity(topic.iter(), group);
        (has_room && can_name(all()) && closeness >= CLOSE).then_some(closeness)
    }

    /// How well `group` would fit in `tool`, if at all. `read_with` is the tool that reads its family.
    fn welcome(
        &self,
        tool: &Shelf<'s>,
        group: &Group<'s>,
        read_with: Option<&Shelf<'s>>,
        leftovers: Leftovers,
    ) -> Option<f64> {
        if tool.holds_parent_of(group) {
            return Some(f64::MAX);
        }
        let subjects = tool.subjects();
        let hosts = || subjects.iter().copied();
        let affinity = self.mean_affinity(hosts().take(3), group);
        let keeps_company =
            read_with.is_some_and(|reads| hosts().any(|host| reads.holds(host.family)));
        let can_be_named = can_name(hosts().chain([group]));
        let is_specialised = hosts().chain([group]).any(|host| self.is_specialised(host));
        let size = tool.actions().count();
        let is_kin = match (is_specialised, group.actions.len(), read_with) {
            (true, ..) => {
                affinity >= CLOSE && hosts().all(|host| root(host.family) == root(group.family))
            }
            _ if keeps_company || group.is_search() => true,
            (_, 1, _) => false,
            (.., Some(_)) => affinity >= 2.0 * RELATED,
            (.., None) => affinity >= RELATED,
        };
        if leftovers == Leftovers::Omit && !(is_kin && can_be_named && size <= BUSY) {
            return None;
        }
        let tagged_alike = |other: &Group<'_>| {
            hosts().all(|host| self.affinity.share_a_tag(host.family, other.family))
        };
        let spoils_tag =
            subjects.len() > 1 && hosts().take(1).all(tagged_alike) && !tagged_alike(group);
        let signs = [
            (keeps_company, 0.5),
            (!can_be_named, -0.6),
            (is_specialised, -0.3),
            (spoils_tag, -0.3),
        ];
        let bonus: f64 =
            signs.into_iter().filter_map(|(holds, weight)| holds.then_some(weight)).sum();
        Some(affinity + bonus - 0.005 * size as f64)
    }

    /// Whether it is a child resource, one with children, or a whole search service: all that one tool can be about.
    fn is_specialised(&self, group: &Group<'s>) -> bool {
        let resources = &self.survey.resources;
        group.family.len() > 1
            || resources.has_major_child(group.family)
            || group.is_search() && resources.size(group.family) > 2
    }

    fn mean_affinity<'g>(
        &self,
        hosts: impl Iterator<Item = &'g Group<'s>>,
        group: &Group<'s>,
    ) -> f64
    where
        's: 'g,
    {
        let each: Vec<f64> =
            hosts.map(|host| self.affinity.between(host.family, group.family)).collect();
        each.iter().sum::<f64>() / each.len().max(1) as f64
    }
}

/// Each topic parted by access, the shelves most worth a tool first.
fn shelves<'s>(topics: &[Topic<'s>], leftovers: Leftovers) -> Vec<Shelf<'s>> {
    let parted = topics
        .iter()
        .enumerate()
        .flat_map(|(index, topic)| Access::ALL.map(|access| (index, Shelf::of(topic, access))));
    let mut shelves: Vec<_> = parted.filter(|(_, shelf)| !shelf.groups.is_empty()).collect();
    let mut best: HashMap<usize, f64> = HashMap::new();
    for (topic, shelf) in &shelves {
        let value = best.entry(*topic).or_default();
        *value = value.max(shelf.value());
    }
    // Leaning on the topic's best shelf gives a leading resource both its tools.
    let worth = |(topic, shelf): &(usize, Shelf<'_>)| {
        shelf.value() + best.get(topic).map_or(0.0, |best| best.min(1.6 * shelf.value()))
    };
    shelves.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    if leftovers == Leftovers::Crowd {
        // Where all must fit, the largest shelves would be the worst guests.
        shelves.sort_by_key(|(_, shelf)| std::cmp::Reverse(shelf.operations()));
    }
    shelves.into_iter().map(|(_, shelf)| shelf).collect()
}

/// The shelves that become tools, by their index.
fn founders(shelves: &[Shelf<'_>], count: usize, leftovers: Leftovers) -> Vec<usize> {
    let needed: &[Access] = match leftovers {
        Leftovers::Crowd => &Access::ALL,
        Leftovers::Omit => &[Access::Read, Access::Write],
    };
    let first_of = |access: &Access| shelves.iter().position(|shelf| shelf.access == *access);
    let mut founders: Vec<usize> = needed.iter().filter_map(first_of).take(count).collect();
    // Deletes are few and rare, so they are the last to get a tool for each topic.
    let (deletes, others): (Vec<_>, Vec<_>) =
        shelves.iter().enumerate().partition(|(_, shelf)| shelf.access == Access::Delete);
    for (index, shelf) in others.into_iter().chain(deletes) {
        let least = if shelf.access == Access::Delete { 3 } else { 2 };
        if founders.len() < count && !founders.contains(&index) && shelf.operations() >= least {
            founders.push(index);
        }
    }
    founders
}

/// Whether one name can list the nouns of `groups`: any two short ones, or three of a word each.
fn can_name<'g, 's: 'g>(groups: impl Iterator<Item = &'g Group<'s>>) -> bool {
    const MAX_BYTES: usize = 28;
    let nouns: Vec<&String> = groups.take(4).filter_map(|group| group.family.last()).collect();
    let is_short = nouns.iter().map(|noun| noun.len()).sum::<usize>() <= MAX_BYTES;
    is_short
        && (nouns.len() <= 2 || nouns.len() == 3 && nouns.iter().all(|noun| !noun.contains('_')))
}
