//! Ledger entries. Each statement is atomic, which is all the locking that the ledger needs.
//!
//! A row is one attempt at a write. It is known by its key and by the attempt that it repeats
//! on purpose, if any, so the primary key alone decides every race for the right to send.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::sql::{Row, Statement, damaged};
use super::{Owner, Store, StoreError};
use crate::reply::Reply;
use crate::{Call, Code, Effect, Failure};

/// A larger reply is not kept; its entry is.
const LARGEST_REPLY: usize = 8 << 20;

/// One attempt, as the process that may send it holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Attempt {
    pub key: String,
    /// The id of the attempt that this one repeats on purpose; empty for a first one.
    pub repeats: String,
    /// Also the token with which to repeat it.
    pub id: String,
    /// The idempotency key that the API gets; empty if it takes none.
    pub api_key: String,
    /// Changes with each sending, so that a process which lost its lease cannot free the key.
    pub holder: String,
}

/// What is recorded before a request leaves.
pub(crate) struct Claim<'a> {
    pub attempt: &'a Attempt,
    /// The digest of the canonical request.
    pub request: &'a str,
    pub owner: &'a Owner,
    pub service: &'a str,
    pub operation: &'a str,
    pub resource: &'a str,
    pub effect: Effect,
    pub lease: Duration,
    /// How long the entry lasts unless it is done.
    pub lifetime: Duration,
}

/// An attempt as it stands now.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub attempt: Attempt,
    pub request: String,
    pub caller: String,
    pub service: String,
    pub operation: String,
    pub resource: String,
    /// In microseconds since the Unix epoch.
    pub started: i64,
    /// The time since it was settled.
    pub age: Duration,
    pub state: State,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum State {
    InFlight,
    /// The reply is missing if it was too large, or if an operator settled the entry.
    Done(Option<Reply>),
    /// The failure is missing if the sender died.
    Unknown(Option<Failure>),
    /// The key is free. The status is missing if nothing was sent.
    Refused(Option<u16>, Failure),
}

/// What is recorded afterwards.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    state: &'static str,
    lifetime: Duration,
    status: u16,
    /// The JSON of a reply's headers, or of a [`StoredFailure`].
    detail: String,
    body: Bytes,
}

#[derive(Serialize, Deserialize)]
struct StoredFailure {
    code: Code,
    message: String,
    retry_after: Option<Duration>,
    next: Option<Box<Call>>,
}

/// Selects what [`entry`] reads, given the expression for the body and the rest of the query.
macro_rules! select_entries {
    ($body:literal, $rest:literal) => {
        concat!(
            "SELECT key, repeats, id, api_key, holder, request, caller, service, operation,
                resource, started, {now} - settled, state, status, detail, ",
            $body,
            " FROM toolfold_entries ",
            $rest
        )
    };
}

impl Store {
    /// Takes the right to send. A first attempt gets it only if the key has no live entry.
    pub async fn claim(&self, claim: &Claim<'_>) -> Result<bool, StoreError> {
        const CLAIM: &str = "
            INSERT INTO toolfold_entries (key, repeats, id, holder, api_key, request, owner, caller,
                service, operation, resource, effect, state, started, settled, expires, status,
                detail, body)
            SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'pending', {now}, {now} + $13,
                {now} + $14, 0, '', $15
            WHERE $2 <> '' OR NOT EXISTS (
                SELECT 1 FROM toolfold_entries WHERE key = $1 AND expires > {now})
            ON CONFLICT (key, repeats) DO UPDATE SET
                (id, holder, api_key, request, service, operation, resource, effect, state, started,
                    settled, expires, status, detail, body)
                = ($3, $4, $5, $6, $9, $10, $11, $12, 'pending', {now}, {now} + $13, {now} + $14, 0,
                    '', $15)
                WHERE toolfold_entries.expires <= {now}";
        let statement = about(CLAIM, claim.attempt)
            .bind(&claim.attempt.api_key)
            .bind(claim.request)
            .bind(&claim.owner.id)
            .bind(&claim.owner.label)
            .bind(claim.service)
            .bind(claim.operation)
            .bind(claim.resource)
            .bind(claim.effect.as_str())
            .bind(claim.lease)
            .bind(claim.lifetime.max(claim.lease))
            .bind(Bytes::new());
        self.change(statement).await
    }

    /// Takes the right to send an attempt of unknown outcome again, as its new `holder`.
    pub async fn take_over(
        &self,
        attempt: &Attempt,
        holder: &str,
        lease: Duration,
    ) -> Result<bool, StoreError> {
        const TAKE_OVER: &str = "
            UPDATE toolfold_entries SET holder = $5, state = 'pending', settled = {now} + $6,
                expires = CASE WHEN expires > {now} + $6 THEN expires ELSE {now} + $6 END
            WHERE key = $1 AND repeats = $2 AND id = $3 AND holder = $4
                AND state IN ('pending', 'unknown')";
        let statement = about(TAKE_OVER, attempt).bind(holder).bind(lease);
        self.change(statement).await
    }

    /// Records how an attempt ended. Success counts whoever saw it; anything else only from the
    /// present holder, and never over a success.
    pub async fn settle(&self, attempt: &Attempt, outcome: &Outcome) -> Result<bool, StoreError> {
        const SETTLE: &str = "
            UPDATE toolfold_entries SET state = $5, settled = {now}, status = $7, detail = $8,
                body = $9,
                expires = CASE $5 WHEN 'done' THEN {now} + $6 WHEN 'unknown' THEN expires ELSE 0 END
            WHERE key = $1 AND repeats = $2 AND id = $3
                AND ($5 = 'done' OR holder = $4 AND state IN ('pending', 'unknown'))";
        let statement = about(SETTLE, attempt)
            .bind(outcome.state)
            .bind(outcome.lifetime)
            .bind(i64::from(outcome.status))
            .bind(&outcome.detail)
            .bind(outcome.body.clone());
        let settled = self.change(statement).await?;
        self.sweep_if_due(outcome.body.len());
        Ok(settled)
    }

    /// The live attempts at `key` that bear on a call, newest first: the latest, and those that
    /// issued or used `token`. The attempt `awaited` is among them even if it is no longer live.
    pub async fn history(
        &self,
        key: &str,
        token: Option<&str>,
        awaited: Option<&str>,
    ) -> Result<Vec<Entry>, StoreError> {
        const HISTORY: &str = select_entries!(
            "body",
            "WHERE key = $1 AND (id = $3 OR expires > {now} AND (id = $2 OR repeats = $2
                OR started = (
                    SELECT max(started) FROM toolfold_entries WHERE key = $1 AND expires > {now})))
             ORDER BY started DESC"
        );
        const NO_ID: &str = "-";
        let statement = Statement::read(HISTORY)
            .bind(key)
            .bind(token.unwrap_or(NO_ID))
            .bind(awaited.unwrap_or(NO_ID));
        self.run(statement).await?.into_iter().map(entry).collect()
    }

    /// The time since an attempt at `key` last succeeded, if one is remembered.
    pub async fn last_success(&self, key: &str) -> Result<Option<Duration>, StoreError> {
        const LAST: &str = "
            SELECT {now} - settled FROM toolfold_entries
            WHERE key = $1 AND state = 'done' AND expires > {now} ORDER BY settled DESC LIMIT 1";
        let mut rows = self.run(Statement::read(LAST).bind(key)).await?;
        (rows.pop().map(|mut row| row.integer().map(elapsed))).transpose()
    }

    /// Up to `limit` resources that `owner` may have updated or deleted since `entry` began, or
    /// also added to.
    pub async fn changed_since(
        &self,
        owner: &Owner,
        entry: &Entry,
        with_creations: bool,
        limit: u16,
    ) -> Result<Vec<String>, StoreError> {
        const CHANGED: &str = "
            SELECT DISTINCT resource FROM toolfold_entries
            WHERE owner = $1 AND effect IN ('update', 'delete', $2) AND settled >= $3
                AND state <> 'refused' AND request <> $4
            LIMIT $5";
        let statement = Statement::read(CHANGED)
            .bind(&owner.id)
            .bind(if with_creations { "create" } else { "update" })
            .bind(entry.started)
            .bind(&entry.request)
            .bind(i64::from(limit));
        let rows = self.run(statement).await?;
        rows.into_iter().map(|mut row| row.text()).collect()
    }

    /// Live entries without their bodies, newest first. An empty `service` or `id_prefix`
    /// matches all.
    pub async fn list(
        &self,
        service: &str,
        id_prefix: &str,
        only_unknown: bool,
        limit: u32,
    ) -> Result<Vec<Entry>, StoreError> {
        const LIST: &str = select_entries!(
            "$5",
            "WHERE expires > {now} AND $1 IN ('', service) AND substr(id, 1, length($2)) = $2
                AND ($3 = 0 OR state = 'unknown' OR state = 'pending' AND settled <= {now})
             ORDER BY started DESC LIMIT $4"
        );
        let statement = Statement::read(LIST)
            .bind(service)
            .bind(id_prefix)
            .bind(i64::from(only_unknown))
            .bind(i64::from(limit))
            .bind(Bytes::new());
        self.run(statement).await?.into_iter().map(entry).collect()
    }
}

impl Outcome {
    pub fn done(reply: Option<&Reply>, lifetime: Duration) -> Self {
        let reply = reply.filter(|reply| reply.body.len() <= LARGEST_REPLY);
        Self {
            state: "done",
            lifetime,
            status: reply.map_or(0, |reply| reply.status),
            detail: reply.map(|reply| json(&reply.headers)).unwrap_or_default(),
            body: reply.map(|reply| reply.body.clone()).unwrap_or_default(),
        }
    }

    pub fn unknown(failure: &Failure) -> Self {
        Self { state: "unknown", ..Self::refused(None, failure) }
    }

    pub fn refused(status: Option<u16>, failure: &Failure) -> Self {
        Self {
            state: "refused",
            lifetime: Duration::ZERO,
            status: status.unwrap_or(0),
            detail: json(&StoredFailure {
                code: failure.code,
                message: failure.message.clone(),
                retry_after: failure.retry_after,
                next: failure.next.clone(),
            }),
            body: Bytes::new(),
        }
    }
}

fn about(text: &'static str, attempt: &Attempt) -> Statement {
    Statement::write(text)
        .bind(&attempt.key)
        .bind(&attempt.repeats)
        .bind(&attempt.id)
        .bind(&attempt.holder)
}

fn entry(mut row: Row) -> Result<Entry, StoreError> {
    let attempt = Attempt {
        key: row.text()?,
        repeats: row.text()?,
        id: row.text()?,
        api_key: row.text()?,
        holder: row.text()?,
    };
    let since_settled;
    Ok(Entry {
        attempt,
        request: row.text()?,
        caller: row.text()?,
        service: row.text()?,
        operation: row.text()?,
        resource: row.text()?,
        started: row.integer()?,
        age: {
            since_settled = row.integer()?;
            elapsed(since_settled)
        },
        state: state(row, since_settled < 0)?,
    })
}

fn state(mut row: Row, is_leased: bool) -> Result<State, StoreError> {
    let (name, status, detail, body) = (row.text()?, row.integer()?, row.text()?, row.blob()?);
    let status = u16::try_from(status).map_err(|_| damaged())?;
    Ok(match name.as_str() {
        "pending" if is_leased => State::InFlight,
        "done" => State::Done(serde_json::from_str(&detail).ok().map(|headers| Reply {
            status,
            headers,
            body,
        })),
        "refused" => State::Refused(
            Some(status).filter(|status| *status != 0),
            failure(&detail).ok_or_else(damaged)?,
        ),
        // A lease that ran out, and any state that a newer server may have added.
        _ => State::Unknown(failure(&detail)),
    })
}

fn failure(detail: &str) -> Option<Failure> {
    let stored: StoredFailure = serde_json::from_str(detail).ok()?;
    let mut failure = Failure::new(stored.code, stored.message);
    (failure.retry_after, failure.next) = (stored.retry_after, stored.next);
    Some(failure)
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn elapsed(microseconds: i64) -> Duration {
    Duration::from_micros(microseconds.try_into().unwrap_or(0))
}
