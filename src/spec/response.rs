//! Outlines what an operation returns, without reading its schemas whole.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;

use super::node::Node;
use super::{media, schema};
use crate::api::Response;
use crate::document::limits::BYTES_PER_VALUE;

/// The usual names for the list inside a page.
const LIST_NAMES: [&str; 8] =
    ["data", "items", "results", "value", "content", "records", "entries", "elements"];
/// A page has its list, and at most this many counts, cursors and links.
const MAX_PAGE_FIELDS: usize = 6;

#[derive(Clone, Default)]
struct Outline {
    is_list: bool,
    entity: Option<String>,
    fields: Vec<String>,
}

/// By schema, since many operations return the same one.
#[derive(Default)]
pub(super) struct Outlines(HashMap<usize, Outline>);

impl Outlines {
    pub(super) fn response(&mut self, operation: &Node<'_>) -> Response {
        let declared = operation.entries("responses");
        let mut replies: Vec<(u16, &Node<'_>)> = (declared.iter())
            .filter_map(|(code, node)| Some((code.replace(['X', 'x'], "0").parse().ok()?, node)))
            .filter(|(status, _)| (100..400).contains(status))
            .collect();
        replies.sort_by_key(|(status, _)| *status);
        let mut response = Response {
            statuses: replies.iter().map(|(status, _)| *status).collect(),
            ..Response::default()
        };
        if replies.is_empty() {
            let default = declared.iter().find(|(code, _)| *code == "default");
            replies.extend(default.map(|(_, node)| (200, node)));
        }
        let headers = (replies.iter().filter_map(|(_, node)| node.followed()))
            .flat_map(|reply| reply.entries("headers"))
            .map(|(name, _)| name.to_ascii_lowercase());
        response.headers = headers.collect::<BTreeSet<_>>().into_iter().collect();
        let mut schema = None;
        let successes = replies.iter().filter(|(status, _)| (200..300).contains(status));
        for reply in successes.filter_map(|(_, node)| node.followed()) {
            let content = media::content(&reply);
            let best = || media::schema(&content.first()?.1);
            schema = schema.or_else(best).or_else(|| reply.raw("schema"));
            (response.media_types).extend(content.iter().map(|(name, _)| (*name).to_owned()));
        }
        let mut seen = HashSet::new();
        response.media_types.retain(|name| seen.insert(name.clone()));
        let outline = schema.and_then(|schema| self.of(&schema)).unwrap_or_default();
        Response {
            is_list: outline.is_list,
            entity: outline.entity,
            fields: outline.fields,
            ..response
        }
    }

    fn of(&mut self, written: &Node<'_>) -> Option<Outline> {
        let schema = written.followed()?;
        if let Some(known) = self.0.get(&schema.identity()) {
            let bytes: usize =
                known.fields.iter().map(|name| size_of::<String>() + name.len()).sum();
            return schema.files.spend(bytes / BYTES_PER_VALUE).then(|| known.clone());
        }
        let outline = outline(written, &schema);
        self.0.insert(schema.identity(), outline.clone());
        Some(outline)
    }
}

fn outline(written: &Node<'_>, schema: &Node<'_>) -> Outline {
    let own = properties(schema);
    let list = schema.raw("items").or_else(|| paged_items(&own));
    // An object that holds nothing but another object is an envelope.
    let wrapped = || match own.first()?.1 {
        only if own.len() == 1 && only.reference().is_some() => Some(only.clone()),
        _ => None,
    };
    let inner = list.clone().or_else(wrapped);
    let fields = match inner.as_ref().and_then(Node::followed) {
        Some(inner) => properties(&inner),
        None => own,
    };
    let named = inner.as_ref().unwrap_or(written);
    Outline {
        is_list: list.is_some(),
        entity: (named.reference().and_then(|_| named.followed())).map(|it| schema::name_of(&it)),
        fields: fields.into_keys().map(str::to_owned).collect(),
    }
}

/// The schema of the items, if these properties are a list and its paging rather than a thing.
fn paged_items<'a>(properties: &IndexMap<&str, Node<'a>>) -> Option<Node<'a>> {
    if properties.contains_key("id") {
        return None;
    }
    let items = |name: &str| properties.get(name)?.followed()?.raw("items");
    if let Some(items) = LIST_NAMES.into_iter().find_map(items) {
        return Some(items);
    }
    if properties.len() > MAX_PAGE_FIELDS + 1 || properties.contains_key("name") {
        return None;
    }
    let lists: Vec<_> = properties.keys().filter_map(|name| items(name)).collect();
    <[Node<'a>; 1]>::try_from(lists).ok().map(|[only]| only)
}

/// The properties of a schema and of all that it is composed of.
fn properties<'a>(schema: &Node<'a>) -> IndexMap<&'a str, Node<'a>> {
    let mut found = IndexMap::new();
    for part in schema::parts_of(schema, &schema::COMPOSING) {
        found.extend(part.entries("properties"));
    }
    found
}
