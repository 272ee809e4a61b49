//! Recognises an operation whose path has changed.
//!
//! Each kind of evidence is tried in turn, the strongest first, and counts only where it points
//! to one operation on either side.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use toolfold_runtime::surface::Endpoint;
use toolfold_runtime::tooling::template;

use crate::api::{Api, Operation};
use crate::fold::{self, Draft};
use crate::map::{Lock, Map};

/// The new endpoint of each operation that moved.
pub type Moves = BTreeMap<Endpoint, Endpoint>;

pub fn find(api: &Api, map: &Map, lock: &Lock) -> Moves {
    let placed = map.placements().map(|it| &it.endpoint).chain(lock.excluded.keys()).cloned();
    let excluded = map.exclude.iter().filter_map(|exclude| exclude.pattern.endpoint());
    let known: BTreeSet<Endpoint> = placed.chain(excluded).collect();
    let old = (known.iter().filter(|endpoint| !api.has(endpoint)))
        .map(|endpoint| Candidate::from_lock(endpoint, lock));
    let mut search = Search { old: old.collect(), ..Search::default() };
    if search.old.is_empty() {
        return search.moves;
    }
    let draft = Draft::new(api);
    for operation in api.operations.iter().filter(|it| !known.contains(&it.endpoint)) {
        let keys = draft.arguments(operation).iter().map(|it| it.wire.key()).collect();
        search.new.push(Candidate::new(&operation.endpoint, operation.id.as_deref(), keys));
    }

    search.pair_by(|it| vec![it.shape.clone()]);
    search.pair_by(|it| Vec::from_iter(it.id));

    // What follows is a guess, and a guess must not expose what the map excludes.
    let is_excluded = |it: &Operation| fold::excluding(api, map, it).is_some();
    search.new.retain(|it| !api.operation(it.endpoint).is_some_and(is_excluded));
    search.pair_by(|it| vec![normalised(&it.shape)]);
    search.pair_by(|it| if it.inputs.is_empty() { Vec::new() } else { near_shapes(it) });
    search.pair_by_prefix();
    search.moves
}

/// An operation that is gone or new, with what can be known of either.
struct Candidate<'a> {
    endpoint: &'a Endpoint,
    id: Option<&'a str>,
    shape: Vec<String>,
    /// The keys of the inputs outside the path.
    inputs: BTreeSet<String>,
}

impl<'a> Candidate<'a> {
    fn new(endpoint: &'a Endpoint, id: Option<&'a str>, mut inputs: BTreeSet<String>) -> Self {
        inputs.retain(|key| !key.starts_with("path:"));
        Self { endpoint, id, shape: shape(&endpoint.path), inputs }
    }

    fn from_lock(endpoint: &'a Endpoint, lock: &'a Lock) -> Self {
        let locked = lock.operations.get(endpoint);
        let id = locked.map(|it| &it.id).or(lock.excluded.get(endpoint));
        let inputs = locked.iter().flat_map(|it| it.arguments.keys().cloned()).collect();
        Self::new(endpoint, id.and_then(Option::as_deref), inputs)
    }
}

#[derive(Default)]
struct Search<'a> {
    old: Vec<Candidate<'a>>,
    new: Vec<Candidate<'a>>,
    moves: Moves,
}

impl<'a> Search<'a> {
    /// Pairs operations of one method that share a key which no other has.
    fn pair_by<M: Ord>(&mut self, keys: impl Fn(&Candidate<'a>) -> Vec<M>) {
        self.pair_across(&keys, &keys);
    }

    fn pair_across<M: Ord>(
        &mut self,
        old: impl Fn(&Candidate<'a>) -> Vec<M>,
        new: impl Fn(&Candidate<'a>) -> Vec<M>,
    ) {
        let mut by_key: BTreeMap<_, (Vec<&Endpoint>, Vec<&Endpoint>)> = BTreeMap::new();
        for it in &self.old {
            for key in old(it) {
                by_key.entry((&it.endpoint.method, key)).or_default().0.push(it.endpoint);
            }
        }
        for it in &self.new {
            for key in new(it) {
                by_key.entry((&it.endpoint.method, key)).or_default().1.push(it.endpoint);
            }
        }
        let mut taken = HashSet::new();
        for (old, new) in by_key.into_values() {
            if let (&[from], &[to]) = (old.as_slice(), new.as_slice())
                && !self.moves.contains_key(from)
                && taken.insert(to)
            {
                self.moves.insert(from.clone(), to.clone());
            }
        }
        self.old.retain(|it| !self.moves.contains_key(it.endpoint));
        self.new.retain(|it| !taken.contains(it.endpoint));
    }

    /// Where `/orders` has become `/purchases`, so has the rest of what starts with it.
    fn pair_by_prefix(&mut self) {
        let mut prefixes = BTreeSet::new();
        for (from, to) in &self.moves {
            let (mut from, mut to) = (shape(&from.path), shape(&to.path));
            while !from.is_empty() && from.last() == to.last() {
                from.pop();
                to.pop();
            }
            prefixes.insert((from, to));
        }
        let expected = |it: &Candidate| {
            let moved = |(from, to): &(Vec<String>, Vec<String>)| {
                Some([to, it.shape.strip_prefix(from.as_slice())?].concat())
            };
            prefixes.iter().filter_map(moved).collect()
        };
        self.pair_across(expected, |it| vec![it.shape.clone()]);
    }
}

/// The segments of a path, without the names of its parameters.
fn shape(path: &str) -> Vec<String> {
    let erased = |segment: &str| template::fill(segment, |_| "{}");
    path.split('/').filter(|segment| !segment.is_empty()).map(erased).collect()
}

/// A shape without its version, its case and its punctuation.
fn normalised(shape: &[String]) -> Vec<String> {
    let is_version = |segment: &String| {
        segment == "api"
            || segment.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
    };
    let plain = shape.iter().map(|segment| segment.to_lowercase().replace(['-', '_'], ""));
    plain.filter(|segment| !is_version(segment)).collect()
}

/// A path without one of its words, the place of that word, the inputs, and the id.
type NearShape<'a> = (Vec<String>, usize, BTreeSet<String>, Option<&'a str>);

/// The keys that an operation shares with one of the same inputs and a single other word in its
/// path. Where operations have ids, another id means another operation.
fn near_shapes<'a>(it: &Candidate<'a>) -> Vec<NearShape<'a>> {
    let words = it.shape.iter().enumerate().filter(|(_, segment)| *segment != "{}");
    let without = |(index, _)| {
        let mut rest = it.shape.clone();
        rest.remove(index);
        (rest, index, it.inputs.clone(), it.id)
    };
    words.map(without).collect()
}
