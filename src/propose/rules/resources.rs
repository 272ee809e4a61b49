//! The resources of an API: which nouns are things, and where each is at home.

use std::collections::HashMap;

use itertools::Itertools;

use super::route::Route;
use super::vocabulary::{last_word, many};
use crate::text::tokens::is_word;

/// The nouns that lead to a resource, each singular: `[repo, issue, comment]`.
pub(super) type Trail = Vec<String>;

/// The fewest operations of a resource that may have tools apart from its parent's.
const MAJOR_RESOURCE: usize = 10;

#[derive(Default)]
struct Node {
    /// Operations at or below it, in the edition that has most.
    size: usize,
    /// Whether single ones can be addressed.
    has_items: bool,
    /// Whether some path has it in the plural.
    is_plural: bool,
    is_foreign: bool,
    /// Commands that act on it, by which RPC APIs show a resource.
    commands: usize,
}

pub(super) struct Resources {
    nodes: HashMap<Trail, Node>,
    /// The one place that a noun mostly lives, if it has one.
    pub homes: HashMap<String, Trail>,
}

impl Resources {
    pub fn of(routes: &[Route]) -> Self {
        let counted = Self { nodes: count(routes), homes: HashMap::new() };
        let things = counted.nodes.iter().filter(|(trail, _)| counted.is_thing(trail));
        let places = things.filter_map(|(trail, node)| Some((trail.last()?, (node.size, trail))));
        let dominant = places.into_group_map().into_iter().filter_map(|(noun, mut places)| {
            places.sort_unstable();
            let (size, trail) = places.pop()?;
            let rival = places.pop().map_or(0, |(size, _)| size);
            (size >= 2 * rival).then(|| (noun.clone(), trail.clone()))
        });
        Self { homes: dominant.collect(), ..counted }
    }

    pub fn size(&self, trail: &[String]) -> usize {
        self.nodes.get(trail).map_or(0, |node| node.size)
    }

    /// Whether `trail` leads to things, and is not a heading or a property.
    pub fn is_thing(&self, trail: &[String]) -> bool {
        self.nodes.get(trail).is_some_and(|node| node.has_items || node.commands >= 3)
    }

    pub fn is_major(&self, trail: &[String]) -> bool {
        let node = self.nodes.get(trail);
        self.is_thing(trail) && node.is_some_and(|it| it.is_plural && it.size >= MAJOR_RESOURCE)
    }

    /// Whether there are many of them, and English has a plural to say so.
    pub fn is_counted(&self, trail: &[String]) -> bool {
        let Some(node) = self.nodes.get(trail) else { return false };
        let has_plural = || trail.last().is_some_and(|noun| is_word(last_word(&many(noun))));
        !node.is_foreign && (node.is_plural || node.has_items && has_plural())
    }

    /// The start of `trail` that a tool could be about: its root, or the first thing below that.
    pub fn family<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let mut starts = (2..=trail.len().min(3)).filter_map(|length| trail.get(..length));
        (starts.find(|start| self.is_thing(start))).unwrap_or(root(trail))
    }

    /// `trail` without the parents that go without saying: `[issue, comment]`, but `[repo, hook]`.
    pub fn essential<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let family = self.family(trail);
        let is_home =
            family.last().and_then(|it| self.homes.get(it)).is_some_and(|it| it == family);
        let is_nested = family.len() > 1 && self.is_thing(root(trail));
        let is_known = self.size(family) >= MAJOR_RESOURCE;
        trail.get(usize::from(is_home && is_nested && is_known)..).unwrap_or(trail)
    }
}

pub(super) fn root(trail: &[String]) -> &[String] {
    trail.get(..1).unwrap_or_default()
}

fn count(routes: &[Route]) -> HashMap<Trail, Node> {
    let mut nodes: HashMap<Trail, Node> = HashMap::new();
    let mut sizes: HashMap<(Trail, &[String]), usize> = HashMap::new();
    for route in routes {
        let mut trail = Trail::new();
        for step in &route.steps {
            trail.push(step.noun.clone());
            let command = route.command.first().filter(|_| trail.len() == route.steps.len());
            let size = sizes.entry((trail.clone(), &route.edition)).or_default();
            *size += 1;
            let node = nodes.entry(trail.clone()).or_default();
            node.size = node.size.max(*size);
            node.is_foreign |= step.is_foreign;
            node.has_items |= step.is_identified;
            let counts = |it: &String| it == "list" || it == "delete" && route.method.is_some();
            node.is_plural |= step.is_plural() || command.is_some_and(counts);
            node.commands += usize::from(command.is_some());
        }
    }
    nodes
}
