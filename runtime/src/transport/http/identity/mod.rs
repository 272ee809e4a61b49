//! Who is calling, and with which credential the API is called for them.

mod cache;
mod exchange;
mod issuer;
mod jwt;
mod keys;
mod kind;
mod signatures;
mod tokens;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, StatusCode};
use url::Url;

use super::refusal::Refusal;
use crate::Caller;
use crate::common::ids::digest;
use crate::model::caller::ANONYMOUS;
use exchange::{Exchange, ExchangeArgs};
use issuer::Issuer;
use jwt::Verifier;
use tokens::Tokens;

#[derive(Clone, clap::Args)]
pub(super) struct IdentityArgs {
    /// Accept access tokens (JWTs) from this OAuth authorization server
    #[arg(long, env = "TOOLFOLD_ISSUER", value_name = "URL", requires = "audience")]
    pub issuer: Option<String>,
    /// The audience that tokens must name, usually this server's public URL
    #[arg(long, env = "TOOLFOLD_AUDIENCE", value_name = "URI", requires = "issuer")]
    pub audience: Option<String>,
    /// Where the issuer's keys are [default: as the issuer's metadata says]
    #[arg(long, env = "TOOLFOLD_JWKS_URL", value_name = "URL", requires = "issuer")]
    jwks_url: Option<Url>,
    /// Accept the static tokens in this file
    #[arg(long, env = "TOOLFOLD_TOKENS", value_name = "FILE")]
    pub tokens: Option<PathBuf>,
    /// Call the API with the credential that each caller sends in this header
    #[arg(long, env = "TOOLFOLD_API_TOKEN_HEADER", value_name = "NAME")]
    api_token_header: Option<HeaderName>,
    #[command(flatten)]
    exchange: ExchangeArgs,
}

pub(super) struct Identity {
    verifier: Option<Verifier>,
    tokens: Option<Tokens>,
    api_token_header: Option<HeaderName>,
    exchange: Option<Exchange>,
}

/// What a caller has shown.
#[derive(Clone, Copy)]
pub(super) enum Proof {
    None,
    Static,
    Jwt,
}

pub(super) enum Denial {
    NoToken,
    BadToken(&'static str),
    /// The fault is on our side, or the issuer's.
    CannotTell(String),
}

impl Identity {
    pub fn new(args: &IdentityArgs, ca_file: Option<&Path>) -> Result<Self, String> {
        if args.api_token_header == Some(AUTHORIZATION) {
            let fault = "--api-token-header cannot be Authorization: a token for this server never \
                goes to the API. Name another header, such as X-Api-Token";
            return Err(fault.into());
        }
        let tokens = args.tokens.as_deref().map(Tokens::open).transpose()?;
        let (mut verifier, mut exchange) = (None, None);
        if let Some(issuer) = &args.issuer {
            let audience = args.audience.as_deref().filter(|audience| !audience.is_empty());
            let audience = audience.ok_or("--issuer needs --audience")?;
            let issuer = Arc::new(Issuer::new(issuer, ca_file)?);
            exchange = Exchange::new(&args.exchange, &issuer)?;
            verifier = Some(Verifier::new(issuer, audience, args.jwks_url.clone()));
        }
        Ok(Self { verifier, tokens, api_token_header: args.api_token_header.clone(), exchange })
    }

    /// The issuer and the audience of access tokens.
    pub fn authority(&self) -> Option<(&str, &str)> {
        self.verifier.as_ref().map(|it| (it.issuer.name.as_str(), it.audience.as_str()))
    }

    pub async fn ready(&self) -> Result<(), String> {
        if let Some(verifier) = &self.verifier {
            verifier.keys.current().await?;
        }
        self.tokens.as_ref().map_or(Ok(()), |tokens| tokens.current().map(drop))
    }

    pub async fn authenticate(&self, headers: &HeaderMap) -> Result<(Caller, Proof), Denial> {
        if self.verifier.is_none() && self.tokens.is_none() {
            return Ok((self.anonymous(headers), Proof::None));
        }
        let token = bearer(headers).ok_or(Denial::NoToken)?;
        let listed = self.tokens.as_ref().map_or(Ok(None), |tokens| tokens.find(token));
        match (listed, &self.verifier) {
            (Ok(Some(caller)), _) => Ok((caller, Proof::Static)),
            (_, Some(verifier)) => Ok((verifier.verify(token).await?, Proof::Jwt)),
            (Ok(None), None) => Err(Denial::BadToken("The token is not known.")),
            (Err(fault), None) => Err(Denial::CannotTell(fault)),
        }
    }

    /// Gives a caller their own credential for the API. Where callers are meant to have one, the
    /// server's never stands in for it.
    pub async fn add_api_token(
        &self,
        caller: &mut Caller,
        headers: &HeaderMap,
    ) -> Result<(), Refusal> {
        let own = bearer(headers);
        let token = match (&self.exchange, &self.api_token_header) {
            (Some(exchange), _) => exchange.token_for(own.unwrap_or_default()).await?,
            (None, Some(name)) => self.api_token(headers).map(str::to_owned).ok_or_else(|| {
                let remedy = format!("Send your credential for the API in the header {name}.");
                Refusal::invalid(StatusCode::BAD_REQUEST, remedy)
            })?,
            (None, None) => return Ok(()),
        };
        if own.is_some() && own == token.split(' ').next_back() {
            return Err(Refusal::forbidden("A token for this server is never sent to the API."));
        }
        caller.api_token = Some(token);
        Ok(())
    }

    /// Leaves nothing for a log further on to show.
    pub fn remove_credentials(&self, headers: &mut HeaderMap) {
        for name in self.api_token_header.iter().chain([&AUTHORIZATION]) {
            headers.remove(name);
        }
    }

    /// People who bring their own credential for the API must not share entries and pages.
    fn anonymous(&self, headers: &HeaderMap) -> Caller {
        let account = self.api_token(headers).map(|token| format!(":{}", digest(&[token])));
        Caller {
            issuer: ANONYMOUS.to_owned() + &account.unwrap_or_default(),
            subject: ANONYMOUS.into(),
            scopes: Some(Vec::new()),
            ..Caller::default()
        }
    }

    fn api_token<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let value = headers.get(self.api_token_header.as_ref()?)?.to_str().ok()?;
        Some(value).filter(|value| !value.is_empty())
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
