//! Reads what an operation returns when it succeeds.

mod schemas;

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::surface::{BodyFormat, Definitions, reference};

use super::files::Files;
use super::node::Node;
use super::schema::COMPOSING;
use super::style::header_prefix;
use super::{media, xml};
use crate::api::Response;
pub(super) use schemas::ReplySchemas;

/// The usual names for the list inside a page.
const LIST_NAMES: [&str; 8] =
    ["data", "items", "results", "value", "content", "records", "entries", "elements"];
/// A page has its list, and at most this many counts, cursors and links.
const MAX_PAGE_FIELDS: usize = 6;

type Properties<'a> = IndexMap<&'a str, &'a Value>;

/// All but the outline, which needs the schemas that this one refers to.
pub(super) fn read<'a>(operation: &Node<'a>, schemas: &mut ReplySchemas<'a>) -> Response {
    let declared = operation.entries("responses");
    let mut replies: Vec<(u16, &Node<'a>)> = (declared.iter())
        .filter_map(|(code, node)| Some((code.replace(['X', 'x'], "0").parse().ok()?, node)))
        .filter(|(status, _)| (100..400).contains(status))
        .sorted_by_key(|(status, _)| *status)
        .collect();
    let statuses = replies.iter().map(|(status, _)| *status).collect();
    if replies.is_empty() {
        let default = declared.iter().find(|(code, _)| *code == "default");
        replies.extend(default.map(|(_, node)| (200, node)));
    }
    let (mut headers, mut media_types, mut schema) = (Vec::new(), Vec::new(), None);
    for (status, reply) in replies {
        let Some(reply) = reply.followed() else { continue };
        for (name, header) in reply.entries("headers") {
            headers.push(header_prefix(&header).as_deref().unwrap_or(name).to_ascii_lowercase());
        }
        if (200..300).contains(&status) {
            let content = media::content(&reply);
            let best = || media::schema(&content.first()?.1);
            schema = schema.or_else(best).or_else(|| reply.raw("schema"));
            media_types.extend(content.iter().map(|(name, _)| *name));
        }
    }
    let is_xml = media_types.first().and_then(|it| media::format_of(it)) == Some(BodyFormat::Xml);
    Response {
        xml_lists: schema.as_ref().filter(|_| is_xml).map(xml::repeating).unwrap_or_default(),
        statuses,
        media_types: media_types.into_iter().unique().map(String::from).collect(),
        headers: headers.into_iter().sorted().dedup().collect(),
        schema: schema.map(|node| schemas.copy(&node, 0)),
        ..Response::default()
    }
}

/// Tells from its schema whether a reply is a list, and of what.
pub(super) fn add_outline(response: &mut Response, all: &Definitions, files: &Files) {
    let Some(schema) = &response.schema else { return };
    let own = properties(schema, all, files);
    let item = items(schema, all).or_else(|| paged_items(&own, all));
    // An object that holds nothing but another object is an envelope.
    let wrapped = own.values().copied().exactly_one().ok().filter(|it| reference(it).is_some());
    let inner = item.or(wrapped);
    let entity = target(inner.unwrap_or(schema), all).and_then(|it| it["title"].as_str());
    let fields = inner.map_or(own, |inner| properties(inner, all, files));
    response.is_list = item.is_some();
    response.entity = entity.map(str::to_owned);
    response.fields = fields.into_keys().map(str::to_owned).collect();
}

/// The schema of the items, if these properties are a list and its paging rather than a thing.
fn paged_items<'a>(properties: &Properties<'a>, all: &'a Definitions) -> Option<&'a Value> {
    if properties.contains_key("id") {
        return None;
    }
    let may_be_page = properties.len() <= MAX_PAGE_FIELDS + 1 && !properties.contains_key("name");
    let lists = properties.values().take_while(|_| may_be_page).filter_map(|it| items(it, all));
    let named = LIST_NAMES.into_iter().find_map(|name| items(properties.get(name)?, all));
    named.or_else(|| lists.exactly_one().ok())
}

/// The properties of a schema and of all that it is composed of.
fn properties<'a>(schema: &'a Value, all: &'a Definitions, files: &Files) -> Properties<'a> {
    let (mut found, mut seen, mut pending) = (Properties::new(), HashSet::new(), vec![schema]);
    while let Some(part) = pending.pop().filter(|_| files.spend(1)) {
        let own = part["properties"].as_object().into_iter().flatten();
        let own = own.take_while(|(name, _)| files.spend_on(name));
        found.extend(own.map(|(name, schema)| (name.as_str(), schema)));
        pending.extend(COMPOSING.iter().filter_map(|key| part[key].as_array()).flatten().rev());
        pending.extend(target(part, all).filter(|_| seen.insert(reference(part))));
    }
    found
}

fn items<'a>(schema: &'a Value, all: &'a Definitions) -> Option<&'a Value> {
    schema.get("items").or_else(|| target(schema, all)?.get("items"))
}

fn target<'a>(schema: &Value, all: &'a Definitions) -> Option<&'a Value> {
    all.get(reference(schema)?)
}
