//! The credentials and scopes that a surface asks for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::Effect;
use crate::common::english::{Lexicon, words};
use crate::model::catalog::{Catalog, Target};
use crate::model::surface::{Argument, Credential, Operation, Requirement};

/// Words in the names of scopes that allow more than reading.
static WRITING: Lexicon =
    Lexicon::new("admin create delete edit full manage modify readwrite rw send update write");
static READING: Lexicon = Lexicon::new("read readonly ro view");
/// The last words of paths that tell whose the credentials are.
static IDENTITY: Lexicon = Lexicon::new("account me myself profile self user userinfo whoami");

fn operations(catalog: &Catalog) -> impl Iterator<Item = &Operation> {
    catalog.entries.iter().flat_map(|entry| entry.action().operations_and_steps())
}

fn only_reads(operation: &Operation) -> bool {
    operation.effect == Effect::Read && operation.suspected.is_none()
}

/// The credentials that go together in the most operations; if `with_oauth`, one of them is OAuth.
pub(super) fn way(catalog: &Catalog, with_oauth: bool) -> Vec<&Credential> {
    let named = |asked: &Requirement| {
        catalog.service.credentials.iter().find(|it| it.name == asked.credential)
    };
    let mut counts: Vec<(Vec<&Credential>, usize)> = Vec::new();
    for operation in operations(catalog) {
        let mut ways: Vec<Vec<_>> =
            operation.security.iter().map(|way| way.iter().filter_map(named).collect()).collect();
        ways.dedup();
        for way in ways.into_iter().filter(|way| !with_oauth || way.iter().any(|it| it.is_oauth()))
        {
            match counts.iter_mut().find(|(known, _)| *known == way) {
                Some((_, count)) => *count += 1,
                None => counts.push((way, 1)),
            }
        }
    }
    let commonest = counts.into_iter().min_by_key(|(way, count)| (way.is_empty(), Reverse(*count)));
    let first =
        || catalog.service.credentials.first().filter(|_| !with_oauth).into_iter().collect();
    commonest.map_or_else(first, |(way, _)| way)
}

/// Scopes that cover every operation, or every read.
pub(crate) fn scopes(catalog: &Catalog, read_only: bool) -> Vec<String> {
    let has = |lexicon: &Lexicon, scope: &str| lexicon.has_any(&words(scope));
    let mut chosen = BTreeSet::<&str>::new();
    // What the writes need often covers the reads.
    let (reads, writes): (Vec<_>, Vec<_>) = operations(catalog).partition(|it| only_reads(it));
    let of_writes: BTreeSet<_> = writes.iter().flat_map(|it| alternatives(it)).flatten().collect();
    for operation in writes.iter().filter(|_| !read_only).chain(&reads) {
        let breadth = |scopes: &Vec<&str>| {
            let count = |is: &dyn Fn(&str) -> bool| scopes.iter().filter(|it| is(it)).count();
            let is_wide = |it: &str| of_writes.contains(it) && !has(&READING, it);
            let lacking = count(&|it| !chosen.contains(it));
            match read_only {
                true => (count(&|it| has(&WRITING, it)), count(&is_wide), lacking),
                false => (lacking, 0, 0),
            }
        };
        let mut least = alternatives(operation).min_by_key(breadth).unwrap_or_default();
        // Many specs list a read's scopes together where any one of them will do.
        if read_only && least.iter().any(|it| has(&READING, it) && !has(&WRITING, it)) {
            least.retain(|it| has(&READING, it) || !of_writes.contains(it));
        }
        chosen.extend(least.into_iter().filter(|it| !(read_only && has(&WRITING, it))));
    }
    chosen.into_iter().map(String::from).collect()
}

fn alternatives(operation: &Operation) -> impl Iterator<Item = Vec<&str>> {
    let ways = operation.security.iter();
    ways.map(|way| Vec::from_iter(way.iter().flat_map(|it| &it.scopes).map(String::as_str)))
        .filter(|scopes| !scopes.is_empty())
}

/// The reads that can be made with nothing known, those first that say most about the credentials.
pub(crate) fn reads_without_arguments(catalog: &Catalog) -> Vec<Target<'_>> {
    let all = catalog.entries.iter().flat_map(|entry| Target::all(catalog, entry));
    let mut reads = Vec::from_iter(all.filter(|Target { operation, .. }| {
        only_reads(operation)
            && operation.endpoint.method == "GET"
            && !operation.arguments.iter().any(Argument::is_demanded)
    }));
    reads.sort_by_key(|Target { operation, entry, .. }| {
        let path = &operation.endpoint.path;
        let is_identity = words(path).last().is_some_and(|word| IDENTITY.has(word));
        (operation.security.is_empty(), !is_identity, entry.tool.is_none(), path.len())
    });
    reads
}
