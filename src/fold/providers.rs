//! The `tools` array of a request to each model provider.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Listing, Tool};

/// For Anthropic's Messages API.
pub(crate) fn anthropic(tools: &[Tool]) -> Value {
    each(tools, |listing| declaration(listing, "input_schema"))
}

/// For OpenAI's Chat Completions API.
pub(crate) fn openai(tools: &[Tool]) -> Value {
    each(tools, |it| json!({"type": "function", "function": declaration(it, "parameters")}))
}

/// For OpenAI's Responses API, whose strict mode would make every optional argument required.
pub(crate) fn openai_responses(tools: &[Tool]) -> Value {
    each(tools, |listing| {
        json!({
            "type": "function",
            "name": listing.name,
            "description": listing.description,
            "parameters": listing.input_schema,
            "strict": false,
        })
    })
}

/// For Gemini's `generateContent`, which refuses parameters that have no properties.
pub(crate) fn gemini(tools: &[Tool]) -> Value {
    let declarations = each(tools, |it| match it.input_schema["properties"] == json!({}) {
        true => json!({"name": it.name, "description": it.description}),
        false => declaration(it, "parameters"),
    });
    json!([{"functionDeclarations": declarations}])
}

/// The part of a listing that a host hands to its model.
pub(super) fn forwarded(listing: &Listing) -> Value {
    declaration(listing, "inputSchema")
}

fn each(tools: &[Tool], entry: impl Fn(&Listing) -> Value) -> Value {
    tools.iter().map(|tool| entry(&tool.listing)).collect()
}

/// A tool's name and description, with its schema under `schema_key`.
fn declaration(listing: &Listing, schema_key: &str) -> Value {
    json!({"name": listing.name, "description": listing.description, schema_key: listing.input_schema})
}
