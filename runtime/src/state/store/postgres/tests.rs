//! How an address is read. `interop/deployment/postgres_tls.sh` holds the handshakes against `psql`.

use std::fs;
use std::path::Path;

use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};

use super::address::{Address, Roots, Trust};
use super::parameters::Parameters;

/// `variables` are `NAME=value`, with spaces between them.
fn read_in(home: &Path, url: &str, variables: &str) -> Result<Address, String> {
    let variable = |name: &str| {
        variables.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
    };
    Address::new(Parameters::gather(url, home.into(), variable)?)
}

fn read(url: &str, variables: &str) -> Result<Address, String> {
    read_in(tempfile::tempdir().unwrap().path(), url, variables)
}

#[test]
fn modes_ask_for_what_libpq_asks_for() {
    use SslMode::{Disable, Prefer, Require};
    let file = || Roots::File("/ca+.pem".into());
    let system = || Trust::IssuerAndName(Roots::System);
    for (query, variables, mode, trust) in [
        ("", "PGSSLMODE=", Prefer, Trust::Nothing),
        ("?sslmode=disable", "PGSSLMODE=verify-full", Disable, Trust::Nothing),
        ("?sslmode=require&connect_timeout=3", "", Require, Trust::Nothing),
        ("?ssl=true", "", Require, Trust::Nothing),
        ("", "PGREQUIRESSL=1", Require, Trust::Nothing),
        ("?sslrootcert=%2Fca+.pem", "", Require, Trust::Issuer(file())),
        ("?sslrootcert=/ca+.pem", "PGSSLMODE=verify-full", Require, Trust::IssuerAndName(file())),
        ("", "PGSSLMODE=verify-ca PGSSLROOTCERT=/ca+.pem", Require, Trust::Issuer(file())),
        ("", "PGSSLMODE=verify-full", Require, system()),
        ("", "PGSSLROOTCERT=system", Require, system()),
        ("?host=/run/db", "PGSSLMODE=require", Disable, Trust::Nothing),
    ] {
        let Address { config, tls } =
            read(&format!("postgres://u:p@db/x{query}"), variables).unwrap();
        assert_eq!((config.get_ssl_mode(), tls.trust), (mode, trust), "{query} {variables}");
    }
}

#[test]
fn variables_fill_in_what_the_url_leaves_out() {
    let variables = r"PGHOST=other PGPORT=6432 PGUSER=ann PGPASSWORD=it's\ PGDATABASE=shop";
    let config = read("postgres://db", variables).unwrap().config;
    assert_eq!(
        (config.get_hosts(), config.get_ports()),
        (&[Host::Tcp("db".into())][..], &[6432][..])
    );
    assert_eq!((config.get_user(), config.get_dbname()), (Some("ann"), Some("shop")));
    assert_eq!(config.get_password(), Some(&br"it's\"[..]));

    let config =
        read("postgres://bo:a/b%40@[::1],db:7/x?application_name=a@b", variables).unwrap().config;
    assert_eq!(config.get_hosts(), [Host::Tcp("::1".into()), Host::Tcp("db".into())]);
    assert_eq!(config.get_target_session_attrs(), TargetSessionAttrs::ReadWrite);
    assert_eq!((config.get_ports(), config.get_password()), (&[5432, 7][..], Some(&b"a/b@"[..])));
}

#[test]
fn the_files_in_the_home_folder_count() {
    let home = tempfile::tempdir().unwrap();
    let roots = home.path().join(".postgresql/root.crt");
    fs::create_dir(home.path().join(".postgresql")).unwrap();
    fs::write(&roots, "").unwrap();
    let services = "[a]\nhost=no\n\n[b]\r\n# host=no\r\nhost=db\r\nsslmode=require\n[c]\nport=1";
    fs::write(home.path().join(".pg_service.conf"), services).unwrap();
    fs::write(home.path().join(".pgpass"), "db:1:*:*:no\ndb\ndb:5432:*:ann:a\\:b\n").unwrap();
    let Address { config, tls } =
        read_in(home.path(), "postgres://ann@", "PGSERVICE=b PGSSLMODE=disable").unwrap();
    assert_eq!(config.get_password(), Some(&b"a:b"[..]));
    assert_eq!(tls.trust, Trust::Issuer(Roots::File(roots)));
}

#[test]
fn a_string_of_keywords_is_not_taken_for_a_file() {
    assert!(crate::state::store::Backend::at(Some("user=ann host=db")).is_err());
}

#[test]
fn what_cannot_be_honoured_is_refused_and_not_quoted() {
    for (rest, variables) in [
        ("db:port/x", ""),
        ("db/x?sslmode=hunter2", ""),
        ("db/x?hunter2=1", ""),
        ("db?sslmode=verify-ca", ""),
        ("db", "PGSSLMODE=verify_full"),
        ("db", "PGSERVICE=hunter2"),
        ("db", "PGSSLCRL=revoked.pem"),
        ("db", "PGGSSENCMODE=require"),
        ("db", "PGREQUIREAUTH=scram-sha-256"),
    ] {
        let error = read(&format!("postgres://u:hunter2@{rest}"), variables).err().unwrap();
        assert!(error.contains("--state") && !error.contains("hunter2"), "{error}");
    }
}
