//! Chooses between the variables and a stored login, which may change while the server runs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use url::Url;

use super::Credentials;
use super::oauth::Client;
use super::scheme::{Scheme, Source};
use super::stored::{Login, LoginFile};
use super::stored_renewal::StoredRenewal;
use crate::api::environment::Environment;
use crate::common::lock;
use crate::model::surface::Service;
use crate::{Code, Failure};

pub(in crate::api) struct ActiveCredentials {
    service: Service,
    pub environment: Environment,
    pub of_variables: Arc<Credentials>,
    /// That for the origin of the API's main server.
    pub file: Option<LoginFile>,
    /// False for a server that starts with variables and no login, and so need not watch for one.
    may_be_stored: bool,
    /// What was last made of a login, with its id.
    of_login: Mutex<Option<(String, Arc<Credentials>)>>,
}

impl ActiveCredentials {
    pub fn new(
        service: &Service,
        environment: Environment,
        base_url: Option<&str>,
        login_command: String,
    ) -> Result<Self, String> {
        let of_variables = Arc::new(Credentials::new(service, &environment, login_command)?);
        let file = base_url.and_then(|url| LoginFile::of(url, &service.env_prefix, &environment));
        Ok(Self {
            may_be_stored: of_variables.in_variables().is_empty()
                || file.as_ref().is_some_and(|it| it.path.exists()),
            of_variables,
            file,
            of_login: Mutex::default(),
            service: Service { unserved: Vec::new(), ..service.clone() },
            environment,
        })
    }

    /// Those for a request to `base_url`. A login is for one origin, and goes to no other.
    pub fn at(&self, base_url: &str) -> Result<Arc<Credentials>, Failure> {
        let is_at = |file: &LoginFile| {
            Url::parse(base_url).is_ok_and(|url| url.origin().ascii_serialization() == file.origin)
        };
        match self.current() {
            Ok(credentials) if !credentials.is_stored => Ok(credentials),
            _ if !self.file.as_ref().is_some_and(is_at) => Ok(Arc::clone(&self.of_variables)),
            current => current,
        }
    }

    /// Those for the main server. A login that cannot be read is not passed over, as a call without
    /// it would see and do other things.
    pub fn current(&self) -> Result<Arc<Credentials>, Failure> {
        match self.stored() {
            Ok(Some(credentials)) => Ok(credentials),
            Err(why) if self.of_variables.in_variables().is_empty() => {
                let command = &self.of_variables.login_command;
                let message = format!("Nothing was sent: {why}. The user must run `{command}`.");
                Err(Failure::new(Code::Unauthenticated, message))
            }
            Ok(None) | Err(_) => Ok(Arc::clone(&self.of_variables)),
        }
    }

    /// Those by which the ledger knows the account, even if no request can be made.
    pub fn account(&self) -> Arc<Credentials> {
        self.current().unwrap_or_else(|_| Arc::clone(&self.of_variables))
    }

    pub async fn settle(&self) {
        let last = lock(&self.of_login).clone();
        for credentials in last.iter().map(|(_, it)| it).chain([&self.of_variables]) {
            for client in credentials.clients() {
                client.settle().await;
            }
        }
    }

    fn stored(&self) -> Result<Option<Arc<Credentials>>, String> {
        let Some(file) = self.file.as_ref().filter(|_| self.may_be_stored) else { return Ok(None) };
        let Some(saved) = file.read()? else { return Ok(None) };
        let mut last = lock(&self.of_login);
        if last.as_ref().is_none_or(|(id, _)| *id != saved.id) {
            let login = file.open(&saved)?;
            let credentials = match self.of_variables.overriding(&login) {
                Some(_) => Arc::clone(&self.of_variables),
                None => {
                    let environment = self.environment.with_defaults(&login.variables);
                    let command = self.of_variables.login_command.clone();
                    let pasted = Credentials::new(&self.service, &environment, command)?;
                    Arc::new(pasted.of_login(&login, file, &saved.id))
                }
            };
            *last = Some((saved.id, credentials));
        }
        Ok(last.as_ref().map(|(_, credentials)| Arc::clone(credentials)))
    }
}

/// Whether credentials come from variables or from a login, and which of the two wins.
impl Credentials {
    /// Marks those that were made of a login's variables as its own, and adds its grant.
    fn of_login(mut self, login: &Login, file: &LoginFile, id: &str) -> Self {
        if let Some(grant) = &login.grant {
            self.known.values_mut().filter(|it| it.is_oauth()).for_each(|it| it.source = None);
            let renewal = StoredRenewal::new(file.clone(), id.into());
            let client = Client::of_login(grant, renewal, &mut self.secrets);
            self.consent = Some((client, grant.scopes.clone()));
        }
        Self { account: self.fingerprint(), is_stored: true, ..self }
    }

    /// The variables that are set, and that take the place of a login. Those that it has itself, or
    /// that only name its application, do not unless they leave nothing of it.
    pub fn overriding(&self, login: &Login) -> Option<String> {
        let application = login.grant.as_ref().map(|it| format!("oauth2 {}", it.client.id));
        let is_part = |scheme: &Scheme| match &scheme.source {
            Some(Source::Renewed(client)) => Some(&client.identity) == application.as_ref(),
            _ => login.variables.contains_key(scheme.secret_variable()),
        };
        let (set, unset): (Vec<_>, Vec<_>) =
            self.known.values().partition(|it| it.source.is_some());
        let is_spent = login.grant.is_none() && !unset.into_iter().any(is_part);
        let winning = set.into_iter().find(|it| is_spent || !is_part(it)).map(Scheme::variables);
        winning.or_else(|| self.fixed_authorization())
    }

    /// The variables that are set.
    fn in_variables(&self) -> BTreeSet<String> {
        let set = self.known.values().filter(|it| it.source.is_some()).map(Scheme::variables);
        set.chain(self.fixed_authorization()).collect()
    }

    fn fixed_authorization(&self) -> Option<String> {
        let is_set = self.fixed.iter().any(|it| it.name.eq_ignore_ascii_case("authorization"));
        is_set.then(|| self.headers_variable.clone())
    }

    pub fn describe(&self) -> String {
        match Vec::from_iter(self.in_variables()).join(", ") {
            _ if self.is_stored => "from the stored login".into(),
            none if none.is_empty() => format!("none; `{}` stores some", self.login_command),
            variables => format!("from {variables}"),
        }
    }

    pub fn granted_scopes(&self) -> Option<Vec<String>> {
        self.consent.as_ref().map(|(_, scopes)| scopes.clone())
    }

    /// What follows the advice about credentials that the API has turned down.
    pub(super) fn invitation(&self) -> String {
        match self.is_stored {
            true => format!(" The user must sign in again with `{}`.", self.login_command),
            false => format!(" Without the variables, `{}` signs in.", self.login_command),
        }
    }
}
