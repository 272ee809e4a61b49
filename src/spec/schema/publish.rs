//! Keeps the definitions that inputs can reach, under names that reordering cannot change.

use std::collections::{BTreeMap, HashMap};

use itertools::{Itertools, chain};
use serde_json::{Value, json};
use toolfold_runtime::surface::{DEFINITION_PREFIX, Definitions};
use toolfold_runtime::tooling::each_subschema;

use super::written::{has_closed_part, name_of};
use super::{Definition, Schemas, cost, index_in};
use crate::api::Operation;
use crate::document::limits::MAX_DEPTH;
use crate::spec::files::MAIN;

impl Schemas<'_> {
    /// Gives every `$ref` in the operations its final form, and returns what they refer to.
    pub(in crate::spec) fn publish(mut self, operations: &mut [Operation]) -> Definitions {
        let mut roots: Vec<&mut Value> = operations.iter_mut().flat_map(schemas_of).collect();
        let mut reached = self.reach(&mut roots);
        if let Some((index, limit)) = cost::excess(&reached) {
            self.definitions[index].node.note(limit.error());
        }
        let names = self.names(reached.keys().copied());
        for schema in roots.into_iter().chain(reached.values_mut()) {
            each_reference(schema, &mut |reference| {
                let name = index_in(reference).and_then(|index| names.get(&index));
                *reference = name.map(|name| format!("{DEFINITION_PREFIX}{name}")).into();
            });
        }
        reached.into_iter().map(|(index, schema)| (names[&index].clone(), schema)).collect()
    }

    /// Level by level, since what lies deeper than any value can nest need not be kept.
    fn reach(&mut self, roots: &mut [&mut Value]) -> BTreeMap<usize, Value> {
        let (mut reached, mut next) = (BTreeMap::new(), Vec::new());
        for root in roots {
            each_reference(root, &mut |reference| next.extend(index_in(reference)));
        }
        for level in 0..=MAX_DEPTH + 1 {
            for index in std::mem::take(&mut next) {
                reached.entry(index).or_insert_with(|| {
                    let schema = (level <= MAX_DEPTH).then(|| self.published(index)).flatten();
                    let mut schema = schema.unwrap_or_else(|| json!({}));
                    each_reference(&mut schema, &mut |reference| next.extend(index_in(reference)));
                    schema
                });
            }
        }
        reached
    }

    /// A definition as it is written, unless its parts must be merged to admit any value.
    fn published(&mut self, index: usize) -> Option<Value> {
        let definition = self.definition(index);
        if definition.with_subtypes || has_closed_part(&definition.node) {
            return Some(self.resolve(json!({"$ref": index})));
        }
        definition.schema.clone()
    }

    /// Where two want one name, the one nearest the top of the main file keeps it.
    fn names(&self, indexes: impl Iterator<Item = usize>) -> HashMap<usize, String> {
        let by_name = indexes.into_group_map_by(|index| {
            let Definition { node, with_subtypes, .. } = &self.definitions[*index];
            format!("{}{}", if *with_subtypes { "Any" } else { "" }, safe_name(&name_of(node)))
        });
        let rank = |index: &&usize| {
            let node = &self.definitions[**index].node;
            let (file, pointer) = (node.file, node.pointer());
            (file.index != MAIN, pointer.matches('/').count(), &file.document.name, pointer)
        };
        let mut names = HashMap::new();
        for (name, indexes) in &by_name {
            let numbered = (2_usize..).map(|number| format!("{name}_{number}"));
            let free = chain([name.clone()], numbered.filter(|it| !by_name.contains_key(it)));
            names.extend(indexes.iter().sorted_by_cached_key(rank).copied().zip(free));
        }
        names
    }
}

fn schemas_of(operation: &mut Operation) -> impl Iterator<Item = &mut Value> {
    let constraints = operation.body.iter_mut().flat_map(|body| {
        let others = body.alternatives.iter_mut().filter_map(|it| it.constraint.as_mut());
        body.constraint.iter_mut().chain(others)
    });
    (operation.inputs.iter_mut()).map(|input| &mut input.schema).chain(constraints)
}

/// A name that a `$ref` can hold without escapes.
pub(in crate::spec) fn safe_name(name: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let joined = name.split(|c| !is_safe(c)).filter(|it| !it.is_empty()).join("_");
    if joined.is_empty() { "Schema".into() } else { joined }
}

/// Visits the value of each `$ref` keyword, and no property or literal of that name.
fn each_reference(schema: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    if let Some(reference) = schema.get_mut("$ref") {
        visit(reference);
    }
    each_subschema(schema, |_, inner| each_reference(inner, visit));
}
