//! The resources of an API: which nouns are things, and where each is at home.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::route::{Route, Step};
use super::vocabulary::{ABBREVIATIONS, many};

/// The nouns that lead to a resource, each singular: `[repo, issue, comment]`.
pub(super) type Trail = Vec<String>;

/// The fewest kinds of thing that a mere scope holds.
const SCOPE_CHILDREN: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Operations at or below it.
    size: usize,
    /// Whether single ones can be addressed.
    has_items: bool,
    /// Commands that act on it, by which RPC APIs show a resource.
    commands: usize,
}

pub(super) struct Resources {
    nodes: HashMap<Trail, Node>,
    /// The one place that a noun mostly lives, if it has one.
    homes: HashMap<String, Trail>,
}

impl Resources {
    /// Evens out the nouns of `routes`, and indexes them.
    pub fn of(routes: &mut [Route]) -> Self {
        abbreviate(routes);
        split_compounds(routes);
        while drop_scope(routes) {}
        let mut nodes: HashMap<Trail, Node> = HashMap::new();
        for route in routes.iter() {
            let mut trail = Trail::new();
            for step in &route.steps {
                trail.push(step.noun.clone());
                let node = nodes.entry(trail.clone()).or_default();
                node.size += 1;
                node.has_items |= step.is_identified;
                node.commands +=
                    usize::from(trail.len() == route.steps.len() && !route.command.is_empty());
            }
        }
        let homes = find_homes(&nodes);
        Self { nodes, homes }
    }

    pub fn size(&self, trail: &[String]) -> usize {
        self.nodes.get(trail).map_or(0, |node| node.size)
    }

    /// Whether `trail` leads to things, and is not a heading or a property.
    pub fn is_thing(&self, trail: &[String]) -> bool {
        self.nodes.get(trail).is_some_and(|node| node.is_thing())
    }

    pub fn home(&self, noun: &str) -> Option<&Trail> {
        self.homes.get(noun)
    }

    /// The start of `trail` that a tool could be about: its root, or the first thing below that.
    pub fn family<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let mut starts = (2..=trail.len().min(3)).filter_map(|length| trail.get(..length));
        (starts.find(|start| self.is_thing(start))).unwrap_or(root(trail))
    }

    /// `trail` without the parents that go without saying: `[issue, comment]`, but `[repo, hook]`.
    pub fn essential<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let family = self.family(trail);
        let is_home = family
            .last()
            .and_then(|noun| self.home(noun))
            .is_some_and(|home| home == family);
        let is_under_thing = self.is_thing(root(trail));
        let is_known = self.size(family) >= 4;
        trail
            .get(usize::from(family.len() > 1 && is_home && is_under_thing && is_known)..)
            .unwrap_or(trail)
    }
}

impl Node {
    fn is_thing(self) -> bool {
        self.has_items || self.commands >= 3
    }
}

pub(super) fn root(trail: &[String]) -> &[String] {
    trail.get(..1).unwrap_or_default()
}

fn find_homes(nodes: &HashMap<Trail, Node>) -> HashMap<String, Trail> {
    let mut places: HashMap<&String, Vec<(usize, &Trail)>> = HashMap::new();
    for (trail, node) in nodes.iter().filter(|(_, node)| node.is_thing()) {
        if let Some(noun) = trail.last() {
            places.entry(noun).or_default().push((node.size, trail));
        }
    }
    let dominant = places.into_iter().filter_map(|(noun, mut places)| {
        places.sort_unstable();
        let (size, trail) = places.pop()?;
        let rival = places.pop().map_or(0, |(size, _)| size);
        (size >= 2 * rival).then(|| (noun.clone(), trail.clone()))
    });
    dominant.collect()
}

/// Makes `repositories` and `repos` one noun, where paths use both.
fn abbreviate(routes: &mut [Route]) {
    for (short, long) in ABBREVIATIONS {
        let opens = |route: &Route| route.steps.first().is_some_and(|step| step.noun == short);
        if !routes.iter().any(opens) {
            continue;
        }
        let steps = routes
            .iter_mut()
            .flat_map(|route| route.steps.iter_mut().take(2));
        for step in steps.filter(|step| step.noun == long) {
            step.spelling = if step.is_plural() {
                many(short)
            } else {
                short.to_owned()
            };
            short.clone_into(&mut step.noun);
        }
    }
}

/// Files `GetQueueAttributes` under `queue`, where commands are all that paths hold.
fn split_compounds(routes: &mut [Route]) {
    let is_flat = |route: &Route| route.steps.len() == 1 && !route.command.is_empty();
    let flat = routes.iter().filter(|route| is_flat(route));
    let known: BTreeSet<String> = flat.flat_map(Route::nouns).collect();
    for route in routes.iter_mut().filter(|route| is_flat(route)) {
        let spelling = route.steps.first().map_or("", |step| &step.spelling);
        let parts = spelling.match_indices('_').find_map(|(at, _)| {
            let (parent, child) = (spelling.get(..at)?, spelling.get(at + 1..)?);
            known
                .contains(parent)
                .then(|| [parent, child].map(|noun| Step::new(noun.to_owned())))
        });
        if let Some(parts) = parts {
            route.steps = parts.into();
        }
    }
}

/// Drops a root that only says whose things they are, as an account or a namespace does.
fn drop_scope(routes: &mut [Route]) -> bool {
    let mut children: BTreeMap<&str, (usize, BTreeSet<&str>)> = BTreeMap::new();
    let mut roots = BTreeSet::new();
    for route in routes.iter() {
        roots.extend(route.steps.first().map(|step| step.noun.as_str()));
        if let [root, child, ..] = route.steps.as_slice() {
            let (count, kinds) = children.entry(&root.noun).or_default();
            *count += 1;
            if child.is_identified || !root.is_identified {
                kinds.insert(&child.noun);
            }
        }
    }
    let scope = children.iter().find(|(noun, (count, kinds))| {
        let is_identified = || {
            routes.iter().any(|route| {
                route
                    .steps
                    .first()
                    .is_some_and(|step| step.noun == **noun && step.is_identified)
            })
        };
        let is_everything = *count == routes.len() && *count > 1 && !is_identified();
        let is_most = *count * 10 >= routes.len() * 7;
        let is_optional =
            kinds.iter().filter(|kind| roots.contains(*kind)).count() * 4 >= kinds.len() * 3;
        is_everything
            || kinds.len() >= SCOPE_CHILDREN && (is_most || is_optional && is_identified())
    });
    let Some((scope, (_, kinds))) = scope else {
        return false;
    };
    let scope = (*scope).to_owned();
    let kinds: BTreeSet<String> = kinds.iter().map(|kind| (*kind).to_owned()).collect();
    let mut has_dropped = false;
    for route in routes {
        if matches!(route.steps.as_slice(), [root, child, rest @ ..] if root.noun == scope && (kinds.contains(&child.noun) || child.is_plural() || !rest.is_empty()))
        {
            route.prefix.push(route.steps.remove(0).noun);
            has_dropped = true;
        }
    }
    has_dropped
}
