//! Classifies media types, and chooses among those that a body may have.

use toolfold_runtime::surface::BodyFormat;
use toolfold_runtime::tooling::essence;

use super::node::Node;

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";
pub(super) const BYTES: &str = "application/octet-stream";

/// None for a wildcard that leaves it to the schema.
pub(super) fn format_of(media_type: &str) -> Option<BodyFormat> {
    let essence = essence(media_type);
    let (family, subtype) = essence.split_once('/').unwrap_or(("*", ""));
    let syntax = subtype.rsplit('+').next().unwrap_or_default();
    Some(match (family, syntax.trim_start_matches("x-")) {
        ("*", _) | ("application", "*") => return None,
        (_, "json") => BodyFormat::Json,
        (_, json) if json.starts_with("amz-json") => BodyFormat::Json,
        ("multipart", _) => BodyFormat::Multipart,
        (_, "www-form-urlencoded") => BodyFormat::Form,
        ("application" | "text", "xml") => BodyFormat::Xml,
        ("text", _) => BodyFormat::Text,
        (
            "application",
            "yaml" | "toml" | "ndjson" | "jsonl" | "graphql" | "sql" | "sdp" | "jwt" | "javascript",
        ) => BodyFormat::Text,
        _ => BodyFormat::Binary,
    })
}

/// The `content` of a body, a parameter or a reply by media type, the best first.
pub(super) fn content<'a>(owner: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let mut content = owner.entries("content");
    content.sort_by_cached_key(|(media_type, _)| rank(media_type));
    content
}

/// The schema of one entry of a `content`, as it is written.
pub(super) fn schema<'a>(entry: &Node<'a>) -> Option<Node<'a>> {
    entry.followed()?.raw("schema")
}

/// Lower is better: structure before text, and what a model writes best before the rest.
/// Ties go by name, so that the order of a spec's keys decides nothing.
pub(super) fn rank(media_type: &str) -> (u8, String) {
    let essence = essence(media_type);
    let rank = match format_of(media_type) {
        _ if essence == JSON => 0,
        // It keeps the items of a list that a call does not name, where a merge patch drops them.
        _ if essence.ends_with("strategic-merge-patch+json") => 0,
        Some(BodyFormat::Json) if essence.contains('*') || essence.contains("json-patch") => 2,
        Some(BodyFormat::Json) => 1,
        Some(BodyFormat::Form) => 3,
        Some(BodyFormat::Multipart) => 4,
        None => 5,
        Some(BodyFormat::Text) if essence == "text/plain" => 6,
        Some(BodyFormat::Text | BodyFormat::Xml) => 7,
        Some(BodyFormat::Binary) if essence == BYTES => 8,
        Some(BodyFormat::Binary) => 9,
    };
    (rank, media_type.to_owned())
}
