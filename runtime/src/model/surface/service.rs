//! The API as a whole: where it is, and how a server proves who it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Endpoint, Place, is_default};

/// What holds for every operation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    /// The server's name, in kebab case.
    pub name: String,
    pub title: String,
    /// The version of the API.
    pub version: String,
    /// What the host is told about the server.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    /// What the API's own environment variables start with, such as `GITEA`.
    /// `<prefix>_HEADERS` adds fixed headers, and `<prefix>_SERVER_<NAME>` sets a server variable.
    pub env_prefix: String,
    #[serde(skip_serializing_if = "is_default")]
    pub server: Option<Server>,
    /// In the order of preference.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: Vec<Credential>,
    /// Headers that go with every request.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, HeaderSource>,
    /// The operations that no action runs, and that no value may lead to. `*` is any method.
    #[serde(skip_serializing_if = "is_default")]
    pub unserved: Vec<Endpoint>,
}

/// A server URL, which may be relative and may hold `{variables}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Server {
    pub url: String,
    /// The default of each variable.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HeaderSource {
    Value(String),
    Env(String),
}

/// A way to authenticate. It names environment variables and never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    /// What a [`Requirement`] calls it.
    pub name: String,
    #[serde(flatten)]
    pub kind: CredentialKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CredentialKind {
    /// `Authorization: Basic …`.
    Basic { username_env: String, password_env: String },
    /// A secret in a header, query, cookie or body field. A bearer token is the header
    /// `Authorization` with the prefix `Bearer `.
    Key {
        env: String,
        place: Place,
        wire_name: String,
        /// Put before a value that does not already name a scheme.
        #[serde(default, skip_serializing_if = "is_default")]
        prefix: String,
    },
    /// A bearer token that is given as it is, or else fetched and renewed by the server.
    #[serde(rename = "oauth2")]
    OAuth2 {
        token_env: String,
        #[serde(default, skip_serializing_if = "is_default")]
        token_url: Option<String>,
        /// Where a refresh token goes, if not to `token_url`.
        #[serde(default, skip_serializing_if = "is_default")]
        refresh_url: Option<String>,
        /// Overrides both URLs.
        token_url_env: String,
        client_id_env: String,
        client_secret_env: String,
        refresh_token_env: String,
        #[serde(default, skip_serializing_if = "is_default")]
        sign_in: Box<SignIn>,
    },
}

/// Where a person gives consent. Each URL may be relative to the API's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SignIn {
    #[serde(skip_serializing_if = "is_default")]
    pub authorization_url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub device_url: Option<String>,
    /// That of these two flows, if it is not the credential's.
    #[serde(skip_serializing_if = "is_default")]
    pub token_url: Option<String>,
    /// OpenID's configuration, which names them all.
    #[serde(skip_serializing_if = "is_default")]
    pub discovery_url: Option<String>,
}

impl Credential {
    pub fn is_oauth(&self) -> bool {
        matches!(self.kind, CredentialKind::OAuth2 { .. })
    }
}

/// A credential that an operation asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub credential: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scopes: Vec<String>,
}
