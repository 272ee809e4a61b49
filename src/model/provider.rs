//! The formats in which a model can be reached.

use serde_json::Value;

use super::{Prompt, Reply, anthropic, openai, responses};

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
    pub(crate) fn default_url(self) -> &'static str {
        match self {
            Self::Openai | Self::OpenaiResponses => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
        }
    }

    pub(crate) fn key_variable(self) -> &'static str {
        match self {
            Self::Openai | Self::OpenaiResponses => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Openai => "/chat/completions",
            Self::OpenaiResponses => "/responses",
            Self::Anthropic => "/messages",
        }
    }

    pub(super) fn request(self, model: &str, prompt: &Prompt<'_>) -> Value {
        match self {
            Self::Openai => openai::request(model, prompt),
            Self::OpenaiResponses => responses::request(model, prompt),
            Self::Anthropic => anthropic::request(model, prompt),
        }
    }

    /// None for a body that is no answer in this format.
    pub(super) fn reply(self, body: &Value) -> Option<Reply> {
        match self {
            Self::Openai => openai::reply(body),
            Self::OpenaiResponses => responses::reply(body),
            Self::Anthropic => anthropic::reply(body),
        }
    }
}
