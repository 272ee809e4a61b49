//! Tells from its schema whether a reply is a list, and of what.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::surface::{Definitions, reference};

use crate::api::Response;
use crate::spec::files::Files;
use crate::spec::schema::COMPOSING;

/// The usual names for the list inside a page.
const LIST_NAMES: [&str; 8] =
    ["data", "items", "results", "value", "content", "records", "entries", "elements"];
/// A page has its list, and at most this many counts, cursors and links.
const MAX_PAGE_FIELDS: usize = 6;

type Properties<'a> = IndexMap<&'a str, &'a Value>;

pub(in crate::spec) fn add_outline(response: &mut Response, all: &Definitions, files: &Files) {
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
