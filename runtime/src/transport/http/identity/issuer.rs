//! The authorization server: its metadata, and requests to it.

use std::path::Path;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use serde_json::Value;
use url::Url;

use crate::api::is_loopback;
use crate::common::tls;

const TIMEOUT: Duration = Duration::from_secs(5);
const LARGEST_REPLY: usize = 1 << 20;

pub(super) struct Issuer {
    /// As the operator spelt it.
    pub name: String,
    pub client: Client,
    url: Url,
}

impl Issuer {
    pub fn new(name: &str, ca_file: Option<&Path>) -> Result<Self, String> {
        let url = secure_url(name).ok_or("--issuer must be an https URL, or http on loopback")?;
        tls::provider();
        let roots = ca_file.map_or(Ok(Vec::new()), tls::roots)?;
        let builder = Client::builder().timeout(TIMEOUT).redirect(redirect::Policy::none());
        let builder = if is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = (builder.tls_certs_merge(roots).build())
            .map_err(|error| format!("no client for --issuer can be made: {error}"))?;
        Ok(Self { name: name.to_owned(), client, url })
    }

    /// The name with and without a final slash, which operators and issuers often differ on.
    pub fn spellings(&self) -> [String; 2] {
        let bare = self.name.trim_end_matches('/');
        [bare.to_owned(), format!("{bare}/")]
    }

    /// One of the URLs in the issuer's metadata, found by OpenID Connect's rule or by RFC 8414.
    pub async fn endpoint(&self, field: &str) -> Result<Url, String> {
        let origin = self.url.origin().ascii_serialization();
        let path = self.url.path().trim_end_matches('/');
        for place in [
            format!("{origin}{path}/.well-known/openid-configuration"),
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
        ] {
            let (status, metadata) = fetch(self.client.get(&place)).await?;
            if !status.is_success() || !metadata.is_object() {
                continue;
            }
            let named = &metadata["issuer"];
            if !self.spellings().iter().any(|name| named == name) {
                return Err(format!("{place} is of the issuer {named}, not --issuer"));
            }
            return (metadata[field].as_str().and_then(secure_url))
                .ok_or_else(|| format!("{place} gives no https `{field}`"));
        }
        Err(format!("{} publishes no metadata; check --issuer, or pass --jwks-url", self.name))
    }
}

/// The status and the JSON of a reply, which is null if it is something else.
pub(super) async fn fetch(request: RequestBuilder) -> Result<(StatusCode, Value), String> {
    let explain = |error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    };
    let mut response = request.send().await.map_err(explain)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(explain)? {
        body.extend(chunk);
        if body.len() > LARGEST_REPLY {
            return Err(format!("the reply of {} is too large", response.url()));
        }
    }
    Ok((response.status(), serde_json::from_slice(&body).unwrap_or_default()))
}

fn secure_url(text: &str) -> Option<Url> {
    let is_secure =
        |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
    Url::parse(text).ok().filter(is_secure)
}
