//! The credentials of one request, and their places in it.

use tokio::time::Instant;

use super::oauth::Token;
use super::redact::Secrets;
use crate::model::surface::Place;
use crate::request::Encoded;
use crate::{Code, Failure};

const AUTHORIZATION: &str = "Authorization";

/// A value and where it goes.
#[derive(Clone)]
pub(super) struct Stamp {
    pub place: Place,
    pub name: String,
    pub value: String,
    pub is_secret: bool,
}

pub(super) struct Proof {
    pub stamps: Vec<Stamp>,
    pub provider: Provider,
    /// The access tokens among them that the server has fetched.
    pub fetched: Vec<Token>,
    pub secrets: Secrets,
}

/// Whose credentials they are.
#[derive(PartialEq)]
pub(super) enum Provider {
    Nobody,
    Caller,
    /// The operator, through these variables.
    Operator(String),
}

impl Stamp {
    pub fn new(place: Place, name: &str, prefix: &str, value: &str) -> Self {
        let names_a_scheme = value.starts_with(prefix) || value.contains(' ');
        Self {
            place,
            name: name.to_owned(),
            value: format!("{}{value}", if names_a_scheme { "" } else { prefix }),
            is_secret: true,
        }
    }

    pub fn bearer(token: &str) -> Self {
        Self::authorization("Bearer ", token)
    }

    pub fn authorization(scheme: &str, value: &str) -> Self {
        Self::new(Place::Header, AUTHORIZATION, scheme, value)
    }
}

impl Proof {
    pub fn is_anonymous(&self) -> bool {
        self.provider == Provider::Nobody && !self.stamps.iter().any(|it| it.is_secret)
    }

    /// Whether a token in it was fetched before this time, so that a new one may fare better.
    pub fn predates(&self, time: Instant) -> bool {
        self.fetched.iter().any(|token| token.fetched_at < time)
    }

    /// Forgets the fetched tokens, which the API has turned down. Returns whether there were any.
    pub fn discard(&self) -> bool {
        self.fetched.iter().for_each(Token::discard);
        !self.fetched.is_empty()
    }

    pub fn apply(&self, encoded: &mut Encoded) -> Result<(), Failure> {
        self.stamps.iter().try_for_each(|Stamp { place, name, value, .. }| {
            encoded.supply(*place, name, value).map_err(|fault| {
                let message = format!("The credential `{name}` {fault}. Nothing was sent.");
                Failure::new(Code::Unauthenticated, message)
            })
        })
    }
}
