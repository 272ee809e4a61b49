//! Flattens the schema of a body into the properties that a call can give.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::uploads::holds_files;
use crate::spec::node::Node;
use crate::spec::schema::{ANNOTATIONS, Keywords, Schemas, Seen, alternatives, distinct, strings};

/// The rules about an object as a whole, which no single argument can carry.
const RULES: [&str; 8] = [
    "minProperties",
    "maxProperties",
    "dependentRequired",
    "dependentSchemas",
    "not",
    "if",
    "then",
    "else",
];

#[derive(Default)]
pub(super) struct Shape {
    pub properties: IndexMap<String, Value>,
    pub required: IndexSet<String>,
    /// The schema of further properties, where the spec invites them.
    pub extra: Option<Value>,
    pub constraints: Vec<Value>,
    /// Whether the spec lists the properties, even if none is left to give.
    pub is_closed: bool,
    pub may_be_object: bool,
    /// Whether it may also be a list or a scalar.
    pub may_be_other: bool,
}

impl Shape {
    /// `place` is where a schema that nests too deeply is reported.
    pub(super) fn of(schemas: &mut Schemas, schema: Value, mut seen: Seen, place: &Node) -> Self {
        let mut keywords = schemas.open(schema, &mut seen);
        let mut unions = vec![alternatives(keywords.shift_remove("anyOf"))];
        let further = alternatives(keywords.shift_remove("allOf")).into_iter();
        unions.extend(further.map(|mut part| alternatives(part.get_mut("anyOf").map(Value::take))));
        let mut shape = Self::plain(keywords);
        for union in unions {
            let affordable = union.into_iter().take_while(|_| place.may_descend(seen.depth));
            let branches = affordable.map(|branch| {
                let seen = schemas.branch(&seen);
                Self::of(schemas, branch, seen, place)
            });
            shape.add_union(branches.collect(), schemas);
        }
        shape
    }

    /// Whether arguments for the properties can say all that the body can.
    pub(super) fn is_flat(&self) -> bool {
        // `{"labels": […]}` beside a bare `[…]` is two spellings of one thing.
        let wraps_list = self.properties.len() == 1
            && (self.properties.values())
                .all(|it| it.get("items").is_some() || it.get("anyOf").is_some());
        let is_free_form = self.properties.is_empty() && (self.extra.is_some() || !self.is_closed);
        self.may_be_object && !is_free_form && (!self.may_be_other || wraps_list)
    }

    fn plain(mut keywords: Keywords) -> Self {
        let declared = keywords.shift_remove("type");
        let types = || strings(declared.as_ref());
        let is_list = declared.is_none() && keywords.contains_key("items");
        let properties = match keywords.shift_remove("properties") {
            Some(Value::Object(properties)) => properties.into_iter().collect(),
            _ => IndexMap::new(),
        };
        let additional = keywords.shift_remove("additionalProperties");
        let patterned = keywords.contains_key("patternProperties").then(|| json!({}));
        let rules: Keywords =
            RULES.iter().filter_map(|key| keywords.shift_remove_entry(*key)).collect();
        Self {
            required: strings(keywords.get("required")).map(str::to_owned).collect(),
            is_closed: !properties.is_empty() || additional == Some(false.into()),
            properties,
            extra: patterned.or(match additional {
                Some(Value::Bool(true)) => Some(json!({})),
                other => other.filter(Value::is_object),
            }),
            constraints: (!rules.is_empty()).then(|| rules.into()).into_iter().collect(),
            may_be_object: !is_list && (declared.is_none() || types().any(|it| it == "object")),
            may_be_other: is_list || types().any(|it| !matches!(it, "object" | "null")),
        }
    }

    /// Offers the properties of every branch, and keeps what tells the branches apart as a rule.
    fn add_union(&mut self, mut branches: Vec<Self>, schemas: &mut Schemas<'_>) {
        if branches.is_empty() {
            return;
        }
        self.may_be_other |= branches.iter().any(|branch| branch.may_be_other);
        branches.retain(|branch| branch.may_be_object);
        self.may_be_object &= !branches.is_empty();
        self.is_closed |= branches.iter().all(|branch| branch.is_closed);

        let mut variants: IndexMap<String, Vec<Value>> = IndexMap::new();
        for branch in &mut branches {
            self.extra = self.extra.take().or(branch.extra.take());
            for (name, schema) in &mut branch.properties {
                *schema = schemas.resolve(schema.take());
                variants.entry(name.clone()).or_default().push(schema.clone());
            }
        }
        let common = branches.first().map(|it| it.required.clone()).unwrap_or_default();
        let everywhere = |name: &String| branches.iter().all(|it| it.required.contains(name));
        self.required.extend(common.into_iter().filter(everywhere));
        for (name, variants) in variants {
            self.properties.entry(name).or_insert_with(|| either(variants));
        }
        let offered =
            self.properties.clone().into_iter().map(|(name, it)| (name, bare(it))).collect();
        let rules = distinct(branches.into_iter().map(|it| self.rule_for(it, &offered)));
        match rules.as_slice() {
            _ if rules.is_empty() || rules.contains(&json!({})) => {}
            [only] => self.constraints.push(only.clone()),
            _ => self.constraints.push(json!({"anyOf": rules})),
        }
    }

    /// What a branch asks for beyond the arguments' own schemas.
    fn rule_for(&mut self, branch: Self, offered: &Keywords) -> Value {
        let narrower: Keywords = (branch.properties.into_iter())
            .map(|(name, schema)| (name, bare(schema)))
            .filter(|(name, schema)| !holds_files(schema) && offered.get(name) != Some(schema))
            .collect();
        let required: Vec<String> = branch.required.difference(&self.required).cloned().collect();
        for name in &required {
            self.properties.entry(name.clone()).or_insert_with(|| json!({}));
        }
        let mut rule = Keywords::from_iter([
            ("properties".into(), narrower.into()),
            ("required".into(), required.into()),
            ("allOf".into(), branch.constraints.into()),
        ]);
        rule.retain(|_, asked| *asked != json!({}) && *asked != json!([]));
        rule.into()
    }
}

/// A schema for the values of any of these.
fn either(variants: Vec<Value>) -> Value {
    let description = variants.iter().find_map(|it| it.get("description")).cloned();
    let first = variants.first().cloned().unwrap_or_default();
    let kinds = distinct(variants.into_iter().map(bare));
    let mut schema = match kinds.as_slice() {
        [_] => first,
        _ if kinds.contains(&json!({})) => json!({}),
        _ => json!({"anyOf": kinds}),
    };
    if let (Some(keywords), Some(description)) = (schema.as_object_mut(), description) {
        keywords.entry("description").or_insert(description);
    }
    schema
}

/// A schema without what makes no difference to the values that it allows.
fn bare(mut schema: Value) -> Value {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|key, _| !ANNOTATIONS.contains(&key.as_str()));
    }
    schema
}
