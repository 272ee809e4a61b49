//! The state that servers share: ledger entries, pages of cut results, and confirmations.
//!
//! Every rule is written once, as SQL that SQLite and PostgreSQL both run. A backend only opens
//! its database and runs one statement at a time, atomically and durably.

mod entries;
mod outcome;
mod owner;
mod pages;
#[cfg(feature = "postgres")]
mod postgres;
mod schema;
mod seal;
mod secrets;
mod sql;
mod sqlite;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::OnceCell;

pub(crate) use entries::{Attempt, Claim, Entry, Identity};
pub(crate) use outcome::{Outcome, State};
pub(crate) use owner::Owner;
pub(crate) use seal::Seal;
pub(crate) use sql::StoreError;
use sql::{Row, Statement};

use crate::common::private_file;

/// A handle on the shared state. Nothing is opened until it is first used.
#[derive(Clone)]
pub(crate) struct Store(Arc<Inner>);

struct Inner {
    backend: Result<Backend, StoreError>,
    secret: OnceCell<[u8; 32]>,
    unstored_pages: pages::Unstored,
    sweeps: sweep::Schedule,
}

enum Backend {
    Sqlite(Box<sqlite::Sqlite>),
    #[cfg(feature = "postgres")]
    Postgres(Box<postgres::Postgres>),
}

impl Store {
    /// The store that `--state` names: a file, a `postgres://` URL, or the platform's default.
    pub fn new(state: Option<&str>) -> Self {
        Self(Arc::new(Inner {
            backend: Backend::at(state),
            secret: OnceCell::new(),
            unstored_pages: pages::Unstored::default(),
            sweeps: sweep::Schedule::default(),
        }))
    }

    /// What is wrong with `--state` itself, as opposed to the database that it names.
    pub fn misconfiguration(&self) -> Option<&StoreError> {
        self.0.backend.as_ref().err()
    }

    /// The database file, unless the store is a server.
    pub fn file(&self) -> Option<&std::path::Path> {
        match self.0.backend.as_ref().ok()? {
            Backend::Sqlite(sqlite) => Some(&sqlite.path),
            #[cfg(feature = "postgres")]
            Backend::Postgres(_) => None,
        }
    }

    /// Succeeds if the store answers.
    #[cfg(any(feature = "http", test))]
    pub async fn check(&self) -> Result<(), StoreError> {
        let probe = Statement::read("SELECT step FROM toolfold_migrations LIMIT 1");
        self.run(probe).await.map(drop)
    }

    /// Runs a statement that selects nothing, and tells whether it changed any row.
    async fn change(&self, statement: Statement) -> Result<bool, StoreError> {
        Ok(self.number(statement).await? > 0)
    }

    async fn number(&self, statement: Statement) -> Result<i64, StoreError> {
        self.run(statement).await?.pop().ok_or_else(sql::damaged)?.integer()
    }

    async fn blob(&self, statement: Statement) -> Result<Option<Bytes>, StoreError> {
        self.run(statement).await?.pop().map(|mut row| row.blob()).transpose()
    }

    /// The rows that a statement selects or, if it has no columns, a count of those it changed.
    async fn run(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        match self.0.backend.as_ref().map_err(Clone::clone)? {
            Backend::Sqlite(sqlite) => sqlite.run(statement).await,
            #[cfg(feature = "postgres")]
            // Boxed, or every write would have room for it.
            Backend::Postgres(postgres) => Box::pin(postgres.run(statement)).await,
        }
    }
}

impl Backend {
    fn at(state: Option<&str>) -> Result<Self, StoreError> {
        let names_database =
            |word: &str| ["host=", "dbname=", "service="].iter().any(|it| word.starts_with(it));
        let path = match state {
            None | Some("") => private_file::state_folder()
                .ok_or_else(|| StoreError::new("this user has no state folder; pass --state FILE"))?
                .join("state.db"),
            Some(state) => match state.split_once("://") {
                // As a file, libpq's `host=db user=ann` would give each replica a ledger of its own.
                None if !state.split(' ').any(names_database) => state.into(),
                Some(("postgres" | "postgresql", _)) => return Self::postgres(state),
                _ => return Err(StoreError::new("--state takes a file or a postgres:// URL")),
            },
        };
        Ok(Self::Sqlite(Box::new(sqlite::Sqlite::new(path))))
    }

    #[cfg(feature = "postgres")]
    fn postgres(url: &str) -> Result<Self, StoreError> {
        Ok(Self::Postgres(Box::new(postgres::Postgres::new(url)?)))
    }

    #[cfg(not(feature = "postgres"))]
    fn postgres(_: &str) -> Result<Self, StoreError> {
        Err(StoreError::new(
            "--state names PostgreSQL, but this server was built without it; build it again with \
             `--features postgres`",
        ))
    }
}
