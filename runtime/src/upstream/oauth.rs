//! OAuth2 access tokens, fetched with client credentials or a refresh token and renewed in time.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{ACCEPT, AUTHORIZATION};
use http::{HeaderMap, HeaderValue, Method};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::{Url, form_urlencoded};

use super::environment::Environment;
use super::outgoing::Outgoing;
use super::redact::Secrets;
use super::transport::Transport;
use crate::json::text;
use crate::reply::Reply;
use crate::surface::CredentialKind;
use crate::wire::escape;
use crate::{Code, Failure, shape};

/// How long before its end a token is renewed, unless that is over half of its life.
const MARGIN: Duration = Duration::from_secs(60);
/// The life of a token whose issuer states none. A 401 ends it sooner.
const USUAL_LIFE: Duration = Duration::from_secs(3600);

/// What fetching a token needs from the request that waits for it.
pub(super) struct Renewal<'a> {
    pub transport: &'a Transport,
    /// What a relative token URL is resolved against.
    pub base_url: &'a str,
    pub deadline: Instant,
}

pub(super) struct Client {
    token_url: String,
    id: Option<String>,
    secret: Option<String>,
    /// The variables to check when the issuer says no.
    variables: String,
    /// Names the account where no client id does. Later refresh tokens do not change it.
    first_refresh_token: Option<String>,
    /// Held during a fetch, so that calls at the same time share one.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the scopes that were asked for.
    tokens: BTreeMap<String, Token>,
    refresh_token: Option<String>,
    /// Whether the issuer wants the client's secret in the form rather than in a header.
    secret_in_form: bool,
    /// The last fetch that failed and when, for the calls that were waiting on it.
    failed: Option<(Instant, Failure)>,
}

/// Its life is measured by the wall clock, which keeps running while a laptop sleeps.
#[derive(Clone)]
pub(super) struct Token {
    pub value: String,
    pub fetched_at: Instant,
    renew_at: SystemTime,
    expires_at: SystemTime,
}

impl Client {
    /// The client that the environment sets up, if it does.
    pub fn new(
        kind: &CredentialKind,
        environment: &Environment,
        secrets: &mut Secrets,
    ) -> Result<Option<Self>, String> {
        let CredentialKind::OAuth2 {
            token_url,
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
        let token_url =
            (environment.get(token_url_env).or(token_url.as_deref())).ok_or_else(|| {
                format!("the API's description has no token URL; set {token_url_env}")
            })?;
        secret.iter().chain(&refresh_token).for_each(|it| secrets.add(it));
        Ok(Some(Self {
            token_url: token_url.to_owned(),
            id,
            secret,
            variables,
            first_refresh_token: refresh_token.clone(),
            state: Mutex::new(State { refresh_token, ..State::default() }),
        }))
    }

    pub fn identity(&self) -> String {
        let who = self.id.as_ref().or(self.first_refresh_token.as_ref());
        format!("oauth2 {}", who.map_or("", String::as_str))
    }

    /// Returns a live access token, and adds it to the secrets.
    pub async fn token(
        &self,
        scopes: &[String],
        renewal: &Renewal<'_>,
        secrets: &mut Secrets,
    ) -> Result<Token, Failure> {
        let asked_at = Instant::now();
        let mut state = (tokio::time::timeout_at(renewal.deadline, self.state.lock()).await)
            .map_err(|_| unavailable("The token endpoint did not answer in time."))?;
        // A refresh token carries the scopes that its user granted.
        let scope = match state.refresh_token {
            Some(_) => String::new(),
            None => scopes.join(" "),
        };
        let token = match state.tokens.get(&scope).cloned() {
            Some(token) if SystemTime::now() < token.renew_at => token,
            old => {
                let renewed = match &state.failed {
                    Some((at, failure)) if *at > asked_at => Err(failure.clone()),
                    _ => self.renew(&mut state, &scope, renewal, secrets).await,
                };
                // An early renewal that fails does not stop a token that still lives.
                renewed.or_else(|failure| {
                    old.filter(|old| SystemTime::now() < old.expires_at).ok_or(failure)
                })?
            }
        };
        secrets.add(&token.value);
        Ok(token)
    }

    pub fn discard(&self, token: &str) {
        // If a fetch is under way, it is about to replace the token anyway.
        if let Ok(mut state) = self.state.try_lock() {
            state.tokens.retain(|_, known| known.value != token);
        }
    }

    async fn renew(
        &self,
        state: &mut State,
        scope: &str,
        renewal: &Renewal<'_>,
        secrets: &mut Secrets,
    ) -> Result<Token, Failure> {
        let fetched = self.fetch(state, scope, renewal, secrets).await;
        match &fetched {
            Ok(token) => drop(state.tokens.insert(scope.to_owned(), token.clone())),
            Err(failure) => state.failed = Some((Instant::now(), failure.clone())),
        }
        fetched
    }

    async fn fetch(
        &self,
        state: &mut State,
        scope: &str,
        renewal: &Renewal<'_>,
        secrets: &mut Secrets,
    ) -> Result<Token, Failure> {
        state.refresh_token.iter().for_each(|token| secrets.add(token));
        let mut reply = self.ask(state, scope, renewal, secrets).await?;
        // RFC 6749 has every issuer take the secret in a header, yet many take only the form.
        if matches!(reply.status, 400 | 401 | 403) && self.secret.is_some() {
            state.secret_in_form ^= true;
            let second = self.ask(state, scope, renewal, secrets).await;
            match second {
                Ok(second) if second.status < 300 => reply = second,
                _ => state.secret_in_form ^= true,
            }
        }
        let answer: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let (200..300, Some(value)) = (reply.status, answer["access_token"].as_str()) else {
            return Err(self.refusal(&secrets.scrub_reply(reply)));
        };
        if let Some(rotated) = answer["refresh_token"].as_str()
            && state.refresh_token.is_some()
        {
            state.refresh_token = Some(rotated.to_owned());
        }
        let life = (text(&answer["expires_in"]).parse::<u32>())
            .map_or(USUAL_LIFE, |seconds| Duration::from_secs(seconds.into()));
        let expires_at = SystemTime::now() + life;
        tracing::debug!(?life, "fetched an access token");
        Ok(Token {
            value: value.to_owned(),
            fetched_at: Instant::now(),
            renew_at: expires_at - MARGIN.min(life / 2),
            expires_at,
        })
    }

    async fn ask(
        &self,
        state: &State,
        scope: &str,
        renewal: &Renewal<'_>,
        secrets: &mut Secrets,
    ) -> Result<Reply, Failure> {
        let url = Url::parse(&format!("{}/", renewal.base_url))
            .and_then(|base| base.join(&self.token_url))
            .map_err(|error| {
                Failure::new(Code::Unauthenticated, format!("The token URL is not valid: {error}."))
            })?;
        let mut headers =
            HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("application/json"))]);
        let mut fields = match &state.refresh_token {
            Some(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
            None => vec![("grant_type", "client_credentials"), ("scope", scope)],
        };
        match (self.id.as_deref(), self.secret.as_deref()) {
            (Some(id), Some(secret)) if !state.secret_in_form => {
                let pair = BASE64_STANDARD.encode(format!("{}:{}", escape(id), escape(secret)));
                secrets.add(&pair);
                let value = HeaderValue::try_from(format!("Basic {pair}")).ok();
                headers.extend(value.map(|value| (AUTHORIZATION, value)));
            }
            (id, secret) => fields.extend([
                ("client_id", id.unwrap_or_default()),
                ("client_secret", secret.unwrap_or_default()),
            ]),
        }
        fields.retain(|(_, value)| !value.is_empty());
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = Outgoing {
            method: Method::POST,
            url,
            headers,
            body: Some(("application/x-www-form-urlencoded".into(), form.into())),
            is_read: false,
            secrets: Secrets::default(),
        };
        (renewal.transport.send(request, renewal.deadline).await)
            .map_err(|fault| unavailable(&format!("No access token could be fetched. {fault}")))
    }

    fn refusal(&self, reply: &Reply) -> Failure {
        let status = reply.status;
        let explanation = shape::explanation(reply).map(|it| format!(": {it}")).unwrap_or_default();
        let said = format!("The token endpoint answered {status} without a token{explanation}.");
        if status == 429 || status >= 500 {
            return unavailable(&said);
        }
        let message = format!(
            "{said} Repeating the call will not help: the operator must check {}.",
            self.variables
        );
        Failure::new(Code::Unauthenticated, message)
    }
}

fn unavailable(problem: &str) -> Failure {
    Failure::new(Code::Unavailable, format!("{problem} The call itself was not sent."))
}
