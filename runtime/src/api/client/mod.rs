//! HTTP itself: pooled connections, and replies of bounded size.

mod fault;
mod origin;
mod outgoing;

use std::time::Duration;

use http::{HeaderName, HeaderValue};
use reqwest::{Certificate, Client, NoProxy, Proxy, Response, redirect, retry};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};

pub(super) use self::fault::Fault;
use self::fault::cause;
pub(crate) use self::origin::is_loopback;
pub(super) use self::outgoing::Outgoing;
use super::options::Options;
use crate::common::tls;
use crate::model::reply::Reply;
use crate::model::surface::Service;

const MAX_REDIRECTS: usize = 10;
/// Only the start of an error page is of any use.
const MAX_ERROR_BYTES: usize = 256 << 10;
const MAX_CONNECT_TIME: Duration = Duration::from_secs(10);
/// A write that meets a connection just as the server closes it has an unknown outcome. Common
/// servers keep an idle one for two seconds or more, so a write takes none that is older than this.
const IDLE_FOR_WRITES: Duration = Duration::from_millis(1500);
/// A read that meets a closed connection is simply sent again.
const IDLE_FOR_READS: Duration = Duration::from_secs(50);

/// Whether a reply keeps the header of this name.
type IsKept<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub(super) struct HttpClient {
    /// Built on first use, by whether they need TLS and whether they serve reads.
    clients: [[OnceCell<Client>; 2]; 2],
    roots: Vec<Certificate>,
    proxy: Option<Proxy>,
    has_tls_proxy: bool,
    user_agent: String,
    connect_time: Duration,
    max_reply_bytes: usize,
}

impl HttpClient {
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

    pub async fn send(
        &self,
        mut request: Outgoing,
        deadline: Instant,
        is_kept: IsKept<'_>,
    ) -> Result<Reply, Fault> {
        for _ in 0..=MAX_REDIRECTS {
            let client = self.client(&request).await?;
            if Instant::now() >= deadline {
                let message = "Time ran out before the request could be sent.";
                return Err(Fault::Unreachable(message.into()));
            }
            let response = timeout_at(deadline, client.execute(request.build()?)).await;
            let response = (response.map_err(|_| Fault::TimedOut)?)
                .map_err(|error| Fault::of(error, &request.url))?;
            if !request.follow(&response)? {
                let reply = timeout_at(deadline, self.read(response, is_kept)).await;
                return reply.map_err(|_| Fault::TimedOut)?;
            }
        }
        Err(Fault::Unsendable(format!("The API redirected more than {MAX_REDIRECTS} times.")))
    }

    async fn client(&self, request: &Outgoing) -> Result<&Client, Fault> {
        let needs_tls = request.url.scheme() == "https" || self.has_tls_proxy;
        let is_read = request.is_read;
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

    async fn read(&self, mut response: Response, is_kept: IsKept<'_>) -> Result<Reply, Fault> {
        let status = response.status().as_u16();
        // A redirect that was not followed is judged by its status, like an error.
        let is_error = status >= 300;
        let limit = if is_error { MAX_ERROR_BYTES } else { self.max_reply_bytes };
        let stated = response.content_length().unwrap_or_default();
        if !is_error && stated > limit as u64 {
            return Err(Fault::TooLarge { status, limit });
        }
        let kept = response.headers().iter().filter(|(name, _)| is_kept(name.as_str()));
        let headers = header_texts(kept).collect();
        let mut body = Vec::with_capacity(stated.min(limit as u64) as usize);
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
                Err(error) => return Err(Fault::broken(&error, response.url())),
            }
        }
        Ok(Reply { status, headers, body: body.into() })
    }
}

pub(super) fn header_texts<'a>(
    headers: impl Iterator<Item = (&'a HeaderName, &'a HeaderValue)>,
) -> impl Iterator<Item = (String, String)> {
    headers.map(|(name, it)| (name.to_string(), String::from_utf8_lossy(it.as_bytes()).into()))
}
