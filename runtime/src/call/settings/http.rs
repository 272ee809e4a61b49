//! The flags of the HTTP transport.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;
use http::HeaderName;
use url::Url;

/// How to serve Streamable HTTP, and to whom.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "HTTP", about = None, long_about = None)]
pub struct HttpArgs {
    /// Serve Streamable HTTP at /mcp on this address (HOST:PORT, or a port on loopback)
    #[arg(long = "http", env = "TOOLFOLD_HTTP", value_name = "ADDR")]
    pub address: Option<String>,
    /// The URL of /mcp as clients reach it [default: the audience, if that is a URL]
    #[arg(long, env = "TOOLFOLD_PUBLIC_URL", value_name = "URL", value_parser = web_url)]
    pub public_url: Option<Url>,
    /// A further name under which the server may be reached; * is a wildcard
    #[arg(long, env = "TOOLFOLD_ALLOW_HOST", value_name = "HOST", value_delimiter = ',')]
    pub allow_host: Vec<String>,
    /// A web origin whose pages may call the server
    #[arg(long, env = "TOOLFOLD_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    #[arg(value_parser = web_url)]
    pub allow_origin: Vec<Url>,

    /// Accept access tokens (JWTs) from this OAuth authorization server
    #[arg(long, env = "TOOLFOLD_ISSUER", value_name = "URL", requires = "audience")]
    pub issuer: Option<String>,
    /// The audience that tokens must name, usually this server's public URL
    #[arg(long, env = "TOOLFOLD_AUDIENCE", value_name = "URI", requires = "issuer")]
    pub audience: Option<String>,
    /// Where the issuer's keys are [default: as the issuer's metadata says]
    #[arg(long, env = "TOOLFOLD_JWKS_URL", value_name = "URL", requires = "issuer")]
    pub jwks_url: Option<Url>,
    /// Accept the static tokens in this file
    #[arg(long, env = "TOOLFOLD_TOKENS", value_name = "FILE")]
    pub tokens: Option<PathBuf>,
    /// Listen beyond loopback although callers are not authenticated
    #[arg(long, env = "TOOLFOLD_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    pub allow_unauthenticated: bool,

    /// Call the API with the credential that each caller sends in this header
    #[arg(long, env = "TOOLFOLD_API_TOKEN_HEADER", value_name = "NAME")]
    pub api_token_header: Option<HeaderName>,
    /// Call the API with a token for this audience, which the issuer gives in exchange for the
    /// caller's; needs TOOLFOLD_EXCHANGE_CLIENT_ID and TOOLFOLD_EXCHANGE_CLIENT_SECRET
    #[arg(
        long,
        env = "TOOLFOLD_EXCHANGE_AUDIENCE",
        value_name = "URI",
        requires = "issuer",
        conflicts_with_all = ["api_token_header", "tokens"]
    )]
    pub exchange_audience: Option<String>,
    /// The scopes to ask for in that exchange, separated by spaces
    #[arg(
        long,
        env = "TOOLFOLD_EXCHANGE_SCOPE",
        value_name = "SCOPES",
        requires = "exchange_audience"
    )]
    pub exchange_scope: Option<String>,

    /// Requests a minute for each caller, or 0 for no limit [default: 6000; no limit on
    /// loopback without authentication]
    #[arg(long, env = "TOOLFOLD_RATE_LIMIT", value_name = "N")]
    pub rate_limit: Option<u32>,
    /// The most requests to work on at once [default: 512]
    #[arg(long, env = "TOOLFOLD_MAX_CONCURRENCY", value_name = "N")]
    pub max_concurrency: Option<NonZeroU32>,
    /// The largest request to accept [default: 4194304]
    #[arg(long, env = "TOOLFOLD_MAX_BODY_BYTES", value_name = "N")]
    pub max_body_bytes: Option<usize>,
    /// The most sessions to keep for clients of protocols before 2026-07-28 [default: 2048]
    #[arg(long, env = "TOOLFOLD_MAX_SESSIONS", value_name = "N")]
    pub max_sessions: Option<NonZeroU32>,
    /// Also serve /metrics on this address, to anyone who can reach it
    #[arg(long, env = "TOOLFOLD_METRICS", value_name = "ADDR")]
    pub metrics: Option<String>,
}

impl HttpArgs {
    pub(crate) fn authenticates(&self) -> bool {
        self.issuer.is_some() || self.tokens.is_some()
    }

    pub(crate) fn public_url(&self) -> Option<Url> {
        self.public_url.clone().or_else(|| web_url(self.audience.as_deref()?).ok())
    }
}

/// `localhost:3000` is a URL too, of the scheme `localhost`.
fn web_url(text: &str) -> Result<Url, &'static str> {
    (Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")))
        .ok_or("give a URL that starts with https:// or http://")
}
