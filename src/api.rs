//! An API with the dialect of its description taken out.
//!
//! Every schema here is JSON Schema 2020-12, and every `$ref` names one of [`Api::schemas`], or in
//! a reply one of [`Api::reply_schemas`]. Prose is as the spec has it, markup included.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use toolfold_runtime::surface::{
    Body, Definitions, Endpoint, Exclusion, Place, Requirement, Server, SignIn, Wire,
};
use toolfold_runtime::tooling::sole_type;

use crate::text::Written;

#[derive(Clone, Debug, Default)]
pub struct Api {
    pub title: String,
    pub version: String,
    pub server: Option<Server>,
    pub security_schemes: Vec<SecurityScheme>,
    /// Sorted by endpoint, so that reordering a spec changes nothing.
    pub operations: Vec<Operation>,
    /// Operations that could not be read.
    pub unreadable: Vec<Exclusion>,
    /// Paths of which not even the methods could be read.
    pub unreadable_paths: Vec<String>,
    /// Whether some reference led nowhere, so that an input which is not here may still exist.
    pub has_gaps: bool,
    /// The schemas that inputs refer to, as a request may hold them: nothing read-only.
    pub schemas: Definitions,
    /// The schemas that replies refer to, each with the spec's name for it as its `title`.
    pub reply_schemas: Definitions,
    /// The local files that it was read from, the main one first.
    pub files: Vec<PathBuf>,
}

impl Api {
    pub fn operation(&self, endpoint: &Endpoint) -> Option<&Operation> {
        let found = self.operations.binary_search_by(|known| known.endpoint.cmp(endpoint));
        self.operations.get(found.ok()?)
    }

    /// Whether the spec describes `endpoint`, readably or not.
    pub fn has(&self, endpoint: &Endpoint) -> bool {
        // Only its parameters would tell that `:id` is `{id}`.
        let bare = |path: &str| path.trim_start_matches('/').replace(['{', '}', ':'], "");
        self.operation(endpoint).is_some()
            || self.unreadable.iter().any(|it| it.operation == *endpoint)
            || self.unreadable_paths.iter().any(|path| bare(path) == bare(&endpoint.path))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub endpoint: Endpoint,
    pub id: Option<String>,
    pub summary: Written,
    pub description: Written,
    pub prose_owner: ProseOwner,
    pub tags: Vec<String>,
    pub deprecated: bool,
    /// Set where it differs from the API's.
    pub server: Option<Server>,
    /// Alternatives, each naming security schemes that go together.
    pub security: Vec<Vec<Requirement>>,
    /// Whether the spec has a `security` for it at all, which may be empty.
    pub states_security: bool,
    /// Parameters and the properties of the body alike, each with a key of its own.
    pub inputs: Vec<Input>,
    pub body: Option<Body>,
    /// The fields, at any depth, that the spec's example of the body fills in.
    pub example_fields: BTreeSet<String>,
    pub response: Response,
}

/// What an operation's summary and description were written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProseOwner {
    Operation,
    /// Its path, which has no other operation.
    Path,
    SharedPath,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub wire: Wire,
    pub required: bool,
    pub deprecated: bool,
    pub description: Written,
    /// Never a bare `$ref`: the top level is resolved, so its type and values are at hand.
    pub schema: Value,
}

impl Input {
    /// Whether it takes a string, or leaves its type open.
    pub(crate) fn is_text(&self) -> bool {
        self.schema.get("type").is_none() || sole_type(&self.schema) == Some("string")
    }
}

/// A successful reply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// The declared statuses below 400.
    pub statuses: Vec<u16>,
    pub media_types: Vec<String>,
    /// The names of the headers that those statuses declare, in lower case.
    pub headers: Vec<String>,
    /// That of the first success to have one, in its best media type. Replies are never validated,
    /// so it has only their structure, with `type`, `format`, `enum` and `readOnly`. The fields
    /// below are its outline.
    pub schema: Option<Value>,
    /// If that media type is XML, the names of the elements that may repeat.
    pub xml_lists: Vec<String>,
    /// Whether it is a list, bare or wrapped in an object.
    pub is_list: bool,
    /// The name that the spec gives to the schema of the reply, or of each item of a list.
    pub entity: Option<String>,
    /// The names of that schema's properties.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecurityScheme {
    pub name: String,
    pub description: String,
    pub kind: SchemeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemeKind {
    Basic,
    /// An `Authorization` header of this scheme, such as `Bearer`.
    Http(String),
    ApiKey {
        place: Place,
        name: String,
    },
    /// OAuth 2 or OpenID Connect.
    OAuth2 {
        token_url: Option<String>,
        /// Where a refresh token goes, if that is elsewhere.
        refresh_url: Option<String>,
        sign_in: SignIn,
    },
}
