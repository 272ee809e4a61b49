//! Reads the `xml` hints of a schema, and of all within it, into a layout.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolfold_runtime::surface::{XmlKind, XmlNode};

use super::node::Node;
use super::schema::{COMPOSING, name_of, parts_of};

pub(super) fn layout<'a>(root: &Node<'a>) -> Vec<XmlNode> {
    let mut schemas = IndexMap::from([(0, root.clone())]);
    let mut layout = Vec::new();
    while let Some(schema) = schemas.get_index(layout.len()).map(|(_, it)| it.clone()) {
        let mut index_of = |inner: Node<'a>| {
            // Bare references to one schema share a node.
            let is_bare = inner.value.as_object().is_some_and(|keys| keys.len() == 1);
            let identity = inner.followed().filter(|_| is_bare).unwrap_or(inner.clone()).identity();
            schemas.insert_full(identity, inner).0
        };
        let parts = parts_of(&schema, &COMPOSING);
        let mut node = hints(&parts);
        node.items = parts.iter().find_map(|it| it.raw("items")).map(&mut index_of);
        let mut members = IndexMap::new();
        // As in XML Schema, the elements of a base come before those that extend it.
        let (extending, plain): (Vec<_>, Vec<_>) = parts.iter().partition(|it| it.has("allOf"));
        for part in plain.into_iter().chain(extending.into_iter().rev()) {
            for (name, property) in part.entries("properties") {
                members.entry(name.to_owned()).or_insert_with(|| index_of(property));
            }
        }
        node.members = members.into_iter().collect();
        layout.push(node);
    }
    // The root and the items of a bare list have no property to name them.
    let items = layout.first().and_then(|root| root.items);
    for index in [Some(0), items].into_iter().flatten() {
        if let (Some(node), Some((_, schema))) = (layout.get_mut(index), schemas.get_index(index)) {
            let named = || schema.followed().filter(|it| it.identity() != schema.identity());
            node.name = node.name.take().or_else(|| named().map(|it| name_of(&it)));
        }
    }
    layout
}

/// The names of the elements that are a list's items wherever they stand.
pub(super) fn repeating(root: &Node<'_>) -> Vec<String> {
    let layout = layout(root);
    let (mut repeating, mut single) = (BTreeSet::new(), BTreeSet::new());
    let members = layout.iter().flat_map(|node| &node.members);
    for (key, member) in members.filter_map(|(key, index)| Some((key, layout.get(*index)?))) {
        let own = member.name.as_ref().unwrap_or(key);
        match member.items.and_then(|index| layout.get(index)) {
            Some(item) if member.kind == XmlKind::Wrapper => {
                single.insert(own);
                repeating.extend(&item.name);
            }
            Some(item) => repeating.extend([item.name.as_ref().unwrap_or(own)]),
            None => single.extend([own]),
        }
    }
    repeating.difference(&single).map(|name| (*name).clone()).collect()
}

fn hints(parts: &[Node<'_>]) -> XmlNode {
    let all: Vec<_> = parts.iter().filter_map(|it| it.get("xml")).collect();
    let text = |key| all.iter().find_map(|it| it.text(key)).filter(|it| !it.is_empty());
    let is = |key| all.iter().find_map(|it| it.flag(key)) == Some(true);
    let kind = match text("nodeType").as_deref() {
        Some("attribute") => XmlKind::Attribute,
        Some("element") => XmlKind::Wrapper,
        Some("text" | "cdata" | "none") => XmlKind::Content,
        _ if is("attribute") => XmlKind::Attribute,
        _ if is("wrapped") => XmlKind::Wrapper,
        _ if is("x-ms-text") || is("x-text") => XmlKind::Content,
        _ => XmlKind::Element,
    };
    let [name, prefix, namespace] = ["name", "prefix", "namespace"].map(text);
    XmlNode { kind, name, prefix, namespace, ..XmlNode::default() }
}
