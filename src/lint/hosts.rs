//! What hosts and model providers reject, or silently cut.

use serde_json::Value;
use toolfold_runtime::surface::{ACTION, Service, Surface};

use super::Listed;
use crate::diagnostic::Diagnostic;
use crate::fold::{MAX_DESCRIPTION_BYTES, MAX_SCHEMA_BYTES};
use crate::map::names;

const MAX_TOOL_NAME: usize = 40;
/// Cursor's limit on a server's name and a tool's together.
const MAX_JOINT_NAME: usize = 59;
/// The most tools that Cursor is sure to take, and that OpenAI and VS Code take at all.
const SAFE_TOOLS: usize = 40;
const MAX_TOOLS: usize = 128;
/// Where VS Code cuts a description within a schema.
const MAX_NOTE_CHARS: usize = 1024;
const UNPORTABLE: [&str; 9] = [
    "$ref",
    "$schema",
    "additionalProperties",
    "allOf",
    "const",
    "exclusiveMinimum",
    "if",
    "not",
    "oneOf",
];

pub(super) fn check_server(surface: &Surface) -> Vec<Diagnostic> {
    let (mut findings, count) = (Vec::new(), surface.tools.len());
    let remedy = "fold tools together, or move actions to `on_demand`";
    if count > MAX_TOOLS {
        let message = format!("{count} tools are listed, and OpenAI and VS Code take {MAX_TOOLS}");
        findings.push(Diagnostic::error("too-many-tools", message).remedy(remedy));
    } else if count > SAFE_TOOLS {
        let message = format!("{count} tools are listed, and Cursor may take only {SAFE_TOOLS}");
        findings.push(Diagnostic::warning("too-many-tools", message).remedy(remedy));
    }
    let bytes = surface.service.instructions.as_ref().map_or(0, String::len);
    if bytes > MAX_DESCRIPTION_BYTES {
        let message = format!(
            "the instructions are {bytes} bytes, and Claude Code cuts them at {MAX_DESCRIPTION_BYTES}"
        );
        let error = Diagnostic::error("instructions-too-long", message);
        findings.push(error.remedy("shorten `instructions`"));
    }
    findings
}

pub(super) fn check_tool(Listed { name, tool, .. }: &Listed, service: &Service) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut report = |rule, fault: String, remedy| {
        findings.push(Diagnostic::error(rule, format!("`{name}` {fault}")).remedy(remedy));
    };
    let (length, server, listing) = (name.len(), &service.name, &tool.listing);
    if length > MAX_TOOL_NAME {
        let fault = format!(
            "is {length} characters long; with a host's prefix, only {MAX_TOOL_NAME} are safe"
        );
        report("name-too-long", fault, "shorten it, and keep the old name under `aliases`");
    } else if length + server.len() > MAX_JOINT_NAME {
        let fault = format!(
            "and the server's name `{server}` are over Cursor's {MAX_JOINT_NAME} characters together"
        );
        report("name-too-long", fault, "shorten the tool's name, or the map's `name`");
    }
    if let bytes @ MAX_SCHEMA_BYTES.. = listing.input_schema.to_string().len() {
        let fault = format!(
            "has a schema of {bytes} bytes, and Codex drops parts from {MAX_SCHEMA_BYTES} on"
        );
        let remedy = "split the tool, or shorten the descriptions of its arguments";
        report("schema-too-large", fault, remedy);
    }
    let bytes = listing.description.len();
    if bytes > MAX_DESCRIPTION_BYTES {
        let fault = format!(
            "has a description of {bytes} bytes, and Claude Code cuts at {MAX_DESCRIPTION_BYTES}"
        );
        report("description-too-long", fault, "shorten its descriptions, or split the tool");
    }
    for (key, schema) in listing.input_schema["properties"].as_object().into_iter().flatten() {
        if key != ACTION && !names::is_argument_name(key) {
            let fault = format!(
                "has an argument {key:?}, and Anthropic takes only 1 to 64 of `A-Za-z0-9_.-`"
            );
            report("argument-name", fault, "give it another `name` under `arguments`");
        }
        if schema["description"].as_str().is_some_and(|it| it.chars().count() > MAX_NOTE_CHARS) {
            let fault = format!(
                "describes `{key}` in over {MAX_NOTE_CHARS} characters, where VS Code cuts"
            );
            report("description-too-long", fault, "shorten the argument's `description`");
        }
        if let Some(fault) = unportable(schema) {
            let fault = format!("lists `{key}` with {fault}, which some hosts reject");
            let remedy = "set `listed: false` on the argument, or simplify it with an overlay";
            report("unportable-schema", fault, remedy);
        }
    }
    findings
}

fn unportable(schema: &Value) -> Option<String> {
    if let Some(keyword) = UNPORTABLE.iter().find(|keyword| schema.get(keyword).is_some()) {
        Some(format!("`{keyword}`"))
    } else if schema["type"].is_array() {
        Some("a list of types".into())
    } else if schema["type"] == "array" && schema.get("items").is_none() {
        Some("an array without `items`".into())
    } else if schema["enum"].as_array().is_some_and(|all| !all.iter().all(Value::is_string)) {
        Some("an `enum` that is not of strings".into())
    } else {
        let branches = schema["anyOf"].as_array().into_iter().flatten();
        let properties = schema["properties"].as_object().into_iter().flat_map(|it| it.values());
        schema.get("items").into_iter().chain(branches).chain(properties).rev().find_map(unportable)
    }
}
