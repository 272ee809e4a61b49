//! Reads keys and passwords: unseen from a terminal, or a line each from a pipe.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read, Write};

use crate::common::text_file;
use crate::model::surface::{Credential, CredentialKind};

/// Far more than any few keys take.
const MOST_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct Input {
    piped: Option<VecDeque<String>>,
}

impl Input {
    /// The value of each variable of a credential.
    pub fn ask_for(&mut self, credential: &Credential) -> Result<Vec<(String, String)>, String> {
        match &credential.kind {
            CredentialKind::Basic { username_env, password_env } => Ok(vec![
                (username_env.clone(), self.ask("User name", false)?),
                // With a key for a name, the password is empty.
                (password_env.clone(), self.line("Password", true)?),
            ]),
            CredentialKind::Key { env, .. } | CredentialKind::OAuth2 { token_env: env, .. } => {
                Ok(vec![(env.clone(), self.ask(&format!("The value of {env}"), true)?)])
            }
        }
    }

    pub fn ask(&mut self, what: &str, is_secret: bool) -> Result<String, String> {
        match self.line(what, is_secret)?.trim() {
            "" => Err(format!("nothing was stored, as this was left empty: {what}")),
            value => Ok(value.to_owned()),
        }
    }

    fn line(&mut self, what: &str, is_secret: bool) -> Result<String, String> {
        let line = match (io::stdin().is_terminal(), is_secret) {
            (true, true) => rpassword::prompt_password(format!("{what} (not shown): ")),
            (true, false) => write!(io::stderr(), "{what}: ")
                .and_then(|()| io::stdin().lines().next().unwrap_or(Ok(String::new()))),
            (false, _) => self.piped_line(),
        };
        line.map_err(|error| format!("cannot read the input: {error}"))
    }

    fn piped_line(&mut self) -> io::Result<String> {
        if self.piped.is_none() {
            let mut bytes = Vec::new();
            if io::stdin().take(MOST_BYTES).read_to_end(&mut bytes)? as u64 == MOST_BYTES {
                return Err(io::Error::other(format!("it is over {} KiB", MOST_BYTES >> 10)));
            }
            self.piped = Some(text_file::decode(&bytes).0.lines().map(String::from).collect());
        }
        Ok(self.piped.as_mut().and_then(VecDeque::pop_front).unwrap_or_default())
    }
}
