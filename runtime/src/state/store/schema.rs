//! The tables, and how they grow.
//!
//! Servers of different ages share a store, so a migration only adds: a table, an index, or a
//! column with a default. An older server ignores the steps that it does not know. A change that
//! it could not ignore must raise [`FORMAT`], which makes it refuse writes.

/// The newest format that this runtime can write.
pub(super) const FORMAT: i64 = 1;

pub(super) const BOOKKEEPING: &str =
    "CREATE TABLE IF NOT EXISTS toolfold_migrations (step BIGINT PRIMARY KEY)";

pub(super) const STEPS_TAKEN: &str = "SELECT count(*) FROM toolfold_migrations";

/// Times are microseconds since the Unix epoch. While an entry is pending, `settled` is the end
/// of its lease. Large columns come last, so that SQLite reads the others without them.
const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE toolfold_entries (
        key       TEXT NOT NULL,
        repeats   TEXT NOT NULL,
        id        TEXT NOT NULL,
        request   TEXT NOT NULL,
        owner     TEXT NOT NULL,
        caller    TEXT NOT NULL,
        service   TEXT NOT NULL,
        operation TEXT NOT NULL,
        resource  TEXT NOT NULL,
        effect    TEXT NOT NULL,
        api_key   TEXT NOT NULL,
        holder    TEXT NOT NULL,
        state     TEXT NOT NULL,
        started   BIGINT NOT NULL,
        settled   BIGINT NOT NULL,
        expires   BIGINT NOT NULL,
        status    BIGINT NOT NULL,
        detail    TEXT NOT NULL,
        body      BYTEA NOT NULL,
        PRIMARY KEY (key, repeats)
    );
    CREATE INDEX toolfold_changes ON toolfold_entries (owner, effect, settled);
    CREATE TABLE toolfold_pages (
        id      TEXT PRIMARY KEY,
        expires BIGINT NOT NULL,
        body    BYTEA NOT NULL
    );
    CREATE TABLE toolfold_nonces (id TEXT PRIMARY KEY, expires BIGINT NOT NULL);
    CREATE TABLE toolfold_secrets (name TEXT PRIMARY KEY, value BYTEA NOT NULL);
",
    "
    ALTER TABLE toolfold_entries ADD COLUMN job TEXT NOT NULL DEFAULT '';
    CREATE INDEX toolfold_paths ON toolfold_entries (resource, started);
    CREATE INDEX toolfold_unsettled ON toolfold_entries (request)
        WHERE state IN ('pending', 'unknown');
",
];

/// The scripts that bring up to date a store which has taken `taken` steps.
pub(super) fn pending(taken: i64) -> impl Iterator<Item = String> {
    let steps = (1..).zip(MIGRATIONS).filter(move |(step, _)| *step > taken);
    steps.map(|(step, script)| format!("{script} INSERT INTO toolfold_migrations VALUES ({step});"))
}

pub(super) fn too_new(format: i64) -> String {
    format!("has the newer format {format}, and this server writes {FORMAT}; upgrade the server")
}
