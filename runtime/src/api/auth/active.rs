//! Chooses between the variables and a stored login, which may change while the server runs.

use std::sync::{Arc, Mutex};

use url::Url;

use super::Credentials;
use super::stored::LoginFile;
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
