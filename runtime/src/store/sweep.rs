//! Keeping the store small: what has expired goes, and bulky data has a budget.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::sql::{Statement, damaged};
use super::{Store, StoreError};

const INTERVAL: Duration = Duration::from_secs(60);
/// The most that stored replies may take, and likewise pages.
const BUDGET_BYTES: i64 = 256 << 20;
/// How much a process may add before it sweeps ahead of time.
const GROWTH_BYTES: usize = 32 << 20;

/// When this process last swept, and the bytes that it has added since.
#[derive(Default)]
pub(super) struct Schedule(Mutex<Option<(Instant, usize)>>);

impl Store {
    /// Notes that the store has grown, and starts a sweep in the background if it is time.
    pub(super) fn sweep_if_due(&self, added_bytes: usize) {
        if self.0.sweeps.is_due(added_bytes) {
            let store = self.clone();
            tokio::spawn(async move {
                if let Err(error) = store.sweep(BUDGET_BYTES).await {
                    tracing::warn!("expired entries were not removed: {error}");
                }
            });
        }
    }

    pub(super) async fn sweep(&self, budget_bytes: i64) -> Result<(), StoreError> {
        const EXPIRED: [&str; 2] = [
            "DELETE FROM toolfold_pages WHERE expires <= {now}",
            "DELETE FROM toolfold_nonces WHERE expires <= {now}",
        ];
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
             WHERE octet_length(body) > 0 AND settled <= (
                SELECT max(settled) FROM (
                    SELECT settled, sum(octet_length(body)) OVER (ORDER BY settled DESC) AS total
                    FROM toolfold_entries) AS sizes
                WHERE total > $1)",
            ),
        ];
        self.remove_expired_entries().await?;
        for text in EXPIRED {
            self.run(Statement::write(text)).await?;
        }
        for (measure, trim) in OVER_BUDGET {
            if self.number(measure).await? > budget_bytes {
                self.run(Statement::write(trim).bind(budget_bytes)).await?;
            }
        }
        Ok(())
    }

    /// An expired write stays for as long as it may have undone one that is still remembered.
    async fn remove_expired_entries(&self) -> Result<(), StoreError> {
        const HORIZON: &str = "
            SELECT coalesce(min(started), {now}) FROM toolfold_entries
            WHERE state <> 'refused' AND expires > {now}";
        // In portions, so that writes are not held up. A claim may renew a row meanwhile.
        const REMOVE: &str = "
            DELETE FROM toolfold_entries WHERE expires <= {now} AND (key, repeats) IN (
                SELECT key, repeats FROM toolfold_entries
                WHERE expires <= {now} AND (settled < $1 OR state = 'refused') LIMIT 1000)";
        let horizon = self.number(HORIZON).await?;
        while self.change(Statement::write(REMOVE).bind(horizon)).await? {}
        Ok(())
    }

    async fn number(&self, query: &'static str) -> Result<i64, StoreError> {
        let mut rows = self.run(Statement::read(query)).await?;
        rows.pop().ok_or_else(damaged)?.integer()
    }
}

impl Schedule {
    pub(super) fn is_due(&self, added_bytes: usize) -> bool {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let due = last.as_mut().is_none_or(|(swept, grown)| {
            *grown = grown.saturating_add(added_bytes);
            swept.elapsed() > INTERVAL || *grown > GROWTH_BYTES
        });
        if due {
            *last = Some((Instant::now(), 0));
        }
        due
    }
}
