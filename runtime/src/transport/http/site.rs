//! Under which names the server may be reached, and by which web pages.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::{self, HOST, ORIGIN};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use url::{Host, Origin, Url};
use wildmatch::WildMatch;

use super::refusal::Refusal;
use crate::api::is_loopback;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

#[derive(Clone, clap::Args)]
pub(super) struct SiteArgs {
    /// The URL of /mcp as clients reach it [default: the audience, if that is a URL]
    #[arg(long, env = "TOOLFOLD_PUBLIC_URL", value_name = "URL", value_parser = web_url)]
    public_url: Option<Url>,
    /// A further name under which the server may be reached; * is a wildcard
    #[arg(long, env = "TOOLFOLD_ALLOW_HOST", value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// A web origin whose pages may call the server
    #[arg(long, env = "TOOLFOLD_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    #[arg(value_parser = web_url)]
    allow_origin: Vec<Url>,
}

pub(super) struct Site {
    public_url: Option<Url>,
    hosts: Vec<WildMatch>,
    /// Those that the operator named, which may also read replies.
    origins: Vec<Origin>,
    is_local: bool,
}

/// Middleware that refuses a foreign Host or Origin, and speaks CORS to the named origins.
pub(super) async fn guard(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    site.check_host(request.headers())?;
    let Some(origin) = site.check_origin(request.headers())? else {
        return Ok(next.run(request).await);
    };
    let mut response = match *request.method() {
        Method::OPTIONS => preflight(request.headers()),
        _ => next.run(request).await,
    };
    let exposed = HeaderValue::from_static("mcp-session-id, www-authenticate, retry-after");
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    Ok(response)
}

impl Site {
    pub fn new(args: &SiteArgs, audience: Option<&str>, is_local: bool) -> Self {
        let public_url = args.public_url.clone().or_else(|| web_url(audience?).ok());
        let hosts = (args.allow_host.iter().map(String::as_str))
            .chain(public_url.as_ref().and_then(Url::host_str))
            .chain(["localhost"])
            // Ports do not matter: whoever controls a name controls it on all of them.
            .map(|host| WildMatch::new_case_insensitive(host.split(':').next().unwrap_or(host)))
            .collect();
        let origins = args.allow_origin.iter().map(Url::origin).collect();
        Self { public_url, hosts, origins, is_local }
    }

    /// The URL of `/mcp` as the client knows it.
    pub fn resource(&self, headers: &HeaderMap) -> Option<Url> {
        self.public_url.clone().or_else(|| addressed(headers))
    }

    pub fn metadata_url(&self, headers: &HeaderMap) -> String {
        self.resource(headers).map_or_else(String::new, |url| {
            let (origin, path) = (url.origin(), url.path().trim_end_matches('/'));
            format!("{}{METADATA_PATH}{path}", origin.ascii_serialization())
        })
    }

    /// Rebinding needs a name of the attacker's, so a bare address is as safe as a known name.
    fn check_host(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        match addressed(headers).as_ref().and_then(Url::host) {
            Some(Host::Ipv4(_) | Host::Ipv6(_)) => Ok(()),
            Some(Host::Domain(name)) if self.hosts.iter().any(|host| host.matches(name)) => Ok(()),
            _ => Err(Refusal::forbidden(
                "This Host is not allowed. The operator can allow it with --allow-host.",
            )),
        }
    }

    /// The Origin header, if CORS headers are due to it.
    fn check_origin(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
        let Some(given) = headers.get(ORIGIN) else { return Ok(None) };
        let is_own = |url: &Url| {
            let public = self.public_url.as_ref().map(Url::origin);
            public == Some(url.origin()) || self.is_local && is_loopback(url)
        };
        match given.to_str().ok().and_then(|text| Url::parse(text).ok()) {
            Some(url) if self.origins.contains(&url.origin()) => Ok(Some(given.clone())),
            Some(url) if is_own(&url) => Ok(None),
            _ => Err(Refusal::forbidden(
                "This Origin is not allowed. The operator can allow it with --allow-origin.",
            )),
        }
    }
}

/// `localhost:3000` is a URL too, of the scheme `localhost`.
fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("give a URL that starts with https:// or http://")
}

fn addressed(headers: &HeaderMap) -> Option<Url> {
    let host = headers.get(HOST)?.to_str().ok()?;
    let is_plain = !host.contains(['/', '\\', '@', '?', '#']);
    Url::parse(&format!("http://{host}/mcp")).ok().filter(|_| is_plain)
}

fn preflight(request: &HeaderMap) -> Response {
    let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE")];
    let asked = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS);
    let headers = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone())]);
    (StatusCode::NO_CONTENT, methods, headers, ()).into_response()
}
