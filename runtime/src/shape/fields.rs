//! The `fields` argument: keeps only the named parts of a result.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::list::ListPath;
use crate::json::{is_blank, is_nested};

/// Asks for every field.
pub(super) const ALL: &str = "*";
/// No parsed reply is nested deeper.
const MAX_STEPS: usize = 128;

/// What a selection did besides keeping what was asked for.
#[derive(Default)]
pub(super) struct Selected {
    /// The fields that the result does not have.
    pub unknown: Vec<String>,
    /// The names that were not asked for, at the level where the fields applied.
    pub others: BTreeSet<String>,
}

/// Narrows each item of a list, or else the result, or else the one object that it wraps.
/// If no field fits any of these, nothing is removed.
pub(super) fn select(data: &mut Value, list: Option<&ListPath>, fields: &[String]) -> Selected {
    let paths: Vec<_> = fields.iter().map(|field| steps(field)).collect();
    let in_list = list.and_then(|list| {
        let items = list.items(data);
        let within: Vec<_> = paths.iter().map(|path| without_prefix(path, &list.0)).collect();
        let fits = within.iter().any(|path| items.iter().any(|item| has(item, path)));
        (fits || items.is_empty()).then_some((list, within))
    });
    if let Some((list, within)) = in_list {
        let is_in_wrapper: Vec<_> = paths.iter().map(|path| has(data, path)).collect();
        let mut selected = narrow(list.items_mut(data), &within, fields);
        let is_known =
            |field: &String| fields.iter().zip(&is_in_wrapper).any(|(it, &is)| is && it == field);
        selected.unknown.retain(|field| !is_known(field));
        return selected;
    }
    let fits = |value: &Value| paths.iter().any(|path| has(value, path));
    let wrapped = (data.as_object().filter(|_| !fits(data)))
        .and_then(|members| members.iter().find(|(_, member)| fits(member)))
        .map(|(key, _)| key.clone());
    let paths: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    let target = match (wrapped, list) {
        (Some(key), _) => std::slice::from_mut(&mut data[key]),
        (None, Some(list)) if data.is_array() || !fits(data) => list.items_mut(data),
        (None, _) => std::slice::from_mut(data),
    };
    narrow(target, &paths, fields)
}

fn narrow(values: &mut [Value], paths: &[&[&str]], fields: &[String]) -> Selected {
    let mut selected = Selected::default();
    if !values.iter().any(is_nested) {
        return selected;
    }
    let mut tree = Tree::default();
    for (path, field) in paths.iter().zip(fields) {
        if values.iter().any(|value| has(value, path)) {
            tree.add(path);
        } else {
            selected.unknown.push(field.clone());
        }
    }
    for key in values.iter().filter_map(Value::as_object).flat_map(|members| members.keys()) {
        if !tree.branches.contains_key(&**key) && !selected.others.contains(key) {
            selected.others.insert(key.clone());
        }
    }
    if !tree.branches.is_empty() {
        values.iter_mut().for_each(|value| tree.prune(value));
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
fn without_prefix<'a, 'b>(path: &'a [&'b str], list: &[String]) -> &'a [&'b str] {
    match path.split_at_checked(list.len()) {
        Some((start, rest)) if start == list && !rest.is_empty() => rest,
        _ => path,
    }
}

fn has(value: &Value, path: &[&str]) -> bool {
    let Some((step, rest)) = path.split_first() else {
        return true;
    };
    match value {
        Value::Array(items) => items.iter().any(|item| has(item, path)),
        Value::Object(members) => match members.get(*step) {
            // Below a null or an empty list, a path may well be right.
            Some(member) => is_blank(member) || has(member, rest),
            None => !rest.is_empty() && members.contains_key(&path.join(".")),
        },
        _ => false,
    }
}

#[derive(Default)]
struct Tree {
    is_whole: bool,
    branches: BTreeMap<String, Tree>,
}

impl Tree {
    fn add(&mut self, path: &[&str]) {
        let Some((step, rest)) = path.split_first() else {
            self.is_whole = true;
            return;
        };
        self.branches.entry((*step).to_owned()).or_default().add(rest);
        // A key may itself hold dots.
        self.branches.entry(path.join(".")).or_default().is_whole = true;
    }

    fn prune(&self, value: &mut Value) {
        match value {
            _ if self.is_whole => {}
            Value::Array(items) => items.iter_mut().for_each(|item| self.prune(item)),
            Value::Object(members) => members.retain(|key, member| {
                let branch = self.branches.get(key);
                branch.inspect(|branch| branch.prune(member)).is_some()
            }),
            _ => {}
        }
    }
}
