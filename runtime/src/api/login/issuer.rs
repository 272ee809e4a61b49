//! The authorization server: where its endpoints are, and how it is asked.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use oauth2::{HttpRequest, HttpResponse};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use crate::api::Upstream;
use crate::api::client::{Fault, Outgoing, is_loopback};
use crate::common::ids::digest;
use crate::common::{json, media};
use crate::model::reply::Reply;
use crate::model::surface::{Credential, CredentialKind, SignIn};

const WELL_KNOWN: [&str; 2] =
    [".well-known/openid-configuration", ".well-known/oauth-authorization-server"];

pub(super) struct Issuer<'a> {
    upstream: &'a Upstream,
    /// Its own name for itself, if it has told that.
    pub name: Option<String>,
    pub authorization_url: Option<Url>,
    pub device_url: Option<Url>,
    pub token_url: Url,
    pub refresh_url: Url,
    userinfo_url: Option<Url>,
    /// The scopes that name the person and bring a refresh token, as far as it has them.
    own_scopes: Vec<&'static str>,
}

/// What an issuer says of itself (OpenID discovery, RFC 8414).
#[derive(Default, Deserialize)]
struct Metadata {
    issuer: Option<String>,
    authorization_endpoint: Option<String>,
    device_authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
    userinfo_endpoint: Option<String>,
    scopes_supported: Option<Vec<String>>,
}

impl<'a> Issuer<'a> {
    /// The one that the user has `named`, else the spec's, else the API's own origin.
    pub async fn find(
        upstream: &'a Upstream,
        scheme: Option<&Credential>,
        named: Option<&str>,
    ) -> Result<Self, String> {
        let api =
            Url::parse(&format!("{}/", upstream.servers.main()?)).map_err(|it| it.to_string())?;
        let named = named.map(Url::parse).transpose().map_err(|it| format!("--issuer: {it}"))?;
        let resolve = |url: &str| checked(url, &api, named.as_ref());
        let (mut stated, mut stated_refresh_url) = (SignIn::default(), None);
        if let (Some(scheme), None) = (scheme, &named)
            && let CredentialKind::OAuth2 { sign_in, token_url, refresh_url, token_url_env, .. } =
                &scheme.kind
        {
            let given = upstream.credentials.environment.get(token_url_env).map(String::from);
            stated_refresh_url = refresh_url.clone().filter(|_| given.is_none());
            let token_url = given.or(sign_in.token_url.clone()).or(token_url.clone());
            stated = SignIn { token_url, ..SignIn::clone(sign_in) };
        }

        let endpoint = |url: Option<String>| url.as_deref().map(resolve).transpose();
        let stated_token_url = endpoint(stated.token_url.clone())?;
        let is_discovered = stated_token_url.is_none() || stated.discovery_url.is_some();
        let metadata = match (&stated_token_url, &stated.discovery_url) {
            (_, Some(url)) => discover(upstream, &resolve(url)?).await?,
            (None, None) => {
                discover(upstream, &named.clone().map_or_else(|| resolve("/"), Ok)?).await?
            }
            // It may have more to tell than the spec, if it is the same issuer.
            (Some(token_url), None) => {
                let found = discover(upstream, &token_url.join("/").unwrap_or(api.clone())).await;
                let is_same =
                    |it: &Metadata| it.token_endpoint.as_deref() == Some(token_url.as_str());
                found.ok().filter(is_same).unwrap_or_default()
            }
        };

        let token_url = endpoint(stated.token_url.or(metadata.token_endpoint))?
            .ok_or("the issuer names no token endpoint; give another with --issuer")?;
        let is_offered = |scope: &&str| match &metadata.scopes_supported {
            Some(offered) => offered.iter().any(|it| it == scope),
            None => *scope == "openid" && metadata.userinfo_endpoint.is_some(),
        };
        let own_scopes = ["openid", "offline_access"].into_iter().filter(is_offered);
        Ok(Self {
            upstream,
            own_scopes: own_scopes.filter(|it| is_discovered || *it != "openid").collect(),
            name: metadata.issuer,
            authorization_url: endpoint(
                stated.authorization_url.or(metadata.authorization_endpoint),
            )?,
            device_url: endpoint(stated.device_url.or(metadata.device_authorization_endpoint))?,
            userinfo_url: metadata.userinfo_endpoint.and_then(|it| resolve(&it).ok()),
            refresh_url: endpoint(stated_refresh_url)?.unwrap_or(token_url.clone()),
            token_url,
        })
    }

    pub fn add_own_scopes(&self, scopes: &mut Vec<String>) {
        for own in &self.own_scopes {
            scopes.extend((!scopes.iter().any(|it| it == own)).then(|| (*own).to_owned()));
        }
    }

    /// The HTTP client of the `oauth2` crate.
    pub async fn send(&self, request: HttpRequest) -> Result<HttpResponse, Fault> {
        let (head, form) = request.into_parts();
        let url =
            Url::parse(&head.uri.to_string()).map_err(|it| Fault::Unsendable(it.to_string()))?;
        let request = Outgoing { headers: head.headers, ..Outgoing::post(url, form.into()) };
        Ok(as_the_standard_has_it(&self.upstream.fetch(request).await?))
    }

    /// Whose account a grant is for, so that the ledger knows a person again after a new login.
    /// None if the issuer does not say.
    pub async fn account(&self, id_token: Option<&str>, access_token: &str) -> Option<String> {
        let mut all = id_token.into_iter().chain([access_token]).filter_map(claims);
        let claims = match all.find(|it| it["sub"].is_string()) {
            Some(claims) => claims,
            None => self.userinfo(access_token).await?,
        };
        Some(digest(&[self.token_url.as_str(), claims["sub"].as_str()?]))
    }

    async fn userinfo(&self, access_token: &str) -> Option<Value> {
        let mut request = Outgoing::get(self.userinfo_url.clone()?);
        request.headers.insert(AUTHORIZATION, format!("Bearer {access_token}").try_into().ok()?);
        let reply = self.upstream.fetch(request).await.ok().filter(|it| it.status == 200)?;
        serde_json::from_slice(&reply.body).ok()
    }
}

/// The token came straight from its issuer, so its signature would prove no more.
fn claims(token: &str) -> Option<Value> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    serde_json::from_slice(&payload).ok()
}

/// A URL that a password, a code or a token may be sent to.
fn checked(url: &str, api: &Url, named: Option<&Url>) -> Result<Url, String> {
    let url = api.join(url.trim()).map_err(|error| format!("`{url}` is no URL: {error}"))?;
    let is_chosen = [Some(api), named].into_iter().flatten().any(|it| it.origin() == url.origin());
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_chosen || is_loopback(&url) => Ok(url),
        _ => Err(format!(
            "{url} is not HTTPS, so signing in there is not safe; give another with --issuer"
        )),
    }
}

/// `url` is an issuer, or its document.
async fn discover(upstream: &Upstream, url: &Url) -> Result<Metadata, String> {
    let under = |path| Url::parse(&format!("{}/{path}", url.as_str().trim_end_matches('/'))).ok();
    let own = Some(url.clone()).filter(|it| it.path() != "/");
    let places = match url.path().contains("/.well-known/") {
        true => Vec::from_iter(own),
        false => WELL_KNOWN.into_iter().filter_map(under).chain(own).collect(),
    };
    for place in places {
        let reply = upstream.fetch(Outgoing::get(place)).await.map_err(|it| it.to_string())?;
        let found: Metadata = serde_json::from_slice(&reply.body).unwrap_or_default();
        if found.token_endpoint.is_some() {
            return Ok(found);
        }
    }
    Err(format!("{url} publishes no OpenID or OAuth configuration; name the issuer with --issuer"))
}

/// The crate reads only what RFC 6749 prescribes. Real issuers also send an error with a 200, a
/// number as text, scopes as a list, a form for JSON, and no token type.
fn as_the_standard_has_it(reply: &Reply) -> HttpResponse {
    let form = form_urlencoded::parse(&reply.body).map(|(name, it)| (name.into(), it.into()));
    let mut members: Map<String, Value> =
        serde_json::from_slice(&reply.body).unwrap_or_else(|_| form.collect());
    members.retain(|_, value| !json::is_blank(value));
    let is_given = ["access_token", "device_code"].iter().any(|it| members.contains_key(*it));
    if !is_given && !members.get("error").is_some_and(Value::is_string) {
        members.insert("error".into(), format!("status {} and no token", reply.status).into());
    }
    for name in ["expires_in", "interval"] {
        let seconds = members.shift_remove(name).and_then(|it| json::text(&it).parse::<u32>().ok());
        // A life of 0 stands for no end.
        let seconds = seconds.filter(|it| *it > 0 || name == "interval");
        members.extend(seconds.map(|it| (name.into(), it.into())));
    }
    members.retain(|name, value| name != "scope" || value.is_string());
    members.insert("token_type".into(), "bearer".into());

    let mut response = HttpResponse::new(Value::from(members).to_string().into_bytes());
    *response.status_mut() = if is_given { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media::JSON));
    response
}
