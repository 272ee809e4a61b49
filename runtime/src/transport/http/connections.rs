//! Accepting connections. `axum::serve` bounds neither their number nor how long they may stay idle.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// How long a connection may go without a whole request head. It exceeds the minute for which
/// load balancers keep an idle connection, so that they are the ones to close it.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
const LARGEST_HEAD: usize = 64 << 10;

#[derive(Clone, Default)]
pub(super) struct Connections {
    tasks: TaskTracker,
    closing: CancellationToken,
}

impl Connections {
    /// Serves at most `most` connections of this listener at once.
    pub fn accept(&self, listener: TcpListener, router: Router, most: usize) {
        let accepting = self.clone().keep_accepting(listener, router, most);
        self.tasks.spawn(self.closing.clone().run_until_cancelled_owned(accepting));
    }

    /// Closes the listeners, and each connection once its present request has been answered.
    pub fn stop_accepting(&self) {
        self.closing.cancel();
        self.tasks.close();
    }

    pub async fn closed(&self) {
        self.tasks.wait().await;
    }

    async fn keep_accepting(self, listener: TcpListener, router: Router, most: usize) {
        let room = Arc::new(Semaphore::new(most));
        while let Ok(place) = room.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let serving = serve(stream, peer, router.clone(), self.closing.clone());
                    self.tasks.spawn(async move {
                        serving.await;
                        drop(place);
                    });
                }
                // Usually for want of file descriptors, which only time can mend.
                Err(error) => {
                    tracing::warn!("a connection was not accepted: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, router: Router, closing: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: http::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = pin!(connection);
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
