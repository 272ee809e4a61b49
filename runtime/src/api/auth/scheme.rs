//! One way to authenticate, with what the environment sets for it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::grant::Grant;
use super::oauth::Client;
use super::sent::AuthValue;
use crate::api::environment::Environment;
use crate::api::redact::Secrets;
use crate::model::surface::CredentialKind;

pub(super) struct Scheme {
    pub kind: CredentialKind,
    /// None if its variables are not set.
    pub source: Option<Source>,
}

pub(super) enum Source {
    Static(String),
    Renewed(Client),
}

impl Scheme {
    pub fn is_oauth(&self) -> bool {
        matches!(self.kind, CredentialKind::OAuth2 { .. })
    }

    /// The variable whose value it sends, if that is set.
    pub fn secret_variable(&self) -> &str {
        match &self.kind {
            CredentialKind::Basic { password_env: name, .. }
            | CredentialKind::Key { env: name, .. }
            | CredentialKind::OAuth2 { token_env: name, .. } => name,
        }
    }

    pub fn placed(&self, value: &str) -> AuthValue {
        match &self.kind {
            CredentialKind::Basic { .. } => AuthValue::authorization("Basic ", value),
            CredentialKind::OAuth2 { .. } => AuthValue::bearer(value),
            CredentialKind::Key { place, wire_name, prefix, .. } => {
                AuthValue::new(*place, wire_name, prefix, value)
            }
        }
    }

    pub fn variables(&self) -> String {
        match &self.kind {
            CredentialKind::Basic { username_env, password_env } => {
                format!("{username_env} and {password_env}")
            }
            CredentialKind::Key { env, .. } => env.clone(),
            CredentialKind::OAuth2 { token_env, client_id_env, client_secret_env, .. } => {
                format!("{token_env} (or {client_id_env} and {client_secret_env})")
            }
        }
    }
}

/// What the environment sets for a credential, whose secrets join `secrets`.
pub(super) fn source(
    kind: &CredentialKind,
    environment: &Environment,
    secrets: &mut Secrets,
) -> Result<Option<Source>, String> {
    match kind {
        CredentialKind::Basic { username_env, password_env } => {
            let password = environment.exact(password_env);
            let Some((username, password)) = environment.get(username_env).zip(password) else {
                return Ok(None);
            };
            let plain = format!("{username}:{password}");
            let pair = BASE64_STANDARD.encode(&plain);
            secrets.add_password(password, username);
            // With no password, this is the user name, which is then the key.
            secrets.add(plain.trim_end_matches(':'));
            secrets.add(&pair);
            Ok(Some(Source::Static(pair)))
        }
        CredentialKind::Key { env, .. } | CredentialKind::OAuth2 { token_env: env, .. } => {
            let Some(value) = environment.get(env) else {
                let grant = Grant::new(kind, environment)?;
                return Ok(grant.map(|grant| Source::Renewed(Client::new(grant, secrets))));
            };
            if value.contains(char::is_control) {
                return Err(format!("{env} holds a line break or another control character"));
            }
            secrets.add_header(value);
            Ok(Some(Source::Static(value.to_owned())))
        }
    }
}
