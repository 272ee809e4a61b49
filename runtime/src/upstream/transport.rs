//! HTTP itself: connections, redirects, and replies of bounded size.

use std::error::Error;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RANGE};
use http::{HeaderMap, HeaderValue, Method};
use reqwest::{Certificate, Client, NoProxy, Proxy, Response, redirect, retry};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::Options;
use super::origin::objection;
use super::redact::Secrets;
use crate::reply::Reply;
use crate::surface::Service;
use crate::tls;

const MAX_REDIRECTS: usize = 10;
/// Only the start of an error page is of any use.
const MAX_ERROR_BYTES: usize = 256 << 10;
const MAX_CONNECT_TIME: Duration = Duration::from_secs(10);
/// A write that meets a connection just as the server closes it has an unknown outcome. Common
/// servers keep an idle one for two seconds or more, so a write takes none that is older than this.
const IDLE_FOR_WRITES: Duration = Duration::from_millis(1500);
/// A read that meets a closed connection is simply sent again.
const IDLE_FOR_READS: Duration = Duration::from_secs(50);

pub(super) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    /// The content type and the content.
    pub body: Option<(String, Bytes)>,
    /// True only for a read.
    pub follows_redirects: bool,
    pub secrets: Secrets,
}

/// Why there is no reply.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    /// The request could not be made, and would not be next time.
    #[error("{0}")]
    Unsendable(String),
    /// No connection came about, so nothing left.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Broken(String),
    #[error("No answer came in time.")]
    TimedOut,
    #[error("The reply is over {limit} bytes.")]
    TooLarge { status: u16, limit: usize },
}

pub(super) struct Transport {
    /// Built on first use, by whether they need TLS and whether they serve reads.
    clients: [[OnceCell<Client>; 2]; 2],
    roots: Vec<Certificate>,
    proxy: Option<Proxy>,
    has_tls_proxy: bool,
    user_agent: String,
    connect_time: Duration,
    max_reply_bytes: usize,
}

impl Transport {
    pub fn new(service: &Service, options: &Options) -> Result<Self, String> {
        let proxy = (options.proxy.as_deref().map(Proxy::all).transpose())
            .map_err(|_| "--proxy is not a URL such as http://proxy.example.com:3128")?;
        let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].map(std::env::var);
        let name = service.name.replace(|c: char| !c.is_ascii_graphic(), "");
        Ok(Self {
            clients: Default::default(),
            roots: options.ca_file.as_deref().map_or(Ok(Vec::new()), tls::roots)?,
            proxy: proxy.map(|proxy| proxy.no_proxy(NoProxy::from_env())),
            has_tls_proxy: (proxies.iter().flatten().chain(&options.proxy))
                .any(|url| url.starts_with("https:")),
            user_agent: format!("{name} toolfold/{}", env!("CARGO_PKG_VERSION")).trim().into(),
            // Well inside the whole limit, so that a connection that never opens is known as such.
            connect_time: MAX_CONNECT_TIME.min(options.timeout / 2),
            max_reply_bytes: options.max_reply_bytes,
        })
    }

    pub async fn send(&self, mut request: Outgoing, deadline: Instant) -> Result<Reply, Fault> {
        for _ in 0..=MAX_REDIRECTS {
            let client = self.client(&request).await?;
            if Instant::now() >= deadline {
                return Err(Fault::Unreachable(
                    "Time ran out before the request could be sent.".into(),
                ));
            }
            let response = timeout_at(deadline, client.execute(request.build()?)).await;
            let response = (response.map_err(|_| Fault::TimedOut)?)
                .map_err(|error| Fault::of(error, &request.url))?;
            if !request.follow(&response)? {
                let reply = timeout_at(deadline, self.read(response, &request.url)).await;
                return reply.map_err(|_| Fault::TimedOut)?;
            }
        }
        Err(Fault::Unsendable(format!("The API redirected more than {MAX_REDIRECTS} times.")))
    }

    async fn client(&self, request: &Outgoing) -> Result<&Client, Fault> {
        let needs_tls = request.url.scheme() == "https" || self.has_tls_proxy;
        let is_read = request.follows_redirects;
        let cell = &self.clients[usize::from(needs_tls)][usize::from(is_read)];
        cell.get_or_try_init(|| async {
            tls::provider();
            let mut builder = Client::builder()
                .user_agent(&self.user_agent)
                .redirect(redirect::Policy::none())
                // Below this, hyper resends only a request of which no byte was written.
                .retry(retry::never())
                .connect_timeout(self.connect_time)
                .pool_idle_timeout(if is_read { IDLE_FOR_READS } else { IDLE_FOR_WRITES });
            if let Some(proxy) = &self.proxy {
                builder = builder.proxy(proxy.clone());
            }
            let built = if needs_tls {
                // Loading the system's roots takes long enough to hold up other calls.
                let builder = builder.tls_certs_merge(self.roots.clone());
                let built = tokio::task::spawn_blocking(|| builder.build()).await;
                built.map_err(|error| Fault::Unreachable(error.to_string()))?
            } else {
                builder.tls_certs_only([]).build()
            };
            built.map_err(|error| {
                Fault::Unsendable(format!("The HTTP client cannot start: {}.", cause(&error)))
            })
        })
        .await
    }

    async fn read(&self, mut response: Response, url: &Url) -> Result<Reply, Fault> {
        let status = response.status().as_u16();
        let is_error = status >= 400;
        let limit = if is_error { MAX_ERROR_BYTES } else { self.max_reply_bytes };
        let stated = response.content_length().unwrap_or_default();
        if !is_error && stated > limit as u64 {
            return Err(Fault::TooLarge { status, limit });
        }
        let headers = (response.headers().iter())
            .filter(|(name, _)| bears_on_result(name.as_str()))
            .map(|(name, value)| {
                (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())
            })
            .collect();
        let mut body = Vec::new();
        loop {
            match response.chunk().await {
                Ok(Some(chunk)) if body.len() + chunk.len() <= limit => {
                    body.extend_from_slice(&chunk)
                }
                Ok(None) => break,
                // The status of an error is clear enough without all of its body.
                Ok(Some(chunk)) if is_error => {
                    body.extend(chunk.iter().take(limit - body.len()));
                    break;
                }
                Err(_) if is_error => break,
                Ok(Some(_)) => return Err(Fault::TooLarge { status, limit }),
                Err(error) => return Err(Fault::Broken(broke(url, &error))),
            }
        }
        Ok(Reply { status, headers, body: body.into() })
    }
}

impl Outgoing {
    fn build(&self) -> Result<reqwest::Request, Fault> {
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        let headers = request.headers_mut();
        headers.clone_from(&self.headers);
        if let Some((content_type, content)) = &self.body {
            let label = HeaderValue::try_from(content_type)
                .map_err(|_| Fault::Unsendable("The body's media type is not valid.".into()))?;
            headers.insert(CONTENT_TYPE, label);
            *request.body_mut() = Some(content.clone().into());
        }
        // Many servers answer 411 to these methods without a length.
        if self.body.as_ref().is_none_or(|(_, content)| content.is_empty())
            && matches!(self.method, Method::POST | Method::PUT | Method::PATCH)
        {
            request.headers_mut().insert(CONTENT_LENGTH, 0.into());
        }
        Ok(request)
    }

    /// Turns into the request that a redirect asks for. Returns false if there is none to follow.
    fn follow(&mut self, response: &Response) -> Result<bool, Fault> {
        let status = response.status().as_u16();
        if !self.follows_redirects || !matches!(status, 301..=303 | 307 | 308) {
            return Ok(false);
        }
        let location = response.headers().get(LOCATION);
        let location = location.map(|value| String::from_utf8_lossy(value.as_bytes()));
        let Some(mut url) = location.and_then(|location| self.url.join(&location).ok()) else {
            return Ok(false);
        };
        let becomes_get = status == 303 || (status < 303 && self.method == Method::POST);
        if becomes_get && self.method != Method::HEAD {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        if url.origin() == self.url.origin() {
            self.carry_query_secrets(&mut url);
        } else {
            self.leave_origin(&url)?;
        }
        self.url = url;
        Ok(true)
    }

    fn carry_query_secrets(&self, url: &mut Url) {
        for (name, value) in self.url.query_pairs() {
            if self.secrets.are_in(&value) && url.query_pairs().all(|(known, _)| known != name) {
                url.query_pairs_mut().append_pair(&name, &value);
            }
        }
    }

    fn leave_origin(&mut self, url: &Url) -> Result<(), Fault> {
        let carries = self.body.is_some() || self.secrets.are_in(url.as_str());
        let Some(objection) = objection(&self.url, url, carries) else {
            // Any other header may be a credential, whatever its name.
            let harmless =
                [ACCEPT, RANGE].map(|name| Some((name.clone(), self.headers.remove(name)?)));
            self.headers = harmless.into_iter().flatten().collect();
            return Ok(());
        };
        let origin = url.origin().ascii_serialization();
        Err(Fault::Unsendable(format!(
            "The API redirected to another origin ({origin}), which was not followed: {objection}."
        )))
    }
}

impl Fault {
    fn of(error: reqwest::Error, url: &Url) -> Self {
        let error = error.without_url();
        if error.is_builder() {
            return Self::Unsendable(format!("The request cannot be sent: {}.", cause(&error)));
        }
        if !error.is_connect() {
            return Self::Broken(broke(url, &error));
        }
        let (origin, cause) = (url.origin().ascii_serialization(), cause(&error));
        if cause.contains("certificate") {
            return Self::Unsendable(format!(
                "{origin} is not trusted ({cause}), so nothing was sent. For a private \
                 certificate authority, the operator must set --ca-file."
            ));
        }
        Self::Unreachable(format!("Could not connect to {origin} ({cause}). Nothing was sent."))
    }
}

fn broke(url: &Url, error: &reqwest::Error) -> String {
    let origin = url.origin().ascii_serialization();
    format!("The connection to {origin} broke before a whole reply came ({}).", cause(error))
}

/// The innermost error, which says what happened and holds no URL.
fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| "no cause is known".into(), ToString::to_string)
}

/// Replies are stored in the ledger, so cookies and the like are dropped here.
fn bears_on_result(header: &str) -> bool {
    let names = [
        "content-type",
        "content-disposition",
        "content-length",
        "content-range",
        "date",
        "etag",
        "last-modified",
        "link",
        "location",
        "www-authenticate",
    ];
    let clues = [
        "accepted-",
        "continuation",
        "cursor",
        "has-more",
        "next",
        "page",
        "rate-limit",
        "ratelimit",
        "retry-after",
        "scopes",
        "total",
    ];
    names.contains(&header) || clues.iter().any(|clue| header.contains(clue))
}
