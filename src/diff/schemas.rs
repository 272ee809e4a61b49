//! Whether a schema now accepts less than it did, or more.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, reference};

use super::keywords::{compare_constraints, compare_types, compare_values, spell, strings, types};
use super::{Findings, Rule};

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
        let [before, after] = [old, new].map(alternatives);
        if before.is_some() || after.is_some() {
            let [were, are] = [(before, old), (after, new)]
                .map(|(list, whole)| list.unwrap_or(std::slice::from_ref(whole)));
            beneath = self.match_alternatives(&pair.path, were, are, found);
            if before.is_none() || after.is_none() {
                return beneath;
            }
        }
        if compare_types(old, new, found) {
            compare_values(old, new, found);
            compare_constraints(old, new, found);
            // At the top, these are the argument's own, and are compared there.
            if pair.path != argument {
                let [before, after] =
                    [old, new].map(|it| it["description"].as_str().unwrap_or_default());
                found.changed(Rule::DescriptionChanged, "has another description", before, after);
                found.changed_data(
                    Rule::DefaultChanged,
                    "has another default",
                    &old["default"],
                    &new["default"],
                );
            }
            beneath.extend(parts(pair));
            beneath.extend(compare_properties(pair, found));
        }
        beneath
    }

    /// Pairs each old alternative with the new one most like it.
    fn match_alternatives(
        &self,
        path: &str,
        old: &'a [Value],
        new: &'a [Value],
        found: &mut Findings,
    ) -> Vec<Pair<'a>> {
        let mut old: Vec<&Value> = old.iter().map(|it| resolve(it, self.old)).collect();
        let mut unused: Vec<&Value> = new.iter().map(|it| resolve(it, self.new)).collect();
        let offered: BTreeSet<&str> = unused.iter().flat_map(|it| types(it)).collect();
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
                pairs.extend(found.map(|index| Pair {
                    path: path.to_owned(),
                    old,
                    new: unused.remove(index),
                }));
                found.is_none()
            });
        }
        for lost in &old {
            // `type: [a, b]` and a list of alternatives are two ways to say one thing.
            let is_regrouped = types(lost).is_subset(&offered)
                && new.iter().all(|it| types(resolve(it, self.new)) != types(lost));
            match is_regrouped {
                true => {
                    found.add(Rule::ConstraintChanged, "its forms are described in another way")
                }
                false => found.add(
                    Rule::TypeNarrowed,
                    format!("no longer takes one of its forms ({})", spell(&types(lost))),
                ),
            }
        }
        for gained in unused {
            found.add(Rule::TypeWidened, format!("takes another form ({})", spell(&types(gained))));
        }
        pairs
    }
}

/// What tells one alternative from others of its type.
fn outline(schema: &Value) -> (&Value, &Value, BTreeSet<&String>) {
    let properties = schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
    (&schema["title"], &schema["const"], properties.collect())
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
    let [before, after] = [pair.old, pair.new].map(|it| &it["properties"]);
    let declared =
        [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    let names: BTreeSet<&str> =
        (declared.map(String::as_str)).chain(&were_required | &are_required).collect();

    let mut beneath = Vec::new();
    for name in names {
        let path =
            if pair.path.is_empty() { name.to_owned() } else { format!("{}.{name}", pair.path) };
        found.about_argument(&path);
        match (
            were_required.contains(name),
            are_required.contains(name),
            before.get(name),
            after.get(name),
        ) {
            (_, _, Some(_), None) => found.add(Rule::ArgumentRemoved, "is gone"),
            (false, true, ..) => found.add(Rule::ArgumentRequired, "is now required"),
            (true, false, ..) => found.add(Rule::ArgumentOptional, "is no longer required"),
            (_, _, None, Some(_)) => found.add(Rule::ArgumentAdded, "is new"),
            _ => {}
        }
        beneath.extend(before.get(name).zip(after.get(name)).map(|(old, new)| Pair {
            path,
            old,
            new,
        }));
    }
    beneath
}

/// Follows references, though not round in a circle.
fn resolve<'v>(mut schema: &'v Value, definitions: &'v Definitions) -> &'v Value {
    for _ in 0..=definitions.len() {
        match reference(schema).and_then(|name| definitions.get(name)) {
            Some(target) => schema = target,
            None => break,
        }
    }
    schema
}

fn references(schema: &Value) -> impl Iterator<Item = &str> {
    let mut pending = vec![schema];
    let values = std::iter::from_fn(move || {
        let value = pending.pop()?;
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(|members| members.values()));
        Some(value)
    });
    values.filter_map(reference)
}

fn alternatives(schema: &Value) -> Option<&[Value]> {
    Some(schema.get("anyOf").or(schema.get("oneOf"))?.as_array()?)
}
