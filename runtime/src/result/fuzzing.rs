//! What the fuzzer in `fuzz/` calls. A panic here is a finding.

use serde_json::{Value, json};

use super::envelope::{self, envelopes};
use super::{Content, LEAST_MAX_BYTES, View, failure, xml};
use crate::model::reply::Reply;
use crate::model::schemas::Schemas;
use crate::model::surface::Operation;
use crate::{Call, Request};

/// Shapes a reply that is written as a status with any `fields`, lines of headers, an empty line
/// and a body. Returns the first envelope or the error's message.
pub fn reply(bytes: &[u8]) -> Option<Value> {
    let (head, body) = bytes.split_at(bytes.windows(2).position(|it| it == b"\n\n")? + 2);
    let mut lines = str::from_utf8(head).ok()?.lines();
    let mut words = lines.next()?.split(' ');
    let status = words.next()?.parse().ok().filter(|it| (100..1000).contains(it))?;
    let fields: Vec<String> = words.map(str::to_owned).collect();
    let headers = lines.filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.to_ascii_lowercase(), value.into())).collect();
    let reply = Reply { status, headers, body: body.to_vec().into() };
    if let Some(json) = str::from_utf8(body).ok().and_then(|it| xml::to_json(it, &["a".into()])) {
        assert!(serde_json::from_str::<Value>(&json).is_ok(), "{json}");
    }

    let parameter =
        |name| json!({"name": name, "wire": {"place": "query", "name": name}, "schema": {}});
    let arguments = ["cursor", "page", "offset", "limit"].map(parameter);
    let effect = if status == 201 { "create" } else { "read" };
    let operation = json!({"endpoint": "GET /things", "effect": effect, "arguments": arguments});
    let operation: Operation = serde_json::from_value(operation).ok()?;
    if let Some(failure) = failure(&operation, &reply) {
        return Some(failure.message.into());
    }
    let call: Call =
        serde_json::from_value(json!({"tool": "list", "arguments": {"limit": 2}})).ok()?;
    let request = Request { arguments: call.arguments.clone(), ..Request::default() };
    let content = Content::read(&operation, &Schemas::lazy("{}"), &request, &reply);
    let view = View { fields: &fields, call: Some(&call), ..View::default() };
    let (first, later) = envelopes(content, view, LEAST_MAX_BYTES);
    for page in later.into_iter().flatten().chain([first.to_string()]) {
        assert!(
            page.len() <= LEAST_MAX_BYTES && envelope::read(page.as_bytes()).is_some(),
            "{page}"
        );
    }
    Some(first)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reply_in_the_form_of_the_seeds_is_shaped() {
        let shaped = super::reply(b"200 id\nlink: </things?page=2>; rel=next\n\n[{\"id\":1}]");
        assert_eq!(
            shaped.unwrap()["more"]["next"]["arguments"]["page"].to_string().trim_matches('"'),
            "2"
        );
    }
}
