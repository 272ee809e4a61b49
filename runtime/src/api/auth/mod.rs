//! Credentials from the environment or a login, chosen by each operation's security alternatives.

mod active;
mod grant;
mod headers;
mod oauth;
mod rotation;
mod scheme;
mod sent;
mod stored;
mod stored_renewal;
mod token;

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use serde_json::json;

pub(super) use self::active::ActiveCredentials;
pub(super) use self::grant::Renewal;
use self::headers::fixed_headers;
use self::oauth::Client;
use self::scheme::{Scheme, Source};
pub(super) use self::sent::Auth;
use self::sent::{AuthValue, Provider};
pub(super) use self::stored::{Login, LoginFile, OAuthClient, StoredGrant};
pub(super) use self::token::Life;
use super::environment::Environment;
use super::redact::{MASK, Secrets};
use crate::model::surface::{CredentialKind, Operation, Requirement, Service};
use crate::{Caller, Code, Failure};

/// All that the operator has set to say who is asking.
#[derive(Default)]
pub(super) struct Credentials {
    known: BTreeMap<String, Scheme>,
    /// Headers that go with every request.
    fixed: Vec<AuthValue>,
    headers_variable: String,
    pub secrets: Secrets,
    pub account: String,
    login_command: String,
    /// Whether they come of a login.
    is_stored: bool,
    /// A person's consent, with its scopes. It is sent as a bearer token, whatever the spec says.
    consent: Option<(Client, Vec<String>)>,
}

impl Credentials {
    pub fn new(
        service: &Service,
        environment: &Environment,
        login_command: String,
    ) -> Result<Self, String> {
        let mut secrets = Secrets::default();
        let mut known = BTreeMap::new();
        for credential in &service.credentials {
            let source = scheme::source(&credential.kind, environment, &mut secrets)?;
            known.insert(credential.name.clone(), Scheme { kind: credential.kind.clone(), source });
        }
        let headers_variable = format!("{}_HEADERS", service.env_prefix);
        let fixed = fixed_headers(service, environment, &headers_variable)?;
        for header in fixed.iter().filter(|header| header.is_secret) {
            secrets.add_fixed(&header.name, &header.value);
        }
        let credentials =
            Self { known, fixed, headers_variable, secrets, login_command, ..Self::default() };
        Ok(Self { account: credentials.fingerprint(), ..credentials })
    }

    /// The account with its OAuth clients' secrets, since their ids are public.
    pub fn private_account(&self) -> String {
        let secrets = self.clients().filter_map(|client| client.secret.as_deref());
        secrets.fold(self.account.clone(), |all, secret| all + secret)
    }

    fn clients(&self) -> impl Iterator<Item = &Client> {
        let of_variables = self.known.values().filter_map(|scheme| match &scheme.source {
            Some(Source::Renewed(client)) => Some(client),
            _ => None,
        });
        of_variables.chain(self.consent.iter().map(|(client, _)| client))
    }

    pub async fn for_request(
        &self,
        operation: &Operation,
        caller: &Caller,
        renewal: &Renewal<'_>,
    ) -> Result<Auth, Failure> {
        let mut auth = self.anonymous();
        if let Some(token) = &caller.api_token {
            auth.secrets.add_header(token);
            auth.values.push(self.callers_value(operation, token));
            auth.provider = Provider::Caller;
            return Ok(auth);
        }
        let chosen = self.choose(operation);
        for (requirement, scheme) in self.named(chosen) {
            let value = match &scheme.source {
                Some(Source::Static(value)) => value,
                Some(Source::Renewed(client)) => {
                    &self.fetch(client, &requirement.scopes, renewal, &mut auth).await?
                }
                None => continue,
            };
            auth.values.push(scheme.placed(value));
        }
        if let Some(client) = self.consent_for(operation) {
            let token = self.fetch(client, &[], renewal, &mut auth).await?;
            auth.values.push(AuthValue::bearer(&token));
        }
        if !chosen.is_empty() || !auth.fetched.is_empty() {
            auth.provider = Provider::Server;
        }
        Ok(auth)
    }

    /// An access token, which `auth` then knows of.
    async fn fetch(
        &self,
        client: &Client,
        scopes: &[String],
        renewal: &Renewal<'_>,
        auth: &mut Auth,
    ) -> Result<String, Failure> {
        let token = client.token(scopes, renewal).await.map_err(|mut failure| {
            if failure.code == Code::Unauthenticated {
                failure.message += &self.invitation();
            }
            failure
        })?;
        auth.secrets.add(&token.value);
        auth.fetched.push(token.clone());
        Ok(token.value)
    }

    fn consent_for(&self, operation: &Operation) -> Option<&Client> {
        let ((client, _), chosen) = (self.consent.as_ref()?, self.choose(operation));
        let is_asked = chosen.is_empty() || self.named(chosen).any(|(_, it)| it.is_oauth());
        (is_asked && !operation.security.is_empty()).then_some(client)
    }

    /// Of the same form as the real thing, with no secret in it.
    pub fn masked(&self, operation: &Operation, caller: &Caller) -> Auth {
        let mut auth = self.anonymous();
        for header in auth.values.iter_mut().filter(|header| header.is_secret) {
            header.value = MASK.into();
        }
        if caller.api_token.is_some() {
            auth.values.push(self.callers_value(operation, MASK));
        } else {
            let chosen = self.named(self.choose(operation)).filter(|(_, it)| it.source.is_some());
            auth.values.extend(chosen.map(|(_, scheme)| scheme.placed(MASK)));
            auth.values.extend(self.consent_for(operation).map(|_| AuthValue::bearer(MASK)));
        }
        auth
    }

    /// What to do about an API that does not know who is asking.
    pub fn advice(&self, operation: &Operation, auth: &Auth) -> String {
        match auth.provider {
            Provider::Caller => " The API did not accept the caller's own token.".into(),
            Provider::Server if self.is_stored => self.invitation(),
            Provider::Server => {
                let variables = self.variables(self.choose(operation));
                let otherwise = self.invitation();
                format!(" The operator must check {variables} and restart the server.{otherwise}")
            }
            Provider::Nobody if operation.security.is_empty() && self.has_any() => {
                " The API's description asks for no credential here, so none was sent. The operator \
                 must give this operation its `security` in an overlay."
                    .into()
            }
            Provider::Nobody => format!(
                " No credential is set: the user must sign in with `{}`, or the operator must set \
                 {} and restart the server.",
                self.login_command,
                self.what_to_set(operation)
            ),
        }
    }

    /// Whether a request that went without credentials might have been allowed with some.
    pub fn could_help(&self, operation: &Operation) -> bool {
        !operation.security.is_empty() || self.has_any()
    }

    fn has_any(&self) -> bool {
        self.consent.is_some() || self.known.values().any(|scheme| scheme.source.is_some())
    }

    /// The variables of the simplest few ways to authenticate.
    fn what_to_set(&self, operation: &Operation) -> String {
        let mut ways: Vec<_> = operation.security.iter().filter(|way| !way.is_empty()).collect();
        ways.sort_by_key(|way| way.len());
        let mut options: Vec<_> = ways.iter().map(|way| self.variables(way)).collect();
        if options.is_empty() {
            options.extend(self.known.values().map(Scheme::variables));
        }
        let mut seen = BTreeSet::new();
        options.retain(|option| !option.is_empty() && seen.insert(option.clone()));
        options.truncate(3);
        match options.is_empty() {
            true => format!("{} (as `Authorization: Bearer …`)", self.headers_variable),
            false => options.join(", or "),
        }
    }

    fn anonymous(&self) -> Auth {
        let (values, secrets) = (self.fixed.clone(), self.secrets.clone());
        Auth { values, provider: Provider::Nobody, fetched: Vec::new(), secrets }
    }

    /// The first alternative that is fully set. An empty one, which allows anonymous calls, is last.
    fn choose<'a>(&self, operation: &'a Operation) -> &'a [Requirement] {
        let is_set = |requirement: &Requirement| {
            (self.known.get(&requirement.credential))
                .is_some_and(|it| it.source.is_some() || it.is_oauth() && self.consent.is_some())
        };
        (operation.security.iter())
            .find(|way| !way.is_empty() && way.iter().all(is_set))
            .map_or(&[], Vec::as_slice)
    }

    /// A caller's token goes where the operation takes a single token, or else as a bearer token.
    fn callers_value(&self, operation: &Operation, token: &str) -> AuthValue {
        let singles = operation.security.iter().filter(|way| way.len() == 1);
        (singles.flat_map(|way| self.named(way)))
            .find(|(_, scheme)| !matches!(scheme.kind, CredentialKind::Basic { .. }))
            .map_or_else(|| AuthValue::bearer(token), |(_, it)| it.placed(token))
    }

    fn named<'a>(
        &'a self,
        way: &'a [Requirement],
    ) -> impl Iterator<Item = (&'a Requirement, &'a Scheme)> {
        (way.iter())
            .filter_map(|requirement| Some((requirement, self.known.get(&requirement.credential)?)))
    }

    fn variables(&self, way: &[Requirement]) -> String {
        let variables: Vec<_> = self.named(way).map(|(_, it)| it.variables()).collect();
        variables.join(" and ")
    }

    /// Any fixed header may pick a tenant, so all of them count toward the account.
    fn fingerprint(&self) -> String {
        let values = self.known.values().filter_map(|scheme| match &scheme.source {
            Some(Source::Static(value)) => Some(value.clone()),
            _ => None,
        });
        let headers =
            (self.fixed.iter()).map(|it| format!("{}: {}", it.name.to_ascii_lowercase(), it.value));
        let clients = self.clients().map(|client| client.identity.clone());
        let all: BTreeSet<_> = values.chain(clients).chain(headers).collect();
        BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, json!(all).to_string().as_bytes()))
    }
}
