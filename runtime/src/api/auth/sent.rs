//! The credentials of one request, and their places in it.

use tokio::time::Instant;

use super::token::Token;
use crate::api::redact::Secrets;
use crate::model::surface::Place;
use crate::request::Encoded;
use crate::{Code, Failure};

/// A credential or a fixed header, and where it goes.
#[derive(Clone)]
pub(in crate::api) struct AuthValue {
    pub place: Place,
    pub name: String,
    pub value: String,
    pub is_secret: bool,
}

pub(in crate::api) struct Auth {
    pub values: Vec<AuthValue>,
    pub provider: Provider,
    /// The access tokens among them that the server has fetched.
    pub fetched: Vec<Token>,
    pub secrets: Secrets,
}

/// Whose credentials they are.
#[derive(PartialEq)]
pub(in crate::api) enum Provider {
    Nobody,
    Caller,
    /// The operator through variables, or the user through `login`.
    Server,
}

impl AuthValue {
    pub fn new(place: Place, name: &str, prefix: &str, value: &str) -> Self {
        let names_a_scheme = value.starts_with(prefix) || value.contains(' ');
        let value = [if names_a_scheme { "" } else { prefix }, value].concat();
        Self { place, name: name.to_owned(), value, is_secret: true }
    }

    pub fn bearer(token: &str) -> Self {
        Self::authorization("Bearer ", token)
    }

    pub fn authorization(scheme: &str, value: &str) -> Self {
        Self::new(Place::Header, "Authorization", scheme, value)
    }
}

impl Auth {
    pub fn is_anonymous(&self) -> bool {
        self.provider == Provider::Nobody && !self.values.iter().any(|it| it.is_secret)
    }

    /// Whether a token in it was fetched before this time, so that a new one may fare better.
    pub fn predates(&self, time: Instant) -> bool {
        self.fetched.iter().any(|token| token.fetched_at < Some(time))
    }

    /// Forgets the fetched tokens, which the API has turned down. Returns whether there were any.
    pub fn discard(&self) -> bool {
        self.fetched.iter().for_each(Token::discard);
        !self.fetched.is_empty()
    }

    pub fn apply(&self, encoded: &mut Encoded) -> Result<(), Failure> {
        self.values.iter().try_for_each(|AuthValue { place, name, value, .. }| {
            encoded.supply(*place, name, value).map_err(|fault| {
                let message = format!("The credential `{name}` {fault}. Nothing was sent.");
                Failure::new(Code::Unauthenticated, message)
            })
        })
    }
}
