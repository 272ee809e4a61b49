//! The PostgreSQL backend, which several replicas share. All of them go by its clock.

mod address;
mod certificate;
mod parameters;
#[cfg(test)]
mod tests;
mod tls;

use std::error::Error;
use std::time::Duration;

use deadpool_postgres::{ConfigConnectImpl, Connect, GenericClient, Manager, Object, Pool};
use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::schema;
use super::sql::{NOW, Row, Statement, StoreError, Value};
use address::Address;
use parameters::Parameters;

const TIMEOUT: Duration = Duration::from_secs(10);
const CONNECTIONS: usize = 8;
const CLOCK: &str = "(extract(epoch FROM statement_timestamp()) * 1000000)::bigint";

pub(super) struct Postgres {
    address: Address,
    pool: OnceCell<Pool>,
}

type Fault = Box<dyn Error + Send + Sync>;

impl Postgres {
    pub fn new(url: &str) -> Result<Self, StoreError> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let given = Parameters::gather(url, dirs::home_dir().unwrap_or("/".into()), variable);
        let address = given.and_then(Address::new).map_err(StoreError::new)?;
        Ok(Self { address, pool: OnceCell::new() })
    }

    pub async fn run(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let client = (within_timeout(self.connection()).await).map_err(|f| error(&f, false))?;
        within_timeout(execute(&client, &statement)).await.map_err(|fault| {
            // It may be stuck, or lead to a primary that has become a standby.
            drop(Object::take(client));
            error(&fault, statement.writes)
        })
    }

    async fn connection(&self) -> Result<Object, Fault> {
        let build = async || -> Result<Pool, Fault> {
            let Address { config, tls } = &self.address;
            let connector = Connector(ConfigConnectImpl { tls: tls::connector(tls)? });
            let manager = Manager::from_connect(config.clone(), connector, Default::default());
            Ok(Pool::builder(manager).max_size(CONNECTIONS).build()?)
        };
        let mut client = self.pool.get_or_try_init(build).await?.get().await?;
        // Only a connection that has been prepared ever caches a statement.
        if client.statement_cache.size() == 0 {
            prepare(&mut client).await?;
        }
        Ok(client)
    }
}

/// Where TLS is only preferred, tries without it if `pg_hba.conf` turns it away. Unlike libpq, it
/// does not after a failed handshake or a wrong password.
struct Connector(ConfigConnectImpl<MakeRustlsConnect>);

impl Connect for Connector {
    fn connect(
        &self,
        config: &Config,
    ) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), tokio_postgres::Error>> {
        let mut config = config.clone();
        Box::pin(async move {
            match self.0.connect(&config).await {
                Err(first)
                    if config.get_ssl_mode() == SslMode::Prefer
                        && first.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) =>
                {
                    self.0.connect(config.ssl_mode(SslMode::Disable)).await.or(Err(first))
                }
                result => result,
            }
        })
    }
}

async fn within_timeout<T>(work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    (timeout(TIMEOUT, work).await).map_err(|_| format!("no answer within {TIMEOUT:?}"))?
}

async fn execute(client: &Object, statement: &Statement) -> Result<Vec<Row>, Fault> {
    let blobs: Vec<&[u8]> = (statement.values.iter())
        .map(|value| match value {
            Value::Blob(blob) => blob.as_ref(),
            _ => &[],
        })
        .collect();
    let (types, values): (Vec<Type>, Vec<&(dyn ToSql + Sync)>) = (statement.values.iter())
        .zip(&blobs)
        .map(|(value, blob)| match value {
            Value::Integer(integer) => (Type::INT8, integer as &(dyn ToSql + Sync)),
            Value::Text(text) => (Type::TEXT, text as _),
            Value::Blob(_) | Value::Other => (Type::BYTEA, blob as _),
        })
        .unzip();
    let text = statement.text.replace(NOW, CLOCK);
    let prepared = client.prepare_typed_cached(&text, &types).await?;
    if prepared.columns().is_empty() {
        return Ok(vec![Row::count(client.execute(&prepared, &values).await?)]);
    }
    let rows = client.query(&prepared, &values).await?;
    Ok(rows.iter().map(decode).collect())
}

fn decode(row: &tokio_postgres::Row) -> Row {
    let columns = row.columns().iter().enumerate().map(|(index, column)| {
        let value = match *column.type_() {
            Type::INT8 => row.try_get(index).map(Value::Integer),
            Type::TEXT => row.try_get(index).map(Value::Text),
            _ => (row.try_get(index)).map(|blob: Vec<u8>| Value::Blob(blob.into())),
        };
        value.unwrap_or(Value::Other)
    });
    Row::new(columns.collect())
}

/// Sets up a new connection, and the tables if they are missing or old.
async fn prepare(client: &mut Object) -> Result<(), Fault> {
    // A claim must survive a crash, and must see the claim that it lost to.
    const SESSION: &str = "
        SET default_transaction_isolation = 'read committed';
        SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'";
    const LOCK: &str = "SELECT pg_advisory_xact_lock(hashtext('toolfold_migrations'))";

    client.batch_execute(SESSION).await?;
    // Asking first spares the lock, and lets a role that cannot create tables use those there are.
    if pending_scripts(client).await?.is_empty() {
        return Ok(());
    }
    let transaction = client.transaction().await?;
    transaction.batch_execute(LOCK).await?;
    for script in pending_scripts(&transaction).await? {
        transaction.batch_execute(&script).await?;
    }
    Ok(transaction.commit().await?)
}

async fn pending_scripts(client: &impl GenericClient) -> Result<Vec<String>, Fault> {
    // A query of the catalog sees what was committed while we waited; a cached lookup may not.
    const TABLES: &str = "
        SELECT count(*) FROM pg_tables
        WHERE tablename = 'toolfold_format' AND schemaname = ANY (current_schemas(false))";
    let number = |query: &'static str| async move {
        client.query_one(query, &[]).await?.try_get::<_, i64>(0)
    };
    if number(TABLES).await? == 0 {
        let format = schema::FORMAT;
        let first = format!("CREATE TABLE toolfold_format AS SELECT {format}::bigint AS format");
        let scripts = [first, schema::BOOKKEEPING.into()].into_iter();
        return Ok(scripts.chain(schema::pending(0)).collect());
    }
    match number("SELECT format FROM toolfold_format").await? {
        format if format > schema::FORMAT => Err(format!("it {}", schema::too_new(format)).into()),
        _ => Ok(schema::pending(number(schema::STEPS_TAKEN).await?).collect()),
    }
}

fn error(fault: &Fault, in_doubt: bool) -> StoreError {
    let mut cause: &dyn Error = fault.as_ref();
    while let Some(source) = cause.source() {
        cause = source;
    }
    // Further lines are the server's details, which may quote a row.
    let cause = cause.to_string();
    let cause = cause.lines().next().unwrap_or_default();
    StoreError { message: format!("the ledger in PostgreSQL cannot be used: {cause}"), in_doubt }
}
