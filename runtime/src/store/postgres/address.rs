//! A `postgres://` URL, read as libpq reads it. Errors never quote it, as it may hold a password.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::SslMode;

pub(super) struct Address {
    pub config: Config,
    pub trust: Trust,
}

/// What the server's certificate must prove.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Trust {
    Nothing,
    /// That one of these authorities signed it.
    Issuer(Roots),
    /// That, and the host's name.
    IssuerAndName(Roots),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Roots {
    System,
    File(PathBuf),
}

impl FromStr for Address {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        // The driver knows only some of the modes, and no root certificates.
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", "system")) => roots = Some(Roots::System),
                Some(("sslrootcert", file)) => {
                    let file = percent_decode_str(file).decode_utf8_lossy();
                    roots = Some(Roots::File(file.into_owned().into()));
                }
                _ => others.push(pair),
            }
        }
        let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|_| {
            "--state is not a PostgreSQL URL such as postgres://user@host/database?sslmode=require"
        })?;
        let (mode, trust) = security(mode, roots)?;
        config.ssl_mode(mode).keepalives_idle(Duration::from_secs(60));
        if config.get_application_name().is_none() {
            config.application_name("toolfold");
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        Ok(Self { config, trust })
    }
}

fn security(mode: Option<&str>, roots: Option<Roots>) -> Result<(SslMode, Trust), &'static str> {
    Ok(match (mode, roots) {
        (Some("disable"), _) => (SslMode::Disable, Trust::Nothing),
        // Anyone can have a public authority sign some name, so the name must be checked too.
        (Some("verify-full"), Some(roots))
        | (None | Some("require" | "verify-ca"), Some(roots @ Roots::System)) => {
            (SslMode::Require, Trust::IssuerAndName(roots))
        }
        (Some("verify-full"), None) => (SslMode::Require, Trust::IssuerAndName(Roots::System)),
        (Some("verify-ca"), None) => return Err("sslmode=verify-ca in --state needs sslrootcert"),
        (None | Some("require" | "verify-ca"), Some(roots)) => {
            (SslMode::Require, Trust::Issuer(roots))
        }
        (Some("require"), None) => (SslMode::Require, Trust::Nothing),
        (None | Some("allow" | "prefer"), roots) => {
            (SslMode::Prefer, roots.map_or(Trust::Nothing, Trust::Issuer))
        }
        (Some(_), _) => {
            return Err(
                "sslmode in --state must be disable, prefer, require, verify-ca or verify-full",
            );
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_ask_for_what_libpq_asks_for() {
        let file = || Roots::File("/my ca.pem".into());
        let system = || Trust::IssuerAndName(Roots::System);
        for (query, mode, trust) in [
            ("", SslMode::Prefer, Trust::Nothing),
            ("?sslmode=disable", SslMode::Disable, Trust::Nothing),
            ("?sslmode=require&connect_timeout=3", SslMode::Require, Trust::Nothing),
            ("?sslmode=require&sslrootcert=/my%20ca.pem", SslMode::Require, Trust::Issuer(file())),
            (
                "?sslrootcert=/my%20ca.pem&sslmode=verify-full",
                SslMode::Require,
                Trust::IssuerAndName(file()),
            ),
            ("?sslmode=verify-full", SslMode::Require, system()),
            ("?sslrootcert=system", SslMode::Require, system()),
        ] {
            let address: Address = format!("postgres://u:p@db/x{query}").parse().unwrap();
            assert_eq!((address.config.get_ssl_mode(), address.trust), (mode, trust), "{query}");
            assert_eq!(address.config.get_dbname(), Some("x"));
        }
    }

    #[test]
    fn a_bad_url_is_not_quoted() {
        for rest in ["db:port/x", "db/x?sslmode=hunter2", "db/x?hunter2=1", "db?sslmode=verify-ca"]
        {
            let error = format!("postgres://u:hunter2@{rest}").parse::<Address>().err().unwrap();
            assert!(error.contains("--state") && !error.contains("hunter2"), "{error}");
        }
    }
}
