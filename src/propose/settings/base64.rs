//! Finds the values that are text written as base64.

use serde_json::Value;
use toolfold_runtime::surface::{Definitions, Endpoint, Place};

use crate::api::{Api, Input, Operation};
use crate::fold::fields;
use crate::infer::{Lexicon, singular, words};
use crate::text::prose;

const DEEP: usize = 3;
/// On one level of a deep search.
const MOST_FIELDS: usize = 1000;

/// Words in the names of values that are no text, or that are only ever handed back.
static NO_TEXT: Lexicon = Lexicon::new(
    "audio avatar banner checksum ciphertext crc32c cursor digest encrypted etag fingerprint hash icon id \
    image logo md5 nonce pdf photo picture salt sha signature thumbnail token video",
);
/// Those of them that rule text out wherever they are said.
static NEVER_TEXT: Lexicon =
    Lexicon::new("checksum ciphertext digest encrypted hash md5 nonce salt sha sha256 signature");
/// The kinds of key that are bytes, or that people hand around as base64.
const KEYS: [&str; 5] = ["encryption", "private", "public", "secret", "signing"];
/// Words that make base64 one form among others, or another kind of it.
static DOUBTS: Lexicon =
    Lexicon::new("can could either if may not optionally or safe unless uri url when");

/// How far inside its values an operation is searched: further if it has base64 at all, since a
/// model that meets text in one place expects it in all.
pub(super) fn depth(api: &Api, operation: &Operation) -> usize {
    let takes_any = operation.inputs.iter().any(|input| !in_input(api, input, 1).is_empty());
    let is_deep = (takes_any || !in_reply(api, operation, 1).is_empty())
        && is_narrow(operation.inputs.iter().map(|it| &it.schema).collect(), &api.schemas)
        && is_narrow(operation.response.schema.iter().collect(), &api.reply_schemas);
    if is_deep { DEEP } else { 1 }
}

/// Whether a deep search stays short, though schemas may contain themselves many times over.
fn is_narrow<'a>(top: Vec<&'a Value>, all: &'a Definitions) -> bool {
    let below = |level: Vec<&'a Value>, _| {
        let inner = level.into_iter().flat_map(|schema| fields(schema, all).into_values());
        Some(Vec::from_iter(inner.take(MOST_FIELDS))).filter(|it| it.len() < MOST_FIELDS)
    };
    (0..=DEEP + 1).try_fold(top, below).is_some()
}

/// The paths within a body's input, each empty or starting with a dot.
pub(super) fn in_input(api: &Api, input: &Input, depth: usize) -> Vec<String> {
    fn inner(schema: &Value, all: &Definitions, depth: usize) -> Vec<String> {
        let fields = (depth > 0).then(|| fields(schema, all)).into_iter().flatten();
        let paths = |(name, field): (&str, &Value)| match is_text(name, field, description(field)) {
            true => vec![format!(".{name}")],
            false => inner(field, all, depth - 1).iter().map(|it| format!(".{name}{it}")).collect(),
        };
        fields.filter(|(name, _)| !name.contains('.')).flat_map(paths).collect()
    }
    match input {
        Input { wire, .. } if wire.place != Place::Body => Vec::new(),
        Input { wire, schema, description, .. } if is_text(&wire.name, schema, description) => {
            vec![String::new()]
        }
        Input { schema, .. } => inner(schema, &api.schemas, depth),
    }
}

/// The paths in a reply, as deep as those of inputs.
pub(super) fn in_reply(api: &Api, operation: &Operation, depth: usize) -> Vec<String> {
    let Some(schema) = &operation.response.schema else { return Vec::new() };
    let is_page = operation.response.is_list && schema.get("items").is_none();
    let mut found = within(schema, &api.reply_schemas, depth + usize::from(is_page));
    // What is written as text must be read as text, though only the write may say what it is.
    for method in ["PUT", "POST", "PATCH"].map(String::from) {
        let write = api.operation(&Endpoint { method, path: operation.endpoint.path.clone() });
        for Input { wire, schema: own, description, .. } in write.iter().flat_map(|it| &it.inputs) {
            let is_written = wire.place == Place::Body && is_text(&wire.name, own, description);
            let read = || fields(schema, &api.reply_schemas).get(&*wire.name).copied();
            if is_written && read().is_some_and(is_string) && !found.contains(&wire.name) {
                found.push(wire.name.clone());
            }
        }
    }
    found
}

fn within(schema: &Value, all: &Definitions, depth: usize) -> Vec<String> {
    let fields = fields(schema, all);
    // The field beside it says whether it is base64, which the server heeds.
    let is_labelled = |name: &str| name == "content" && fields.contains_key("encoding");
    let mut found = Vec::new();
    for (name, field) in &fields {
        if is_text(name, field, description(field)) || is_labelled(name) && is_string(field) {
            found.push((*name).to_owned());
        } else if depth > 0 && field.get("anyOf").is_none() {
            found.extend(within(field, all, depth - 1).iter().map(|it| format!("{name}.{it}")));
        }
    }
    found
}

fn is_text(name: &str, schema: &Value, description: &str) -> bool {
    let is_marked = schema["format"] == "byte" || schema["contentEncoding"] == "base64";
    let says_so = |clause: &str| {
        clause.to_lowercase().replace('-', " ").contains("base64 encod")
            && !words(clause).iter().any(|word| DOUBTS.has(word))
    };
    let is_described = || {
        description.contains("64")
            && prose::split(description).flat_map(|it| it.split(',')).any(says_so)
    };
    let is_named = name.ends_with("base64") || name.ends_with("Base64");
    let names_no_text = |text| words(text).iter().any(|word| NO_TEXT.has(&singular(word)));
    is_string(schema)
        && (is_marked || is_named || is_described())
        && !names_no_text(name)
        && (is_marked || !names_no_text(description))
        && !NEVER_TEXT.has_any(&words(description))
        && !KEYS.iter().any(|it| description.to_lowercase().contains(&format!("{it} key")))
        && schema.get("contentMediaType").is_none_or(|it| it.to_string().contains("text/"))
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

fn is_string(schema: &Value) -> bool {
    let is_plain = schema.get("enum").is_none() && schema["format"] != "binary";
    is_plain && (schema["type"] == "string" || schema["type"][0] == "string")
}
