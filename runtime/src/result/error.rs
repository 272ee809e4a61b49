//! Replies that mean failure: by their status, or by what a successful one holds.

use http::StatusCode;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::compact::{Compact, sample};
use super::{explain, wait};
use crate::common::json::{is_blank, text};
use crate::common::words::{plain_name, shortened};
use crate::model::reply::Reply;
use crate::model::surface::{FailureRule, Operation};
use crate::{Code, Effect, Failure};

/// The failure that a reply reports, if it reports one.
pub(crate) fn failure(operation: &Operation, reply: &Reply) -> Option<Failure> {
    let status = reply.status;
    let (code, opening, explanation) = match status {
        200..300 => {
            let explanation = hidden_failure(operation, reply)?;
            let opening = format!("The API answered {status} but reported a failure");
            (code_in_words(explanation.as_deref().unwrap_or_default()), opening, explanation)
        }
        304 => return None,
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
        409 | 412 => Code::Conflict,
        429 => Code::RateLimited,
        501 | 505 => Code::Rejected,
        408 | 500.. => Code::Unavailable,
        _ => Code::Rejected,
    }
}

/// The kind of a failure that has no status to tell it.
fn code_in_words(explanation: &str) -> Code {
    const CLUES: [(Code, &[&str]); 5] = [
        (Code::RateLimited, &["ratelimit", "toomanyrequests"]),
        (
            Code::Unauthenticated,
            &[
                "notauthed",
                "invalidauth",
                "unauthenticated",
                "unauthorized",
                "invalidtoken",
                "tokenexpired",
                "tokenrevoked",
                "invalidapikey",
                "accountinactive",
            ],
        ),
        (
            Code::Forbidden,
            &["missingscope", "forbidden", "permission", "accessdenied", "notallowed"],
        ),
        (Code::NotFound, &["notfound"]),
        (Code::Conflict, &["alreadyexists", "conflict", "nametaken"]),
    ];
    let words = plain_name(explanation);
    (CLUES.iter().find(|(_, clues)| clues.iter().any(|clue| words.contains(clue))))
        .map_or(Code::Rejected, |(code, _)| *code)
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

/// For a failure inside a successful reply, its explanation, which may be none.
fn hidden_failure(operation: &Operation, reply: &Reply) -> Option<Option<String>> {
    let parse = || sample(&reply.body);
    match &operation.result.failure {
        Some(FailureRule::Never) => None,
        Some(FailureRule::When { field, equals, message }) => {
            let json = Compact::parse(str::from_utf8(&reply.body).ok()?)?;
            let value = &json.root().at(field)?.sample();
            let has_failed = match equals {
                Some(equals) => {
                    value == equals || value.as_f64().is_some_and(|n| Some(n) == equals.as_f64())
                }
                None => !is_blank(value) && value != false,
            };
            let named = || explain::of_json(&json.root().at(message.as_deref()?)?.sample());
            has_failed.then(|| named().or_else(|| explain::of_json(&json.root().sample())))
        }
        None => {
            let is_json = reply.header("content-type").is_none_or(crate::common::media::is_json);
            if !is_json || !reply.body.trim_ascii_start().starts_with(b"{") {
                return None;
            }
            let signs: Signs = serde_json::from_slice(&reply.body).ok()?;
            let has_failed = signs.mean_failure(operation.effect)
                || (signs.has_error() && parse().is_some_and(|json| is_only_an_error(&json)));
            has_failed.then(|| explain::of_json(&parse()?))
        }
    }
}

/// Whether an object holds an error and no result, as those of GraphQL and JSON-RPC do.
fn is_only_an_error(json: &Value) -> bool {
    const AROUND: [&str; 8] = [
        "error",
        "errors",
        "errordescription",
        "message",
        "code",
        "extensions",
        "jsonrpc",
        "requestid",
    ];
    // Some APIs fill `error` on success too.
    let denies_error = |said: &Value| {
        let words = ["0", "200", "ok", "none", "noerror", "success", "false", "null"];
        !said.is_null() && words.contains(&&*plain_name(&text(said)))
    };
    let tells_of_error = match &json["error"] {
        // A list of errors alone may be what was asked for, or the part of a batch that failed.
        Value::Null => json.get("data").is_some_and(Value::is_null),
        error @ Value::String(_) => !denies_error(error),
        error @ Value::Object(members) => {
            !members.values().all(is_blank) && !denies_error(&error["code"])
        }
        _ => false,
    };
    let is_around = |key: &str| {
        AROUND.contains(&&*plain_name(key)) || (key == "id" && json.get("jsonrpc").is_some())
    };
    let mut members = json.as_object().into_iter().flatten();
    tells_of_error && members.all(|(key, value)| value.is_null() || is_around(key))
}

/// The members by which APIs commonly report a failure. Reading only these builds no tree.
#[derive(Deserialize)]
struct Signs {
    #[serde(default, deserialize_with = "sampled")]
    ok: Option<Value>,
    #[serde(default, deserialize_with = "sampled")]
    success: Option<Value>,
    #[serde(default, deserialize_with = "sampled")]
    status: Option<Value>,
    id: Option<IgnoredAny>,
    #[serde(default, deserialize_with = "sampled")]
    error: Option<Value>,
    #[serde(default, deserialize_with = "sampled")]
    errors: Option<Value>,
    message: Option<IgnoredAny>,
}

fn sampled<'de, D: Deserializer<'de>>(member: D) -> Result<Option<Value>, D::Error> {
    let json = Option::<&RawValue>::deserialize(member)?;
    Ok(json.and_then(|json| sample(json.get().as_bytes())))
}

impl Signs {
    /// A record of something that failed, such as a job or a check, is a result and not a failure.
    fn mean_failure(&self, effect: Effect) -> bool {
        let is_false = |flag: &Option<Value>| *flag == Some(Value::Bool(false));
        let is_explained = self.has_error() || self.message.is_some();
        let is_flagged = is_false(&self.ok) || is_false(&self.success);
        let has_error_status = self.status.as_ref().is_some_and(|status| status == "error");
        self.id.is_none()
            && match effect {
                Effect::Read => is_flagged && is_explained,
                _ => is_flagged || (has_error_status && is_explained),
            }
    }

    fn has_error(&self) -> bool {
        [&self.error, &self.errors].into_iter().flatten().any(|it| !is_blank(it) && it != false)
    }
}
