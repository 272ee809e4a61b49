//! Questions about a schema as the spec writes it, before it is translated.

use std::collections::HashSet;

use crate::document;
use crate::spec::node::Node;

pub(in crate::spec) const COMPOSING: [&str; 3] = ["allOf", "oneOf", "anyOf"];

/// What the spec calls a schema: its key, or the file that it has to itself.
pub(in crate::spec) fn name_of(node: &Node<'_>) -> String {
    let is_name = |key: &str| !matches!(key, "schema" | "items") && key.parse::<usize>().is_err();
    let pointer = node.pointer();
    let name = document::segments(&pointer).filter(|key| is_name(key)).last();
    name.map(String::from).unwrap_or_else(|| {
        let file = std::path::Path::new(&node.file.document.name).file_stem();
        file.unwrap_or_default().to_string_lossy().into_owned()
    })
}

/// A schema and all that it takes in through references and the given keywords, each once.
pub(in crate::spec) fn parts_of<'a>(schema: &Node<'a>, keywords: &[&str]) -> Vec<Node<'a>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![schema.clone()];
    while let Some(node) = pending.pop() {
        if seen.insert(node.identity()) && node.files.spend(1) {
            let parts = keywords.iter().filter_map(|keyword| node.get(keyword));
            pending.extend(parts.flat_map(|parts| parts.items()).rev());
            pending.extend(node.reference().and_then(|it| node.target(it).ok()));
            found.push(node);
        }
    }
    found
}

/// The properties that a request must leave out, wherever in a composition they are declared.
pub(in crate::spec) fn read_only_names<'a>(schema: &Node<'a>) -> HashSet<&'a str> {
    let is_read_only = |property: &Node<'a>| match property.flag("readOnly") {
        Some(flag) => flag,
        None if property.reference().is_none() && !property.has("allOf") => false,
        None => parts_of(property, &["allOf"]).iter().any(|it| it.is("readOnly")),
    };
    let parts = parts_of(schema, &["allOf"]);
    let tags: Vec<_> = parts.iter().filter_map(discriminator).collect();
    let properties = parts.iter().flat_map(|part| part.entries("properties"));
    let read_only = properties.filter(|(_, property)| is_read_only(property));
    read_only.map(|(name, _)| name).filter(|name| !tags.contains(name)).collect()
}

/// Whether a schema is the bare `type: object` that generators write for a value of any type.
pub(super) fn is_any(schema: &Node<'_>) -> bool {
    let is_bare = |it: Node<'_>| {
        let says_more =
            ["properties", "additionalProperties", "patternProperties", "required", "enum"];
        it.prose("type") == "object" && !says_more.iter().chain(&COMPOSING).any(|key| it.has(key))
    };
    schema.followed().is_some_and(is_bare)
}

/// Whether a schema is put together from several, one of which would refuse the others' properties.
pub(super) fn has_closed_part(schema: &Node<'_>) -> bool {
    let lists = |it: &Node<'_>| it.has("properties") || it.has("discriminator");
    let is_composed =
        schema.has("allOf") || (lists(schema) && (is_union(schema) || schema.has("$ref")));
    if !is_composed {
        return false;
    }
    let closes = |it: &Node<'_>| it.raw("additionalProperties").is_some_and(|it| it.value != true);
    let weigh = |it: &Node<'_>| usize::from(lists(it) || closes(it)) + usize::from(is_union(it));
    parts_of(schema, &["allOf"]).iter().map(weigh).sum::<usize>() > 1
        && parts_of(schema, &COMPOSING).iter().any(closes)
}

/// The name of the property. Swagger writes it alone.
pub(super) fn discriminator<'a>(schema: &Node<'a>) -> Option<&'a str> {
    let written = schema.get("discriminator")?;
    written.as_str().or_else(|| written.get("propertyName")?.as_str())
}

pub(super) fn is_union(schema: &Node<'_>) -> bool {
    schema.has("oneOf") || schema.has("anyOf")
}
