//! Keeping the store small: what has expired goes, and bulky data has a budget.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio_util::task::TaskTracker;

use super::sql::Statement;
use super::{Store, StoreError};
use crate::common::lock;

const INTERVAL: Duration = Duration::from_secs(60);
/// How much a process may add before it sweeps ahead of time.
const GROWTH_BYTES: usize = 32 << 20;
/// The most that stored replies may take, and likewise pages.
const BUDGET_BYTES: i64 = 256 << 20;
/// An expired write is kept for at most this long, to raise doubt about one that it may have undone.
const KEPT_AFTER_EXPIRY: Duration = Duration::from_secs(120);

/// When this process sweeps the store.
#[derive(Default)]
pub(super) struct Schedule {
    /// When it last swept, and the bytes that it has added since.
    last: Mutex<Option<(Instant, usize)>>,
    timer: OnceLock<()>,
    running: TaskTracker,
}

impl Schedule {
    pub fn is_due(&self, added_bytes: usize) -> bool {
        let mut last = lock(&self.last);
        let due = last.as_mut().is_none_or(|(swept, grown)| {
            *grown = grown.saturating_add(added_bytes);
            swept.elapsed() >= INTERVAL || *grown > GROWTH_BYTES
        });
        if due {
            *last = Some((Instant::now(), 0));
        }
        due
    }
}

impl Store {
    /// Notes that the store has grown, and starts a sweep in the background if it is time.
    pub fn sweep_if_due(&self, added_bytes: usize) {
        if !self.0.sweeps.is_due(added_bytes) {
            return;
        }
        let store = self.clone();
        self.0.sweeps.running.spawn(async move {
            if let Err(error) = store.sweep(BUDGET_BYTES).await {
                tracing::warn!("expired entries were not removed: {error}");
            }
        });
        // What an idle server stored expires too.
        self.0.sweeps.timer.get_or_init(|| {
            let store = Arc::downgrade(&self.0);
            tokio::spawn(async move {
                while let Some(store) = store.upgrade() {
                    Self(store).sweep_if_due(0);
                    tokio::time::sleep(INTERVAL).await;
                }
            });
        });
    }

    /// Waits for a sweep under way, which a short-lived process would else never finish.
    pub async fn swept(&self) {
        self.0.sweeps.running.close();
        self.0.sweeps.running.wait().await;
    }

    pub(super) async fn sweep(&self, budget_bytes: i64) -> Result<(), StoreError> {
        const PAGES: &str = "DELETE FROM toolfold_pages WHERE expires <= {now}";
        const NONCES: &str = "DELETE FROM toolfold_nonces WHERE expires <= {now}";
        // An entry loses only its reply, since forgetting it would let a duplicate through.
        const OVER_BUDGET: [(&str, &str); 2] = [
            (
                "SELECT coalesce(sum(octet_length(body)), 0) FROM toolfold_pages",
                "DELETE FROM toolfold_pages WHERE expires <= (
                SELECT max(expires) FROM (
                    SELECT expires, sum(octet_length(body)) OVER (ORDER BY expires DESC) AS total
                    FROM toolfold_pages) AS sizes
                WHERE total > $1)",
            ),
            (
                "SELECT coalesce(sum(octet_length(body)), 0) FROM toolfold_entries",
                "UPDATE toolfold_entries SET detail = '', body = substr(body, 1, 0)
             WHERE state = 'done' AND octet_length(body) > 0 AND settled <= (
                SELECT max(settled) FROM (
                    SELECT settled, sum(octet_length(body)) OVER (ORDER BY settled DESC) AS total
                    FROM toolfold_entries) AS sizes
                WHERE total > $1)",
            ),
        ];
        self.remove_expired_entries().await?;
        self.run(Statement::write(PAGES)).await?;
        for (measure, trim) in OVER_BUDGET {
            if self.number(Statement::read(measure)).await? > budget_bytes {
                self.run(Statement::write(trim).bind(budget_bytes)).await?;
            }
        }
        self.run(Statement { erases: true, ..Statement::write(NONCES) }).await.map(drop)
    }

    async fn remove_expired_entries(&self) -> Result<(), StoreError> {
        const HORIZON: &str = "
            SELECT coalesce(min(started), {now}) FROM toolfold_entries
            WHERE state <> 'refused' AND expires > {now}";
        // In portions, so that writes are not held up. A claim may renew a row meanwhile.
        const REMOVE: &str = "
            DELETE FROM toolfold_entries WHERE expires <= {now} AND (key, repeats) IN (
                SELECT key, repeats FROM toolfold_entries
                WHERE expires <= {now}
                    AND (settled < $1 OR settled < {now} - $2 OR state = 'refused')
                LIMIT 1000)";
        let horizon = self.number(Statement::read(HORIZON)).await?;
        while self.change(Statement::write(REMOVE).bind(horizon).bind(KEPT_AFTER_EXPIRY)).await? {}
        Ok(())
    }
}
