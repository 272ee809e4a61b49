//! Operations that cannot work as a call.

use std::cell::LazyCell;

use crate::api::Operation;
use crate::infer::{Lexicon, Segment, segments, words};
use crate::text::prose::head;

const UPGRADE: &str = "upgrades the connection to another protocol, which a tool call cannot do";
const STREAM: &str = "streams without end, so a tool call would never return";

/// How much of the prose is searched for talk of a stream.
const OPENING_CHARACTERS: usize = 80;

static SOCKETS: Lexicon = Lexicon::new("websocket ws");
static TERMINALS: Lexicon = Lexicon::new("attach exec portforward");

/// Why `operation` must be left out, if it must.
pub(super) fn reason(operation: &Operation) -> Option<&'static str> {
    let literals = segments(&operation.endpoint.path).into_iter().filter_map(Segment::literal);
    let literals: Vec<String> = literals.map(str::to_lowercase).collect();
    let last = literals.last().map_or("", String::as_str);
    let takes = |name: &str| operation.inputs.iter().any(|input| input.wire.name == name);
    let is_get = operation.endpoint.method == "GET";
    if operation.response.statuses.contains(&101)
        || is_get && SOCKETS.has(last)
        || TERMINALS.has(last) && operation.body.is_none() && (takes("stdin") || takes("ports"))
    {
        return Some(UPGRADE);
    }
    let media = &operation.response.media_types;
    let only_events =
        !media.is_empty() && media.iter().all(|kind| kind.starts_with("text/event-stream"));
    let texts = [&operation.description, &operation.summary];
    let opening = LazyCell::new(|| texts.map(|it| words(head(it, OPENING_CHARACTERS))).concat());
    let watches = literals.iter().any(|literal| literal == "watch")
        && opening.iter().any(|word| matches!(word.as_str(), "changes" | "events" | "stream"));
    let is_live = is_get
        && opening.first().is_some_and(|verb| matches!(verb.as_str(), "stream" | "streams"))
        && opening.iter().any(|word| word == "events")
        && !takes("until");
    (is_get && only_events || watches || is_live).then_some(STREAM)
}
