//! Waits between the requests of one call.

use std::time::{Duration, Instant};

use super::{CallOptions, Stop};
use crate::Code;

/// The wait at a rate limit that names none.
const USUAL_WAIT: Duration = Duration::from_secs(1);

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
