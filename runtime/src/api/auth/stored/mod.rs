//! What `login` has stored.

mod file;
mod keyring;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(in crate::api) use self::file::{LoginFile, Protection};
use super::token::Life;

/// The credentials of one account at one API.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::api) struct Login {
    /// What was pasted, under the names of the variables that it stands in for.
    pub variables: BTreeMap<String, String>,
    pub grant: Option<StoredGrant>,
}

/// A person's consent, with all that renewing it takes. The spec has no later say in where it goes.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::api) struct StoredGrant {
    pub client: OAuthClient,
    pub refresh_url: String,
    /// Stays the same for a person whom the issuer names, and is else new with each login.
    pub account: String,
    /// Keeps this account's replies in the ledger from those who only know its name.
    pub salt: String,
    pub scopes: Vec<String>,
    pub access_token: String,
    /// None if the issuer states no end.
    pub life: Option<Life>,
    pub refresh_token: Option<String>,
}

/// The application that the person has let in, and how, so that a bare `login` can do it again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::api) struct OAuthClient {
    pub id: String,
    pub secret: Option<String>,
    pub secret_in_form: bool,
    pub issuer: Option<String>,
    pub redirect_uri: Option<String>,
    pub is_device: bool,
    /// Those that the user chose in place of the surface's.
    pub scopes: Vec<String>,
    pub parameters: Vec<(String, String)>,
}
