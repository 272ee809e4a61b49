//! The secrets that all processes share, and things that may be used only once.

use std::time::Duration;

use bytes::Bytes;
use ring::rand::{SecureRandom, SystemRandom};

use super::sql::{Statement, damaged};
use super::{Seal, Store, StoreError};
use crate::common::ids::digest;

impl Store {
    /// A key that every process on this store has, and no caller.
    pub async fn secret(&self) -> Result<[u8; 32], StoreError> {
        const FIRST_WINS: &str = "
            INSERT INTO toolfold_secrets (name, value) VALUES ('signing', $1)
            ON CONFLICT (name) DO UPDATE SET value = toolfold_secrets.value RETURNING value";
        let fetch = async || {
            let mut proposal = vec![0; 32];
            (SystemRandom::new().fill(&mut proposal))
                .map_err(|_| StoreError::new("the system gives no random numbers"))?;
            let statement = Statement::write(FIRST_WINS).bind(Bytes::from(proposal));
            let secret = self.blob(statement).await?.ok_or_else(damaged)?;
            <[u8; 32]>::try_from(secret.as_ref()).map_err(|_| damaged())
        };
        self.0.secret.get_or_try_init(fetch).await.copied()
    }

    /// The text that was kept for `facts`, which the store does not hold.
    pub async fn sealed(&self, facts: &[&str]) -> Result<Option<String>, StoreError> {
        const GET: &str = "SELECT value FROM toolfold_secrets WHERE name = $1";
        let stored = self.blob(Statement::read(GET).bind(&digest(facts))).await?;
        let Some(closed) = stored else { return Ok(None) };
        let opened = Seal::of(facts).open(&closed).ok_or_else(damaged)?;
        String::from_utf8(opened.into()).map(Some).map_err(|_| damaged())
    }

    /// Keeps a text for those who know `facts`, in place of the one before.
    pub async fn keep_sealed(&self, facts: &[&str], text: &str) -> Result<(), StoreError> {
        const PUT: &str = "
            INSERT INTO toolfold_secrets (name, value) VALUES ($1, $2)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        let sealed = Seal::of(facts).close(&[text.as_bytes()]);
        self.run(Statement::write(PUT).bind(&digest(facts)).bind(sealed)).await.map(drop)
    }

    /// Takes the lock that `facts` name for at most `lease`, unless any process has it.
    pub async fn lock(&self, facts: &[&str], lease: Duration) -> Result<bool, StoreError> {
        const TAKE: &str = "
            INSERT INTO toolfold_nonces (id, expires) VALUES ($1, {now} + $2)
            ON CONFLICT (id) DO UPDATE SET expires = excluded.expires
            WHERE toolfold_nonces.expires <= {now}";
        self.change(Statement::write(TAKE).bind(&digest(facts)).bind(lease)).await
    }

    pub async fn unlock(&self, facts: &[&str]) -> Result<(), StoreError> {
        const FREE: &str = "DELETE FROM toolfold_nonces WHERE id = $1";
        self.run(Statement::write(FREE).bind(&digest(facts))).await.map(drop)
    }

    /// Whether this is the first use of `nonce`, in any process, within `lifetime`.
    pub async fn spend_nonce(&self, nonce: &str, lifetime: Duration) -> Result<bool, StoreError> {
        const SPEND: &str = "
            INSERT INTO toolfold_nonces (id, expires) VALUES ($1, {now} + $2)
            ON CONFLICT (id) DO NOTHING";
        self.change(Statement::write(SPEND).bind(&digest(&[nonce])).bind(lifetime)).await
    }
}
