//! The API as the server reaches it: where it is, with which credentials, and what came of asking.
//!
//! An [`exchange`] finds the [`server`], adds [`auth`], sends through the [`client`], and has
//! [`redact`] take secrets out of the reply. [`login`](mod@login) gets credentials from a person.

mod auth;
mod client;
mod environment;
mod exchange;
mod login;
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

use self::auth::{ActiveCredentials, Credentials};
pub(crate) use self::client::is_loopback;
use self::client::{Fault, HttpClient, Outgoing, header_texts};
use self::environment::Environment;
use self::exchange::Exchange;
pub(crate) use self::exchange::Sending;
pub use self::login::{LoginArgs, LogoutArgs};
pub(crate) use self::login::{login, logout, needed_scopes, reads_without_arguments};
pub(crate) use self::options::Options;
pub(crate) use self::redact::MASK;
use self::redact::Secrets;
use self::server::Servers;
use crate::model::reply::{Delivery, Reply};
use crate::model::surface::{Operation, Service};
use crate::request::Encoded;
use crate::state::store::Store;
use crate::{Caller, Failure};

pub(crate) struct Upstream {
    servers: Servers,
    credentials: ActiveCredentials,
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
        let servers = Servers::new(service, options.base_url.as_deref(), &environment)?;
        let command = options.login_command(servers.shown().ok());
        let client = Arc::new(HttpClient::new(service, &options)?);
        let credentials =
            ActiveCredentials::new(service, environment, servers.main().ok(), command)?;
        Ok(Self { servers, credentials, client, store, timeout: options.timeout })
    }

    pub fn base_url(&self, operation: &Operation) -> Result<String, Failure> {
        self.servers.base_url(operation).map(String::from)
    }

    /// A fingerprint of the API account, which stays the same when a token is renewed.
    pub fn account(&self) -> String {
        self.credentials.account().account.clone()
    }

    /// What only those can know who have the credentials with which this caller's requests go.
    pub fn private_account(&self, caller: &Caller) -> String {
        // That of an anonymous caller stands for the API token that they bring.
        self.credentials.account().private_account() + &caller.issuer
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
        let credentials = &match self.credentials_for(operation, caller) {
            Ok(credentials) => credentials,
            Err(failure) => return Delivery::NotSent(failure),
        };
        let (upstream, started) = (self, Instant::now());
        Exchange { upstream, credentials, operation, encoded, caller, sending, started }.run().await
    }

    /// The request that `send` would make, with secrets masked.
    pub fn preview(
        &self,
        operation: &Operation,
        mut encoded: Encoded,
        caller: &Caller,
    ) -> Result<Value, Failure> {
        self.credentials_for(operation, caller)?.masked(operation, caller).apply(&mut encoded)?;
        let (base_url, mut secrets) = (self.base_url(operation)?, Secrets::default());
        secrets.add_query(&base_url);
        let url = server::join(&secrets.scrub(&base_url), &encoded.target())?;
        let mut headers: Map<_, _> =
            header_texts(encoded.headers.iter()).map(|(name, text)| (name, text.into())).collect();
        let body = encoded.payload().map(|(content_type, bytes)| {
            headers.insert(CONTENT_TYPE.to_string(), content_type.into());
            String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| format!("({} bytes)", bytes.len()))
        });
        let method = encoded.method.as_str();
        Ok(json!({"method": method, "url": url.as_str(), "headers": headers, "body": body}))
    }

    /// Masks the secrets in data that was not plain text when its reply came.
    pub fn scrub(&self, data: &Value, operation: &Operation, caller: &Caller) -> Value {
        let mut secrets = self.credentials.account().secrets.clone();
        caller.api_token.iter().for_each(|token| secrets.add_header(token));
        secrets.add_pins(operation);
        secrets.add_query(self.servers.main().unwrap_or_default());
        serde_json::from_slice(&secrets.scrub_reply(Reply::json(200, data)).body)
            .unwrap_or_default()
    }

    fn credentials_for(
        &self,
        operation: &Operation,
        caller: &Caller,
    ) -> Result<Arc<Credentials>, Failure> {
        match caller.api_token {
            Some(_) => Ok(Arc::clone(&self.credentials.of_variables)),
            None => self.credentials.at(&self.servers.base_url(operation)?),
        }
    }

    /// Sends a request as it is, once.
    async fn fetch(&self, request: Outgoing) -> Result<Reply, Fault> {
        self.client.send(request, Instant::now() + self.timeout, &|_| true).await
    }
}

/// What `doctor` asks.
impl Upstream {
    pub fn shown_url(&self) -> Result<String, String> {
        self.servers.shown().map(String::from)
    }

    pub fn describe_credentials(&self) -> Result<String, Failure> {
        Ok(self.credentials.current()?.describe())
    }

    /// Those of a login by OAuth.
    pub fn granted_scopes(&self) -> Option<Vec<String>> {
        self.credentials.current().ok()?.granted_scopes()
    }

    /// Succeeds if the API's own URL answers at all. No credential goes with the request.
    pub async fn reach(&self) -> Result<(), String> {
        let url = server::join(self.servers.main()?, "").map_err(|it| it.message)?;
        self.fetch(Outgoing::get(url)).await.map(drop).map_err(|fault| fault.to_string())
    }
}
