//! Merges references, `allOf` and simple unions into one level of keywords.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::keywords::{admit_listed, distinct, set_types, type_of};
use super::translate::{combine, require};
use super::{Keywords, Schemas, strings};
use crate::document::limits::Size;

/// Keywords that say something about a value, and nothing about which values are allowed.
const ANNOTATIONS: [&str; 3] = ["description", "default", "deprecated"];
/// Unions of unions are opened so far to find that they are a plain enum or a nullable value.
const UNION_LEVELS: usize = 3;

/// The definitions that have gone into one value. Taking one in again adds nothing, so this ends
/// cycles and keeps diamonds from multiplying.
#[derive(Clone, Default)]
pub(in crate::spec) struct Seen {
    definitions: HashSet<usize>,
    depth: usize,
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
        } else if let Some(branches) = self.enum_branches(written, seen, levels) {
            schema.insert("anyOf".into(), branches.into());
            enumerate(&mut schema);
        }
        schema
    }

    fn enum_branches(
        &mut self,
        written: &[Value],
        seen: &Seen,
        levels: usize,
    ) -> Option<Vec<Value>> {
        let opened = written.iter().map(|branch| {
            let mut seen = self.branch(seen);
            let branch = self.simplify(branch.clone(), &mut seen, levels - 1).into();
            values_of(&branch).is_some().then_some(branch)
        });
        opened.collect()
    }

    /// The keywords of a schema together with those of its reference and its `allOf`.
    pub(in crate::spec) fn open(&mut self, schema: Value, seen: &mut Seen) -> Keywords {
        let Value::Object(mut own) = schema else {
            return Keywords::new();
        };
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
        let index = usize::try_from(index.as_u64()?).ok()?;
        let definition = self.definition(index).filter(|_| seen.definitions.insert(index))?;
        let (node, schema) = (&definition.node, definition.schema.as_ref()?);
        let affordable = node.files.spend(Size::of(schema).weight);
        (affordable && node.allows(seen.depth)).then(|| schema.clone())
    }

    /// For one branch of a union, which takes in nothing from the others.
    pub(in crate::spec) fn branch(&self, seen: &Seen) -> Seen {
        self.files.spend(seen.definitions.len());
        Seen { definitions: seen.definitions.clone(), depth: seen.depth + 1 }
    }
}

impl Seen {
    pub(in crate::spec) fn depth(&self) -> usize {
        self.depth
    }
}

/// The schemas under a keyword that lists some.
pub(in crate::spec) fn alternatives(listed: Option<Value>) -> Vec<Value> {
    match listed {
        Some(Value::Array(parts)) => parts,
        _ => Vec::new(),
    }
}

/// Adds what `base` asks for. Where both cannot be said at once, `schema` refines it and wins.
fn conjoin(schema: &mut Keywords, base: Keywords) {
    for (key, theirs) in base {
        let Some(ours) = schema.get_mut(&key) else {
            schema.insert(key, theirs);
            continue;
        };
        match (key.as_str(), ours, theirs) {
            (_, ours, theirs) if *ours == theirs => {}
            ("properties", Value::Object(ours), Value::Object(mut all)) => {
                for (name, refined) in std::mem::take(ours) {
                    match all.get_mut(&name) {
                        Some(base) if *base != refined => refine(base, refined),
                        _ => drop(all.insert(name, refined)),
                    }
                }
                *ours = all;
            }
            ("items", ours, theirs) => {
                let refined = std::mem::replace(ours, theirs);
                refine(ours, refined);
            }
            ("required", ours, theirs) => {
                let later = std::mem::replace(ours, theirs);
                require(schema, strings(Some(&later)).map(str::to_owned));
            }
            ("allOf" | "anyOf", _, Value::Array(parts)) => combine(schema, &key, parts),
            ("enum", Value::Array(ours), Value::Array(theirs)) => {
                let allowed: HashSet<&Value> = theirs.iter().collect();
                if ours.iter().any(|value| allowed.contains(value)) {
                    ours.retain(|value| allowed.contains(value));
                }
            }
            _ => {}
        }
    }
}

/// Makes a schema ask for a second one too, without nesting deeper each time.
fn refine(base: &mut Value, refined: Value) {
    let is_bare = base.as_object().is_some_and(|keywords| keywords.len() == 1);
    match base.get_mut("allOf") {
        Some(Value::Array(parts)) if is_bare => parts.push(refined),
        _ => *base = Value::from_iter([("allOf", vec![base.take(), refined])]),
    }
}

pub(in crate::spec) fn allow_null(schema: &mut Keywords) {
    if ["$ref", "allOf", "not"].iter().any(|key| schema.contains_key(*key)) {
        let mut inner = std::mem::take(schema);
        schema.extend(ANNOTATIONS.iter().filter_map(|key| inner.shift_remove_entry(*key)));
        schema.insert("anyOf".into(), json!([inner, {"type": "null"}]));
        return;
    }
    if let Some(declared) = schema.get("type").cloned() {
        let mut types: Vec<&str> = strings(Some(&declared)).filter(|it| *it != "null").collect();
        types.push("null");
        set_types(schema, &types);
    }
    for (key, null) in [("enum", Value::Null), ("anyOf", json!({"type": "null"}))] {
        if let Some(Value::Array(listed)) = schema.get_mut(key)
            && !listed.contains(&null)
        {
            listed.push(null);
        }
    }
}

/// Turns a union of constants into the enum that it is, keeping what each number stands for.
pub(super) fn enumerate(schema: &mut Keywords) {
    let Some(Value::Array(branches)) = schema.get("anyOf") else {
        return;
    };
    let Some(values) = branches.iter().map(values_of).collect::<Option<Vec<_>>>() else {
        return;
    };
    let meanings = branches.iter().zip(&values).filter_map(|(branch, values)| {
        let meaning = branch.get("description")?.as_str()?;
        matches!(values, [Value::Number(_)])
            .then(|| format!("{}: {meaning}", json!(values.first())))
    });
    let meanings = meanings.collect::<Vec<_>>().join("; ");
    let values = distinct(values.into_iter().flatten().cloned());
    schema.shift_remove("anyOf");
    conjoin(schema, Keywords::from_iter([("enum".into(), values.into())]));
    if !meanings.is_empty() {
        let about = strings(schema.get("description")).chain([meanings.as_str()]);
        let about = about.collect::<Vec<_>>().join("\n\n");
        schema.insert("description".into(), about.into());
    }
    infer_type(schema);
}

fn values_of(branch: &Value) -> Option<&[Value]> {
    const NULL: &[Value] = &[Value::Null];
    let listed = branch.get("enum").and_then(Value::as_array).map(Vec::as_slice);
    listed.or(is_null(branch).then_some(NULL))
}

fn is_null(schema: &Value) -> bool {
    strings(schema.get("type")).eq(["null"])
        || schema.get("enum").is_some_and(|it| *it == json!([null]))
}

pub(super) fn infer_type(schema: &mut Keywords) {
    let mut types: Vec<&str> = match schema.get("enum") {
        _ if schema.contains_key("type") || schema.contains_key("anyOf") => return,
        Some(Value::Array(values)) => values.iter().map(type_of).collect(),
        _ if schema.contains_key("properties") => vec!["object"],
        _ if schema.contains_key("items") => vec!["array"],
        _ => return,
    };
    types.sort_by_key(|name| (*name == "null", *name));
    types.dedup();
    set_types(schema, &types);
}
