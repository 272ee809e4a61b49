//! Shares a refresh token that the issuer replaces on each use, between processes and restarts.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::grant::{Grant, Renewal, unavailable};
use super::token::Token;
use crate::Failure;

/// The time that the issuer gets to answer.
const TIMEOUT: Duration = Duration::from_secs(60);
/// How long a process that dies while it renews holds up the others.
const LEASE: Duration = Duration::from_secs(75);
const POLL: Duration = Duration::from_millis(50);

pub(super) struct Rotation {
    /// The refresh token in the variable. With another, the operator starts afresh.
    first: String,
    /// The latest that this process has seen in the store.
    stored: Option<String>,
}

impl Rotation {
    pub fn of(grant: &Grant) -> Option<Self> {
        Some(Self { first: grant.refresh_token.clone()?, stored: None })
    }

    /// One process asks at a time, since an issuer may revoke a grant whose token is used twice.
    pub async fn fetch(
        &mut self,
        grant: &mut Grant,
        renewal: &Renewal<'_>,
    ) -> Result<Token, Failure> {
        let (store, url) = (renewal.store, grant.url(renewal)?);
        let (first, client) = (self.first.clone(), grant.id.clone().unwrap_or_default());
        let facts = ["refresh token", &first, &client, url.as_str()];
        let is_locked = loop {
            match store.lock(&facts, LEASE).await {
                Ok(false) if Instant::now() + POLL < renewal.deadline => sleep(POLL).await,
                Ok(false) => {
                    return Err(unavailable("Another server is renewing the access token."));
                }
                locked => break locked.is_ok(),
            }
        };
        let fetched = self.fetch_with_latest(grant, &facts, renewal).await;
        if is_locked && let Err(error) = store.unlock(&facts).await {
            tracing::warn!("other servers must wait to renew their access token: {error}");
        }
        fetched
    }

    async fn fetch_with_latest(
        &mut self,
        grant: &mut Grant,
        facts: &[&str],
        renewal: &Renewal<'_>,
    ) -> Result<Token, Failure> {
        match renewal.store.sealed(facts).await {
            // While the store has nothing new, ours may be a later one that it failed to take.
            Ok(stored) if stored.is_some() && stored != self.stored => {
                grant.refresh_token.clone_from(&stored);
                self.stored = stored;
            }
            Err(error) if self.stored.is_some() => {
                return Err(unavailable(&format!("The refresh token cannot be read: {error}.")));
            }
            // Many issuers never rotate, and a server that only reads may have no store.
            Ok(_) | Err(_) => {}
        }
        let fetched =
            grant.fetch("", &Renewal { deadline: Instant::now() + TIMEOUT, ..*renewal }).await;
        let known = self.stored.as_ref().unwrap_or(&self.first);
        if let Some(rotated) = grant.refresh_token.as_ref().filter(|it| *it != known) {
            match renewal.store.keep_sealed(facts, rotated).await {
                Ok(()) => self.stored = Some(rotated.clone()),
                Err(error) => tracing::warn!("a restart will lose the new refresh token: {error}"),
            }
        }
        fetched
    }
}
