//! Renews a stored grant, one process at a time, and shares the outcome through its file.

use super::grant::{Grant, Renewal, unavailable};
use super::stored::{LoginFile, StoredGrant};
use super::token::Token;
use crate::{Code, Failure};

pub(super) struct StoredRenewal {
    file: LoginFile,
    login_id: String,
    /// The tokens that the file held when this process last read or wrote it.
    seen: Option<(String, Option<String>)>,
}

impl StoredRenewal {
    pub fn new(file: LoginFile, login_id: String) -> Self {
        Self { file, login_id, seen: None }
    }

    /// The token that another process has stored, or else a new one.
    pub async fn fetch(
        &mut self,
        grant: &mut Grant,
        renewal: &Renewal<'_>,
    ) -> Result<Token, Failure> {
        let unusable = |why: String| unavailable(&format!("No access token: {why}."));
        let _lock = self.file.lock(renewal.deadline).await.map_err(unusable)?;
        let saved = self.file.read().map_err(unusable)?.filter(|it| it.id == self.login_id);
        let saved = saved.ok_or_else(|| unusable("the login has just changed".into()))?;
        let mut login = self.file.open(&saved).map_err(unusable)?;
        let stored = login.grant.as_mut().ok_or_else(|| unusable("none is stored".into()))?;

        // While the file has nothing new, our refresh token may be a later one that it failed to take.
        let is_new = self.seen.replace(tokens(stored)) != self.seen;
        if is_new {
            grant.refresh_token.clone_from(&stored.refresh_token);
        }
        let is_renewable = grant.refresh_token.is_some();
        let old = Token::stored(&stored.access_token, stored.life, is_renewable);
        if is_new && old.is_fresh() || !is_renewable && old.is_alive() {
            return Ok(old);
        } else if !is_renewable {
            return Err(Failure::new(Code::Unauthenticated, "The stored login has expired."));
        }

        let token = match grant.fetch("", renewal).await {
            Err(_) if is_new && old.is_alive() => return Ok(old),
            fetched => fetched?,
        };
        stored.access_token.clone_from(&token.value);
        (stored.life, stored.refresh_token) = (Some(token.life), grant.refresh_token.clone());
        let renewed = tokens(stored);
        match self.file.update(saved, &login) {
            Ok(()) => self.seen = Some(renewed),
            Err(why) => tracing::warn!("a restart will need a new login: {why}"),
        }
        Ok(token)
    }
}

fn tokens(grant: &StoredGrant) -> (String, Option<String>) {
    (grant.access_token.clone(), grant.refresh_token.clone())
}
