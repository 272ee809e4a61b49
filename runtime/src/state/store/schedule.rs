//! When this process sweeps the store.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio_util::task::TaskTracker;

use crate::common::lock;

pub(super) const INTERVAL: Duration = Duration::from_secs(60);
/// How much a process may add before it sweeps ahead of time.
const GROWTH_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Schedule {
    /// When this process last swept, and the bytes that it has added since.
    last: Mutex<Option<(Instant, usize)>>,
    pub timer: OnceLock<()>,
    pub running: TaskTracker,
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
