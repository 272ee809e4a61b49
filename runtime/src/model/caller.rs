//! Who is calling.

use std::fmt;

/// The verified identity behind a call.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// The issuer of the caller's token; `local` on stdio.
    pub issuer: String,
    /// The subject of the caller's token; the OS user on stdio.
    pub subject: String,
    /// The granted scopes. `None` where scopes do not apply, as on stdio.
    pub scopes: Option<Vec<String>>,
    /// This caller's own credential for the API, used in place of the server's.
    pub(crate) api_token: Option<String>,
}

const LOCAL_ISSUER: &str = "local";
/// The issuer and subject of a caller over HTTP who was not asked for a token.
pub(crate) const ANONYMOUS: &str = "anonymous";

impl Caller {
    /// The user of the operating system who started the server.
    pub(crate) fn local() -> Self {
        // Not from the environment: hosts pass on different parts of it, yet share one ledger.
        let name = whoami::username();
        Self {
            issuer: LOCAL_ISSUER.into(),
            subject: name.unwrap_or_else(|_| "unknown".into()),
            ..Self::default()
        }
    }

    /// Whether only the server's API account tells this caller from the same one on another server.
    pub(crate) fn is_known_by_account(&self) -> bool {
        matches!(&*self.issuer, LOCAL_ISSUER | ANONYMOUS)
    }

    /// Whether another API key makes this another caller, as it does one who brings only that.
    pub(crate) fn changes_with_key(&self) -> bool {
        self.is_known_by_account() || self.issuer.split(':').next() == Some(ANONYMOUS)
    }
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller")
            .field("issuer", &self.issuer)
            .field("subject", &self.subject)
            .field("scopes", &self.scopes)
            .finish_non_exhaustive()
    }
}
