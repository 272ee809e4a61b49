//! The format of Anthropic's Messages API.

use serde_json::{Value, json};

use crate::eval::episode::{Billed, Episode, Exchange, Reply, ToolCall};
use crate::fold::providers;

pub(super) const VERSION: &str = "2023-06-01";
const MAX_TOKENS: u32 = 2048;

pub(super) fn request(model: &str, episode: &Episode<'_>) -> Value {
    let mut messages = vec![json!({"role": "user", "content": episode.task.query})];
    for exchange in &episode.exchanges {
        messages.push(exchange.reply.message.clone());
        messages.push(json!({"role": "user", "content": results(exchange)}));
    }
    // Tools come before the system prompt, so marking that lets all tasks share the listing.
    let system = json!({
        "type": "text",
        "text": episode.system_prompt(),
        "cache_control": {"type": "ephemeral"},
    });
    json!({
        "model": model,
        "max_tokens": MAX_TOKENS,
        "tools": providers::anthropic(&episode.contender.tools),
        "system": [system],
        "messages": messages,
    })
}

fn results(exchange: &Exchange) -> Value {
    let pairs = exchange.reply.calls.iter().zip(&exchange.answers);
    let results = pairs.map(|(call, answer)| {
        json!({
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": answer.text,
            "is_error": answer.is_error,
        })
    });
    results.collect()
}

pub(super) fn reply(body: &Value) -> Option<Reply> {
    let content = body["content"].as_array()?;
    let blocks = |kind: &'static str| content.iter().filter(move |block| block["type"] == kind);
    Some(Reply {
        message: json!({"role": "assistant", "content": content}),
        text: blocks("text").filter_map(|it| it["text"].as_str()).collect(),
        calls: blocks("tool_use").filter_map(call).collect(),
        billed: billed(&body["usage"]),
    })
}

fn call(block: &Value) -> Option<ToolCall> {
    Some(ToolCall {
        id: block["id"].as_str()?.to_owned(),
        tool: block["name"].as_str()?.to_owned(),
        arguments: block["input"].clone(),
    })
}

fn billed(usage: &Value) -> Option<Billed> {
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let inputs = inputs.iter().filter_map(|name| usage[name].as_u64());
    Some(Billed {
        input: inputs.reduce(u64::saturating_add)?,
        output: usage["output_tokens"].as_u64()?,
    })
}
