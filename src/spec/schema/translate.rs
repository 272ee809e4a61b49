//! Rewrites the structure of one schema: its references, subschemas and properties.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::compose::{allow_null, enumerate, infer_type};
use super::subtypes::{discriminator, has_closed_part};
use super::{COMPOSING, Keywords, Schemas, family, keywords};
use crate::spec::dialect::Dialect;
use crate::spec::node::Node;

/// Anything deeper becomes a definition, so that every parser can read back what is stored.
const MAX_INLINE_DEPTH: usize = 16;

/// What a schema inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Context<'c, 'a> {
    depth: usize,
    /// The read-only properties of the object that it describes together with others.
    read_only: Option<&'c HashSet<&'a str>>,
    /// Whether it is a base that is being extended, and so stands for none of its subtypes.
    is_base: bool,
}

impl<'a> Schemas<'a> {
    pub(in crate::spec) fn translate(&mut self, node: &Node<'a>) -> Value {
        self.schema(node, Context::default())
    }

    pub(super) fn translate_parameter(&mut self, parameter: &Node<'a>) -> Keywords {
        let mut members = parameter.members();
        members.retain(|(key, _)| !matches!(*key, "required" | "description" | "deprecated"));
        self.keywords(parameter, members, Context::default())
    }

    fn schema(&mut self, node: &Node<'a>, context: Context<'_, 'a>) -> Value {
        match node.value {
            _ if !self.files.spend(1) => json!({}),
            // Closed parts are merged when a definition is published.
            Value::Object(_)
                if context.depth > MAX_INLINE_DEPTH
                    || (context.depth > 0 && has_closed_part(node)) =>
            {
                json!({"$ref": self.index_of(node.clone())})
            }
            Value::Object(_) => self.keywords(node, node.members(), context).into(),
            Value::Bool(false) => json!({"not": {}}),
            Value::Bool(true) | Value::Null => json!({}),
            _ => {
                let kind = node.as_str().and_then(keywords::type_named);
                let reading = kind.map_or("it allows any value", |_| "it was read as its `type`");
                node.warn("wrong-type", "a schema should be an object", reading);
                kind.map_or_else(|| json!({}), |kind| json!({"type": kind}))
            }
        }
    }

    fn keywords(
        &mut self,
        node: &Node<'a>,
        members: Vec<(&'a str, Node<'a>)>,
        context: Context<'_, 'a>,
    ) -> Keywords {
        let composes = |(key, _): &(&str, _)| {
            matches!(*key, "required" | "properties" | "allOf" | "oneOf" | "anyOf")
        };
        let mut read_only = HashSet::new();
        if members.iter().any(composes) {
            read_only = read_only_names(node);
            read_only.extend(context.read_only.into_iter().flatten());
        }
        let beside = Context { depth: context.depth + 1, read_only: Some(&read_only), ..context };
        let mut schema = Keywords::new();
        keywords::read_type(node, self.dialect, &mut schema);
        for (key, member) in members {
            if !self.structure(node, key, &member, beside, &mut schema) {
                self.assertion(node, key, &member, &mut schema);
            }
        }
        self.offer_discriminator(node, &mut schema);
        drop_contradicted_type(node, &mut schema);
        keywords::settle(node, self.dialect, &mut schema);
        enumerate(&mut schema);
        if self.is_nullable(node) {
            infer_type(&mut schema);
            allow_null(&mut schema);
        }
        schema
    }

    /// Reads a keyword that holds schemas or names of properties, and tells whether it was one.
    fn structure(
        &mut self,
        owner: &Node<'a>,
        key: &str,
        member: &Node<'a>,
        beside: Context<'_, 'a>,
        schema: &mut Keywords,
    ) -> bool {
        let inside = Context { read_only: None, is_base: false, ..beside };
        let is_writable = |name: &str| !beside.read_only.is_some_and(|all| all.contains(name));
        match key {
            "$ref" => {
                let target = member.as_str().and_then(|it| owner.target(it).ok());
                // A circle of bare references is found here, and stands for any value.
                if let Some((end, target)) = target.and_then(|it| Some((it.followed()?, it))) {
                    let is_extended = beside.is_base || owner.has("properties");
                    let index = if is_extended || self.subtypes(&end).is_empty() {
                        self.index_of(target)
                    } else {
                        self.index(end, true)
                    };
                    schema.insert(key.into(), index.into());
                }
            }
            "properties" => self.properties(owner, inside, is_writable, schema),
            "required" if member.value.is_array() || member.as_flag().is_none() => {
                let names = owner.texts(key).into_iter();
                require(schema, names.filter(|name| is_writable(name)));
            }
            // Real unions overlap far more often than they mean to exclude, so the API decides.
            "allOf" | "anyOf" | "oneOf" => {
                let parts = owner.get(key).map(|it| it.items()).unwrap_or_default();
                // Below the top, an `allOf` of one is only a place for a description.
                let extends = beside.depth == 1 || parts.len() > 1 || owner.has("properties");
                let context = Context { is_base: key == "allOf" && extends, ..beside };
                let parts = parts.iter().map(|part| self.schema(part, context)).collect();
                combine(schema, key, parts);
            }
            "items" | "prefixItems" => self.items(key, member, inside, schema),
            "additionalProperties" if !member.is_object() => {
                schema.extend(owner.flag(key).map(|flag| (key.into(), flag.into())));
            }
            "additionalProperties" | "propertyNames" | "contains" => {
                let part = if is_any(member) { json!({}) } else { self.schema(member, inside) };
                schema.insert(key.into(), part);
            }
            "not" | "if" | "then" | "else" => {
                let part = self.schema(member, inside);
                // What could not be read allows anything, and its negation would allow nothing.
                if part != json!({}) {
                    schema.insert(key.into(), part);
                }
            }
            "patternProperties" | "dependentSchemas" => {
                let mut parts = Keywords::new();
                for (name, part) in owner.entries(key) {
                    if key == "dependentSchemas" || self.is_pattern(name, &part) {
                        parts.insert(name.into(), self.schema(&part, inside));
                    }
                }
                schema.insert(key.into(), parts.into());
            }
            _ => return false,
        }
        true
    }

    fn properties(
        &mut self,
        owner: &Node<'a>,
        context: Context<'_, 'a>,
        is_writable: impl Fn(&str) -> bool,
        schema: &mut Keywords,
    ) {
        let (mut properties, mut required) = (Keywords::new(), Vec::new());
        for (name, property) in owner.entries("properties") {
            if !is_writable(name) {
                continue;
            }
            let flag = (property.raw("required")).filter(|it| it.as_flag() == Some(true));
            if let Some(flag) = flag {
                let message = "`required` belongs in a list of names, beside `properties`";
                flag.warn("wrong-version", message, "the property was read as required");
                required.push(name.to_owned());
            }
            let mut translated = self.schema(&property, context);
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

    fn items(
        &mut self,
        key: &str,
        node: &Node<'a>,
        context: Context<'_, 'a>,
        schema: &mut Keywords,
    ) {
        let mut parts: Vec<Value> =
            (node.items().iter()).map(|it| self.schema(it, context)).collect();
        if key == "items" && node.value.is_array() {
            let reading = "one schema is read as that of every item, and several as `prefixItems`";
            node.mistyped(key, "one schema", reading);
        }
        if key == "items" && parts.len() == 1 {
            schema.extend(parts.pop().map(|only| (key.into(), only)));
        } else if !parts.is_empty() {
            schema.insert("prefixItems".into(), parts.into());
        }
    }

    fn is_nullable(&self, node: &Node<'a>) -> bool {
        let nullable = node.is("nullable");
        if nullable && self.dialect == Dialect::OpenApi31 {
            let message = "`nullable` is not a keyword since OpenAPI 3.1";
            let reading = "null is allowed; add \"null\" to `type` instead";
            (node.raw("nullable").as_ref().unwrap_or(node)).warn("wrong-version", message, reading);
        }
        nullable || node.is("x-nullable")
    }
}

/// Whether a schema is the bare `type: object` that generators write for a value of any type.
fn is_any(schema: &Node<'_>) -> bool {
    let is_bare = |it: Node<'_>| {
        let says_more =
            ["properties", "additionalProperties", "patternProperties", "required", "enum"];
        it.prose("type") == "object" && !says_more.iter().chain(&COMPOSING).any(|key| it.has(key))
    };
    schema.followed().is_some_and(is_bare)
}

/// Beside a reference or a composition, generators write `type: object` whatever it leads to.
fn drop_contradicted_type(node: &Node<'_>, schema: &mut Keywords) {
    let Some(own) = schema.get("type").and_then(Value::as_str) else { return };
    let is_composed = ["$ref", "allOf", "anyOf"].iter().any(|key| schema.contains_key(*key));
    let differs = |part: &Node<'_>| {
        let theirs = part.get("type").and_then(|it| keywords::type_named(it.as_str()?));
        theirs.is_some_and(|it| it != own && it != "null" && (own == "object" || part.has("enum")))
    };
    if is_composed && !node.has("properties") && family(node, &COMPOSING).iter().any(differs) {
        schema.shift_remove("type");
    }
}

/// The properties that a request must leave out, wherever in a composition they are declared.
pub(in crate::spec) fn read_only_names<'a>(schema: &Node<'a>) -> HashSet<&'a str> {
    let is_read_only = |property: &Node<'a>| match property.flag("readOnly") {
        Some(flag) => flag,
        None if property.reference().is_none() && !property.has("allOf") => false,
        None => family(property, &["allOf"]).iter().any(|it| it.is("readOnly")),
    };
    let parts = family(schema, &["allOf"]);
    let tags: Vec<_> = parts.iter().filter_map(discriminator).collect();
    (parts.iter().flat_map(|part| part.entries("properties")))
        .filter_map(|(name, property)| {
            (is_read_only(&property) && !tags.contains(&name)).then_some(name)
        })
        .collect()
}

pub(super) fn require(schema: &mut Keywords, names: impl IntoIterator<Item = String>) {
    let known = super::strings(schema.get("required")).map(str::to_owned);
    let all: indexmap::IndexSet<String> = known.chain(names).collect();
    if !all.is_empty() {
        schema.insert("required".into(), all.into_iter().collect());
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
