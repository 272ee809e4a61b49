//! Where the database is, and what the connection to it must prove.

use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::SslMode;

use super::parameters::{MALFORMED, Parameters};

/// Demands that the driver cannot meet, each with the values that demand nothing.
const UNSUPPORTED: [(&str, &[&str]); 7] = [
    ("gssencmode", &["disable", "prefer"]),
    ("require_auth", &[]),
    ("requirepeer", &[]),
    ("sslcertmode", &["allow"]),
    ("sslcrl", &[]),
    ("sslcrldir", &[]),
    ("sslpassword", &[]),
];

pub(super) struct Address {
    pub config: Config,
    pub tls: Tls,
}

pub(super) struct Tls {
    pub trust: Trust,
    /// The files of the client's certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// The oldest and the newest, each as the digit after `TLSv1.`.
    pub versions: (u8, u8),
    pub sends_name: bool,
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

impl Address {
    pub fn new(mut given: Parameters) -> Result<Self, String> {
        for (name, harmless) in UNSUPPORTED {
            if given.take(name).is_some_and(|value| !harmless.contains(&&*value)) {
                return Err(format!(
                    "{name} is not supported: take it out of --state, or unset its PG* variable"
                ));
            }
        }
        let address = given.values.get("hostaddr").cloned();
        let is_socket = |hosts: &String| hosts.split(',').all(|host| host.starts_with('/'));
        let is_local = address.is_none() && given.values.get("host").is_none_or(is_socket);
        given.set_default("host", address.unwrap_or("/var/run/postgresql".into()));
        given.set_default("user", whoami::username().unwrap_or_default());
        given.set_default("application_name", "toolfold".into());
        if given.values.get("host").is_some_and(|hosts| hosts.contains(',')) {
            given.set_default("target_session_attrs", "read-write".into());
        }
        let password = given.stored_password();
        given.set_default("password", password.unwrap_or_default());
        if is_local {
            given.values.insert("sslmode".into(), "disable".into());
        }

        let (mode, trust) = security(&mut given)?;
        let tls = Tls {
            trust,
            identity: identity(&mut given).filter(|_| mode != SslMode::Disable),
            versions: (
                version(&mut given, "ssl_min_protocol_version")?.unwrap_or(2),
                version(&mut given, "ssl_max_protocol_version")?.unwrap_or(3),
            ),
            sends_name: given.take("sslsni").is_none_or(|it| it != "0"),
        };
        let quoted = |text: &str| text.replace('\\', r"\\").replace('\'', r"\'");
        let words = given.values.iter().map(|(name, value)| format!("{name}='{}' ", quoted(value)));
        let mut config: Config = words.collect::<String>().parse().map_err(|_| MALFORMED)?;
        config.ssl_mode(mode);
        if !given.values.contains_key("keepalives_idle") {
            config.keepalives_idle(Duration::from_secs(60));
        }
        Ok(Self { config, tls })
    }
}

fn security(given: &mut Parameters) -> Result<(SslMode, Trust), &'static str> {
    let mode = given.take("sslmode");
    let named = given.take("sslrootcert").map(|it| match &*it {
        "system" => Roots::System,
        _ => Roots::File(it.into()),
    });
    let usual = given.usual_file("root.crt").map(Roots::File);
    let (mode, trust) = match (mode.as_deref().unwrap_or("prefer"), named) {
        ("disable", _) => (SslMode::Disable, Trust::Nothing),
        // Anyone can have a public authority sign some name, so the name must be checked too.
        ("allow" | "prefer" | "require" | "verify-ca", Some(Roots::System)) => {
            (SslMode::Require, Trust::IssuerAndName(Roots::System))
        }
        ("allow" | "prefer", roots) => {
            (SslMode::Prefer, roots.map_or(Trust::Nothing, Trust::Issuer))
        }
        ("require", roots) => {
            (SslMode::Require, roots.or(usual).map_or(Trust::Nothing, Trust::Issuer))
        }
        ("verify-ca", roots) => {
            let roots = roots
                .or(usual)
                .ok_or("sslmode=verify-ca needs sslrootcert in --state, or PGSSLROOTCERT")?;
            (SslMode::Require, Trust::Issuer(roots))
        }
        ("verify-full", roots) => {
            (SslMode::Require, Trust::IssuerAndName(roots.or(usual).unwrap_or(Roots::System)))
        }
        _ => {
            return Err(
                "sslmode in --state, or PGSSLMODE, must be disable, allow, prefer, require, \
                        verify-ca or verify-full",
            );
        }
    };
    if trust != Trust::Nothing && given.usual_file("root.crl").is_some() {
        return Err("revocation lists are not supported, and ~/.postgresql/root.crl is one");
    }
    Ok((mode, trust))
}

fn identity(given: &mut Parameters) -> Option<(PathBuf, PathBuf)> {
    let key = given.take("sslkey").map(PathBuf::from);
    let certificate = given.take("sslcert").map(PathBuf::from);
    let certificate = certificate.or_else(|| given.usual_file("postgresql.crt"))?;
    Some((certificate, key.unwrap_or_else(|| given.home.join(".postgresql/postgresql.key"))))
}

fn version(given: &mut Parameters, name: &str) -> Result<Option<u8>, String> {
    let known = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
    let digit = |text: String| (0..).zip(known).find(|(_, it)| it.eq_ignore_ascii_case(&text));
    let read = |text| Ok(digit(text).ok_or(format!("{name} must be TLSv1.2 or TLSv1.3"))?.0);
    given.take(name).map(read).transpose()
}
