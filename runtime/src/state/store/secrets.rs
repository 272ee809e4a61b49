//! The secret that all processes share, and things that may be used only once.

use std::time::Duration;

use bytes::Bytes;
use ring::rand::{SecureRandom, SystemRandom};

use super::sql::{Statement, damaged};
use super::{Store, StoreError};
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
            let mut row = self.run(statement).await?.pop().ok_or_else(damaged)?;
            <[u8; 32]>::try_from(row.blob()?.as_ref()).map_err(|_| damaged())
        };
        self.0.secret.get_or_try_init(fetch).await.copied()
    }

    /// Whether this is the first use of `nonce`, in any process, within `lifetime`.
    pub async fn spend_nonce(&self, nonce: &str, lifetime: Duration) -> Result<bool, StoreError> {
        const SPEND: &str = "
            INSERT INTO toolfold_nonces (id, expires) VALUES ($1, {now} + $2)
            ON CONFLICT (id) DO NOTHING";
        let statement = Statement::write(SPEND).bind(&digest(&[nonce]));
        self.change(statement.bind(lifetime)).await
    }
}
