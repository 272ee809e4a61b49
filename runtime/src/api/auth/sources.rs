//! Whether credentials come from variables or from a login, and which of the two wins.

use std::collections::BTreeSet;

use super::Credentials;
use super::oauth::Client;
use super::scheme::{Scheme, Source};
use super::stored::{Login, LoginFile};
use super::stored_renewal::StoredRenewal;

impl Credentials {
    /// Marks those that were made of a login's variables as its own, and adds its grant.
    pub(super) fn of_login(mut self, login: &Login, file: &LoginFile, id: &str) -> Self {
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
    pub(super) fn in_variables(&self) -> BTreeSet<String> {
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
