//! Reads each operation apart from the others, so that one which is broken costs only itself.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::{Endpoint, Exclusion};

use super::dialect::Dialect;
use super::node::Node;
use super::parameters::Parameters;
use super::response::{self, ReplySchemas};
use super::schema::Schemas;
use super::{body, example, paths, security, servers};
use crate::api::{Api, Operation, ProseOwner};

/// What the operations of one spec share.
struct Reader<'r, 'a> {
    root: &'r Node<'a>,
    api: Api,
    schemas: Schemas<'a>,
    replies: ReplySchemas<'a>,
    /// The starts of paths that end in a variable, and that some path goes on from.
    continued: HashSet<&'r str>,
}

pub(super) fn read(root: &Node<'_>, dialect: Dialect) -> Api {
    let about = |key| root.get("info").map(|info| info.prose(key)).unwrap_or_default();
    let mut api = Api {
        title: about("title"),
        version: about("version"),
        security_schemes: security::schemes(root),
        server: servers::of_api(root),
        ..Api::default()
    };
    let entries;
    (entries, api.unreadable_paths) = paths::entries(root);
    let starts = entries.keys().flat_map(|it| paths::continued_starts(&it.path));
    let continued = starts.take_while(|it| root.files.spend_on(it)).collect();
    let schemas = Schemas::new(dialect, root.files);
    let mut reader = Reader { root, api, schemas, replies: ReplySchemas::default(), continued };
    let mut ids = HashMap::new();
    for (endpoint, paths::Entry { item, operation: written }) in &entries {
        let node = match open(endpoint, written) {
            Ok(node) => node,
            Err(reason) => {
                let message = format!("`{endpoint}` cannot be read: {reason}");
                written.warn("unreadable-operation", message, "it was left out");
                let reason = format!("unreadable: {reason}");
                reader.api.unreadable.push(Exclusion { operation: endpoint.clone(), reason });
                continue;
            }
        };
        let operation = reader.operation(endpoint, item, &node);
        if let Some(id) = &operation.id
            && let Some(other) = ids.insert(id.clone(), endpoint)
        {
            let message = format!("the operationId `{id}` also belongs to `{other}`");
            let remedy = "both were kept, since an operation is known by its method and path";
            node.at("operationId").warn("duplicate-operation-id", message, remedy);
        }
        reader.api.operations.push(operation);
    }
    let mut api = reader.api;
    api.schemas = reader.schemas.publish(&mut api.operations);
    // A gap in a schema that only replies refer to hides no input.
    api.has_gaps = root.files.has_gaps.get();
    api.reply_schemas = reader.replies.finish();
    for operation in &mut api.operations {
        response::add_outline(&mut operation.response, &api.reply_schemas, root.files);
    }
    Api { files: root.files.paths(), ..api }
}

impl<'a> Reader<'_, 'a> {
    fn operation(&mut self, endpoint: &Endpoint, item: &Node<'a>, node: &Node<'a>) -> Operation {
        // An operation takes some lists from the top of the spec, unless it has its own.
        let owner_of = |key| if node.has(key) { node } else { self.root };
        let parameters = Parameters::of(item, node);
        let mut inputs = parameters.inputs(&mut self.schemas, &endpoint.path, &self.continued);
        let mut consumes = owner_of("consumes").texts("consumes");
        consumes.extend(parameters.header_value("content-type"));
        let body = body::read(&mut self.schemas, &endpoint.method, &parameters, &consumes);
        let (body, body_inputs) = body.map(|it| (it.body, it.inputs)).unzip();
        inputs.extend(body_inputs.into_iter().flatten());

        let mut response = response::read(node, &mut self.replies);
        if response.media_types.is_empty() {
            response.media_types = owner_of("produces").texts("produces");
        }
        if response.media_types.is_empty() {
            response.media_types.extend(parameters.header_value("accept"));
        }
        let prose = |key| node.text(key).or_else(|| item.text(key)).unwrap_or_default();
        let has_prose = |it: &Node<'_>| it.has("summary") || it.has("description");
        let prose_owner = match has_prose(node) || !has_prose(item) {
            true => ProseOwner::Operation,
            false if paths::methods(&endpoint.path, item).len() > 1 => ProseOwner::SharedPath,
            false => ProseOwner::Path,
        };
        let server = || servers::declared(node).or_else(|| servers::declared(item));
        Operation {
            endpoint: endpoint.clone(),
            id: node.text("operationId").filter(|id| !id.trim().is_empty()),
            summary: prose("summary").into(),
            description: prose("description").into(),
            prose_owner,
            tags: node.texts("tags"),
            deprecated: node.is("deprecated"),
            server: server().filter(|own| Some(own) != self.api.server.as_ref()),
            security: security::alternatives(owner_of("security"), &self.api.security_schemes),
            states_security: owner_of("security").has("security"),
            inputs,
            body,
            example_fields: example::fields(node),
            response,
        }
    }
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
