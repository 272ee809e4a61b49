//! Replies that mean failure: by their status, or by what a successful one holds.

mod explain;
mod hidden;
mod wait;

use http::StatusCode;

pub(crate) use self::explain::explanation;
use crate::common::words::{plain_name, shortened};
use crate::model::reply::Reply;
use crate::model::surface::Operation;
use crate::{Code, Effect, Failure};

/// The failure that a reply reports, if it reports one.
pub(crate) fn failure(operation: &Operation, reply: &Reply) -> Option<Failure> {
    let status = reply.status;
    let (code, opening, explanation) = match status {
        200..300 => {
            let explanation = hidden::failure(operation, reply)?;
            let opening = format!("The API answered {status} but reported a failure");
            (code_in_words(explanation.as_deref().unwrap_or_default()), opening, explanation)
        }
        304 if operation.effect == Effect::Read => return None,
        // "See other" is how a write says that it is done.
        303 if operation.effect != Effect::Read => return None,
        _ => {
            let reason = (StatusCode::from_u16(status).ok()).and_then(|it| it.canonical_reason());
            let opening = format!("The API answered {status} {}", reason.unwrap_or_default());
            let explanation = explain::explanation(reply)
                .filter(|it| reason.is_none_or(|reason| !it.eq_ignore_ascii_case(reason)));
            (code_of(reply, explanation.as_deref()), opening, explanation)
        }
    };
    let explanation = explanation.map(|it| format!(": {it}")).unwrap_or_default();
    let advice = advice(code, operation, reply);
    let mut failure = Failure::new(code, format!("{}{explanation}.{advice}", opening.trim_end()));
    failure.retry_after = match code {
        Code::RateLimited => wait::retry_after(reply).or_else(|| wait::reset(reply)),
        Code::Unavailable => wait::retry_after(reply),
        _ => None,
    };
    Some(failure)
}

fn code_of(reply: &Reply, explanation: Option<&str>) -> Code {
    let is_throttled = || {
        wait::is_exhausted(reply)
            || reply.header("retry-after").is_some()
            || code_in_words(explanation.unwrap_or_default()) == Code::RateLimited
    };
    match reply.status {
        401 => Code::Unauthenticated,
        403 if is_throttled() => Code::RateLimited,
        403 => Code::Forbidden,
        404 | 410 => Code::NotFound,
        304 | 409 | 412 => Code::Conflict,
        429 => Code::RateLimited,
        501 | 505 => Code::Rejected,
        408 | 500.. => Code::Unavailable,
        _ => Code::Rejected,
    }
}

/// The kind of a failure that has no status to tell it.
fn code_in_words(explanation: &str) -> Code {
    let kinds = [
        (Code::RateLimited, "ratelimit toomanyrequests"),
        (Code::Unauthenticated, "notauthed invalidauth unauthenticated unauthorized invalidtoken"),
        (Code::Unauthenticated, "tokenexpired tokenrevoked invalidapikey accountinactive"),
        (Code::Forbidden, "missingscope forbidden permission accessdenied notallowed"),
        (Code::NotFound, "notfound"),
        (Code::Conflict, "alreadyexists conflict nametaken"),
    ];
    let said = plain_name(explanation);
    let kind = kinds.iter().find(|(_, phrases)| phrases.split(' ').any(|it| said.contains(it)));
    kind.map_or(Code::Rejected, |(code, _)| *code)
}

fn advice(code: Code, operation: &Operation, reply: &Reply) -> String {
    const POINTLESS: &str = " Repeating the call will not help.";
    match code {
        Code::Forbidden => match permission(operation, reply) {
            Some(needed) => {
                format!(" It needs the permission {}.{POINTLESS}", shortened(&needed, 150))
            }
            None => format!(" The account lacks permission for this.{POINTLESS}"),
        },
        Code::Unauthenticated => POINTLESS.into(),
        Code::RateLimited => " Wait, then repeat the call.".into(),
        _ if reply.status == 304 => " Nothing was changed; it may be so already.".into(),
        _ if (300..400).contains(&reply.status) => {
            // The query may hold a signature or a session.
            let location = reply.header("location").and_then(|it| it.split('?').next());
            let location = location.map_or("no stated place".into(), |it| shortened(it, 150));
            format!(
                " It redirects to {location}, which was not followed. If the API has moved, the operator must change --base-url."
            )
        }
        _ => String::new(),
    }
}

/// The permission that the API says it wants, or else the scopes that its description names.
fn permission(operation: &Operation, reply: &Reply) -> Option<String> {
    let challenged =
        || reply.header("www-authenticate")?.split_once("scope=\"")?.1.split('"').next();
    let accepted = (reply.headers.iter())
        .find(|(name, value)| name.starts_with("x-accepted-") && !value.is_empty())
        .map(|(_, value)| value.as_str());
    challenged().or(accepted).map(str::to_owned).or_else(|| {
        let mut requirements = operation.security.iter().flatten();
        Some(requirements.find(|it| !it.scopes.is_empty())?.scopes.join(", "))
    })
}
