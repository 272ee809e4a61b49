//! Ledger entries. Each statement is atomic, which is all the locking that the ledger needs.
//!
//! A row is one attempt at a write. It is known by its key and by the attempt that it repeats
//! on purpose, if any, so the primary key alone decides every race for the right to send.

use std::time::Duration;

use bytes::Bytes;

use super::sql::{Row, Statement, damaged};
use super::{Outcome, Owner, Seal, State, Store, StoreError};
use crate::Effect;
use crate::common::ids::random_id;

/// Stands for an id that is not given, and so matches none.
const NO_ID: &str = "-";

/// Which write an entry is about.
pub(crate) struct Identity {
    /// What the ledger files the write under.
    pub key: String,
    /// The digest of the canonical request. Only an explicit key can meet a different one.
    pub request: String,
    /// Opens the outcome, for the same request with the same API credentials.
    pub seal: Seal,
}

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

impl Attempt {
    pub fn new(key: &str, repeats: &str) -> Self {
        let (key, repeats, id) = (key.to_owned(), repeats.to_owned(), random_id());
        Self { key, repeats, api_key: String::new(), holder: id.clone(), id }
    }
}

/// What is recorded before a request leaves.
pub(crate) struct Claim<'a> {
    pub attempt: &'a Attempt,
    pub identity: &'a Identity,
    pub owner: &'a Owner,
    pub service: &'a str,
    pub operation: &'a str,
    pub resource: &'a str,
    pub effect: Effect,
    /// What stands for the job or the hand-written tool's call that makes this write, or empty.
    pub job: &'a str,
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
    pub since_started: Duration,
    /// The time since it was settled.
    pub age: Duration,
    pub job: String,
    /// Whether it has another seal than the call's, as it has under another API key.
    pub is_foreign: bool,
    pub state: State,
}

/// Selects what [`entry`] reads, given the expression for the body and the rest of the query.
macro_rules! select_entries {
    ($body:literal, $rest:literal) => {
        concat!(
            "SELECT key, repeats, id, api_key, holder, request, caller, service, operation,
                resource, started, {now} - started, {now} - settled, job, state, status, detail, ",
            $body,
            " FROM toolfold_entries ",
            $rest
        )
    };
}

impl Store {
    /// Takes the right to send. A first attempt gets it only if the key has no live entry, and
    /// the caller has not left the same request unsettled under another API key.
    pub async fn claim(&self, claim: &Claim<'_>) -> Result<bool, StoreError> {
        const CLAIM: &str = "
            INSERT INTO toolfold_entries (key, repeats, id, holder, api_key, request, owner, caller,
                service, operation, resource, effect, state, started, settled, expires, status,
                body, detail, job)
            SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'pending', {now}, {now} + $13,
                {now} + $14, 0, $15, $16, $17
            WHERE $2 <> '' OR NOT EXISTS (
                    SELECT 1 FROM toolfold_entries WHERE key = $1 AND expires > {now})
                AND NOT EXISTS (
                    SELECT 1 FROM toolfold_entries
                    WHERE request = $6 AND state IN ('pending', 'unknown') AND caller = $18
                        AND owner <> $7 AND expires > {now})
            ON CONFLICT (key, repeats) DO UPDATE SET
                (id, holder, api_key, request, service, operation, resource, effect, state, started,
                    settled, expires, status, body, detail, job)
                = ($3, $4, $5, $6, $9, $10, $11, $12, 'pending', {now}, {now} + $13, {now} + $14, 0,
                    $15, $16, $17)
                WHERE toolfold_entries.expires <= {now}";
        // It holds nothing yet, and tells a retry whose it is if the sender dies.
        let blank = Outcome::default().sealed(&claim.identity.seal);
        let statement = about(CLAIM, claim.attempt)
            .bind(&claim.attempt.api_key)
            .bind(&claim.identity.request)
            .bind(&claim.owner.id)
            .bind(&claim.owner.label)
            .bind(claim.service)
            .bind(claim.operation)
            .bind(claim.resource)
            .bind(claim.effect.as_str())
            .bind(claim.lease)
            .bind(claim.lifetime.max(claim.lease))
            .bind(blank.body)
            .bind(&blank.detail)
            .bind(claim.job)
            .bind(claim.owner.across_accounts());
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
        self.change(about(TAKE_OVER, attempt).bind(holder).bind(lease)).await
    }

    /// Records how far a job has got, as its new `holder`, unless it has had another since.
    pub async fn checkpoint(
        &self,
        attempt: &Attempt,
        holder: &str,
        outcome: &Outcome,
    ) -> Result<bool, StoreError> {
        const CHECKPOINT: &str = "
            UPDATE toolfold_entries SET holder = $5, state = $6, settled = {now},
                expires = {now} + $7, detail = $8, body = $9
            WHERE key = $1 AND repeats = $2 AND id = $3 AND holder = $4 AND state <> 'done'";
        let statement = about(CHECKPOINT, attempt)
            .bind(holder)
            .bind(&outcome.state)
            .bind(outcome.lifetime)
            .bind(&outcome.detail)
            .bind(outcome.body.clone());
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
            .bind(&outcome.state)
            .bind(outcome.lifetime)
            .bind(i64::from(outcome.status))
            .bind(&outcome.detail)
            .bind(outcome.body.clone());
        let settled = self.change(statement).await?;
        self.sweep_if_due(outcome.body.len());
        Ok(settled)
    }

    /// The live attempts that bear on a call, newest first: the latest, and those that issued or
    /// used `token`. The attempt `awaited` is among them even if it is no longer live. After them
    /// come those that the caller left unsettled under another API key.
    pub async fn history(
        &self,
        write: &Identity,
        owner: &Owner,
        token: Option<&str>,
        awaited: Option<&str>,
    ) -> Result<Vec<Entry>, StoreError> {
        const HISTORY: &str = select_entries!(
            "body",
            "WHERE key = $1 AND (id = $3 OR expires > {now} AND (id = $2 OR repeats = $2
                    OR started = (SELECT max(started) FROM toolfold_entries
                        WHERE key = $1 AND expires > {now})))
                OR request = $4 AND state IN ('pending', 'unknown') AND caller = $5
                    AND owner <> $6 AND expires > {now}
             ORDER BY key <> $1, started DESC"
        );
        let statement = Statement::read(HISTORY)
            .bind(&write.key)
            .bind(token.unwrap_or(NO_ID))
            .bind(awaited.unwrap_or(NO_ID))
            .bind(&write.request)
            .bind(owner.across_accounts())
            .bind(&owner.id);
        self.run(statement).await?.into_iter().map(|row| entry(row, Some(write))).collect()
    }

    /// The latest live attempt at `key` that is not in flight, without its body.
    pub async fn latest(&self, key: &str) -> Result<Option<Entry>, StoreError> {
        const LATEST: &str = select_entries!(
            "$2",
            "WHERE key = $1 AND expires > {now} AND (state <> 'pending' OR settled <= {now})
             ORDER BY started DESC LIMIT 1"
        );
        let mut rows = self.run(Statement::read(LATEST).bind(key).bind(Bytes::new())).await?;
        rows.pop().map(|row| entry(row, None)).transpose()
    }

    /// Whether another write went to the path of `entry` since it began: from `owner`, or from
    /// anyone if the path names an item. Those of `own_job` do not count.
    pub async fn is_written_over(
        &self,
        owner: &Owner,
        entry: &Entry,
        own_job: Option<&str>,
    ) -> Result<bool, StoreError> {
        const LATER: &str = "
            SELECT id FROM toolfold_entries
            WHERE resource = $1 AND started >= $2 AND state <> 'refused' AND request <> $3
                AND service = $4 AND (owner = $5 OR $6 = 1) AND job <> $7
            LIMIT 1";
        let statement = Statement::read(LATER)
            .bind(&entry.resource)
            .bind(entry.started)
            .bind(&entry.request)
            .bind(&entry.service)
            .bind(&owner.id)
            .bind(i64::from(entry.resource.contains('{')))
            .bind(own_job.unwrap_or(NO_ID));
        Ok(!self.run(statement).await?.is_empty())
    }

    /// Up to `limit` resources that `owner` may have updated or deleted since `entry` began, or
    /// also added to, other than in `own_job`.
    pub async fn changed_since(
        &self,
        owner: &Owner,
        entry: &Entry,
        own_job: Option<&str>,
        with_creations: bool,
        limit: u16,
    ) -> Result<Vec<String>, StoreError> {
        const CHANGED: &str = "
            SELECT DISTINCT resource FROM toolfold_entries
            WHERE owner = $1 AND effect IN ('update', 'delete', $2) AND settled >= $3
                AND state <> 'refused' AND request <> $4 AND job <> $6
            LIMIT $5";
        let statement = Statement::read(CHANGED)
            .bind(&owner.id)
            .bind(if with_creations { "create" } else { "update" })
            .bind(entry.started)
            .bind(&entry.request)
            .bind(i64::from(limit))
            .bind(own_job.unwrap_or(NO_ID));
        self.run(statement).await?.iter_mut().map(Row::text).collect()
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
        self.run(statement).await?.into_iter().map(|row| entry(row, None)).collect()
    }
}

fn about(text: &'static str, attempt: &Attempt) -> Statement {
    let Attempt { key, repeats, id, holder, .. } = attempt;
    Statement::write(text).bind(key).bind(repeats).bind(id).bind(holder)
}

fn entry(mut row: Row, write: Option<&Identity>) -> Result<Entry, StoreError> {
    let attempt = Attempt {
        key: row.text()?,
        repeats: row.text()?,
        id: row.text()?,
        api_key: row.text()?,
        holder: row.text()?,
    };
    let (request, caller, service) = (row.text()?, row.text()?, row.text()?);
    let (operation, resource, started) = (row.text()?, row.text()?, row.integer()?);
    let (since_started, since_settled, job) = (row.integer()?, row.integer()?, row.text()?);
    let mut outcome = Outcome {
        state: row.text()?,
        status: u16::try_from(row.integer()?).map_err(|_| damaged())?,
        detail: row.text()?,
        body: row.blob()?,
        lifetime: Duration::ZERO,
    };
    Ok(Entry {
        is_foreign: write.is_some_and(|it| !outcome.open(&it.seal) || attempt.key != it.key),
        state: outcome.into_state(since_settled < 0),
        since_started: elapsed(since_started),
        age: elapsed(since_settled),
        attempt,
        request,
        caller,
        service,
        operation,
        resource,
        started,
        job,
    })
}

fn elapsed(microseconds: i64) -> Duration {
    Duration::from_micros(microseconds.try_into().unwrap_or(0))
}
