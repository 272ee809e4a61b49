//! Asks the token endpoint, with client credentials or a refresh token (RFC 6749).

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderValue;
use http::header::AUTHORIZATION;
use serde_json::Value;
use tokio::time::Instant;
use url::{Url, form_urlencoded};

use super::stored::StoredGrant;
use super::token::{Life, Token, USUAL_LIFE};
use crate::api::client::{HttpClient, Outgoing};
use crate::api::environment::Environment;
use crate::api::redact::Secrets;
use crate::common::json;
use crate::model::reply::Reply;
use crate::model::surface::CredentialKind;
use crate::request::escape;
use crate::state::store::Store;
use crate::{Code, Failure, result};

pub(super) struct Grant {
    token_url: String,
    pub id: Option<String>,
    pub secret: Option<String>,
    /// The latest, where the issuer rotates them.
    pub refresh_token: Option<String>,
    /// Whether the issuer wants the client's secret in the form rather than in a header.
    secret_in_form: bool,
    /// What to do when the issuer says no.
    remedy: String,
}

/// What fetching a token needs from the request that waits for it.
pub(in crate::api) struct Renewal<'a> {
    pub client: &'a Arc<HttpClient>,
    pub store: &'a Store,
    /// What a relative token URL is resolved against.
    pub base_url: &'a str,
    pub deadline: Instant,
}

impl Grant {
    pub fn new(kind: &CredentialKind, environment: &Environment) -> Result<Option<Self>, String> {
        let CredentialKind::OAuth2 {
            token_url,
            refresh_url,
            token_url_env,
            client_id_env,
            client_secret_env,
            refresh_token_env,
            ..
        } = kind
        else {
            return Ok(None);
        };
        let [id, secret, refresh_token] = [client_id_env, client_secret_env, refresh_token_env]
            .map(|name| environment.get(name).map(str::to_owned));
        let variables = match (&id, &secret, &refresh_token) {
            (_, _, Some(_)) => {
                format!("{refresh_token_env}, {client_id_env} and {client_secret_env}")
            }
            (Some(_), Some(_), None) => format!("{client_id_env} and {client_secret_env}"),
            _ => return Ok(None),
        };
        let declared =
            refresh_url.as_ref().filter(|_| refresh_token.is_some()).or(token_url.as_ref());
        let token_url = (environment.get(token_url_env).map(String::from).or(declared.cloned()))
            .ok_or(format!("the API's description has no token URL; set {token_url_env}"))?;
        let remedy = format!("the operator must check {variables}");
        Ok(Some(Self { token_url, id, secret, refresh_token, secret_in_form: false, remedy }))
    }

    pub fn of_login(stored: &StoredGrant) -> Self {
        Self {
            token_url: stored.refresh_url.clone(),
            id: Some(stored.client.id.clone()),
            secret: stored.client.secret.clone(),
            refresh_token: stored.refresh_token.clone(),
            secret_in_form: stored.client.secret_in_form,
            remedy: "the stored login has ended".into(),
        }
    }

    /// One client serves many people, so a refresh token tells the account where there is one.
    pub fn identity(&self) -> String {
        let who = self.refresh_token.as_ref().or(self.id.as_ref());
        format!("oauth2 {}", who.map_or("", String::as_str))
    }

    pub fn add_secrets(&self, secrets: &mut Secrets) {
        self.secret.iter().chain(&self.refresh_token).for_each(|it| secrets.add(it));
    }

    /// The scope to ask for. A refresh token carries the one that its user granted.
    pub fn scope(&self, needed: &[String]) -> String {
        if self.refresh_token.is_some() { String::new() } else { needed.join(" ") }
    }

    pub async fn fetch(&mut self, scope: &str, renewal: &Renewal<'_>) -> Result<Token, Failure> {
        let mut reply = self.ask(scope, renewal).await?;
        // RFC 6749 has every issuer take the secret in a header, yet many take only the form.
        if matches!(reply.status, 400 | 401 | 403) && self.secret.is_some() {
            self.secret_in_form ^= true;
            match self.ask(scope, renewal).await {
                Ok(second) if second.status < 300 => reply = second,
                _ => self.secret_in_form ^= true,
            }
        }
        let answer: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let given = |name| answer.get(name)?.as_str().filter(|token| !token.is_empty());
        let (200..300, Some(value)) = (reply.status, given("access_token")) else {
            return Err(self.refusal(reply));
        };
        if let Some((current, rotated)) = self.refresh_token.as_mut().zip(given("refresh_token")) {
            rotated.clone_into(current);
        }
        let life = (json::text(&answer["expires_in"]).parse::<u32>())
            .map_or(USUAL_LIFE, |seconds| Duration::from_secs(seconds.into()));
        tracing::debug!(?life, "fetched an access token");
        Ok(Token::new(value, Life::from_now(life)))
    }

    pub fn url(&self, renewal: &Renewal<'_>) -> Result<Url, Failure> {
        let invalid = |error| format!("The token URL is not valid: {error}.");
        Url::parse(&format!("{}/", renewal.base_url))
            .and_then(|base| base.join(&self.token_url))
            .map_err(|error| Failure::new(Code::Unauthenticated, invalid(error)))
    }

    async fn ask(&self, scope: &str, renewal: &Renewal<'_>) -> Result<Reply, Failure> {
        let mut fields = match &self.refresh_token {
            Some(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
            None => vec![("grant_type", "client_credentials"), ("scope", scope)],
        };
        let basic = self.basic().filter(|_| !self.secret_in_form);
        if basic.is_none() {
            fields.push(("client_id", self.id.as_deref().unwrap_or_default()));
            fields.push(("client_secret", self.secret.as_deref().unwrap_or_default()));
        }
        fields.retain(|(_, value)| !value.is_empty());
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let mut request = Outgoing::post(self.url(renewal)?, form.into());
        let header = basic.and_then(|pair| HeaderValue::try_from(format!("Basic {pair}")).ok());
        request.headers.extend(header.map(|value| (AUTHORIZATION, value)));
        (renewal.client.send(request, renewal.deadline, &|_| true).await)
            .map_err(|fault| unavailable(&format!("No access token could be fetched. {fault}")))
    }

    /// The client's id and secret as a header holds them.
    fn basic(&self) -> Option<String> {
        let (id, secret) = (escape(self.id.as_ref()?), escape(self.secret.as_ref()?));
        Some(BASE64_STANDARD.encode(format!("{id}:{secret}")))
    }

    fn refusal(&self, reply: Reply) -> Failure {
        let mut secrets = Secrets::default();
        self.add_secrets(&mut secrets);
        secrets.add(&self.basic().unwrap_or_default());
        let (status, reply) = (reply.status, secrets.scrub_reply(reply));
        let explanation =
            result::explanation(&reply).map(|it| format!(": {it}")).unwrap_or_default();
        let said = format!("The token endpoint answered {status} without a token{explanation}.");
        if status == 429 || status >= 500 {
            return unavailable(&said);
        }
        let message = format!("{said} Repeating the call will not help: {}.", self.remedy);
        Failure::new(Code::Unauthenticated, message)
    }
}

pub(super) fn unavailable(problem: &str) -> Failure {
    Failure::new(Code::Unavailable, format!("{problem} The call itself was not sent."))
}
