//! Inheritance as generators write it: discriminators, and closed schemas that extend each other.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Schemas;
use super::types::Keywords;
use super::written::{discriminator, is_union, name_of, parts_of};
use crate::spec::node::Node;

/// The tags that a description lists.
const MAX_TAGS: usize = 20;

impl<'a> Schemas<'a> {
    /// A schema for a base or any of its subtypes, if it has some.
    pub(super) fn any_subtype(&mut self, base: &Node<'a>) -> Option<Value> {
        let subtypes = self.subtypes(base);
        if subtypes.is_empty() {
            return None;
        }
        // Without a mapping, nothing says that the base cannot stand alone.
        let alone = mapping(base).is_empty().then(|| base.clone());
        let mut refer = |node| json!({"$ref": self.refer(node, false)});
        let branches: Vec<_> = subtypes.into_iter().chain(alone).map(&mut refer).collect();
        Some(json!({"allOf": [refer(base.clone())], "anyOf": branches}))
    }

    /// Those that a mapping names, and those that extend a schema with a discriminator.
    pub(super) fn subtypes(&mut self, base: &Node<'a>) -> Vec<Node<'a>> {
        if !base.has("discriminator") && !base.has("allOf") {
            return Vec::new();
        }
        let bases = parts_of(base, &["allOf"]);
        if !bases.iter().any(|it| it.has("discriminator")) || bases.iter().any(is_union) {
            return Vec::new();
        }
        let mapped = mapping(base).into_iter().map(|(_, it)| (it.identity(), it));
        let mut found: IndexMap<_, _> = mapped.collect();
        let extenders = self.extenders.get_or_insert_with(|| extenders(&Node::root(base.files)));
        let mut pending = vec![base.identity()];
        let mut seen = HashSet::from([base.identity()]);
        while let Some(next) = pending.pop() {
            for extender in extenders.get(&next).into_iter().flatten() {
                if extender.files.spend(1) && seen.insert(extender.identity()) {
                    pending.push(extender.identity());
                    found.entry(extender.identity()).or_insert_with(|| extender.clone());
                }
            }
        }
        found.into_values().collect()
    }

    /// Makes sure that a discriminator is a property, and says which values it takes.
    pub(super) fn offer_discriminator(&mut self, node: &Node<'a>, schema: &mut Keywords) {
        let Some(name) = discriminator(node) else { return };
        let lists = |schema: &Node<'a>| {
            let parts = parts_of(schema, &["allOf"]);
            let mut listed = parts.iter().filter_map(|it| it.get("properties")?.raw(name));
            listed.next().is_some_and(|it| !it.is("readOnly"))
        };
        let branches: Vec<_> = ["oneOf", "anyOf"].iter().flat_map(|key| node.list(key)).collect();
        let is_own = node.get("properties").is_some_and(|it| it.has(name));
        if !is_own && (lists(node) || (!branches.is_empty() && branches.iter().all(lists))) {
            return;
        }
        let mapped = mapping(node);
        let unmapped = (branches.into_iter().chain(self.subtypes(node)))
            .filter(|it| mapped.iter().all(|(_, known)| known.identity() != it.identity()))
            .filter(|it| !it.pointer().starts_with(&format!("{}/", node.pointer())))
            .map(|it| tag_of(&it));
        let tags = mapped.iter().map(|(tag, _)| (*tag).to_owned()).chain(unmapped);
        let tags = tags.take(MAX_TAGS).collect_vec();
        let properties = schema.entry("properties").or_insert_with(|| json!({}));
        let Some(properties) = properties.as_object_mut() else { return };
        let property = properties.entry(name).or_insert_with(|| json!({"type": "string"}));
        // Generators often leave the real tags out, so these are a hint and no enum.
        if *property == json!({"type": "string"}) && !tags.is_empty() {
            property["description"] = format!("The subtype, such as {}.", tags.join(", ")).into();
        }
    }
}

fn mapping<'a>(schema: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let entries = schema.get("discriminator").map(|it| it.entries("mapping")).unwrap_or_default();
    let resolved = entries.into_iter().filter_map(|(tag, name)| {
        let reference = name.as_str()?;
        let bare = name.find(&format!("#/components/schemas/{reference}"));
        Some((tag, bare.or_else(|_| name.target(reference)).ok()?.followed()?))
    });
    resolved.collect()
}

fn tag_of(subtype: &Node<'_>) -> String {
    let stated = ["x-discriminator-value", "x-ms-discriminator-value"];
    stated.iter().find_map(|key| subtype.text(key)).unwrap_or_else(|| name_of(subtype))
}

/// The named schemas by the identity of each that they extend. No request may need them, so their
/// faults are not reported.
fn extenders<'a>(root: &Node<'a>) -> HashMap<usize, Vec<Node<'a>>> {
    let target = |node: &Node<'a>| node.find(node.reference()?).ok();
    let named = root.components("definitions", "schemas").into_iter();
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for (_, written) in named.sorted_by_key(|(name, _)| *name) {
        let schema = target(&written).unwrap_or(written);
        for base in schema.raw("allOf").iter().flat_map(Node::items).filter_map(|it| target(&it)) {
            let base = target(&base).unwrap_or(base);
            found.entry(base.identity()).or_default().push(schema.clone());
        }
    }
    found
}
