//! What comes with a call besides its arguments, and the waits between its requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::Stop;
use crate::Code;
use crate::call::policy::Consent;
use crate::state::ledger::StepRole;

/// The wait at a rate limit that names none.
const USUAL_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(crate) struct CallOptions {
    pub consent: Consent,
    /// A program's own idempotency key.
    pub key: Option<String>,
    /// Stops a read. A write always runs to its outcome.
    pub cancel: CancellationToken,
    pub progress: Progress,
    /// Answers with the reply itself: not reshaped or narrowed by the map, abridged or cut.
    pub whole: bool,
    /// Answers with the request in place of sending it.
    pub dry_run: bool,
    /// Set for a write of a job, whose `key` says which.
    pub step: Option<StepRole>,
}

impl CallOptions {
    /// Waits out the rate limit at which an attempt stopped, if that ends before the deadline.
    /// Says whether to try again.
    pub(super) async fn wait_out(
        &self,
        stop: Option<&Stop>,
        deadline: Instant,
    ) -> Result<bool, Stop> {
        let Some(Stop::Failed(failure)) = stop else { return Ok(false) };
        let wait = failure.retry_after.unwrap_or_default().max(USUAL_WAIT);
        let left = deadline.saturating_duration_since(Instant::now());
        if failure.code != Code::RateLimited || wait >= left {
            return Ok(false);
        }
        self.progress.report("Waiting for the API's rate limit".into()).await;
        self.pause(wait).await.map(|()| true)
    }

    pub(super) async fn pause(&self, wait: Duration) -> Result<(), Stop> {
        self.cancel.run_until_cancelled(tokio::time::sleep(wait)).await.ok_or(Stop::Cancelled)
    }
}

type Listener = dyn Fn(String) -> BoxFuture<'static, ()> + Send + Sync;

/// Tells a client that asked for it how a long call is getting on.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<Listener>>);

impl Progress {
    pub fn to(listener: impl Fn(String) -> BoxFuture<'static, ()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Each report counts as one more step.
    pub async fn report(&self, message: String) {
        if let Some(listener) = &self.0 {
            listener(message).await;
        }
    }
}
