//! The URL that an operation's path is appended to.

use std::borrow::Cow;
use std::collections::BTreeMap;

use url::Url;

use super::environment::Environment;
use crate::common::template;
use crate::common::words::plain_name;
use crate::model::surface::{Operation, Server, Service};
use crate::{Code, Failure};

const REMEDY: &str = "The operator must start the server with --base-url (or TOOLFOLD_BASE_URL).";

pub(super) struct Servers {
    default: Result<String, String>,
    is_overridden: bool,
    /// What the names of the server variables start with in the environment.
    prefix: String,
    /// The operator's values, by plain name.
    variables: BTreeMap<String, String>,
}

impl Servers {
    pub fn new(
        service: &Service,
        base_url: Option<&str>,
        environment: &Environment,
    ) -> Result<Self, String> {
        let prefix = format!("{}_SERVER_", service.env_prefix);
        let variables = environment.under(&prefix).map(|(name, it)| (plain_name(name), it.into()));
        let variables = variables.collect();
        let default = Err("The API's description names no server.".into());
        let mut servers = Self { default, is_overridden: base_url.is_some(), prefix, variables };
        if let Some(base_url) = base_url {
            let checked = normalise(base_url.trim()).map_err(|fault| format!("--base-url {fault}"));
            servers.default = Ok(checked?);
        } else if let Some(server) = &service.server {
            servers.default = servers.resolve(server);
        }
        Ok(servers)
    }

    /// The base URL of operations without a server of their own, or why there is none.
    pub fn main(&self) -> Result<&str, String> {
        self.default.as_deref().map_err(Clone::clone)
    }

    /// That URL without its query, which may hold a secret.
    pub fn shown(&self) -> Result<&str, String> {
        self.main().map(|url| url.split('?').next().unwrap_or(url))
    }

    pub fn base_url(&self, operation: &Operation) -> Result<Cow<'_, str>, Failure> {
        let url = match &operation.server {
            Some(server) if !self.is_overridden => self.resolve(server).map(Cow::Owned),
            _ => self.main().map(Cow::Borrowed),
        };
        url.map_err(|why| Failure::new(Code::Rejected, format!("{why} {REMEDY} Nothing was sent.")))
    }

    fn resolve(&self, server: &Server) -> Result<String, String> {
        let url = self.fill(server)?;
        // An operation's relative server is on the same host as the rest of the API.
        let url = match self.default.as_deref().map(Url::parse) {
            Ok(Ok(default)) if url.starts_with('/') => default.join(&url).map_or(url, String::from),
            _ if url.starts_with("//") => format!("https:{url}"),
            _ => url,
        };
        normalise(&url).map_err(|fault| format!("The API's server URL `{}` {fault}.", server.url))
    }

    fn fill(&self, server: &Server) -> Result<String, String> {
        let value =
            |name: &str| self.variables.get(&plain_name(name)).or(server.variables.get(name));
        if let Some(name) = template::variables(&server.url).find(|name| value(name).is_none()) {
            let variable =
                self.prefix.clone() + &name.to_ascii_uppercase().replace(['-', '.'], "_");
            return Err(format!("The API's server URL needs `{name}`, and {variable} is not set."));
        }
        Ok(template::fill(server.url.trim(), |name| value(name).cloned().unwrap_or_default()))
    }
}

/// Appends a path and query to a base URL, which may have a query of its own.
pub(super) fn join(base_url: &str, target: &str) -> Result<Url, Failure> {
    let url = match base_url.split_once('?') {
        Some((base, query)) => {
            let joint = if target.contains('?') { '&' } else { '?' };
            format!("{}{target}{joint}{query}", base.trim_end_matches('/'))
        }
        None => format!("{base_url}{target}"),
    };
    Url::parse(&url)
        .map_err(|why| Failure::invalid(format!("The request has no valid URL: {why}.")))
}

/// One spelling for each base URL, as the ledger's key depends on it.
fn normalise(text: &str) -> Result<String, &'static str> {
    let mut url = (Url::parse(text).ok())
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("is not a whole URL such as https://api.example.com/v1")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("holds a user name or password; give credentials in the environment");
    }
    url.set_fragment(None);
    Ok(match url.query() {
        Some(_) => url.into(),
        None => url.as_str().trim_end_matches('/').to_owned(),
    })
}
