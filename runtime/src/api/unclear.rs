//! Replies that look like a clear answer to a write, and are none.

use crate::common::english::words;
use crate::common::words::plain_name;
use crate::model::reply::Reply;
use crate::{Code, Failure};

/// How much of a reply is searched for the kind of its failure.
const SEARCHED_BYTES: usize = 4096;
const SERVER_FAULTS: &str = "backenderror badgateway deadlineexceeded fatalerror internalerror \
    internalfailure servererror serviceunavailable somethingwentwrong \
    systemerror timedout timeout unexpectederror \
    unknownerror";
const SIGN_IN: [&str; 3] = ["login", "signin", "sso"];

/// Whether a failure inside a successful reply is the server's own, which may come after the effect.
pub(super) fn is_server_fault(reply: &Reply) -> bool {
    let text = String::from_utf8_lossy(reply.body.get(..SEARCHED_BYTES).unwrap_or(&reply.body));
    let (letters, words) = (plain_name(&text), words(&text));
    let states_a_fault = |pair: &[String]| match pair {
        [name, value] if matches!(name.as_str(), "code" | "error" | "status") => {
            // JSON-RPC has -32603 for an internal error, and -32000 to -32099 for the server's own.
            matches!(value.parse::<u32>(), Ok(500..600 | 32000..32100 | 32603))
                || matches!(value.as_str(), "internal" | "unavailable" | "unknown")
        }
        _ => false,
    };
    SERVER_FAULTS.split(' ').any(|it| letters.contains(it)) || words.windows(2).any(states_a_fault)
}

/// The failure that a redirect means if it leads to a page for signing in.
pub(super) fn sent_to_sign_in(reply: &Reply) -> Option<Failure> {
    let location = reply.header("location")?;
    let (place, query) = location.split_once(['?', '#']).unwrap_or((location, ""));
    let asks_for_consent =
        place.contains("auth") && query.contains("client_id=") || query.contains("SAMLRequest=");
    let is_sign_in = |segment: &str| {
        SIGN_IN.contains(&plain_name(segment.split('.').next().unwrap_or_default()).as_str())
    };
    let message = format!(
        "The API answered {} and redirects to a page for signing in; the operator must check the \
         server's credentials.",
        reply.status
    );
    (asks_for_consent || place.split('/').any(is_sign_in))
        .then(|| Failure::new(Code::Unauthenticated, message))
}
