//! Token exchange (RFC 8693): the issuer turns the caller's token into one for the API.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::OnceCell;
use url::{Url, form_urlencoded};

use super::cache::Cache;
use super::issuer::{Issuer, fetch};
use crate::transport::http::refusal::Refusal;

const GRANT: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";
/// In seconds, for a token whose issuer states no life.
const USUAL_LIFE: u64 = 60;

#[derive(Clone, clap::Args)]
pub(super) struct ExchangeArgs {
    /// Call the API with a token for this audience, which the issuer gives in exchange for the
    /// caller's; needs TOOLFOLD_EXCHANGE_CLIENT_ID and TOOLFOLD_EXCHANGE_CLIENT_SECRET
    #[arg(long, env = "TOOLFOLD_EXCHANGE_AUDIENCE", value_name = "URI")]
    #[arg(requires = "issuer", conflicts_with_all = ["api_token_header", "tokens"])]
    exchange_audience: Option<String>,
    /// The scopes to ask for in that exchange, separated by spaces
    #[arg(long, env = "TOOLFOLD_EXCHANGE_SCOPE", value_name = "SCOPES")]
    #[arg(requires = "exchange_audience")]
    exchange_scope: Option<String>,
}

pub(super) struct Exchange {
    issuer: Arc<Issuer>,
    endpoint: OnceCell<Url>,
    client_id: String,
    client_secret: String,
    audience: String,
    scope: String,
    tokens: Cache<String>,
}

impl Exchange {
    pub fn new(args: &ExchangeArgs, issuer: &Arc<Issuer>) -> Result<Option<Self>, String> {
        let Some(audience) = &args.exchange_audience else { return Ok(None) };
        let setting = |name| match std::env::var(name) {
            Ok(value) => Ok(form_urlencoded::byte_serialize(value.as_bytes()).collect()),
            Err(_) => Err(format!("--exchange-audience needs the variable {name}")),
        };
        Ok(Some(Self {
            issuer: issuer.clone(),
            endpoint: OnceCell::new(),
            client_id: setting("TOOLFOLD_EXCHANGE_CLIENT_ID")?,
            client_secret: setting("TOOLFOLD_EXCHANGE_CLIENT_SECRET")?,
            audience: audience.clone(),
            scope: args.exchange_scope.clone().unwrap_or_default(),
            tokens: Cache::default(),
        }))
    }

    pub async fn token_for(&self, subject_token: &str) -> Result<String, Refusal> {
        if let Some(token) = self.tokens.get(subject_token) {
            return Ok(token);
        }
        let unavailable = |fault: String| {
            tracing::error!("a token exchange failed: {fault}");
            Refusal::unavailable("No token for the API could be had. The call was not run.")
        };
        let (status, reply) = self.ask(subject_token).await.map_err(unavailable)?;
        match (status.as_u16(), reply["access_token"].as_str()) {
            (200, Some(token)) => {
                let life = Duration::from_secs(reply["expires_in"].as_u64().unwrap_or(USUAL_LIFE));
                // Half of it, so that none runs out on its way to the API.
                self.tokens.put(subject_token, token.to_owned(), life / 2);
                Ok(token.to_owned())
            }
            (400 | 403, _) => Err(Refusal::forbidden(format!(
                "The issuer gives this caller no token for the API ({}). Retrying will not help.",
                reply["error"]
            ))),
            _ => Err(unavailable(format!("the issuer answered {status}, {}", reply["error"]))),
        }
    }

    async fn ask(&self, subject_token: &str) -> Result<(http::StatusCode, Value), String> {
        let endpoint = self.endpoint.get_or_try_init(|| self.issuer.endpoint("token_endpoint"));
        let mut form = vec![
            ("grant_type", GRANT),
            ("subject_token", subject_token),
            ("subject_token_type", ACCESS_TOKEN),
            ("requested_token_type", ACCESS_TOKEN),
            ("audience", &self.audience),
            ("scope", &self.scope),
        ];
        form.retain(|(_, value)| !value.is_empty());
        let request = self.issuer.client.post(endpoint.await?.clone());
        fetch(request.basic_auth(&self.client_id, Some(&self.client_secret)).form(&form)).await
    }
}
