//! The format of OpenAI's Responses API, used so that the provider stores nothing.

use serde_json::{Value, json};

use super::{Format, openai};
use crate::fold::providers;
use crate::model::conversation::{Billed, Prompt, Reply};

pub(super) const FORMAT: Format = Format { path: "/responses", request, reply, ..openai::FORMAT };

fn request(model: &str, prompt: &Prompt<'_>) -> Value {
    let mut input = vec![json!({"role": "user", "content": prompt.user})];
    for exchange in prompt.exchanges {
        input.extend_from_slice(&exchange.reply.messages);
        input.extend(exchange.answered_calls().map(|(call, answer)| {
            json!({"type": "function_call_output", "call_id": call.id, "output": answer.text})
        }));
    }
    json!({
        "model": model,
        "tools": providers::openai_responses(prompt.tools),
        "instructions": prompt.system,
        "input": input,
        "store": false,
        // The model's reasoning must come back with the answers to its calls.
        "include": ["reasoning.encrypted_content"],
    })
}

fn reply(body: &Value) -> Option<Reply> {
    let output = body["output"].as_array()?;
    let cut_off = match body["status"].as_str() {
        None | Some("completed") => None,
        Some(status @ "incomplete") => {
            Some(body["incomplete_details"]["reason"].as_str().unwrap_or(status).to_owned())
        }
        Some(_) => return None,
    };
    let items = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
    let parts = items("message").filter_map(|item| item["content"].as_array()).flatten();
    Some(Reply {
        messages: output.clone(),
        text: parts.filter_map(|part| part["text"].as_str()).collect(),
        calls: items("function_call").filter_map(|it| openai::call(&it["call_id"], it)).collect(),
        billed: Billed::read(&body["usage"], &["input_tokens"], "output_tokens"),
        cut_off,
    })
}
