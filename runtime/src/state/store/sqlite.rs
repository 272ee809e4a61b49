//! The SQLite backend: one thread that commits whatever is waiting with one `fsync`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use bytes::Bytes;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use tokio::sync::oneshot;

use super::schema;
use super::sql::{NOW, Row, Statement, StoreError, Value};
use crate::common::private_file;
use crate::common::time::since_epoch;

/// How long another process may hold the file before it counts as locked.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const LARGEST_BATCH: usize = 256;

pub(super) struct Sqlite {
    pub path: PathBuf,
    jobs: OnceLock<mpsc::Sender<Job>>,
}

struct Job {
    /// Shared, so that the thread which made it frees it and the two do not meet in the allocator.
    statement: Arc<Statement>,
    answer: oneshot::Sender<Result<Vec<Row>, StoreError>>,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{}", explain(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("cannot be created: {0}")]
    Create(#[from] io::Error),
    #[error("{}", schema::too_new(*.0))]
    TooNew(i64),
    #[error("is some other program's database; give --state a file of its own")]
    Foreign,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        // An absolute path is never mistaken for `:memory:` or a `file:` URI.
        Self { path: std::path::absolute(&path).unwrap_or(path), jobs: OnceLock::new() }
    }

    pub async fn run(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let (answer, answered) = oneshot::channel();
        let statement = Arc::new(statement);
        let job = Job { statement: Arc::clone(&statement), answer };
        // Without a thread the job is dropped, which the wait below reports.
        let _ = self.jobs.get_or_init(|| start(self.path.clone())).send(job);
        (answered.await).map_err(|_| StoreError::new("the ledger's thread is not running"))?
    }
}

fn start(path: PathBuf) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    let _ = thread::Builder::new().name("ledger".into()).spawn(move || work(&path, &jobs));
    sender
}

fn work(path: &Path, jobs: &mpsc::Receiver<Job>) {
    let mut connection = None;
    while let Ok(first) = jobs.recv() {
        let mut batch = vec![first];
        batch.extend(jobs.try_iter().take(LARGEST_BATCH));

        // A file that failed or was removed is opened afresh, so that mending it needs no restart.
        let opened = (connection.take().filter(|_| path.exists())).map_or_else(|| open(path), Ok);
        let results = opened.and_then(|mut opened| {
            let results = commit(&mut opened, &batch)?;
            connection = Some(opened);
            Ok(results)
        });
        let answers = batch.into_iter().map(|job| job.answer);
        match results {
            Ok(results) => {
                answers.zip(results).for_each(|(answer, rows)| drop(answer.send(Ok(rows))))
            }
            Err(fault) => {
                let error = StoreError::new(format!("the ledger {} {fault}", path.display()));
                answers.for_each(|answer| drop(answer.send(Err(error.clone()))));
            }
        }
    }
}

fn commit(connection: &mut Connection, batch: &[Job]) -> Result<Vec<Vec<Row>>, Fault> {
    let behavior = match batch.iter().any(|job| job.statement.writes) {
        true => TransactionBehavior::Immediate,
        false => TransactionBehavior::Deferred,
    };
    let transaction = connection.transaction_with_behavior(behavior)?;
    format(&transaction)?;
    let results = (batch.iter().map(|job| execute(&transaction, &job.statement)))
        .collect::<Result<_, _>>()?;
    transaction.commit()?;
    if batch.iter().any(|job| job.statement.erases) {
        // The batch is committed whatever comes of this, and the next sweep tries again.
        let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    Ok(results)
}

fn execute(connection: &Connection, statement: &Statement) -> rusqlite::Result<Vec<Row>> {
    let clock = statement.values.len() + 1;
    let text = (statement.text.replace('$', "?")).replace(NOW, &format!("?{clock}"));
    let mut prepared = connection.prepare_cached(&text)?;
    let now = Value::from(since_epoch());
    let values = statement.values.iter().chain([&now]);
    for (index, value) in (1..=prepared.parameter_count()).zip(values) {
        let value = match value {
            Value::Integer(integer) => ValueRef::Integer(*integer),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
            Value::Blob(blob) => ValueRef::Blob(blob),
            Value::Other => ValueRef::Null,
        };
        prepared.raw_bind_parameter(index, value)?;
    }
    let width = prepared.column_count();
    if width == 0 {
        return Ok(vec![Row::count(prepared.raw_execute()?)]);
    }
    let rows = prepared.raw_query().mapped(|row| {
        let columns = (0..width).map(|index| row.get_ref(index).map(decode));
        columns.collect::<Result<_, _>>().map(Row::new)
    });
    rows.collect()
}

fn decode(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(blob) => Value::Blob(Bytes::copy_from_slice(blob)),
        ValueRef::Null | ValueRef::Real(_) => Value::Other,
    }
}

fn open(path: &Path) -> Result<Connection, Fault> {
    create_private(path)?;
    let mut connection = Connection::open(path)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.busy_handler(Some(wait_for_lock))?;
    // Processes that turn a fresh file to WAL together are refused at once, not made to wait.
    let started = Instant::now();
    let is_busy = |it: &rusqlite::Error| it.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    loop {
        match prepare(&mut connection, path) {
            Err(Fault::Sqlite(error)) if is_busy(&error) && started.elapsed() < LOCK_TIMEOUT => {
                thread::sleep(Duration::from_millis(5));
            }
            result => return result.map(|()| connection),
        }
    }
}

/// SQLite gives the side files that it makes the mode of the main one.
fn create_private(path: &Path) -> io::Result<()> {
    match private_file::options(path)?.create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Closes to others a file that was there before, and its side files.
#[cfg(unix)]
fn make_private(path: &Path) {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    // The side files lie beside the target of a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    for suffix in ["", "-wal", "-shm"] {
        let mut file = path.clone().into_os_string();
        file.push(suffix);
        if fs::metadata(&file).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o077 != 0)
            && let Err(error) = fs::set_permissions(&file, fs::Permissions::from_mode(0o600))
        {
            tracing::warn!("others can open {}: {error}", file.display());
        }
    }
}

#[cfg(not(unix))]
fn make_private(_: &Path) {}

fn prepare(connection: &mut Connection, path: &Path) -> Result<(), Fault> {
    const IS_FOREIGN: &str = "SELECT count(*) > 0 AND NOT max(name = 'toolfold_migrations') \
                              FROM sqlite_schema";
    let found = format(connection)?;
    if connection.query_row(IS_FOREIGN, [], |row| row.get(0))? {
        return Err(Fault::Foreign);
    }
    make_private(path);
    if found == 0 {
        connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
    }
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608;
         PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON",
    )?;

    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if format(&transaction)? < schema::FORMAT {
        transaction.pragma_update(None, "user_version", schema::FORMAT)?;
    }
    transaction.execute_batch(schema::BOOKKEEPING)?;
    let taken = transaction.query_row(schema::STEPS_TAKEN, [], |row| row.get(0))?;
    for script in schema::pending(taken) {
        transaction.execute_batch(&script)?;
    }
    transaction.commit()?;
    // A file from before seals has deleted replies in its unused space. A full disk may prevent this.
    if taken == 1 {
        let _ = connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    }
    Ok(())
}

/// The file's format, unless it is too new to write.
fn format(connection: &Connection) -> Result<i64, Fault> {
    let mut query = connection.prepare_cached("PRAGMA user_version")?;
    match query.query_row([], |row| row.get(0))? {
        format if format > schema::FORMAT => Err(Fault::TooNew(format)),
        format => Ok(format),
    }
}

/// Polls evenly: SQLite's own handler backs off so far that a busy neighbour starves it.
fn wait_for_lock(tries: i32) -> bool {
    const PAUSE: Duration = Duration::from_millis(2);
    thread::sleep(PAUSE);
    PAUSE * tries.unsigned_abs() < LOCK_TIMEOUT
}

fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "is locked by another process".into()
        }
        Some(ErrorCode::DiskFull) => "is on a full disk; free some space".into(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            "is damaged; move it away, and a new one will be started".into()
        }
        Some(ErrorCode::SystemIoFailure) => {
            format!("is on a disk that is full or failing: {error}")
        }
        _ => format!("cannot be used: {error}"),
    }
}
