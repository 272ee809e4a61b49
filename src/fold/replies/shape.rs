//! What a spec says of one place in a reply.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, reference};
use toolfold_runtime::tooling::one_or_many;

use crate::api::{Api, Operation};

/// All the schemas that a value may have. A list stands for its items too, as in a dotted path.
#[derive(Clone)]
pub(crate) struct Shape<'a> {
    definitions: &'a Definitions,
    /// Each with whether it is that of a list's items.
    parts: Vec<(&'a Value, bool)>,
}

impl<'a> Shape<'a> {
    pub(crate) fn of_reply(api: &'a Api, operation: &'a Operation) -> Self {
        Self::of(&api.reply_schemas, Vec::from_iter(&operation.response.schema))
    }

    fn of(definitions: &'a Definitions, schemas: Vec<&'a Value>) -> Self {
        let mut pending: Vec<_> = schemas.into_iter().map(|schema| (schema, false)).collect();
        let (mut parts, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some((schema, is_item)) = pending.pop() {
            let name = reference(schema).filter(|name| seen.insert(*name));
            let branches = ["allOf", "anyOf", "oneOf"].map(|key| schema[key].as_array());
            let others = branches.into_iter().flatten().flatten();
            let others = others.chain(name.and_then(|name| definitions.get(name)));
            pending.extend(others.map(|other| (other, is_item)));
            pending.extend(schema.get("items").map(|items| (items, true)));
            parts.push((schema, is_item));
        }
        Self { definitions, parts }
    }

    pub(crate) fn fields(&self) -> BTreeMap<&'a str, Self> {
        let mut schemas = BTreeMap::<&str, Vec<_>>::new();
        for (name, schema) in self.properties() {
            schemas.entry(name).or_default().push(schema);
        }
        schemas.into_iter().map(|(name, all)| (name, Self::of(self.definitions, all))).collect()
    }

    /// As in `integer or string` and `list of object`. Null is left out, and none is `""`.
    pub(crate) fn kind(&self) -> String {
        let mut kinds = BTreeSet::new();
        for (schema, is_item) in &self.parts {
            let named = one_or_many(&schema["type"]).iter().filter_map(Value::as_str);
            let all = named.chain(schema.get("properties").map(|_| "object"));
            let list = if *is_item { "list of " } else { "" };
            let shown = all.filter(|it| !["array", "null"].contains(it));
            kinds.extend(shown.map(|it| [list, it].concat()));
        }
        Vec::from_iter(kinds).join(" or ")
    }

    pub(crate) fn is_list(&self) -> bool {
        self.parts.iter().any(|(_, is_item)| *is_item)
    }

    pub(super) fn has_value(&self, value: &str) -> bool {
        self.parts.iter().flat_map(|(schema, _)| one_or_many(&schema["enum"])).any(|it| it == value)
    }

    /// Tells one shape from another, to end the walk of a schema that refers to itself.
    pub(crate) fn identity(&self) -> Vec<*const Value> {
        let objects = self.parts.iter().filter_map(|(schema, _)| schema.get("properties"));
        objects.map(std::ptr::from_ref).collect()
    }

    /// Whether the spec names all the fields here.
    pub(crate) fn is_described(&self) -> bool {
        let is_map = |(schema, _): &(&Value, _)| schema.get("additionalProperties").is_some();
        self.properties().next().is_some() && !self.parts.iter().any(is_map)
    }

    /// The shortest start of `path` that leads to a field which is not there.
    pub(super) fn lacks<'p>(&self, path: &'p [&'p str]) -> Option<&'p [&'p str]> {
        let mut shape = self.clone();
        for (index, step) in path.iter().enumerate() {
            if *step == EACH && shape.is_list() {
                continue;
            } else if *step == EACH || !shape.is_described() {
                return None;
            }
            let named = shape.properties().filter(|(name, _)| name == step);
            shape = Self::of(self.definitions, named.map(|(_, schema)| schema).collect());
            if shape.parts.is_empty() {
                return path.get(..=index);
            }
        }
        None
    }

    fn properties(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let objects = self.parts.iter().filter_map(|&(schema, _)| schema["properties"].as_object());
        objects.flatten().map(|(name, schema)| (name.as_str(), schema))
    }
}

/// The step of a path to any item of a list, or any member of an object.
pub(super) const EACH: &str = "*";
