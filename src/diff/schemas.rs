//! Whether a schema now accepts less than it did, or more.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, reference};

use super::findings::{Findings, data, text};
use super::keywords::{self, property_names, spell, strings, types};
use super::rules::Rule::*;
use crate::fold::references;

pub static ANYTHING: Value = Value::Bool(true);

/// The definitions of both surfaces.
pub struct Schemas<'a> {
    old: &'a Definitions,
    new: &'a Definitions,
    /// Those that changed, or that lead to one that did.
    changed: BTreeSet<&'a str>,
}

/// Two schemas for the value at `path`.
struct Pair<'a> {
    path: String,
    old: &'a Value,
    new: &'a Value,
}

impl<'a> Schemas<'a> {
    pub fn new(old: &'a Definitions, new: &'a Definitions) -> Self {
        let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (name, schema) in new {
            references(schema).for_each(|used| users.entry(used).or_default().push(name));
            pending.extend((old.get(name) != Some(schema)).then_some(name.as_str()));
        }
        let mut changed = BTreeSet::new();
        while let Some(name) = pending.pop() {
            changed.insert(name);
            pending.extend(users.remove(name).unwrap_or_default());
        }
        Self { old, new, changed }
    }

    /// Goes breadth first and meets each pair once, so a cycle ends and the shortest path is told.
    pub fn compare(&self, name: &str, old: &'a Value, new: &'a Value, found: &mut Findings) {
        let mut pending = VecDeque::from([Pair { path: name.to_owned(), old, new }]);
        let mut seen = BTreeSet::new();
        let top = [old, new].map(|schema| schema.get("properties"));
        while let Some(Pair { path, old, new }) = pending.pop_front() {
            let (old, new) = (resolve(old, self.old), resolve(new, self.new));
            let is_same = old == new && !references(new).any(|name| self.changed.contains(name));
            // An argument holds a copy of its definition, which a cycle may lead back to.
            let is_top_again = path != name
                && !top.contains(&None)
                && top == [old, new].map(|it| it.get("properties"));
            if !is_same && !is_top_again && seen.insert([old, new].map(std::ptr::from_ref)) {
                found.about_argument(&path);
                pending.extend(self.step(&Pair { path, old, new }, name, found));
            }
        }
    }

    /// Reports what differs at this level, and returns the pairs beneath it.
    fn step(&self, pair: &Pair<'a>, argument: &str, found: &mut Findings) -> Vec<Pair<'a>> {
        let Pair { old, new, .. } = *pair;
        let mut beneath = Vec::new();
        let unions = [old, new].map(|it| alternatives(it).is_some());
        if unions.contains(&true) {
            beneath = self.match_alternatives(pair, found);
            if unions.contains(&false) {
                return beneath;
            }
        }
        if keywords::compare_types(old, new, found) {
            keywords::compare_values(old, new, found);
            keywords::compare_constraints(old, new, found);
            // At the top, these are the argument's own, and are compared there.
            if pair.path != argument {
                found.changed_rows([old, new], |it| {
                    let description = it["description"].as_str().unwrap_or_default();
                    [
                        (DescriptionChanged, "has another description", text(description)),
                        (DefaultChanged, "has another default", data(&it["default"])),
                    ]
                });
            }
            beneath.extend(parts(pair));
            beneath.extend(compare_properties(pair, found));
        }
        beneath
    }

    /// Pairs each old alternative with the new one most like it.
    fn match_alternatives(&self, pair: &Pair<'a>, found: &mut Findings) -> Vec<Pair<'a>> {
        let [mut old, mut unused] =
            [(pair.old, self.old), (pair.new, self.new)].map(|(whole, all)| {
                let forms = alternatives(whole).unwrap_or(std::slice::from_ref(whole));
                forms.iter().map(|it| resolve(it, all)).collect::<Vec<_>>()
            });
        let offered: Vec<_> = unused.iter().map(|it| types(it)).collect();
        let likenesses: [fn(&Value, &Value) -> bool; 4] = [
            |old, new| old == new,
            |old, new| types(old) == types(new) && outline(old) == outline(new),
            |old, new| types(old) == types(new),
            |old, new| types(old).is_subset(&types(new)),
        ];
        let mut pairs = Vec::new();
        for is_like in likenesses {
            old.retain(|old| {
                let found = unused.iter().position(|new| is_like(old, new));
                let new = found.map(|index| unused.remove(index));
                pairs.extend(new.map(|new| Pair { path: pair.path.clone(), old, new }));
                found.is_none()
            });
        }
        for lost in old.into_iter().map(types) {
            // `type: [a, b]` and a list of alternatives are two ways to say one thing.
            let is_offered = |name| offered.iter().any(|form| form.contains(name));
            if lost.iter().all(is_offered) && !offered.contains(&lost) {
                found.add(ConstraintChanged, "its forms are described in another way");
            } else {
                let message = format!("no longer takes one of its forms ({})", spell(&lost));
                found.add(TypeNarrowed, message);
            }
        }
        for gained in unused {
            found.add(TypeWidened, format!("takes another form ({})", spell(&types(gained))));
        }
        pairs
    }
}

/// What tells one alternative from others of its type.
fn outline(schema: &Value) -> (&Value, &Value, BTreeSet<&str>) {
    (&schema["title"], &schema["const"], property_names(schema))
}

/// The schemas for items and for further properties, and those that must all hold.
fn parts<'v>(pair: &Pair<'v>) -> Vec<Pair<'v>> {
    let part = |suffix: &str, find: &dyn Fn(&'v Value) -> Option<&'v Value>| Pair {
        path: format!("{}{suffix}", pair.path),
        old: find(pair.old).unwrap_or(&ANYTHING),
        new: find(pair.new).unwrap_or(&ANYTHING),
    };
    let [before, after] = [pair.old, pair.new].map(|it| it["allOf"].as_array().map_or(0, Vec::len));
    let conjuncts = (0..before.max(after)).map(|index| part("", &|it| it["allOf"].get(index)));
    let others =
        [part("[]", &|it| it.get("items")), part(".*", &|it| it.get("additionalProperties"))];
    conjuncts.chain(others).collect()
}

fn compare_properties<'v>(pair: &Pair<'v>, found: &mut Findings) -> Vec<Pair<'v>> {
    let [were_required, are_required] = [pair.old, pair.new].map(|it| strings(&it["required"]));
    let declared = &property_names(pair.old) | &property_names(pair.new);
    let mut beneath = Vec::new();
    for name in &declared | &(&were_required | &are_required) {
        let path = if pair.path.is_empty() { name.into() } else { format!("{}.{name}", pair.path) };
        let [before, after] = [pair.old, pair.new].map(|it| it["properties"].get(name));
        found.about_argument(&path);
        match (were_required.contains(name), are_required.contains(name), before, after) {
            (_, _, Some(_), None) => found.add(ArgumentRemoved, "is gone"),
            (false, true, ..) => found.add(ArgumentRequired, "is now required"),
            (true, false, ..) => found.add(ArgumentOptional, "is no longer required"),
            (_, _, None, Some(_)) => found.add(ArgumentAdded, "is new"),
            _ => {}
        }
        beneath.extend(before.zip(after).map(|(old, new)| Pair { path, old, new }));
    }
    beneath
}

/// Follows references, though not round in a circle.
fn resolve<'v>(schema: &'v Value, definitions: &'v Definitions) -> &'v Value {
    let chain = std::iter::successors(Some(schema), |it| definitions.get(reference(it)?));
    chain.take(definitions.len() + 2).last().unwrap_or(schema)
}

fn alternatives(schema: &Value) -> Option<&[Value]> {
    Some(schema.get("anyOf").or(schema.get("oneOf"))?.as_array()?)
}
