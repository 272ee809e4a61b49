//! Adds to what a translated schema asks for or allows. Nothing here follows a reference.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Value, json};

use super::types::{Keywords, infer_type, set_types, strings};

/// Keywords that say something about a value, and nothing about which values are allowed.
pub(in crate::spec) const ANNOTATIONS: [&str; 3] = ["description", "default", "deprecated"];

/// The schemas under a keyword that lists some.
pub(in crate::spec) fn alternatives(listed: Option<Value>) -> Vec<Value> {
    match listed {
        Some(Value::Array(parts)) => parts,
        _ => Vec::new(),
    }
}

/// Adds what `base` asks for. Where both cannot be said at once, `schema` refines it and wins.
pub(super) fn conjoin(schema: &mut Keywords, base: Keywords) {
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

pub(super) fn require(schema: &mut Keywords, names: impl IntoIterator<Item = String>) {
    let known = strings(schema.get("required")).map(str::to_owned);
    let all = known.chain(names).unique().collect_vec();
    if !all.is_empty() {
        schema.insert("required".into(), all.into());
    }
}

/// Adds the parts of an `allOf`, or a union; a second union joins the `allOf`.
pub(super) fn combine(schema: &mut Keywords, key: &str, parts: Vec<Value>) {
    if parts.is_empty() {
        return;
    }
    if key != "allOf" && !schema.contains_key("anyOf") {
        schema.insert("anyOf".into(), parts.into());
    } else if let Value::Array(all) = schema.entry("allOf").or_insert_with(|| json!([])) {
        match key {
            "allOf" => all.extend(parts),
            _ => all.push(json!({"anyOf": parts})),
        }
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
        let others = strings(Some(&declared)).filter(|it| *it != "null");
        set_types(schema, others.chain(["null"]).collect());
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
    let Some(Value::Array(branches)) = schema.get("anyOf") else { return };
    let Some(values) = branches.iter().map(values_of).collect::<Option<Vec<_>>>() else {
        return;
    };
    let mut meanings = branches.iter().zip(&values).filter_map(|(branch, values)| {
        let meaning = branch.get("description")?.as_str()?;
        matches!(values, [Value::Number(_)])
            .then(|| format!("{}: {meaning}", json!(values.first())))
    });
    let meanings = meanings.join("; ");
    let values = distinct(values.into_iter().flatten().cloned());
    schema.shift_remove("anyOf");
    conjoin(schema, Keywords::from_iter([("enum".into(), values.into())]));
    explain(schema, &meanings);
    infer_type(schema);
}

/// Adds a paragraph to the description, unless it is empty.
pub(super) fn explain(schema: &mut Keywords, paragraph: &str) {
    if !paragraph.is_empty() {
        let about = strings(schema.get("description")).chain([paragraph]).join("\n\n");
        schema.insert("description".into(), about.into());
    }
}

pub(super) fn values_of(branch: &Value) -> Option<&[Value]> {
    const NULL: &[Value] = &[Value::Null];
    let listed = branch.get("enum").and_then(Value::as_array).map(Vec::as_slice);
    listed.or(is_null(branch).then_some(NULL))
}

pub(super) fn is_null(schema: &Value) -> bool {
    strings(schema.get("type")).eq(["null"])
        || schema.get("enum").is_some_and(|it| *it == json!([null]))
}

pub(in crate::spec) fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    values.into_iter().unique_by(Value::to_string).collect()
}
