//! Rewrites the structure of one schema: its references, subschemas and properties.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::merge::{allow_null, combine, enumerate, require};
use super::types::{Keywords, infer_type, type_named};
use super::written::{COMPOSING, has_closed_part, is_any, parts_of, read_only_names};
use super::{Schemas, keywords};
use crate::spec::dialect::Dialect;
use crate::spec::node::Node;

/// Anything deeper becomes a definition, so that every parser can read back what is stored.
pub(in crate::spec) const MAX_INLINE_DEPTH: usize = 16;

/// What a schema inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Context<'c> {
    depth: usize,
    /// The read-only properties of the object that it describes together with others.
    read_only: Option<&'c HashSet<&'c str>>,
    /// Whether it is a base that is being extended, and so stands for none of its subtypes.
    is_base: bool,
}

impl Context<'_> {
    /// For a schema of another value, such as a property or an item.
    fn inside(self) -> Self {
        Self { depth: self.depth, ..Self::default() }
    }

    fn is_writable(self, name: &str) -> bool {
        !self.read_only.is_some_and(|all| all.contains(name))
    }
}

impl<'a> Schemas<'a> {
    pub(super) fn translate(&mut self, node: &Node<'a>) -> Value {
        self.schema(node, Context::default())
    }

    /// Swagger writes the keywords of a schema among the parameter's own.
    pub(in crate::spec) fn of_parameter(&mut self, parameter: &Node<'a>) -> Value {
        let mut keys = parameter.keys();
        keys.retain(|key| !matches!(*key, "required" | "description" | "deprecated"));
        let schema = self.keywords(parameter, &keys, Context::default());
        self.resolve(if schema.is_empty() { json!({"type": "string"}) } else { schema.into() })
    }

    fn schema(&mut self, node: &Node<'a>, context: Context) -> Value {
        match node.value {
            _ if !self.files.spend(1) => json!({}),
            // Closed parts are merged when a definition is published.
            Value::Object(_)
                if context.depth > MAX_INLINE_DEPTH
                    || (context.depth > 0 && has_closed_part(node)) =>
            {
                json!({"$ref": self.refer(node.clone(), false)})
            }
            Value::Object(_) => self.keywords(node, &node.keys(), context).into(),
            Value::Bool(false) => json!({"not": {}}),
            Value::Bool(true) | Value::Null => json!({}),
            _ => {
                let kind = node.as_str().and_then(type_named);
                let reading = kind.map_or("it allows any value", |_| "it was read as its `type`");
                node.warn("wrong-type", "a schema should be an object", reading);
                kind.map_or_else(|| json!({}), |kind| json!({"type": kind}))
            }
        }
    }

    fn keywords(&mut self, node: &Node<'a>, keys: &[&str], context: Context) -> Keywords {
        let mut read_only = HashSet::new();
        let is_about_properties = |key: &&str| matches!(*key, "required" | "properties");
        if keys.iter().any(|key| is_about_properties(key) || COMPOSING.contains(key)) {
            read_only = read_only_names(node);
            read_only.extend(context.read_only.into_iter().flatten());
        }
        let beside = Context { depth: context.depth + 1, read_only: Some(&read_only), ..context };
        let mut schema = Keywords::new();
        keywords::read_type(node, self.dialect, &mut schema);
        for key in keys {
            self.keyword(node, key, beside, &mut schema);
        }
        self.offer_discriminator(node, &mut schema);
        drop_contradicted_type(node, &mut schema);
        keywords::read_dependent(node, self.dialect, &mut schema);
        enumerate(&mut schema);
        let is_nullable = node.is("nullable");
        if is_nullable && self.dialect == Dialect::OpenApi31 {
            let message = "`nullable` is not a keyword since OpenAPI 3.1";
            let reading = "null is allowed; add \"null\" to `type` instead";
            node.at("nullable").warn("wrong-version", message, reading);
        }
        if is_nullable || node.is("x-nullable") {
            infer_type(&mut schema);
            allow_null(&mut schema);
        }
        schema
    }

    /// Adds one keyword to `schema`. `beside` is the context of those that describe the same value.
    fn keyword(&mut self, owner: &Node<'a>, key: &str, beside: Context, schema: &mut Keywords) {
        let inside = beside.inside();
        let value = match key {
            "properties" => return self.properties(owner, beside, schema),
            "items" | "prefixItems" => return self.items(&owner.at(key), key, inside, schema),
            "required" if owner.at(key).as_flag().is_none() => {
                let names = owner.texts(key).into_iter();
                return require(schema, names.filter(|name| beside.is_writable(name)));
            }
            // Real unions overlap far more often than they mean to exclude, so the API decides.
            "allOf" | "anyOf" | "oneOf" => {
                let parts = owner.get(key).map(|it| it.items()).unwrap_or_default();
                // Below the top, an `allOf` of one is only a place for a description.
                let extends = beside.depth == 1 || parts.len() > 1 || owner.has("properties");
                let context = Context { is_base: key == "allOf" && extends, ..beside };
                let parts = parts.iter().map(|part| self.schema(part, context)).collect();
                return combine(schema, key, parts);
            }
            "$ref" => self.reference(owner, beside.is_base),
            "additionalProperties" if !owner.at(key).is_object() => {
                owner.flag(key).map(Value::from)
            }
            "additionalProperties" | "propertyNames" | "contains" => {
                let part = owner.at(key);
                Some(if is_any(&part) { json!({}) } else { self.schema(&part, inside) })
            }
            // What could not be read allows anything, and its negation would allow nothing.
            "not" | "if" | "then" | "else" => {
                Some(self.schema(&owner.at(key), inside)).filter(|part| *part != json!({}))
            }
            "patternProperties" | "dependentSchemas" => {
                let mut parts = owner.entries(key);
                parts.retain(|(name, it)| key == "dependentSchemas" || self.is_pattern(name, it));
                Some(parts.iter().map(|(name, it)| (*name, self.schema(it, inside))).collect())
            }
            "pattern" => {
                owner.text(key).filter(|it| self.is_pattern(it, &owner.at(key))).map(Value::from)
            }
            _ => keywords::read_plain(owner, key, schema),
        };
        if let Some(value) = value {
            schema.insert(key.into(), value);
        }
    }

    fn reference(&mut self, owner: &Node<'a>, is_base: bool) -> Option<Value> {
        let target = owner.target(owner.reference()?).ok()?;
        // A circle of bare references is found here, and stands for any value.
        let end = target.followed()?;
        let is_alone = is_base || owner.has("properties") || self.subtypes(&end).is_empty();
        Some(if is_alone { self.refer(target, false) } else { self.refer(end, true) })
    }

    fn items(&mut self, node: &Node<'a>, key: &str, context: Context, schema: &mut Keywords) {
        let mut parts: Vec<_> = node.items().iter().map(|it| self.schema(it, context)).collect();
        if key == "items" && node.value.is_array() {
            let reading = "one schema is read as that of every item, and several as `prefixItems`";
            node.mistyped(key, "one schema", reading);
        }
        match &mut parts[..] {
            [] => None,
            [only] if key == "items" => schema.insert(key.into(), only.take()),
            _ => schema.insert("prefixItems".into(), parts.into()),
        };
    }

    fn properties(&mut self, owner: &Node<'a>, beside: Context, schema: &mut Keywords) {
        let (mut properties, mut required) = (Keywords::new(), Vec::new());
        let declared = owner.entries("properties").into_iter();
        for (name, property) in declared.filter(|(name, _)| beside.is_writable(name)) {
            if let Some(flag) = property.raw("required").filter(|it| it.as_flag() == Some(true)) {
                let message = "`required` belongs in a list of names, beside `properties`";
                flag.warn("wrong-version", message, "the property was read as required");
                required.push(name.to_owned());
            }
            let mut translated = self.schema(&property, beside.inside());
            if let Value::Object(keywords) = &mut translated
                && name == "value"
                && is_any(&property)
            {
                keywords.retain(|key, _| key == "description");
            }
            properties.insert(name.into(), translated);
        }
        schema.insert("properties".into(), properties.into());
        require(schema, required);
    }
}

/// Beside a reference or a composition, generators write `type: object` whatever it leads to.
fn drop_contradicted_type(node: &Node<'_>, schema: &mut Keywords) {
    let Some(own) = schema.get("type").and_then(Value::as_str) else { return };
    let is_composed = ["$ref", "allOf", "anyOf"].iter().any(|key| schema.contains_key(*key));
    let differs = |part: &Node<'_>| {
        let theirs = part.get("type").and_then(|it| type_named(it.as_str()?));
        theirs.is_some_and(|it| it != own && it != "null" && (own == "object" || part.has("enum")))
    };
    if is_composed && !node.has("properties") && parts_of(node, &COMPOSING).iter().any(differs) {
        schema.shift_remove("type");
    }
}
