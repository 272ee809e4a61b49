//! The API's own explanation of an error, reduced to a line.

use serde_json::Value;

use super::{content, numbers};
use crate::json::{self, is_blank};
use crate::reply::Reply;
use crate::words::{plain_name, shortened};

const MAX_CHARS: usize = 600;
const MAX_DEPTH: usize = 7;
/// More than a line has room for. Each is compared with all before it.
const MAX_SENTENCES: usize = 100;
/// Members that explain, in the order in which they read best.
const EXPLAINING: [&str; 28] = [
    "title",
    "error",
    "errorsummary",
    "message",
    "msg",
    "errormessage",
    "errormsg",
    "detail",
    "errordescription",
    "description",
    "reason",
    "hint",
    "fault",
    "faultstring",
    "errormessages",
    "errors",
    "errorcauses",
    "details",
    "messages",
    "invalidparams",
    "violations",
    "fieldviolations",
    "fielderrors",
    "issues",
    "validationerrors",
    "needed",
    "responsemetadata",
    "status",
];
/// Members that say which input is meant.
const LOCATING: [&str; 9] =
    ["field", "param", "parameter", "loc", "pointer", "path", "property", "name", "source"];
const CODES: [&str; 3] = ["code", "errorcode", "type"];

/// What the body of a reply says went wrong, if anything.
pub(crate) fn explanation(reply: &Reply) -> Option<String> {
    let text = match content::text(reply) {
        Some(text) => text,
        // An error page may have been cut inside a character.
        None => reply.body.utf8_chunks().next().filter(|it| it.valid().len() > 64)?.valid().into(),
    };
    match numbers::parse(&text) {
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
        Value::Object(_) => {
            sentences.extend(of_object(value, depth, sentences.join("; ").as_str()))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// `field: message (code)` as far as the object has these, or else each member by its name.
fn of_object(object: &Value, depth: usize, said: &str) -> Option<String> {
    let members: Vec<_> = (object.as_object()?.iter().take(100))
        .map(|(key, value)| (plain_name(key), key, value))
        .filter(|(name, _, value)| !is_blank(value) && !is_trace(name))
        .collect();
    let named = |wanted: &&str| Some(members.iter().find(|(name, ..)| name == wanted)?.2);
    let mut sentences = Vec::new();
    for value in EXPLAINING.iter().filter_map(named) {
        gather(value, depth + 1, &mut sentences);
    }
    let code = CODES
        .iter()
        .filter_map(named)
        .filter_map(Value::as_str)
        .find(|it| !it.contains([':', '/']));
    if sentences.is_empty() && code.is_none() {
        for (_, key, value) in members.iter().take(10) {
            let mut inner = Vec::new();
            gather(value, depth + 1, &mut inner);
            if value.is_number() {
                inner.push(value.to_string());
            }
            sentences.extend((!inner.is_empty()).then(|| format!("{key}: {}", inner.join(", "))));
        }
        return Some(sentences.join("; ")).filter(|text| !text.is_empty());
    }
    let mut text = sentences.join("; ");
    match code.filter(|code| !text.contains(code)) {
        Some(code) if text.is_empty() => text = code.to_owned(),
        Some(code) => text = format!("{text} ({code})"),
        None => {}
    }
    // At the top, `path` and `name` are those of the request or the exception.
    let locating = LOCATING.iter().take(if depth == 0 { 3 } else { LOCATING.len() });
    if let Some(place) = locating.filter_map(named).find_map(place) {
        text = format!("{place}: {text}");
    }
    Some(text).filter(|text| !said.contains(text))
}

fn place(value: &Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name.clone()),
        Value::Array(steps) => Some(steps.iter().map(json::text).collect::<Vec<_>>().join(".")),
        Value::Object(members) => Some(members.values().next()?.as_str()?.to_owned()),
        _ => None,
    }
}

fn is_trace(name: &str) -> bool {
    name.contains("stack") || name.contains("trace")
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
    let mut words: Vec<String> = Vec::new();
    let mut hidden = false;
    for piece in markup.split('<').skip(1) {
        let (tag, text) = piece.split_once('>').unwrap_or((piece, ""));
        let name = tag.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        match name.trim_start_matches('/') {
            "script" | "style" | "svg" | "nav" => hidden = !name.starts_with('/'),
            _ => {}
        }
        let text = without_trace(&unescaped(text));
        let text = text.trim();
        if !hidden && !text.is_empty() && !words.iter().any(|known| known == text) {
            words.push(text.to_owned());
        }
        if words.len() == 6 {
            break;
        }
    }
    shortened(&words.join(" – "), MAX_CHARS / 2)
}

fn unescaped(text: &str) -> String {
    let entities = [
        ("&nbsp;", " "),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&#x27;", "'"),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ];
    (entities.iter()).fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

fn line(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).take(MAX_CHARS).collect();
    let line = shortened(words.join(" ").trim_end_matches('.'), MAX_CHARS);
    Some(line).filter(|line| !line.is_empty())
}
