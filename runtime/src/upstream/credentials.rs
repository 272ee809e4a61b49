//! Credentials from the environment, chosen by each operation's security alternatives.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use serde_json::json;
use tokio::time::Instant;

use super::environment::Environment;
use super::headers::fixed_headers;
use super::oauth::{Client, Renewal, Token};
use super::redact::{MASK, Secrets};
use crate::surface::{CredentialKind, Operation, Place, Requirement, Service};
use crate::wire::Encoded;
use crate::{Caller, Code, Failure};

const AUTHORIZATION: &str = "Authorization";
const BEARER: &str = "Bearer ";

/// All that the operator has set to prove who is asking.
pub(super) struct Credentials {
    known: BTreeMap<String, Credential>,
    /// Headers that go with every request.
    fixed: Vec<Stamp>,
    headers_variable: String,
    secrets: Secrets,
    account: String,
}

struct Credential {
    kind: CredentialKind,
    source: Option<Source>,
}

enum Source {
    Static(String),
    Renewed(Box<Client>),
}

/// A value and where it goes.
#[derive(Clone)]
pub(super) struct Stamp {
    pub place: Place,
    pub name: String,
    pub value: String,
    pub is_secret: bool,
}

/// The credentials of one request.
pub(super) struct Proof {
    stamps: Vec<Stamp>,
    origin: Origin,
    /// The credentials whose tokens were fetched, each with the token that was used.
    fetched: Vec<(String, Token)>,
    pub secrets: Secrets,
}

#[derive(PartialEq)]
enum Origin {
    Nobody,
    Caller,
    /// The operator, through these variables.
    Operator(String),
}

impl Credentials {
    pub fn new(service: &Service, environment: &Environment) -> Result<Self, String> {
        let mut secrets = Secrets::default();
        let mut known = BTreeMap::new();
        for credential in &service.credentials {
            let kind = credential.kind.clone();
            let source = source(&kind, environment, &mut secrets)?;
            known.insert(credential.name.clone(), Credential { kind, source });
        }
        let headers_variable = format!("{}_HEADERS", service.env_prefix);
        let fixed = fixed_headers(service, environment, &headers_variable)?;
        for header in fixed.iter().filter(|header| header.is_secret) {
            secrets.add_header(&header.value);
        }
        Ok(Self { account: fingerprint(&known, &fixed), known, fixed, headers_variable, secrets })
    }

    pub fn account(&self) -> &str {
        &self.account
    }

    pub async fn prove(
        &self,
        operation: &Operation,
        caller: &Caller,
        renewal: &Renewal<'_>,
    ) -> Result<Proof, Failure> {
        let mut proof = self.anonymous();
        if let Some(token) = &caller.api_token {
            proof.secrets.add_header(token);
            proof.stamps.push(self.callers_stamp(operation, token));
            proof.origin = Origin::Caller;
            return Ok(proof);
        }
        let chosen = self.choose(operation);
        for (requirement, credential) in self.named(chosen) {
            let value = match &credential.source {
                Some(Source::Static(value)) => value.clone(),
                Some(Source::Renewed(client)) => {
                    let token =
                        client.token(&requirement.scopes, renewal, &mut proof.secrets).await?;
                    proof.fetched.push((requirement.credential.clone(), token.clone()));
                    token.value
                }
                None => continue,
            };
            proof.stamps.push(credential.stamp(&value));
        }
        if !chosen.is_empty() {
            proof.origin = Origin::Operator(self.variables(chosen));
        }
        Ok(proof)
    }

    /// A proof of the same form as a real one, with no secret in it.
    pub fn masked(&self, operation: &Operation, caller: &Caller) -> Proof {
        let mut proof = self.anonymous();
        for header in proof.stamps.iter_mut().filter(|header| header.is_secret) {
            header.value = MASK.into();
        }
        if caller.api_token.is_some() {
            proof.stamps.push(self.callers_stamp(operation, MASK));
        } else {
            let chosen = self.named(self.choose(operation));
            proof.stamps.extend(chosen.map(|(_, credential)| credential.stamp(MASK)));
        }
        proof
    }

    /// Forgets fetched tokens that the API has turned down. Returns whether there were any.
    pub fn discard(&self, proof: &Proof) -> bool {
        for (name, token) in &proof.fetched {
            if let Some(Source::Renewed(client)) =
                self.known.get(name).and_then(|it| it.source.as_ref())
            {
                client.discard(&token.value);
            }
        }
        !proof.fetched.is_empty()
    }

    /// What to do about an API that does not know who is asking.
    pub fn advice(&self, operation: &Operation, proof: &Proof) -> String {
        match &proof.origin {
            Origin::Caller => " The API did not accept the caller's own token.".into(),
            Origin::Operator(variables) => {
                format!(" The operator must check {variables} and restart the server.")
            }
            Origin::Nobody => {
                let mut ways: Vec<_> = operation.security.iter().collect();
                ways.retain(|way| !way.is_empty());
                ways.sort_by_key(|way| way.len());
                let mut options: Vec<_> = ways.iter().map(|way| self.variables(way)).collect();
                if options.is_empty() {
                    options.extend(self.known.values().map(Credential::variables));
                }
                let mut seen = BTreeSet::new();
                options.retain(|option| !option.is_empty() && seen.insert(option.clone()));
                options.truncate(3);
                if options.is_empty() {
                    options
                        .push(format!("{} (as `Authorization: Bearer …`)", self.headers_variable));
                }
                let options = options.join(", or ");
                format!(
                    " No credential is set: the operator must set {options} and restart the server."
                )
            }
        }
    }

    fn anonymous(&self) -> Proof {
        Proof {
            stamps: self.fixed.clone(),
            origin: Origin::Nobody,
            fetched: Vec::new(),
            secrets: self.secrets.clone(),
        }
    }

    /// The first alternative that is fully set. An empty one, which allows anonymous calls, is last.
    fn choose<'a>(&self, operation: &'a Operation) -> &'a [Requirement] {
        let is_set = |requirement: &Requirement| {
            (self.known.get(&requirement.credential)).is_some_and(|it| it.source.is_some())
        };
        (operation.security.iter())
            .find(|way| !way.is_empty() && way.iter().all(is_set))
            .map_or(&[], Vec::as_slice)
    }

    /// A caller's token goes where the operation takes a single token, or else as a bearer token.
    fn callers_stamp(&self, operation: &Operation, token: &str) -> Stamp {
        let singles = operation.security.iter().filter(|way| way.len() == 1);
        (singles.flat_map(|way| self.named(way)))
            .find(|(_, credential)| !matches!(credential.kind, CredentialKind::Basic { .. }))
            .map_or_else(|| Stamp::authorization(BEARER, token), |(_, it)| it.stamp(token))
    }

    fn named<'a>(
        &'a self,
        way: &'a [Requirement],
    ) -> impl Iterator<Item = (&'a Requirement, &'a Credential)> {
        (way.iter())
            .filter_map(|requirement| Some((requirement, self.known.get(&requirement.credential)?)))
    }

    fn variables(&self, way: &[Requirement]) -> String {
        let variables: Vec<_> = self.named(way).map(|(_, it)| it.variables()).collect();
        variables.join(" and ")
    }
}

impl Credential {
    fn stamp(&self, value: &str) -> Stamp {
        match &self.kind {
            CredentialKind::Basic { .. } => Stamp::authorization("Basic ", value),
            CredentialKind::OAuth2 { .. } => Stamp::authorization(BEARER, value),
            CredentialKind::Key { place, wire_name, prefix, .. } => {
                Stamp::new(*place, wire_name, prefix, value)
            }
        }
    }

    fn variables(&self) -> String {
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

impl Stamp {
    fn new(place: Place, name: &str, prefix: &str, value: &str) -> Self {
        let names_a_scheme = value.starts_with(prefix) || value.contains(' ');
        Self {
            place,
            name: name.to_owned(),
            value: format!("{}{value}", if names_a_scheme { "" } else { prefix }),
            is_secret: true,
        }
    }

    fn authorization(scheme: &str, value: &str) -> Self {
        Self::new(Place::Header, AUTHORIZATION, scheme, value)
    }
}

impl Proof {
    pub fn is_anonymous(&self) -> bool {
        self.origin == Origin::Nobody && !self.stamps.iter().any(|it| it.is_secret)
    }

    /// Whether a token in it was fetched before this time, so that a new one may fare better.
    pub fn predates(&self, time: Instant) -> bool {
        self.fetched.iter().any(|(_, token)| token.fetched_at < time)
    }

    pub fn apply(&self, encoded: &mut Encoded) -> Result<(), Failure> {
        self.stamps.iter().try_for_each(|Stamp { place, name, value, .. }| {
            encoded.supply(*place, name, value).map_err(|fault| {
                let message = format!("The credential `{name}` {fault}. Nothing was sent.");
                Failure::new(Code::Unauthenticated, message)
            })
        })
    }
}

fn source(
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
            let pair = BASE64_STANDARD.encode(format!("{username}:{password}"));
            // With no password, the user name is the key.
            secrets.add(if password.is_empty() { username } else { password });
            secrets.add(&pair);
            Ok(Some(Source::Static(pair)))
        }
        CredentialKind::Key { env, .. } | CredentialKind::OAuth2 { token_env: env, .. } => {
            let Some(value) = environment.get(env) else {
                let client = Client::new(kind, environment, secrets)?;
                return Ok(client.map(|client| Source::Renewed(client.into())));
            };
            if value.contains(char::is_control) {
                return Err(format!("{env} holds a line break or another control character"));
            }
            secrets.add_header(value);
            Ok(Some(Source::Static(value.to_owned())))
        }
    }
}

/// Any fixed header may pick a tenant, so all of them count toward the account.
fn fingerprint(known: &BTreeMap<String, Credential>, fixed: &[Stamp]) -> String {
    let identities = known.values().filter_map(|credential| match credential.source.as_ref()? {
        Source::Static(value) => Some(value.clone()),
        Source::Renewed(client) => Some(client.identity()),
    });
    let headers =
        (fixed.iter()).map(|it| format!("{}: {}", it.name.to_ascii_lowercase(), it.value));
    let all: BTreeSet<_> = identities.chain(headers).collect();
    BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, json!(all).to_string().as_bytes()))
}
