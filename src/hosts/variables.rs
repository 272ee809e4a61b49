//! The environment variables that a server reads.

use itertools::Itertools;
use serde::Serialize;
use toolfold_runtime::surface::{Binding, Credential, CredentialKind, HeaderSource, Surface};

pub(crate) const BASE_URL: &str = "TOOLFOLD_BASE_URL";

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Variable {
    pub name: String,
    pub purpose: String,
    /// Whether the usual set-up needs it; the others are alternatives and extras.
    pub usual: bool,
    pub secret: bool,
}

impl Variable {
    /// No credential is, since there may be another, or a stored login.
    pub(crate) fn is_required(&self) -> bool {
        self.usual && !self.secret
    }
}

pub(crate) fn variables(surface: &Surface) -> Vec<Variable> {
    let service = &surface.service;
    let operations = || surface.operations();
    let mut found = Vec::new();
    let mut add = |name: &str, purpose: String, usual, secret| {
        found.push(Variable { name: name.to_owned(), purpose, usual, secret });
    };
    if !service.server.as_ref().is_some_and(|server| server.url.contains("://")) {
        let needed = operations().any(|it| it.server.is_none() && !it.endpoint.is_job());
        add(BASE_URL, "the API's URL, which its spec does not give".into(), needed, false);
    }
    let usual = usual_credentials(surface);
    for credential in &service.credentials {
        for (name, purpose, main) in credential_variables(credential) {
            add(name, purpose, main && usual.contains(&credential.name.as_str()), true);
        }
    }
    for (header, source) in &service.headers {
        if let HeaderSource::Env(name) = source {
            add(name, format!("the header {header}, if it is to be sent"), false, true);
        }
    }
    for argument in operations().flat_map(|operation| &operation.arguments) {
        if let Binding::PinEnv(name) = &argument.binding {
            add(name, format!("the value of the pinned argument {}", argument.name), true, false);
        }
    }
    found.sort_by_key(|variable| !variable.usual);
    found.into_iter().unique_by(|variable| variable.name.clone()).collect()
}

/// The credentials that most operations would rather have.
fn usual_credentials(surface: &Surface) -> Vec<&str> {
    let operations = surface.operations().filter(|it| !it.endpoint.is_job());
    let preferred = operations.filter_map(|operation| operation.security.first());
    let counts = preferred.counts_by(|all| all.iter().map(|it| &*it.credential).collect_vec());
    let commonest = counts.into_iter().max_by_key(|(names, count)| (*count, names.clone()));
    commonest.map(|(names, _)| names).unwrap_or_default()
}

/// Each variable with its purpose, and whether the simplest use of the credential needs it.
fn credential_variables(credential: &Credential) -> Vec<(&str, String, bool)> {
    match &credential.kind {
        CredentialKind::Basic { username_env, password_env } => vec![
            (username_env, "the user name for basic authentication".into(), true),
            (password_env, "the password for basic authentication".into(), true),
        ],
        CredentialKind::Key { env, place, wire_name, .. } => {
            let purpose = format!("the credential sent as {wire_name} in the {}", place.label());
            vec![(env, purpose, true)]
        }
        CredentialKind::OAuth2 {
            token_env,
            token_url_env,
            client_id_env,
            client_secret_env,
            refresh_token_env,
            ..
        } => vec![
            (token_env, "an OAuth access token".into(), true),
            (client_id_env, "an OAuth client, for the server to fetch tokens itself".into(), false),
            (client_secret_env, "that client's secret".into(), false),
            (refresh_token_env, "a refresh token for that client".into(), false),
            (token_url_env, "where to fetch tokens, if not where the spec says".into(), false),
        ],
    }
}
