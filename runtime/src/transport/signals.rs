//! The system's ways of asking a process to stop.

/// Completes on Ctrl-C or, where there is such a thing, SIGTERM.
pub(crate) async fn stop_requested() {
    let interrupted = async { tokio::signal::ctrl_c().await.ok() };
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminated = async { None };
    tokio::select! {
        Some(()) = interrupted => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}
