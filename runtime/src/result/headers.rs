//! The headers of a reply: which are read, and which the caller is shown.

use serde_json::{Map, Value};

use super::paging::links;
use crate::common::english::Lexicon;
use crate::model::reply::Reply;
use crate::model::surface::Operation;

/// Whether a header is of any use. Replies are stored in the ledger, so the others are dropped.
pub(crate) fn bears_on_result(operation: &Operation, name: &str) -> bool {
    static NAMES: Lexicon = Lexicon::new(
        "content-disposition content-length content-range content-type date last-modified link \
        www-authenticate",
    );
    const PARTS: &str = "-after accepted- continuation cursor has-more hasmore next page pagination \
        rate-limit ratelimit scopes total";
    NAMES.has(name)
        || is_needed(operation, name)
        || explains(name)
        || PARTS.split(' ').any(|part| name.contains(part))
}

/// Whether a header may say why a request failed.
pub(super) fn explains(name: &str) -> bool {
    name == "warning" || ["error", "message", "reason"].iter().any(|word| name.contains(word))
}

/// The headers that the caller is shown, with the lines of one name joined.
pub(super) fn shown(operation: &Operation, reply: &Reply) -> Map<String, Value> {
    let mut shown = Map::new();
    for (name, value) in &reply.headers {
        let is_shown = match name.as_str() {
            "date" => false,
            _ if operation.endpoint.method == "HEAD" => true,
            "content-encoding" | "content-length" | "content-type" => false,
            // `more` says the same.
            "link" if links::in_headers(reply).is_paged => false,
            _ => is_needed(operation, name),
        };
        if is_shown {
            let earlier = shown.get(name).and_then(Value::as_str);
            let value = earlier.map_or_else(|| value.clone(), |it| format!("{it}, {value}"));
            shown.insert(name.clone(), value.into());
        }
    }
    shown
}

/// Whether a later call may need it: as a version, a place to look, or by the spec's word.
fn is_needed(operation: &Operation, name: &str) -> bool {
    let is_declared = |it: &String| it == name || it.ends_with('-') && name.starts_with(it);
    matches!(name, "etag" | "location" | "content-location" | "odata-entityid")
        || ["operation-location", "resource-location", "asyncoperation"].iter().any(|it| name.ends_with(it))
        // A cookie is a credential, which no call can give.
        || (name != "set-cookie" && operation.result.headers.iter().any(is_declared))
}
