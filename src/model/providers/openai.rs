//! The Chat Completions format.

use serde_json::{Value, json};

use super::Format;
use crate::fold::providers;
use crate::model::conversation::{Billed, Prompt, Reply, ToolCall};

pub(super) const FORMAT: Format = Format {
    default_url: "https://api.openai.com/v1",
    key_variable: "OPENAI_API_KEY",
    path: "/chat/completions",
    key_header: ("authorization", "Bearer "),
    fixed_header: None,
    request,
    reply,
    batch_line: |id, path, body| json!({"custom_id": id, "method": "POST", "url": format!("/v1{path}"), "body": body}),
    batch_body: "body",
};

const CUT_OFF: [&str; 3] = ["length", "model_length", "content_filter"];

fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    let mut messages = vec![
        json!({"role": "system", "content": prompt.system}),
        json!({"role": "user", "content": prompt.user}),
    ];
    for exchange in prompt.exchanges {
        messages.extend_from_slice(&exchange.reply.messages);
        messages.extend(exchange.answered_calls().map(
            |(call, answer)| json!({"role": "tool", "tool_call_id": call.id, "content": answer.text}),
        ));
    }
    json!({"model": model, "tools": providers::openai(prompt.tools), "messages": messages})
}

fn reply(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = choice.get("message").filter(|_| choice["finish_reason"] != "error")?;
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    Some(Reply {
        messages: vec![message.as_object()?.clone().into()],
        text: message["content"].as_str().unwrap_or_default().to_owned(),
        calls: calls.filter_map(|it| call(&it["id"], &it["function"])).collect(),
        billed: Billed::read(&body["usage"], &["prompt_tokens"], "completion_tokens"),
        cut_off: CUT_OFF.into_iter().find(|it| choice["finish_reason"] == *it).map(str::to_owned),
    })
}

pub(super) fn call(id: &Value, function: &Value) -> Option<ToolCall> {
    // The format says JSON in a string; some servers send the object, or nothing for none.
    let arguments = match &function["arguments"] {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        other => other.clone(),
    };
    Some(ToolCall {
        id: id.as_str().unwrap_or_default().to_owned(),
        tool: function["name"].as_str()?.to_owned(),
        arguments,
    })
}
