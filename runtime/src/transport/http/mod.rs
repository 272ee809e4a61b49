//! Streamable HTTP for a team.
//!
//! A request to `/mcp` passes, in order: the Host and Origin checks ([`site`]), authentication
//! ([`identity`]), the limits ([`limits`]), the scope challenge, and its session ([`sessions`]).
//! Policy is not decided here: it is the pipeline's, on every transport alike.

mod connections;
mod identity;
mod limits;
mod metrics;
mod refusal;
mod routes;
mod sessions;
mod site;

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use connections::Connections;
use routes::Gateway;

use crate::api::Options;
use crate::call::pipeline::Engine;
use crate::transport::signals::stop_requested;

/// How long past the API's timeout a shutdown waits for calls to be answered.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "HTTP")]
pub(crate) struct HttpArgs {
    /// Serve Streamable HTTP at /mcp on this address (HOST:PORT, or a port on loopback)
    #[arg(long = "http", env = "TOOLFOLD_HTTP", value_name = "ADDR")]
    pub address: Option<String>,
    /// Also serve /metrics on this address, to anyone who can reach it
    #[arg(long, env = "TOOLFOLD_METRICS", value_name = "ADDR")]
    metrics: Option<String>,
    /// Listen beyond loopback although callers are not authenticated
    #[arg(long, env = "TOOLFOLD_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    allow_unauthenticated: bool,
    #[command(flatten)]
    site: site::SiteArgs,
    #[command(flatten)]
    identity: identity::IdentityArgs,
    #[command(flatten)]
    limits: limits::LimitArgs,
}

/// Serves on `address` until the process is asked to stop, then lets the calls in flight finish.
pub(crate) async fn serve(
    address: &str,
    args: &HttpArgs,
    api: &Options,
    engine: Arc<Engine>,
) -> Result<(), String> {
    let addresses = resolve(address).await?;
    let is_local = addresses.iter().all(|address| address.ip().is_loopback());
    let is_open = args.identity.issuer.is_none() && args.identity.tokens.is_none();
    if !is_local && is_open && !args.allow_unauthenticated {
        return Err(format!(
            "--http {address} would let anyone who can reach this machine use the API with this \
             server's credentials. Pass --issuer and --audience, or --tokens; or, if something \
             else checks callers, --allow-unauthenticated"
        ));
    }

    let streams = CancellationToken::new();
    let gateway = Arc::new(Gateway {
        site: Arc::new(site::Site::new(&args.site, args.identity.audience.as_deref(), is_local)),
        identity: identity::Identity::new(&args.identity, api.ca_file.as_deref())?,
        limits: limits::Limits::new(&args.limits, is_local && is_open),
        sessions: sessions::Sessions::new(args.limits.max_sessions, &engine, &streams),
        metrics: metrics::Metrics::observing(&engine),
        engine,
    });
    let connections = Connections::default();
    let most = gateway.limits.connections();
    if let Some(address) = &args.metrics {
        let listener = listen(&resolve(address).await?, "metrics").await?;
        connections.accept(listener, routes::metrics_only(&gateway), most);
    }
    connections.accept(listen(&addresses, "mcp").await?, routes::all(&gateway), most);

    stop_requested().await;
    connections.stop_accepting();
    let _ = timeout(api.timeout.saturating_add(GRACE), gateway.limits.idle()).await;
    gateway.engine.drain().await;
    streams.cancel();
    let _ = timeout(GRACE, connections.closed()).await;
    Ok(())
}

async fn resolve(address: &str) -> Result<Vec<std::net::SocketAddr>, String> {
    let found = match address.parse::<u16>() {
        Ok(port) => tokio::net::lookup_host(format!("127.0.0.1:{port}")).await,
        Err(_) => tokio::net::lookup_host(address.to_owned()).await,
    };
    (found.map(Iterator::collect))
        .map_err(|error| format!("`{address}` is not an address such as 127.0.0.1:8080: {error}"))
}

async fn listen(addresses: &[std::net::SocketAddr], path: &str) -> Result<TcpListener, String> {
    let explain = |error| format!("cannot listen on {addresses:?}: {error}");
    let listener = TcpListener::bind(addresses).await.map_err(explain)?;
    // Whatever the log level, since port 0 leaves no other way to find the server.
    let address = listener.local_addr().map_err(explain)?;
    let _ = writeln!(std::io::stderr(), "Listening on http://{address}/{path}");
    Ok(listener)
}
