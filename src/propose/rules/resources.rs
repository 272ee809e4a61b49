//! The resources of an API: which nouns are things, and where each is at home.

use std::collections::HashMap;

use itertools::Itertools;

use super::route::Route;
use super::vocabulary::{many, split};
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
    homes: HashMap<String, Trail>,
}

impl Resources {
    pub fn of(routes: &[Route]) -> Self {
        let nodes = count(routes);
        Self { homes: find_homes(&nodes), nodes }
    }

    pub fn size(&self, trail: &[String]) -> usize {
        self.nodes.get(trail).map_or(0, |node| node.size)
    }

    /// Whether `trail` leads to things, and is not a heading or a property.
    pub fn is_thing(&self, trail: &[String]) -> bool {
        self.nodes.get(trail).is_some_and(Node::is_thing)
    }

    pub fn is_major(&self, trail: &[String]) -> bool {
        let node = self.nodes.get(trail);
        node.is_some_and(|it| it.is_thing() && it.is_plural && it.size >= MAJOR_RESOURCE)
    }

    /// Whether there are many of them, and English has a plural to say so.
    pub fn is_counted(&self, trail: &[String]) -> bool {
        let has_plural =
            || trail.last().and_then(|it| split(&many(it)).pop()).is_some_and(|it| is_word(&it));
        self.nodes
            .get(trail)
            .is_some_and(|it| !it.is_foreign && (it.is_plural || it.has_items && has_plural()))
    }

    pub fn home(&self, noun: &str) -> Option<&Trail> {
        self.homes.get(noun)
    }

    /// The noun that `word` is when run together: `pull_request` for `pullrequest`.
    pub fn spelled_apart(&self, word: &str) -> Option<&String> {
        self.homes.keys().filter(|noun| noun.replace('_', "") == word).min()
    }

    /// The start of `trail` that a tool could be about: its root, or the first thing below that.
    pub fn family<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let mut starts = (2..=trail.len().min(3)).filter_map(|length| trail.get(..length));
        (starts.find(|start| self.is_thing(start))).unwrap_or(root(trail))
    }

    /// The family of `trail` if that is large enough for tools of its own, or else its root.
    pub fn major<'t>(&self, trail: &'t [String]) -> &'t [String] {
        Some(self.family(trail)).filter(|family| self.is_major(family)).unwrap_or(root(trail))
    }

    /// `trail` without the parents that go without saying: `[issue, comment]`, but `[repo, hook]`.
    pub fn essential<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let family = self.family(trail);
        let is_home =
            family.last().and_then(|noun| self.home(noun)).is_some_and(|home| home == family);
        let is_nested = family.len() > 1 && self.is_thing(root(trail));
        let is_known = self.size(family) >= MAJOR_RESOURCE;
        trail.get(usize::from(is_home && is_nested && is_known)..).unwrap_or(trail)
    }
}

impl Node {
    fn is_thing(&self) -> bool {
        self.has_items || self.commands >= 3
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
            let counts =
                |verb: &String| verb == "list" || verb == "delete" && route.method.is_some();
            node.is_plural |= step.is_plural() || command.is_some_and(counts);
            node.commands += usize::from(command.is_some());
        }
    }
    nodes
}

fn find_homes(nodes: &HashMap<Trail, Node>) -> HashMap<String, Trail> {
    let things = nodes.iter().filter(|(_, node)| node.is_thing());
    let places = things.filter_map(|(trail, node)| Some((trail.last()?, (node.size, trail))));
    let dominant = places.into_group_map().into_iter().filter_map(|(noun, mut places)| {
        places.sort_unstable();
        let (size, trail) = places.pop()?;
        let rival = places.pop().map_or(0, |(size, _)| size);
        (size >= 2 * rival).then(|| (noun.clone(), trail.clone()))
    });
    dominant.collect()
}
