//! The `fields` argument: keeps only the named parts of a result.

use std::collections::BTreeMap;

use super::names::Names;
use crate::common::words::plain_name;
use crate::result::compact::{Compact, Node};
use crate::result::list::List;

/// Asks for every field.
pub(super) const ALL: &str = "*";
/// No parsed reply is nested deeper.
const MAX_STEPS: usize = 128;
/// What a record is known by, where it has no id. A page has none of these.
const NAMING: [&str; 7] = ["displayname", "key", "login", "name", "number", "slug", "title"];

type Path<'a> = [&'a str];

#[derive(Default)]
pub(super) struct Selected {
    /// The narrowed result, if any field fits.
    pub data: Option<Compact>,
    /// The fields that the result does not have.
    pub unknown: Vec<String>,
    /// The names that were not asked for, at the level where the fields applied.
    pub others: Names,
}

/// Narrows each item of a list, or else the result, or else the one object that it wraps.
pub(super) fn select(data: &Compact, list: Option<&List<'_>>, fields: &[String]) -> Selected {
    let root = data.root();
    let paths: Vec<_> = fields.iter().map(|field| steps(field)).collect();
    let paths: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    let tree = Tree::of(&paths, |_| true);
    let in_root = tree.found(root);
    let narrow = |target, paths: &[&Path], found: &[bool], elsewhere: &[bool]| {
        let unknown = (0..fields.len()).filter(|&at| !found[at] && !elsewhere[at]);
        narrow(data, target, &Tree::of(paths, |at| found[at]), unknown.map(|at| &fields[at]))
    };
    if let Some(list) = list.filter(|list| !list.keys.is_empty()) {
        let within: Vec<_> = paths.iter().map(|path| without_prefix(path, &list.keys)).collect();
        let in_items = Tree::of(&within, |_| true).found(list.node);
        // Those that do not say by their path that they mean the items.
        let open = (0..paths.len()).filter(|&at| within[at].len() == paths[at].len());
        let fits: Vec<_> = open.map(|at| (in_root[at], in_items[at])).collect();
        if !means_the_record(root, list, &fits)
            && (in_items.contains(&true) || list.node.is_blank())
        {
            return narrow(list.node, &within, &in_items, &in_root);
        }
    }
    if in_root.contains(&true) {
        return narrow(root, &paths, &in_root, &in_root);
    }
    let mut wrapped = root.members().map(|member| (member.value, tree.found(member.value)));
    let (target, found) = (wrapped.find(|(_, found)| found.contains(&true)))
        .unwrap_or((list.map_or(root, |list| list.node), in_root));
    narrow(target, &paths, &found, &found)
}

/// Tells a record that holds a list from a page, by whether each field fits the one and the items.
fn means_the_record(record: Node<'_>, list: &List<'_>, fits: &[(bool, bool)]) -> bool {
    let is_named = || {
        let mut texts = record.members().filter(|member| member.value.is_string());
        texts.any(|member| NAMING.contains(&&*plain_name(&member.key())))
    };
    if fits.contains(&(false, true)) {
        false
    } else if fits.contains(&(true, true)) {
        !list.has_usual_name() && is_named()
    } else {
        // A field that fits nothing may be right for the items of an empty page.
        let may_mean_items = list.node.is_blank() && fits.contains(&(false, false));
        fits.contains(&(true, false)) && (!may_mean_items || is_named())
    }
}

fn narrow<'f>(
    data: &Compact,
    target: Node<'_>,
    tree: &Tree,
    unknown: impl Iterator<Item = &'f String>,
) -> Selected {
    let values = || target.items().chain(target.is_object().then_some(target));
    let mut selected = Selected::default();
    if !values().any(Node::is_nested) {
        return selected;
    }
    selected.unknown = unknown.cloned().collect();
    let keys = values().flat_map(Node::members).map(|member| member.key());
    keys.filter(|key| !tree.branches.contains_key(&**key))
        .for_each(|key| selected.others.add(&key));
    if !tree.branches.is_empty() {
        selected.data = Some(data.replacing(target, |json| tree.prune(target, json)));
    }
    selected
}

/// Reads `a.b`, and also `a[].b`, `a[*].b` and `$.a.b`, since lists are passed through anyway.
fn steps(field: &str) -> Vec<&str> {
    let steps = field.trim().trim_start_matches("$.").split('.');
    (steps.map(|step| step.trim_end_matches("[]").trim_end_matches("[*]")))
        .filter(|step| !step.is_empty() && *step != ALL)
        .take(MAX_STEPS)
        .collect()
}

/// Drops the way to the list, so that `orders.id` means the same as `id`.
fn without_prefix<'a, 'b>(path: &'a Path<'b>, list: &[String]) -> &'a Path<'b> {
    match path.split_at_checked(list.len()) {
        Some((start, rest)) if start == list && !rest.is_empty() => rest,
        _ => path,
    }
}

/// Paths by their steps. Each is known by its place among the fields.
#[derive(Default)]
struct Tree {
    ending: Vec<usize>,
    passing: Vec<usize>,
    branches: BTreeMap<String, Tree>,
}

impl Tree {
    fn of(paths: &[&Path], is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut tree = Self::default();
        (0..paths.len()).filter(|&at| is_wanted(at)).for_each(|at| tree.add(paths[at], at));
        tree
    }

    fn add(&mut self, path: &Path, field: usize) {
        self.passing.push(field);
        let Some((step, rest)) = path.split_first() else { return self.ending.push(field) };
        self.branches.entry((*step).to_owned()).or_default().add(rest, field);
        // A key may itself hold dots.
        self.branches.entry(path.join(".")).or_default().ending.push(field);
    }

    /// For each path, whether the value has it.
    fn found(&self, value: Node<'_>) -> Vec<bool> {
        let mut found = vec![false; self.passing.len()];
        self.mark(value, &mut found);
        found
    }

    fn mark(&self, value: Node<'_>, found: &mut [bool]) {
        self.ending.iter().for_each(|&field| found[field] = true);
        let mut entries = value.entries();
        while self.passing.iter().any(|&field| !found[field])
            && let Some(entry) = entries.next()
        {
            if value.is_list() {
                self.mark(entry.value, found);
            } else if let Some(branch) = self.branches.get(&*entry.key()) {
                // Below a null or an empty list, a path may well be right.
                let granted = branch.passing.iter().filter(|_| entry.value.is_blank());
                granted.for_each(|&field| found[field] = true);
                branch.mark(entry.value, found);
            }
        }
    }

    fn prune(&self, value: Node<'_>, json: &mut String) {
        if !self.ending.is_empty() || !value.is_nested() {
            return json.push_str(value.text());
        }
        value.rewrite(json, |entry, json| {
            let tree = if value.is_list() { Some(self) } else { self.branches.get(&*entry.key()) };
            tree.inspect(|tree| tree.prune(entry.value, json)).is_some()
        });
    }
}
