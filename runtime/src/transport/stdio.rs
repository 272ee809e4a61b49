//! Serves one host over the standard streams.

use std::io;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::call::pipeline::Engine;
use crate::transport::decimals;
use crate::transport::mcp::Handler;
use crate::transport::signals::stop_requested;

/// Serves until the host hangs up or the process is asked to stop, then lets writes finish.
pub(crate) fn run(engine: Arc<Engine>) -> Result<(), String> {
    // One host needs one thread, and no call pays for a hand-over between threads.
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build().map_err(|it| it.to_string())?;
    let served = runtime.block_on(async {
        tokio::select! {
            biased;
            () = stop_requested() => Ok(()),
            served = converse(Handler::new(Arc::clone(&engine))) => served,
        }
    });
    runtime.block_on(engine.drain());
    // A read of standard input that blocks a thread cannot be cancelled, only left behind.
    runtime.shutdown_background();
    served
}

async fn converse(handler: Handler) -> Result<(), String> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    match handler.serve((decimals::kept_in_lines(input), output)).await {
        Ok(service) => service.waiting().await.map(drop).map_err(|it| it.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(ServerInitializeError::TransportError { error, .. }) => {
            match error.error.downcast_ref::<io::Error>().map(io::Error::kind) {
                Some(io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) => Ok(()),
                _ => Err(format!("cannot write to standard output: {}", error.error)),
            }
        }
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            Err("the client began with neither `initialize` nor a request of protocol 2026-07-28"
                .into())
        }
        Err(error) => Err(error.to_string()),
    }
}
