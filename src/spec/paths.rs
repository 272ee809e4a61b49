//! Finds every operation under `paths`, and spells its endpoint in one way.

use std::collections::BTreeMap;

use itertools::Itertools;
use toolfold_runtime::surface::Endpoint;

use super::node::Node;

const METHODS: [&str; 10] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query", "connect"];
const OTHER_KEYS: [&str; 6] =
    ["summary", "description", "servers", "parameters", "additionalOperations", "$ref"];

/// An operation as it is written, and the path item around it.
pub(super) struct Entry<'a> {
    pub item: Node<'a>,
    pub operation: Node<'a>,
}

/// The operations, and the paths that hold neither any nor a sign that they have none.
pub(super) fn entries<'a>(root: &Node<'a>) -> (BTreeMap<Endpoint, Entry<'a>>, Vec<String>) {
    let (mut entries, mut unreadable) = (BTreeMap::new(), Vec::new());
    let paths = root.entries("paths").into_iter().chain(root.entries("x-ms-paths"));
    for (spelled, written) in paths.filter(|(path, _)| !path.starts_with("x-")) {
        let path = rooted(spelled, &written);
        let item = written.follow().unwrap_or_else(|reason| {
            let message = format!("the operations of `{path}` cannot be read: {reason}");
            written.warn("unreadable-operation", message, "they were left out");
            written.clone()
        });
        if !item.is_object() || item.reference().is_some() {
            unreadable.push(spelled.trim().to_owned());
        }
        for (method, node) in methods(&path, &item) {
            let entry = Entry { item: item.clone(), operation: node.clone() };
            let (method_name, braced) = (method.to_ascii_uppercase(), braced(&path, &entry));
            if entries.insert(Endpoint { method: method_name, path: braced }, entry).is_some() {
                let message = format!("`{method}` is given twice for `{path}`");
                node.warn("duplicate-operation", message, "the last one counts");
            }
        }
    }
    (entries, unreadable)
}

/// Each start of a path that ends in a variable, and after which the path has a further segment.
pub(super) fn continued_starts(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.trim_end_matches('/').match_indices("}/");
    ends.filter_map(|(at, _)| path.get(..=at))
}

fn rooted(path: &str, item: &Node<'_>) -> String {
    let path = path.trim();
    if path.starts_with('/') {
        return path.to_owned();
    }
    item.warn("path", "a path should start with `/`", "one was put before it");
    format!("/{path}")
}

/// Puts braces around the declared variables that a path spells as routers do: `:id`, `<int:id>`.
fn braced(path: &str, entry: &Entry<'_>) -> String {
    let is_declared = |name: &&str| {
        let owners = [&entry.item, &entry.operation];
        let mut parameters = owners.into_iter().flat_map(|it| it.list("parameters"));
        parameters.any(|it| it.prose("in") == "path" && it.prose("name") == *name)
    };
    let mut segments = path.split('/').map(|segment| {
        let angled = || segment.strip_prefix('<')?.strip_suffix('>')?.rsplit(':').next();
        let Some(name) = segment.strip_prefix(':').or_else(angled).filter(is_declared) else {
            return segment.to_owned();
        };
        let message = format!("a path should spell `{segment}` as `{{{name}}}`");
        entry.item.warn("path", message, "it was read so");
        format!("{{{name}}}")
    });
    segments.join("/")
}

pub(super) fn methods<'a>(path: &str, item: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    if !item.is_object() && !item.value.is_null() {
        item.mistyped(path, "an object of operations", "it was left out");
    }
    let mut found = item.members();
    found.retain(|(key, node)| {
        let is_method = METHODS.iter().any(|method| key.eq_ignore_ascii_case(method));
        if !is_method && !OTHER_KEYS.contains(key) && !key.starts_with("x-") {
            let remedy = "it was ignored; further methods go under `additionalOperations`";
            node.warn("unknown-method", format!("`{key}` is not an HTTP method"), remedy);
        }
        is_method
    });
    found.extend(item.entries("additionalOperations"));
    found
}
