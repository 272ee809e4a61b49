//! The API's own explanation of an error, reduced to a line without markup and stack traces.

use serde_json::Value;

use crate::common::english::Lexicon;
use crate::common::json::{self, is_blank};
use crate::common::words::{plain_name, shortened};
use crate::model::reply::Reply;
use crate::result::compact::sample;
use crate::result::headers;
use crate::result::text::text;
use crate::result::xml::unescaped;

const MAX_CHARS: usize = 600;
const MAX_DEPTH: usize = 7;
/// More than a line has room for. Each is compared with all before it.
const MAX_SENTENCES: usize = 100;
/// Members that explain, in the order in which they read best.
const EXPLAINING: &str = "title error errorsummary message msg errormessage errormsg detail \
    errordescription description reason hint fault faultstring errormessages errors errorcauses \
    details messages invalidparams violations fieldviolations fielderrors issues validationerrors \
    needed responsemetadata status";
/// The attributes in which XML documents explain.
const EXPLAINING_ATTRIBUTES: [&str; 7] =
    ["description", "detail", "message", "msg", "reason", "text", "value"];
/// Members that say which input is meant.
const LOCATING: [&str; 9] =
    ["field", "param", "parameter", "loc", "pointer", "path", "property", "name", "source"];
const CODES: [&str; 3] = ["code", "errorcode", "type"];

/// Members that are about the request or the error's record, and not about what was wrong.
static IRRELEVANT: Lexicon = Lexicon::new(
    "headers help id input instance jsonrpc links method moreinfo object path request statuscode \
    time timestamp url",
);
/// Members that explain when they hold text, and are fields with their faults when they hold a list.
const ALSO_FIELDS: [&str; 4] = ["description", "reason", "status", "title"];

/// What a reply says went wrong, in its body and its headers, if anything.
pub(crate) fn explanation(reply: &Reply) -> Option<String> {
    let mut sentences: Vec<_> = of_body(reply).into_iter().collect();
    for (name, value) in &reply.headers {
        let reason = match name.as_str() {
            "www-authenticate" => (["error_description=\"", "error=\""].iter())
                .find_map(|start| value.split_once(start)?.1.split('"').next()),
            _ => headers::explains(name).then_some(value.as_str()),
        };
        gather(&reason.into(), 0, &mut sentences);
    }
    line(&sentences.join("; "))
}

fn of_body(reply: &Reply) -> Option<String> {
    let text = match text(reply) {
        Some(text) => text,
        // An error page may have been cut inside a character.
        None => reply.body.utf8_chunks().next().filter(|it| it.valid().len() > 64)?.valid().into(),
    };
    match sample(text.as_bytes()) {
        Some(json) => of_json(&json),
        None if text.trim_start().starts_with('<') => line(&without_markup(&text)),
        None => line(&without_trace(&text)),
    }
}

pub(super) fn of_json(json: &Value) -> Option<String> {
    let mut sentences = Vec::new();
    gather(json, 0, &mut sentences);
    line(&sentences.join("; "))
}

fn gather(value: &Value, depth: usize, sentences: &mut Vec<String>) {
    if depth > MAX_DEPTH || sentences.len() >= MAX_SENTENCES {
        return;
    }
    match value {
        Value::String(text) => {
            let text = without_trace(text).trim().trim_end_matches('.').to_owned();
            if !text.is_empty() && !sentences.iter().any(|known| known.contains(&text)) {
                sentences.push(text);
            }
        }
        Value::Array(items) => {
            items.iter().take(10).for_each(|it| gather(it, depth + 1, sentences))
        }
        Value::Object(_) => sentences.extend(of_object(value, depth, &sentences.join("; "))),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// `field: message (code)` as far as the object has these, then each other member by its name.
fn of_object(object: &Value, depth: usize, said: &str) -> Option<String> {
    let mut members: Vec<_> = (object.as_object()?.iter().take(100))
        .map(|(key, value)| (plain_name(key), key, value))
        .filter(|(name, _, value)| !is_blank(value) && !is_trace(name))
        .collect();
    let mut take = |wanted: &str, fits: &dyn Fn(&Value) -> bool| {
        let at = members.iter().position(|(name, _, value)| name == wanted && fits(value))?;
        Some(members.remove(at).2)
    };
    let mut sentences = Vec::new();
    for name in EXPLAINING.split(' ') {
        if let Some(value) = take(name, &|it| !(it.is_array() && ALSO_FIELDS.contains(&name))) {
            gather(value, depth + 1, &mut sentences);
        }
    }
    // A number in the range of statuses only repeats the status.
    let is_code = |value: &Value| match value {
        Value::String(code) => !code.contains([':', '/']),
        _ => value.as_i64().is_some_and(|code| !(100..600).contains(&code)),
    };
    let code = CODES.iter().find_map(|name| take(name, &is_code)).map(json::text);
    let mut text = sentences.join("; ");
    match code.filter(|code| !text.contains(&**code)) {
        Some(code) if text.is_empty() => text = code.into_owned(),
        Some(code) => text = format!("{text} ({code})"),
        None => {}
    }
    let is_explained = !text.is_empty();
    // At the top, `path` and `name` are those of the request or the exception.
    let locating = LOCATING.iter().take(if depth == 0 { 3 } else { LOCATING.len() });
    let mut places = locating.filter(|_| is_explained).filter_map(|name| {
        let is_place =
            |it: &Value| place(it).is_some() && (!it.is_array() || matches!(*name, "loc" | "path"));
        take(name, &is_place)
    });
    if let Some(place) = places.next().and_then(place) {
        text = format!("{place}: {text}");
    }
    let others =
        members.iter().filter(|(name, _, value)| !is_explained || may_explain(name, value));
    for (_, key, value) in others.take(20) {
        let mut inner = Vec::new();
        gather(value, depth + 1, &mut inner);
        inner.extend(value.is_number().then(|| value.to_string()));
        let inner = inner.join(", ");
        let is_said = is_explained && value.is_string() && text.contains(&inner);
        if !inner.is_empty() && !is_said {
            text += &format!("{}{key}: {inner}", if text.is_empty() { "" } else { "; " });
        }
    }
    Some(text).filter(|text| !said.contains(text))
}

/// A list of texts is what is wrong with a field, whatever that is called.
fn may_explain(name: &str, value: &Value) -> bool {
    let is_reference =
        ["correlationid", "requestid", "traceid", "url"].iter().any(|it| name.ends_with(it));
    let is_noise = is_reference || IRRELEVANT.has(name) || CODES.contains(&name);
    !is_noise || value[0].is_string()
}

fn place(value: &Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name.clone()),
        Value::Array(steps) => Some(steps.iter().map(json::text).collect::<Vec<_>>().join(".")),
        Value::Object(members) => {
            let pointer =
                ["pointer", "parameter", "header"].iter().find_map(|key| members.get(*key));
            Some(pointer?.as_str()?.to_owned())
        }
        _ => None,
    }
}

fn is_trace(name: &str) -> bool {
    matches!(name, "stack" | "callstack" | "stackentries" | "traceback") || name.ends_with("trace")
}

fn line(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).take(MAX_CHARS).collect();
    let line = shortened(words.join(" ").trim_end_matches('.'), MAX_CHARS);
    Some(line).filter(|line| !line.is_empty())
}

/// Drops the frames of a stack trace, and keeps the lines that say what happened.
fn without_trace(text: &str) -> String {
    let starts = ["File \"", "from /", "goroutine ", "Traceback (", "Stack trace"];
    let is_frame = |line: &str| {
        let line = line.trim_start();
        let is_numbered =
            line.strip_prefix('#').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        starts.iter().any(|start| line.starts_with(start))
            || (line.starts_with("at ") && line.contains(['(', '/']))
            || (is_numbered && line.contains(['/', '{']))
            || line.contains(":in `")
            || line.contains(":in '")
    };
    let mut lines = text.lines().take(2000);
    let mut kept: Vec<_> = lines.by_ref().take_while(|line| !is_frame(line)).collect();
    // Python puts the exception last.
    if text.contains("Traceback (") {
        kept.extend(lines.filter(|line| !line.starts_with(' ') && !line.is_empty()).last());
    }
    kept.join("\n")
}

/// The title and words of an HTML page, or the words of an XML document.
fn without_markup(markup: &str) -> String {
    let markup = markup.replace("<![CDATA[", "").replace("]]>", "");
    let is_page = ["<html", "<HTML", "<body"].iter().any(|tag| markup.contains(tag));
    let mut words: Vec<String> = Vec::new();
    let mut hidden = false;
    for piece in markup.split('<').skip(1) {
        let (tag, text) = piece.split_once('>').unwrap_or((piece, ""));
        let name = tag.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        if matches!(name.trim_start_matches('/'), "script" | "style" | "svg" | "nav") {
            hidden = !name.starts_with('/');
        }
        let attributes = (EXPLAINING_ATTRIBUTES.iter().filter(|_| !is_page))
            .filter_map(|name| tag.split_once(&format!(" {name}=\""))?.1.split('"').next());
        for text in attributes.chain([text]).filter(|_| !hidden) {
            let text = without_trace(&unescaped(text)).trim().to_owned();
            if !text.is_empty() && !words.contains(&text) {
                words.push(text);
            }
        }
        if words.len() >= if is_page { 6 } else { 20 } {
            break;
        }
    }
    shortened(&words.join(" – "), if is_page { MAX_CHARS / 2 } else { MAX_CHARS })
}
