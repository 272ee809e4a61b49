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

use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use connections::Connections;

use crate::api::Options;
use crate::call::pipeline::Engine;
use crate::call::settings::{HttpArgs, ServerArgs};
use crate::transport::signals::stop_requested;

/// How long past the API's timeout a shutdown waits for calls to be answered.
const GRACE: Duration = Duration::from_secs(5);

/// All that the routes share.
struct Gateway {
    engine: Arc<Engine>,
    site: site::Site,
    identity: identity::Identity,
    limits: limits::Limits,
    sessions: sessions::Sessions,
    metrics: metrics::Metrics,
}

/// Serves on `address` until the process is asked to stop, then lets the calls in flight finish.
pub(crate) fn run(address: &str, args: &ServerArgs, engine: Arc<Engine>) -> Result<(), String> {
    let runtime = tokio::runtime::Runtime::new().map_err(|error| error.to_string())?;
    runtime.block_on(serve(address, &args.http, &args.upstream(), engine))
}

async fn serve(
    address: &str,
    args: &HttpArgs,
    api: &Options,
    engine: Arc<Engine>,
) -> Result<(), String> {
    let addresses = resolve(address).await?;
    let is_local = addresses.iter().all(|address| address.ip().is_loopback());
    if !is_local && !args.authenticates() && !args.allow_unauthenticated {
        return Err(format!(
            "--http {address} would let anyone who can reach this machine use the API with this \
             server's credentials. Pass --issuer and --audience, or --tokens; or, if something \
             else checks callers, --allow-unauthenticated"
        ));
    }

    let streams = CancellationToken::new();
    let gateway = Arc::new(Gateway {
        site: site::Site::new(args, is_local),
        identity: identity::Identity::new(args, api.ca_file.as_deref())?,
        limits: limits::Limits::new(args, is_local),
        sessions: sessions::Sessions::new(args, &engine, &streams),
        metrics: metrics::Metrics::observing(&engine),
        engine,
    });
    let connections = Connections::new(gateway.limits.connections());
    if let Some(address) = &args.metrics {
        let listener = listen(&resolve(address).await?, "metrics").await?;
        connections.accept(listener, routes::metrics_only(&gateway));
    }
    connections.accept(listen(&addresses, "mcp").await?, routes::all(&gateway));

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

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
