//! The format of Anthropic's Messages API.

use serde_json::{Value, json};

use super::Format;
use crate::fold::providers;
use crate::model::conversation::{Billed, Exchange, Prompt, Reply, ToolCall};

pub(super) const FORMAT: Format = Format {
    default_url: "https://api.anthropic.com/v1",
    key_variable: "ANTHROPIC_API_KEY",
    path: "/messages",
    key_header: ("x-api-key", ""),
    fixed_header: Some(("anthropic-version", "2023-06-01")),
    request,
    reply,
    batch_line: |id, _, body| json!({"custom_id": id, "params": body}),
    batch_body: "message",
};

const CUT_OFF: [&str; 4] = ["max_tokens", "model_context_window_exceeded", "pause_turn", "refusal"];

fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    let mut messages = vec![json!({"role": "user", "content": prompt.user})];
    for exchange in prompt.exchanges {
        messages.extend_from_slice(&exchange.reply.messages);
        messages.push(json!({"role": "user", "content": results(exchange)}));
    }
    // Tools come before the system prompt, so marking that lets all prompts share the listing.
    let system = json!({
        "type": "text",
        "text": prompt.system,
        "cache_control": {"type": "ephemeral"},
    });
    json!({
        "model": model,
        "max_tokens": prompt.max_tokens,
        "tools": providers::anthropic(prompt.tools),
        "system": [system],
        "messages": messages,
    })
}

fn results(exchange: &Exchange) -> Value {
    let results = exchange.answered_calls().map(|(call, answer)| {
        json!({
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": answer.text,
            "is_error": answer.is_error,
        })
    });
    results.collect()
}

fn reply(body: &Value) -> Option<Reply> {
    let content = body["content"].as_array()?;
    let blocks = |kind: &'static str| content.iter().filter(move |block| block["type"] == kind);
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Some(Reply {
        messages: vec![json!({"role": "assistant", "content": content})],
        text: blocks("text").filter_map(|it| it["text"].as_str()).collect(),
        calls: blocks("tool_use").filter_map(call).collect(),
        billed: Billed::read(&body["usage"], &inputs, "output_tokens"),
        cut_off: CUT_OFF.into_iter().find(|it| body["stop_reason"] == *it).map(str::to_owned),
    })
}

fn call(block: &Value) -> Option<ToolCall> {
    Some(ToolCall {
        id: block["id"].as_str()?.to_owned(),
        tool: block["name"].as_str()?.to_owned(),
        arguments: block["input"].clone(),
    })
}
