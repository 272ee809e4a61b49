//! The `fields` argument: keeps only the named parts of a result.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::names::Names;
use crate::common::words::plain_name;
use crate::result::compact::{Compact, Entry, Node};
use crate::result::list::List;

/// Asks for every field.
pub(super) const ALL: &str = "*";
/// No parsed reply is nested deeper.
const MAX_STEPS: usize = 128;
/// What a record is known by, where it has no id. A page has none of these.
const NAMING: [&str; 7] = ["displayname", "key", "login", "name", "number", "slug", "title"];

type Path<'a> = [&'a str];

/// Where in a result the fields apply.
pub(super) struct Selection<'a> {
    target: Node<'a>,
    /// Whether the target holds its records by key, beside members that stay as they are.
    is_table: bool,
    /// The fields that fit.
    tree: Tree<'a>,
    /// The fields that the result does not have.
    pub unknown: Names,
}

/// Chooses each item of a list, or else the result, or else the objects in it. Returns
/// `None` if nothing there can have fields.
pub(super) fn select<'a>(
    root: Node<'a>,
    list: Option<List<'a>>,
    fields: &'a [String],
) -> Option<Selection<'a>> {
    let paths: Vec<_> = fields.iter().map(|field| steps(field)).collect();
    let paths: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    let tree = Tree::of(&paths, |_| true);
    let in_root = tree.found(root);
    let selection = |target, paths: &[&Path<'a>], found: &[bool]| {
        let missing = (0..fields.len()).filter(|&at| !found[at] && !in_root[at]);
        let unknown = missing.map(|at| &fields[at]).collect();
        let tree = Tree::of(paths, |at| found[at]);
        let has_fields = records(target).any(Node::is_nested);
        has_fields.then_some(Selection { target, is_table: false, tree, unknown })
    };
    if let Some(list) = list.as_ref().filter(|list| !list.keys.is_empty()) {
        let within: Vec<_> = paths.iter().map(|path| without_prefix(path, &list.keys)).collect();
        let in_items = Tree::of(&within, |_| true).found(list.node);
        // Those that do not say by their path that they mean the items.
        let open = (0..paths.len()).filter(|&at| within[at].len() == paths[at].len());
        let fits: Vec<_> = open.map(|at| (in_root[at], in_items[at])).collect();
        if !means_the_record(root, list, &fits)
            && (in_items.contains(&true) || list.node.is_blank())
        {
            return selection(list.node, &within, &in_items);
        }
    }
    if in_root.contains(&true) {
        return selection(root, &paths, &in_root);
    }
    let members = root.members().map(|member| (member.value, tree.found(member.value)));
    let mut wrapped = members.filter(|(_, found)| found.contains(&true));
    let Some((first, mut found)) = wrapped.next() else {
        return selection(list.map_or(root, |list| list.node), &paths, &in_root);
    };
    let mut is_table = false;
    for (_, more) in wrapped {
        found.iter_mut().zip(more).for_each(|(found, more)| *found |= more);
        is_table = true;
    }
    Some(Selection { is_table, ..selection(if is_table { root } else { first }, &paths, &found)? })
}

impl Selection<'_> {
    /// The narrowed result, if any field fits.
    pub fn applied_to(&self, data: &Compact) -> Option<Compact> {
        let prune_record = |record: Entry<'_>, json: &mut String| {
            match self.tree.is_within(record.value) {
                true => self.tree.prune(record.value, json),
                false => *json += record.value.text(),
            }
            true
        };
        let prune = |json: &mut String| match self.is_table {
            true => self.target.rewrite(json, prune_record),
            false => self.tree.prune(self.target, json),
        };
        (!self.tree.branches.is_empty()).then(|| data.replacing(self.target, prune))
    }

    /// The names that were not asked for, at the level where the fields apply.
    pub fn others(&self) -> Names {
        let rows = self.target.members().map(|it| it.value).filter(|_| self.is_table);
        let holders = rows.chain((!self.is_table).then_some(self.target));
        let keys = holders.flat_map(records).flat_map(Node::members).map(|member| member.key());
        keys.filter(|key| !self.tree.branches.contains_key(&**key)).collect()
    }
}

fn records(target: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    target.items().chain(target.is_object().then_some(target))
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
struct Tree<'a> {
    ending: Vec<usize>,
    passing: Vec<usize>,
    branches: BTreeMap<Cow<'a, str>, Tree<'a>>,
}

impl<'a> Tree<'a> {
    fn of(paths: &[&Path<'a>], is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut tree = Self::default();
        (0..paths.len()).filter(|&at| is_wanted(at)).for_each(|at| tree.add(paths[at], at));
        tree
    }

    fn add(&mut self, path: &Path<'a>, field: usize) {
        self.passing.push(field);
        let Some((step, rest)) = path.split_first() else { return self.ending.push(field) };
        self.branches.entry((*step).into()).or_default().add(rest, field);
        // A key may itself hold dots.
        if !rest.is_empty() {
            self.branches.entry(path.join(".").into()).or_default().ending.push(field);
        }
    }

    /// For each path, whether the value has it.
    fn found(&self, value: Node<'_>) -> Vec<bool> {
        let mut found = vec![false; self.passing.last().map_or(0, |last| last + 1)];
        self.mark(value, &mut found);
        found
    }

    fn is_within(&self, value: Node<'_>) -> bool {
        self.found(value).contains(&true)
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
