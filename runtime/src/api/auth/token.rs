//! An access token and its life, by the wall clock, which keeps running while a laptop sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

/// How long before its end a token is renewed, unless that is over half of its life.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(in crate::api) struct Token {
    pub value: String,
    pub fetched_at: Instant,
    renew_at: SystemTime,
    expires_at: SystemTime,
    /// Shared by all copies, so that what one call learns holds for the next.
    is_refused: Arc<AtomicBool>,
}

impl Token {
    pub fn new(value: &str, life: Duration) -> Self {
        let expires_at = SystemTime::now() + life;
        Self {
            value: value.to_owned(),
            fetched_at: Instant::now(),
            renew_at: expires_at - MARGIN.min(life / 2),
            expires_at,
            is_refused: Arc::default(),
        }
    }

    /// Ends its life, since the API has turned it down.
    pub fn discard(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }

    pub fn is_fresh(&self) -> bool {
        self.is_alive() && SystemTime::now() < self.renew_at
    }

    pub fn is_alive(&self) -> bool {
        !self.is_refused.load(Ordering::Relaxed) && SystemTime::now() < self.expires_at
    }
}
