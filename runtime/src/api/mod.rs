//! The API as the server reaches it: where it is, with which credentials, and what came of asking.
//!
//! An [`exchange`] finds the [`server`], adds [`auth`], sends through the [`client`], and has
//! [`redact`] take secrets out of the reply.

mod auth;
mod client;
mod environment;
mod exchange;
mod options;
mod redact;
mod server;
#[cfg(test)]
mod tests;
mod unclear;

use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use self::auth::Credentials;
use self::client::HttpClient;
use self::environment::Environment;
use self::exchange::Exchange;
pub(crate) use self::exchange::Sending;
pub(crate) use self::options::Options;
pub(crate) use self::redact::MASK;
use self::server::Servers;
use crate::model::reply::Delivery;
use crate::model::surface::{Operation, Service};
use crate::request::Encoded;
use crate::state::store::Store;
use crate::{Caller, Failure};

pub(crate) struct Upstream {
    servers: Servers,
    credentials: Credentials,
    client: Arc<HttpClient>,
    /// Keeps refresh tokens.
    store: Store,
    timeout: Duration,
}

impl Upstream {
    /// Checks the settings. Nothing is opened until the first request.
    pub fn new(service: &Service, options: Options, store: Store) -> Result<Self, String> {
        Self::with_environment(service, options, store, Environment::of_process())
    }

    fn with_environment(
        service: &Service,
        options: Options,
        store: Store,
        environment: Environment,
    ) -> Result<Self, String> {
        Ok(Self {
            client: Arc::new(HttpClient::new(service, &options)?),
            store,
            credentials: Credentials::new(service, &environment)?,
            servers: Servers::new(service, options.base_url.as_deref(), &environment)?,
            timeout: options.timeout.min(Duration::from_secs(86_400)),
        })
    }

    pub fn base_url(&self, operation: &Operation) -> Result<String, Failure> {
        self.servers.base_url(operation)
    }

    /// A fingerprint of the API account, which stays the same when a token is renewed.
    pub fn account(&self) -> &str {
        self.credentials.account()
    }

    /// What only those can know who have the credentials with which this caller's requests go.
    pub fn private_account(&self, caller: &Caller) -> String {
        // That of an anonymous caller stands for the API token that they bring.
        self.credentials.private_account() + &caller.issuer
    }

    /// Waits until a refresh token that is being replaced has its successor stored.
    pub async fn settle(&self) {
        self.credentials.settle().await;
    }

    /// Sends a request, and more than once only if it is repeatable.
    pub async fn send(
        &self,
        operation: &Operation,
        encoded: &Encoded,
        caller: &Caller,
        sending: Sending,
    ) -> Delivery {
        let Self { servers, credentials, client, store, timeout } = self;
        let exchange = Exchange {
            servers,
            credentials,
            client,
            store,
            operation,
            encoded,
            caller,
            sending,
            started: Instant::now(),
            timeout: *timeout,
        };
        exchange.run().await
    }

    /// The request that `send` would make, with secrets masked.
    pub fn preview(
        &self,
        operation: &Operation,
        mut encoded: Encoded,
        caller: &Caller,
    ) -> Result<Value, Failure> {
        self.credentials.masked(operation, caller).apply(&mut encoded)?;
        let url = server::join(&self.base_url(operation)?, &encoded.target())?;
        let mut headers: Map<_, _> = (encoded.headers.iter())
            .map(|(name, value)| {
                (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
            })
            .collect();
        let body = encoded.payload().map(|(content_type, bytes)| {
            headers.insert(CONTENT_TYPE.to_string(), content_type.into());
            String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| format!("({} bytes)", bytes.len()))
        });
        let method = encoded.method.as_str();
        Ok(json!({"method": method, "url": url.as_str(), "headers": headers, "body": body}))
    }
}
