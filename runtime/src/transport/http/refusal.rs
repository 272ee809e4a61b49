//! A request that is turned away before it reaches the protocol.

use std::time::Duration;

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderName, StatusCode};
use serde_json::json;

/// Its body has the form of an OAuth error, which MCP clients read and show.
#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    error: &'static str,
    description: String,
    header: Option<(HeaderName, String)>,
}

impl Refusal {
    pub fn new(status: StatusCode, error: &'static str, description: impl Into<String>) -> Self {
        Self { status, error, description: description.into(), header: None }
    }

    pub fn invalid(status: StatusCode, description: impl Into<String>) -> Self {
        Self::new(status, "invalid_request", description)
    }

    pub fn forbidden(description: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "access_denied", description)
    }

    pub fn unavailable(description: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "temporarily_unavailable", description)
            .retry_after(Duration::from_secs(1))
    }

    pub fn retry_after(mut self, wait: Duration) -> Self {
        self.header = Some((RETRY_AFTER, wait.as_millis().div_ceil(1000).to_string()));
        self
    }

    /// Adds a `Bearer` challenge with those of the parameters that are not empty.
    pub fn challenge(mut self, parameters: &[(&str, &str)], metadata_url: &str) -> Self {
        let is_quotable = |c: &char| matches!(c, ' '..='~') && !matches!(c, '"' | '\\');
        let all = parameters.iter().copied().chain([("resource_metadata", metadata_url)]);
        let given = all.filter(|(_, value)| !value.is_empty());
        let quoted = given.map(|(name, value)| {
            format!("{name}=\"{}\"", value.chars().filter(is_quotable).collect::<String>())
        });
        let challenge = format!("Bearer {}", quoted.collect::<Vec<_>>().join(", "));
        self.header = Some((WWW_AUTHENTICATE, challenge.trim_end().to_owned()));
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        tracing::debug!(status = %self.status, "a request was refused: {}", self.description);
        let body = json!({"error": self.error, "error_description": self.description});
        (self.status, self.header.map(|header| [header]), Json(body)).into_response()
    }
}
