//! The ways in which a request gets no reply, in words that hold no URL and so no secret.

use std::error::Error;

use url::Url;

#[derive(Debug, thiserror::Error)]
pub(in crate::api) enum Fault {
    /// The request could not be made, and would not be next time.
    #[error("{0}")]
    Unsendable(String),
    /// No connection came about, so nothing left.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Broken(String),
    #[error("No answer came in time.")]
    TimedOut,
    #[error("The reply is over {limit} bytes.")]
    TooLarge { status: u16, limit: usize },
}

impl Fault {
    pub fn of(error: reqwest::Error, url: &Url) -> Self {
        let error = error.without_url();
        if error.is_builder() {
            return Self::Unsendable(format!("The request cannot be sent: {}.", cause(&error)));
        }
        if !error.is_connect() {
            return Self::broken(&error, url);
        }
        let (origin, cause) = (url.origin().ascii_serialization(), cause(&error));
        if cause.contains("certificate") {
            return Self::Unsendable(format!(
                "{origin} is not trusted ({cause}), so nothing was sent. For a private \
                 certificate authority, the operator must set --ca-file."
            ));
        }
        Self::Unreachable(format!("Could not connect to {origin} ({cause}). Nothing was sent."))
    }

    pub fn broken(error: &reqwest::Error, url: &Url) -> Self {
        let (origin, cause) = (url.origin().ascii_serialization(), cause(error));
        Self::Broken(format!(
            "The connection to {origin} broke before a whole reply came ({cause})."
        ))
    }
}

/// The innermost error, which says what happened and holds no URL.
pub(super) fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| "no cause is known".into(), ToString::to_string)
}
