//! The Chat Completions format.

use serde_json::{Value, json};

use crate::eval::episode::{Billed, Episode, Exchange, Reply, ToolCall};
use crate::fold::providers;

pub(super) fn request(model: &str, episode: &Episode<'_>) -> Value {
    let mut messages = vec![
        json!({"role": "system", "content": episode.system_prompt()}),
        json!({"role": "user", "content": episode.task.query}),
    ];
    for Exchange { reply, answers } in &episode.exchanges {
        messages.push(reply.message.clone());
        messages.extend(reply.calls.iter().zip(answers).map(
            |(call, answer)| json!({"role": "tool", "tool_call_id": call.id, "content": answer.text}),
        ));
    }
    let tools = providers::openai(&episode.contender.tools);
    json!({"model": model, "tools": tools, "messages": messages})
}

pub(super) fn reply(body: &Value) -> Option<Reply> {
    let message = body.pointer("/choices/0/message")?;
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    let count = |name: &str| body["usage"][name].as_u64();
    let counts = count("prompt_tokens").zip(count("completion_tokens"));
    Some(Reply {
        message: message.as_object()?.clone().into(),
        text: message["content"].as_str().unwrap_or_default().to_owned(),
        calls: calls.filter_map(call).collect(),
        billed: counts.map(|(input, output)| Billed { input, output }),
    })
}

fn call(call: &Value) -> Option<ToolCall> {
    // The format says JSON in a string; some servers send the object, or nothing for none.
    let arguments = match &call["function"]["arguments"] {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        other => other.clone(),
    };
    Some(ToolCall {
        id: call["id"].as_str().unwrap_or_default().to_owned(),
        tool: call["function"]["name"].as_str()?.to_owned(),
        arguments,
    })
}
