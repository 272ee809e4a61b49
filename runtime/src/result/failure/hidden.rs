//! Failures that an API reports inside a successful reply.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::explain;
use crate::Effect;
use crate::common::english::Lexicon;
use crate::common::json::{is_blank, text};
use crate::common::media;
use crate::common::words::plain_name;
use crate::model::reply::Reply;
use crate::model::surface::{Argument, FailureRule, Operation};
use crate::result::compact::{Compact, sample};

/// For a failure inside a successful reply, its explanation, which may be none.
pub(super) fn failure(operation: &Operation, reply: &Reply) -> Option<Option<String>> {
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
            // A read may fetch a file that holds an error, but no write answers with one.
            let is_write = operation.effect != Effect::Read;
            if is_write && is_xml_error(&reply.body) {
                return Some(explain::explanation(reply));
            }
            let is_json = is_write || reply.header("content-type").is_none_or(media::is_json);
            if !is_json || !reply.body.trim_ascii_start().starts_with(b"{") {
                return None;
            }
            let flags: Flags = serde_json::from_slice(&reply.body).ok()?;
            let has_failed = flags.mean_failure(operation.effect)
                || (flags.is_flagged()
                    && is_verdict(operation)
                    && parse().is_some_and(|json| gives_a_reason(&json)))
                || (flags.has_error() && parse().is_some_and(|json| is_only_an_error(&json)));
            has_failed.then(|| explain::of_json(&parse()?))
        }
    }
}

fn is_xml_error(body: &[u8]) -> bool {
    let mut tags = body.trim_ascii_start().split(|byte| *byte == b'<').skip(1).take(2);
    let root = tags.find(|tag| !tag.starts_with(b"?"));
    let name = root.and_then(|tag| tag.split(|byte| !byte.is_ascii_alphabetic()).next());
    body.trim_ascii_start().starts_with(b"<") && matches!(name, Some(b"Error" | b"ErrorResponse"))
}

/// Whether `ok` or `success` in a reply judges the request, even beside an `id`. It may instead be a
/// field of the record that was read, or that the request itself sets.
fn is_verdict(operation: &Operation) -> bool {
    let is_flag = |it: &Argument| matches!(it.wire.name.as_str(), "ok" | "success");
    operation.effect != Effect::Read && !operation.arguments.iter().any(is_flag)
}

fn gives_a_reason(json: &Value) -> bool {
    static REASONS: Lexicon = Lexicon::new("detail message messages msg reason");
    json.as_object().into_iter().flatten().any(|(key, value)| {
        let key = plain_name(key);
        (key.starts_with("err") || REASONS.has(&key)) && !is_blank(value) && value != false
    })
}

/// Whether an object holds an error and no result, as those of GraphQL and JSON-RPC do.
fn is_only_an_error(json: &Value) -> bool {
    static AROUND: Lexicon =
        Lexicon::new("error errors errordescription message code extensions jsonrpc requestid");
    // Some APIs fill `error` on success too.
    static NO_ERROR: Lexicon = Lexicon::new("0 200 ok none noerror success false null");
    let denies_error = |said: &Value| NO_ERROR.has(&plain_name(&text(said)));
    let tells_of_error = match &json["error"] {
        // A list of errors alone may be what was asked for, or the part of a batch that failed.
        Value::Null => json.get("data").is_some_and(is_empty),
        Value::Array(errors) => !errors.is_empty() && json.get("result").is_some_and(is_empty),
        error @ Value::String(_) => !denies_error(error),
        error @ Value::Object(members) => {
            !members.values().all(is_blank) && !denies_error(&error["code"])
        }
        _ => false,
    };
    let is_around =
        |key: &str| AROUND.has(&plain_name(key)) || (key == "id" && json.get("jsonrpc").is_some());
    let mut members = json.as_object().into_iter().flatten();
    tells_of_error && members.all(|(key, value)| is_empty(value) || is_around(key))
}

/// GraphQL answers a failed mutation with its name and a null.
fn is_empty(result: &Value) -> bool {
    result.is_null()
        || result.as_object().is_some_and(|members| members.values().all(Value::is_null))
}

/// The members by which APIs commonly report a failure. Reading only these builds no tree.
#[derive(Deserialize)]
struct Flags<'a> {
    #[serde(borrow)]
    ok: Option<&'a RawValue>,
    #[serde(alias = "Success")]
    success: Option<&'a RawValue>,
    #[serde(alias = "Status")]
    status: Option<&'a RawValue>,
    stat: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    errcode: Option<&'a RawValue>,
    #[serde(rename = "Fault")]
    fault: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    errors: Option<&'a RawValue>,
    #[serde(alias = "Message")]
    message: Option<&'a RawValue>,
    #[serde(
        rename = "errorMessage",
        alias = "ErrorMessage",
        alias = "error_message",
        alias = "errmsg"
    )]
    error_message: Option<&'a RawValue>,
}

impl Flags<'_> {
    /// A record of something that failed, such as a job or a check, is a result and not a failure.
    fn mean_failure(&self, effect: Effect) -> bool {
        let is_explained = self.has_error() || self.message.or(self.error_message).is_some();
        let has_code = self.errcode.is_some_and(|code| !matches!(code.get(), "0" | r#""0""#));
        let has_fault = self.fault.is_some_and(|fault| fault.get().starts_with('{'));
        let has_error_status = [self.status, self.stat, self.result].iter().flatten().any(|it| {
            [r#""error""#, r#""fail""#].iter().any(|word| it.get().eq_ignore_ascii_case(word))
        });
        self.id.is_none()
            && match effect {
                _ if has_fault || has_code && is_explained => true,
                Effect::Read => self.is_flagged() && is_explained,
                _ => self.is_flagged() || has_error_status,
            }
    }

    fn is_flagged(&self) -> bool {
        [self.ok, self.success].iter().flatten().any(|it| it.get() == "false")
    }

    fn has_error(&self) -> bool {
        let errors = [self.error, self.errors].into_iter().flatten();
        errors.filter_map(|it| sample(it.get().as_bytes())).any(|it| !is_blank(&it) && it != false)
    }
}
