//! Merges references, `allOf` and simple unions into one level of keywords.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::merge::{allow_null, alternatives, conjoin, enumerate, is_null, values_of};
use super::types::{Keywords, admit_listed, infer_type};
use super::{Schemas, index_in};

/// Unions of unions are opened so far to find that they are a plain enum or a nullable value.
const UNION_LEVELS: usize = 3;

/// The definitions that have gone into one value. Taking one in again adds nothing, so this ends
/// cycles and keeps diamonds from multiplying.
#[derive(Clone, Default)]
pub(in crate::spec) struct Seen {
    definitions: HashSet<usize>,
    pub depth: usize,
}

impl Schemas<'_> {
    /// The schema with its type and values at the top level, where they can be.
    pub(in crate::spec) fn resolve(&mut self, schema: Value) -> Value {
        let mut seen = Seen::default();
        let mut schema = self.simplify(schema, &mut seen, UNION_LEVELS);
        self.share_properties(&mut schema, &seen);
        admit_listed(&mut schema);
        infer_type(&mut schema);
        schema.into()
    }

    fn simplify(&mut self, schema: Value, seen: &mut Seen, levels: usize) -> Keywords {
        let mut schema = self.open(schema, seen);
        let Some(Value::Array(written)) = schema.get("anyOf").filter(|_| levels > 0) else {
            return schema;
        };
        let (nulls, others): (Vec<_>, Vec<_>) = written.iter().partition(|it| is_null(it));
        if let [only] = others[..] {
            let (only, nullable) = (only.clone(), !nulls.is_empty());
            schema.shift_remove("anyOf");
            conjoin(&mut schema, self.simplify(only, seen, levels - 1));
            if nullable {
                infer_type(&mut schema);
                allow_null(&mut schema);
            }
            return schema;
        }
        let constants = written.iter().map(|branch| {
            let branch = self.simplify(branch.clone(), &mut self.branch(seen), levels - 1).into();
            values_of(&branch).is_some().then_some(branch)
        });
        if let Some(branches) = constants.collect::<Option<Value>>() {
            schema.insert("anyOf".into(), branches);
            enumerate(&mut schema);
        }
        schema
    }

    /// Lets the closed branches of a union hold the properties beside it, and the reverse.
    fn share_properties(&mut self, schema: &mut Keywords, seen: &Seen) {
        let Some(Value::Object(shared)) = schema.get("properties") else { return };
        let Some(Value::Array(branches)) = schema.get("anyOf") else { return };
        let (mut branches, mut adds_names) = (branches.clone(), false);
        for branch in &mut branches {
            let mut opened = self.open(branch.clone(), &mut self.branch(seen));
            let is_closed = opened.contains_key("additionalProperties");
            adds_names |= opened.contains_key("anyOf");
            if let Value::Object(own) = opened.entry("properties").or_insert_with(|| json!({})) {
                adds_names |= own.keys().any(|name| !shared.contains_key(name));
                if is_closed && self.files.spend(shared.len()) {
                    shared.keys().for_each(|name| _ = own.entry(name).or_insert(json!({})));
                    *branch = opened.into();
                }
            }
        }
        schema.insert("anyOf".into(), branches.into());
        if adds_names && schema.get("additionalProperties").is_some_and(|it| it == false) {
            schema.shift_remove("additionalProperties");
        }
    }

    /// The keywords of a schema together with those of its reference and its `allOf`.
    pub(in crate::spec) fn open(&mut self, schema: Value, seen: &mut Seen) -> Keywords {
        let Value::Object(mut own) = schema else { return Keywords::new() };
        if !own.contains_key("$ref") && !own.contains_key("allOf") {
            return own;
        }
        let target = own.shift_remove("$ref").and_then(|index| self.copy_of(&index, seen));
        let listed = alternatives(own.shift_remove("allOf"));
        let mut merged = Keywords::new();
        seen.depth += 1;
        for part in target.into_iter().chain(listed) {
            let earlier = std::mem::replace(&mut merged, self.open(part, seen));
            let listed = earlier.values().filter_map(Value::as_array).map(Vec::len);
            if self.files.spend(listed.sum()) {
                conjoin(&mut merged, earlier);
            }
        }
        seen.depth -= 1;
        conjoin(&mut own, merged);
        own
    }

    fn copy_of(&mut self, index: &Value, seen: &mut Seen) -> Option<Value> {
        let definition =
            self.definition(index_in(index).filter(|it| seen.definitions.insert(*it))?);
        let (node, schema) = (&definition.node, definition.schema.as_ref()?);
        let affordable = node.files.spend_on_copy(schema);
        (affordable && node.may_descend(seen.depth)).then(|| schema.clone())
    }

    /// For one branch of a union, which takes in nothing from the others.
    pub(in crate::spec) fn branch(&self, seen: &Seen) -> Seen {
        self.files.spend(seen.definitions.len());
        Seen { definitions: seen.definitions.clone(), depth: seen.depth + 1 }
    }
}
