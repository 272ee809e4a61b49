//! The formats in which a model can be reached.

mod anthropic;
mod openai;
mod responses;

use serde_json::Value;

use super::conversation::{Prompt, Reply};

/// The format that an endpoint speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Provider {
    /// Chat Completions, from OpenAI or any compatible server
    #[default]
    Openai,
    /// OpenAI's Responses API, through which alone some models take tools
    OpenaiResponses,
    /// Anthropic's Messages API
    Anthropic,
}

impl Provider {
    pub(crate) fn format(self) -> &'static Format {
        match self {
            Self::Openai => &openai::FORMAT,
            Self::OpenaiResponses => &responses::FORMAT,
            Self::Anthropic => &anthropic::FORMAT,
        }
    }
}

/// All that differs between providers.
pub(crate) struct Format {
    pub default_url: &'static str,
    pub key_variable: &'static str,
    pub path: &'static str,
    /// The header that carries the key, and what goes before the key.
    pub key_header: (&'static str, &'static str),
    pub fixed_header: Option<(&'static str, &'static str)>,
    /// The body that asks the model of this name.
    pub request: fn(&str, &Prompt<'_>) -> Value,
    /// None for a body that is no answer in this format.
    pub reply: fn(&Value) -> Option<Reply>,
    /// A line for the batch service, from a request's id, path and body.
    pub batch_line: fn(String, &str, Value) -> Value,
    /// Where a result of the batch service has the body.
    pub batch_body: &'static str,
}
