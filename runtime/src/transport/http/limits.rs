//! How much a caller may ask for: the size of a request, how many at once, and how many a minute.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use futures_util::StreamExt;
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::refusal::Refusal;
use crate::common::lock;

const RATE: u32 = 6000;
const MOST_CONCURRENCY: u32 = 1 << 20;
/// What is read without a slot, since a cancellation or a confirmation must get through.
const SMALL_BODY_BYTES: usize = 16 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// For connections that are idle or only listen.
const SPARE_CONNECTIONS: usize = 8192;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Clone, clap::Args)]
pub(super) struct LimitArgs {
    /// Requests a minute for each caller, or 0 for no limit [default: 6000; no limit on
    /// loopback without authentication]
    #[arg(long, env = "TOOLFOLD_RATE_LIMIT", value_name = "N")]
    rate_limit: Option<u32>,
    /// The most requests to work on at once
    #[arg(long, env = "TOOLFOLD_MAX_CONCURRENCY", value_name = "N", default_value = "512")]
    max_concurrency: NonZeroU32,
    /// The largest request to accept
    #[arg(long, env = "TOOLFOLD_MAX_BODY_BYTES", value_name = "N", default_value_t = 4 << 20)]
    max_body_bytes: usize,
    /// The most sessions to keep for clients of protocols before 2026-07-28
    #[arg(long, env = "TOOLFOLD_MAX_SESSIONS", value_name = "N", default_value = "2048")]
    pub max_sessions: NonZeroU32,
}

pub(super) struct Limits {
    body_bytes: usize,
    concurrency: u32,
    slots: Arc<Semaphore>,
    rate: Option<Mutex<Rate>>,
}

/// The right to be worked on, which ends when the last clone is dropped.
pub(super) type Slot = Arc<OwnedSemaphorePermit>;

/// A bucket for each caller that holds a minute's worth, kept as the time when it is full again.
struct Rate {
    cost: Duration,
    full_at: HashMap<String, Instant>,
    swept: Instant,
}

impl Limits {
    /// On loopback without tokens, all the programs of a machine would be one caller, so
    /// `is_one_machine` lifts the usual rate.
    pub fn new(args: &LimitArgs, is_one_machine: bool) -> Self {
        let concurrency = args.max_concurrency.get().min(MOST_CONCURRENCY);
        let usual_rate = if is_one_machine { 0 } else { RATE };
        let cost = MINUTE.checked_div(args.rate_limit.unwrap_or(usual_rate));
        Self {
            body_bytes: args.max_body_bytes,
            concurrency,
            slots: Arc::new(Semaphore::new(concurrency as usize)),
            rate: cost.map(|cost| Mutex::new(Rate::new(cost))),
        }
    }

    pub fn connections(&self) -> usize {
        self.concurrency as usize + SPARE_CONNECTIONS
    }

    pub fn in_flight(&self) -> usize {
        self.concurrency as usize - self.slots.available_permits()
    }

    /// Completes once nothing is being worked on, and admits nothing meanwhile.
    pub async fn idle(&self) {
        let _ = self.slots.acquire_many(self.concurrency).await;
        self.slots.close();
    }

    pub fn slot(&self) -> Option<Slot> {
        self.slots.clone().try_acquire_owned().ok().map(Arc::new)
    }

    /// Counts a request against its caller.
    pub fn charge(&self, caller: &str) -> Result<(), Refusal> {
        let Some(rate) = &self.rate else { return Ok(()) };
        lock(rate).charge(caller, Instant::now()).map_err(|wait| {
            let description = "This caller has sent too many requests. This one was not run.";
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", description)
                .retry_after(wait)
        })
    }

    pub async fn read(&self, body: Body, slot: Option<&Slot>) -> Result<Bytes, Refusal> {
        let broken = |_| Refusal::invalid(StatusCode::BAD_REQUEST, "The request broke off.");
        let slow =
            |_| Refusal::invalid(StatusCode::REQUEST_TIMEOUT, "The request came too slowly.");
        let collect = async {
            let (mut chunks, mut whole) = (body.into_data_stream(), Vec::new());
            while let Some(chunk) = chunks.next().await {
                whole.extend(chunk.map_err(broken)?);
                if whole.len() > self.body_bytes {
                    let description = format!("The request is over {} bytes.", self.body_bytes);
                    return Err(Refusal::invalid(StatusCode::PAYLOAD_TOO_LARGE, description));
                }
                if slot.is_none() && whole.len() > SMALL_BODY_BYTES {
                    return Err(busy());
                }
            }
            Ok(whole.into())
        };
        tokio::time::timeout(BODY_TIMEOUT, collect).await.map_err(slow)?
    }
}

pub(super) fn busy() -> Refusal {
    Refusal::unavailable("The server is busy. This request was not run.")
}

impl Rate {
    fn new(cost: Duration) -> Self {
        Self { cost, full_at: HashMap::new(), swept: Instant::now() }
    }

    /// Fails with the time to wait.
    fn charge(&mut self, caller: &str, now: Instant) -> Result<(), Duration> {
        if now.duration_since(self.swept) > MINUTE {
            self.full_at.retain(|_, full_at| *full_at > now);
            self.swept = now;
        }
        let full_at = self.full_at.entry(caller.to_owned()).or_insert(now);
        let debt = full_at.duration_since(now) + self.cost;
        if debt > MINUTE {
            return Err(debt - MINUTE);
        }
        *full_at = now + debt;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_refills_evenly_and_idle_callers_are_forgotten() {
        let (mut rate, now) = (Rate::new(MINUTE / 2), Instant::now());
        let charges = [0, 0, 10, 30, 30].map(|s| rate.charge("ann", now + Duration::from_secs(s)));
        assert_eq!(charges, [Ok(()), Ok(()), Err(MINUTE / 3), Ok(()), Err(MINUTE / 2)]);

        assert_eq!(rate.charge("bob", now + MINUTE * 2), Ok(()));
        assert_eq!(rate.full_at.len(), 1);
    }
}
