//! What is said to a model and by it, in no provider's format.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolfold_runtime::surface::Tool;

use crate::text::tokens;

/// One or more turns with a model. The same prompt must come again after the same replies, or
/// neither the cache nor a batch would know it.
pub(crate) trait Conversation {
    /// What to ask next, or none once it is over.
    fn prompt(&self) -> Option<Prompt<'_>>;

    /// Takes the model's whole reply to the prompt.
    fn receive(&mut self, reply: Reply);

    /// Ends it, as the provider refused the prompt or cut the reply off.
    fn abandon(&mut self, reason: String, billed: Option<Billed>);

    /// Sets its requests apart from equal ones, where an answer must not be acted on twice.
    fn salt(&self) -> &str {
        ""
    }
}

pub(crate) struct Prompt<'a> {
    pub system: &'a str,
    pub user: &'a str,
    pub tools: &'a [Tool],
    /// The turns so far.
    pub exchanges: &'a [Exchange],
    /// The longest reply, for a provider that must be told.
    pub max_tokens: u32,
    /// This and the next are rough, for the estimate.
    pub input_tokens: usize,
    pub output_tokens: usize,
}

/// What a model said in one turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    /// In the provider's own form, to be sent back as they came.
    pub messages: Vec<Value>,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub billed: Option<Billed>,
    /// The provider's word for why the model could not finish.
    pub cut_off: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ToolCall {
    pub id: String,
    pub tool: String,
    /// An object, unless the model wrote something else.
    pub arguments: Value,
}

/// A reply, and the answer to each of its calls.
pub(crate) struct Exchange {
    pub reply: Reply,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub text: String,
    pub is_error: bool,
}

/// Tokens as the provider counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Billed {
    pub input: u64,
    pub output: u64,
}

impl Reply {
    /// What it adds to each later request.
    pub(crate) fn tokens(&self) -> usize {
        let calls = self.calls.iter().map(|call| format!("{} {}", call.tool, call.arguments));
        tokens::count(&self.text) + calls.map(|call| tokens::count(&call)).sum::<usize>()
    }
}

impl Exchange {
    pub(crate) fn answered_calls(&self) -> impl Iterator<Item = (&ToolCall, &Answer)> {
        self.reply.calls.iter().zip(&self.answers)
    }
}

impl Billed {
    /// From a provider's `usage`, which may count the input in several parts.
    pub(super) fn read(usage: &Value, inputs: &[&str], output: &str) -> Option<Self> {
        let inputs = inputs.iter().filter_map(|name| usage[name].as_u64());
        Some(Self { input: inputs.reduce(u64::saturating_add)?, output: usage[output].as_u64()? })
    }

    /// None if no part is known.
    pub(crate) fn total(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(Self::plus)
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}
