//! Finds every operation under `paths`, and reads each apart from the others.

use std::collections::{BTreeMap, HashMap};

use toolfold_runtime::surface::{Endpoint, Exclusion, Server};

use super::node::Node;
use super::parameters::Parameters;
use super::{Reader, example, response, servers, template};
use crate::api::Operation;

const METHODS: [&str; 10] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query", "connect"];
const OTHER_KEYS: [&str; 6] =
    ["summary", "description", "servers", "parameters", "additionalOperations", "$ref"];

/// An operation as it is written, and the path item around it.
struct Entry<'a> {
    item: Node<'a>,
    operation: Node<'a>,
}

impl<'a> Reader<'a> {
    /// Those that could be read, and the others with the reason; both sorted by endpoint.
    pub(super) fn operations(
        &mut self,
        server: Option<&Server>,
    ) -> (Vec<Operation>, Vec<Exclusion>) {
        let (mut operations, mut unreadable) = (Vec::new(), Vec::new());
        let mut ids = HashMap::new();
        let mut outlines = response::Outlines::default();
        let entries = entries(&self.root);
        let starts = entries.keys().flat_map(|it| template::continued_starts(&it.path));
        self.continued =
            starts.take_while(|it| self.root.files.spend_on(it)).map(str::to_owned).collect();
        for (endpoint, entry) in entries {
            match open(&endpoint, &entry.operation) {
                Ok(node) => {
                    let mut operation = self.operation(endpoint, &entry.item, &node, &mut outlines);
                    operation.server.take_if(|own| Some(&*own) == server);
                    note_id(&mut ids, &operation, &node);
                    operations.push(operation);
                }
                Err(reason) => {
                    let message = format!("`{endpoint}` cannot be read: {reason}");
                    (entry.operation).warn("unreadable-operation", message, "it was left out");
                    unreadable.push(Exclusion {
                        operation: endpoint,
                        reason: format!("unreadable: {reason}"),
                    });
                }
            }
        }
        (operations, unreadable)
    }

    fn operation(
        &mut self,
        endpoint: Endpoint,
        item: &Node<'a>,
        node: &Node<'a>,
        outlines: &mut response::Outlines,
    ) -> Operation {
        let parameters = Parameters::of(item, node);
        let mut inputs = self.parameter_inputs(&endpoint.path, &parameters, node);
        let (body, body_inputs) = self.body(&endpoint, node, &parameters).unzip();
        inputs.extend(body_inputs.into_iter().flatten());

        let mut response = outlines.response(node);
        if response.media_types.is_empty() {
            response.media_types = self.inherited(node, "produces");
        }
        if response.media_types.is_empty() {
            response.media_types.extend(parameters.header_value("accept"));
        }
        let prose = |key| node.text(key).or_else(|| item.text(key)).unwrap_or_default();
        Operation {
            endpoint,
            id: node.text("operationId").filter(|id| !id.trim().is_empty()),
            summary: prose("summary"),
            description: prose("description"),
            tags: node.texts("tags"),
            deprecated: node.is("deprecated"),
            server: servers::declared(node).or_else(|| servers::declared(item)),
            security: self.security(node),
            inputs,
            body,
            example_fields: example::fields(node),
            response,
        }
    }

    /// A list that Swagger lets an operation take from the top of the spec.
    pub(super) fn inherited(&self, operation: &Node<'a>, key: &str) -> Vec<String> {
        let owner = if operation.has(key) { operation } else { &self.root };
        owner.texts(key)
    }
}

/// The paths that hold neither operations nor a sign that they have none.
pub(super) fn unreadable_paths(root: &Node<'_>) -> Vec<String> {
    let is_read = |item: &Node<'_>| item.followed().is_some_and(|it| it.is_object());
    paths(root).filter(|(_, item)| !is_read(item)).map(|(path, _)| path.trim().into()).collect()
}

fn paths<'a>(root: &Node<'a>) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    let paths = root.entries("paths").into_iter().chain(root.entries("x-ms-paths"));
    paths.filter(|(path, _)| !path.starts_with("x-"))
}

fn entries<'a>(root: &Node<'a>) -> BTreeMap<Endpoint, Entry<'a>> {
    let mut entries = BTreeMap::new();
    for (path, item) in paths(root) {
        let path = rooted(path, &item);
        for (method, entry) in of_item(&path, &item) {
            let endpoint =
                Endpoint { path: braced(&path, &entry), method: method.to_ascii_uppercase() };
            let node = entry.operation.clone();
            if entries.insert(endpoint, entry).is_some() {
                let message = format!("`{method}` is given twice for `{path}`");
                node.warn("duplicate-operation", message, "the last one counts");
            }
        }
    }
    entries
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
    let segments = path.split('/').map(|segment| {
        let angled = || segment.strip_prefix('<')?.strip_suffix('>')?.rsplit(':').next();
        let Some(name) = segment.strip_prefix(':').or_else(angled).filter(is_declared) else {
            return segment.to_owned();
        };
        let message = format!("a path should spell `{segment}` as `{{{name}}}`");
        entry.item.warn("path", message, "it was read so");
        format!("{{{name}}}")
    });
    segments.collect::<Vec<_>>().join("/")
}

fn of_item<'a>(path: &str, written: &Node<'a>) -> Vec<(&'a str, Entry<'a>)> {
    let item = written.follow().unwrap_or_else(|reason| {
        let message = format!("the operations of `{path}` cannot be read: {reason}");
        written.warn("unreadable-operation", message, "they were left out");
        written.clone()
    });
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
    let entry = |operation| Entry { item: item.clone(), operation };
    (found.into_iter()).map(|(method, node)| (method, entry(node))).collect()
}

/// The operation behind any reference, or why no request can be made of it.
fn open<'a>(endpoint: &Endpoint, written: &Node<'a>) -> Result<Node<'a>, String> {
    let node = written.follow()?;
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let braces = |brace| endpoint.path.matches(brace).count();
    if endpoint.method.is_empty() || !endpoint.method.bytes().all(is_token) {
        Err("its method is not one that HTTP allows".into())
    } else if braces('{') != braces('}') || endpoint.path.contains("{}") {
        Err("the braces of its path do not enclose names".into())
    } else if endpoint.path.contains(char::is_control) {
        Err("its path holds a control character".into())
    } else if !node.is_object() && !node.value.is_null() {
        Err("its definition is not an object".into())
    } else {
        Ok(node)
    }
}

fn note_id(ids: &mut HashMap<String, Endpoint>, operation: &Operation, node: &Node<'_>) {
    if let Some(id) = &operation.id
        && let Some(other) = ids.insert(id.clone(), operation.endpoint.clone())
    {
        let message = format!("the operationId `{id}` also belongs to `{other}`");
        let remedy = "both were kept, since an operation is known by its method and path";
        (node.raw("operationId").as_ref().unwrap_or(node)).warn(
            "duplicate-operation-id",
            message,
            remedy,
        );
    }
}
