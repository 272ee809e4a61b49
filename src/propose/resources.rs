//! The resources of an API: which nouns are things, and where each is at home.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::route::{Route, Step};
use super::vocabulary::{ABBREVIATIONS, many};

/// The nouns that lead to a resource, each singular: `[repo, issue, comment]`.
pub(super) type Trail = Vec<String>;

/// The fewest operations of a resource that may have tools apart from its parent's.
const MAJOR_RESOURCE: usize = 10;
/// The fewest kinds of thing that a mere scope holds.
const SCOPE_CHILDREN: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Operations at or below it, in the edition that has most.
    size: usize,
    /// Whether single ones can be addressed.
    has_items: bool,
    /// Whether some path has it in the plural.
    is_plural: bool,
    /// Commands that act on it, by which RPC APIs show a resource.
    commands: usize,
    has_major_child: bool,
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
        let nodes = count(routes);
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

    pub fn has_major_child(&self, trail: &[String]) -> bool {
        self.nodes.get(trail).is_some_and(|node| node.has_major_child)
    }

    /// Whether there are many of them.
    pub fn is_counted(&self, trail: &[String]) -> bool {
        self.nodes.get(trail).is_some_and(|node| node.has_items || node.is_plural)
    }

    pub fn home(&self, noun: &str) -> Option<&Trail> {
        self.homes.get(noun)
    }

    /// The start of `trail` that a tool could be about: its root, or the first thing below that.
    pub fn family<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let mut starts = (2..=trail.len().min(3)).filter_map(|length| trail.get(..length));
        (starts.find(|start| self.is_thing(start))).unwrap_or(root(trail))
    }

    /// The family of `trail` if that is large enough for tools of its own, or else its root.
    pub fn major<'t>(&self, trail: &'t [String]) -> &'t [String] {
        Some(self.family(trail))
            .filter(|family| self.nodes.get(*family).is_some_and(|node| node.is_major()))
            .unwrap_or(root(trail))
    }

    /// `trail` without the parents that go without saying: `[issue, comment]`, but `[repo, hook]`.
    pub fn essential<'t>(&self, trail: &'t [String]) -> &'t [String] {
        let family = self.family(trail);
        let is_home =
            family.last().and_then(|noun| self.home(noun)).is_some_and(|home| home == family);
        let is_under_thing = self.is_thing(root(trail));
        let is_known = self.size(family) >= MAJOR_RESOURCE;
        trail
            .get(usize::from(family.len() > 1 && is_home && is_under_thing && is_known)..)
            .unwrap_or(trail)
    }
}

impl Node {
    fn is_major(self) -> bool {
        self.is_thing() && self.is_plural && self.size >= MAJOR_RESOURCE
    }

    fn is_thing(self) -> bool {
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
            node.has_items |= step.is_identified;
            node.is_plural |= step.is_plural() || command.is_some_and(|verb| verb == "list");
            node.commands += usize::from(command.is_some());
        }
    }
    let majors = nodes.iter().filter(|(trail, node)| trail.len() > 1 && node.is_major());
    let parents: Vec<Trail> = majors.map(|(trail, _)| root(trail).to_vec()).collect();
    for parent in parents {
        nodes.entry(parent).or_default().has_major_child = true;
    }
    nodes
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
        let steps = routes.iter_mut().flat_map(|route| route.steps.iter_mut().take(2));
        for step in steps.filter(|step| step.noun == long) {
            step.spelling = if step.is_plural() { many(short) } else { short.to_owned() };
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
            known.contains(parent).then(|| [parent, child].map(|noun| Step::new(noun.to_owned())))
        });
        if let Some(parts) = parts {
            route.steps = parts.into();
        }
    }
}

/// What the paths that open with one noun have in common.
#[derive(Default)]
struct Root<'r> {
    is_identified: bool,
    /// How many go on to another noun.
    nested: usize,
    /// The kinds of thing that come next.
    children: BTreeSet<&'r str>,
}

/// Drops a root that only says whose things they are, as an account or a namespace does.
fn drop_scope(routes: &mut [Route]) -> bool {
    let Some((scope, children)) = find_scope(routes) else {
        return false;
    };
    let mut has_dropped = false;
    for route in routes {
        if let [root, child, rest @ ..] = route.steps.as_slice()
            && root.noun == scope
            && (children.contains(&child.noun) || child.is_plural() || !rest.is_empty())
        {
            route.steps.remove(0);
            has_dropped = true;
        }
    }
    has_dropped
}

fn find_scope(routes: &[Route]) -> Option<(String, BTreeSet<String>)> {
    let mut roots: BTreeMap<&str, Root<'_>> = BTreeMap::new();
    for (first, rest) in routes.iter().filter_map(|route| route.steps.split_first()) {
        let root = roots.entry(&first.noun).or_default();
        root.is_identified |= first.is_identified;
        root.nested += usize::from(!rest.is_empty());
        let child = rest.first().filter(|child| child.is_identified || !first.is_identified);
        root.children.extend(child.map(|child| child.noun.as_str()));
    }
    let (noun, scope) = roots.iter().find(|(_, root)| {
        let is_heading = !root.is_identified && root.nested == routes.len();
        let holds_most = root.nested * 10 >= routes.len() * 7;
        // Its children can be listed across all scopes, but each lives in one.
        let across = root
            .children
            .iter()
            .filter(|child| roots.get(*child).is_some_and(|twin| !twin.is_identified));
        let is_partition = root.is_identified && across.count() * 4 >= root.children.len() * 3;
        is_heading || root.children.len() >= SCOPE_CHILDREN && (holds_most || is_partition)
    })?;
    Some(((*noun).to_owned(), scope.children.iter().map(|child| (*child).to_owned()).collect()))
}
