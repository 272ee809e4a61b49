//! Getting an outcome into the store, even if the store is away just then.

use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::Ledger;
use super::intent::UNKNOWN_WINDOW;
use crate::state::store::{Attempt, Outcome};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

impl Ledger {
    /// The caller is told the outcome whether or not the store takes it now.
    pub(super) async fn record(&self, attempt: &Attempt, outcome: Outcome) {
        if let Err(error) = self.store.settle(attempt, &outcome).await {
            tracing::warn!(entry = attempt.id, "an outcome will be recorded later: {error}");
            self.record_later(attempt, outcome);
        }
    }

    pub(super) fn record_later(&self, attempt: &Attempt, outcome: Outcome) {
        let (store, attempt) = (self.store.clone(), attempt.clone());
        self.late.spawn(async move {
            let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
            while started.elapsed() < UNKNOWN_WINDOW {
                sleep(pause).await;
                if store.settle(&attempt, &outcome).await.is_ok() {
                    break;
                }
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        });
    }

    /// Waits a while for outcomes that the store could not take at once, and for its sweep.
    pub async fn flush(&self) {
        // Closing admits tasks still; it only lets `wait` return when there are none.
        self.late.close();
        if timeout(SHUTDOWN_TIMEOUT, self.late.wait()).await.is_err() {
            let count = self.late.len();
            tracing::error!("{count} outcomes were not recorded, and will count as unknown");
        }
        self.store.swept().await;
    }
}
