//! An access token and its life, by the wall clock, which keeps running while a laptop sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

/// How long before its end a token is renewed, unless that is over half of its life.
const MARGIN: Duration = Duration::from_secs(60);

/// The life of a token whose issuer states none. A 401 ends it sooner.
pub(super) const USUAL_LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub(in crate::api) struct Token {
    pub value: String,
    /// None for one that was stored, and in whose place a new one can be had.
    pub fetched_at: Option<Instant>,
    pub life: Life,
    /// Shared by all copies, so that what one call learns holds for the next.
    is_refused: Arc<AtomicBool>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::api) struct Life {
    renew_at: SystemTime,
    expires_at: SystemTime,
}

impl Life {
    pub fn from_now(length: Duration) -> Self {
        let expires_at = SystemTime::now() + length;
        Self { renew_at: expires_at - MARGIN.min(length / 2), expires_at }
    }
}

impl Token {
    pub fn new(value: &str, life: Life) -> Self {
        let fetched_at = Some(Instant::now());
        Self { value: value.to_owned(), fetched_at, life, is_refused: Arc::default() }
    }

    pub fn stored(value: &str, life: Option<Life>, is_renewable: bool) -> Self {
        let token = Self::new(value, life.unwrap_or_else(|| Life::from_now(USUAL_LIFE)));
        Self { fetched_at: token.fetched_at.filter(|_| !is_renewable), ..token }
    }

    /// Ends its life, since the API has turned it down.
    pub fn discard(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }

    pub fn is_fresh(&self) -> bool {
        self.is_alive() && SystemTime::now() < self.life.renew_at
    }

    pub fn is_alive(&self) -> bool {
        !self.is_refused.load(Ordering::Relaxed) && SystemTime::now() < self.life.expires_at
    }
}
