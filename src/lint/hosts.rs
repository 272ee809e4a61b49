//! What hosts and model providers reject, or silently cut.

use serde_json::Value;
use toolfold_runtime::surface::{Service, Surface};

use super::Subject;
use crate::diagnostic::Diagnostic;
use crate::fold::{MAX_DESCRIPTION_BYTES, MAX_SCHEMA_BYTES};
use crate::map::{Map, names};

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

pub(super) fn check_server(surface: &Surface, map: &Map) -> Vec<Diagnostic> {
    let count = surface.tools.len();
    let crowd = match count {
        _ if count <= SAFE_TOOLS => None,
        ..=MAX_TOOLS => Some(Diagnostic::warning(
            "too-many-tools",
            format!("{count} tools are listed, and Cursor may take only {SAFE_TOOLS}"),
        )),
        _ => Some(Diagnostic::error(
            "too-many-tools",
            format!("{count} tools are listed, and OpenAI and VS Code take {MAX_TOOLS}"),
        )),
    };
    let bytes = surface.service.instructions.as_ref().map_or(0, String::len);
    let instructions = (bytes > MAX_DESCRIPTION_BYTES).then(|| {
        let message = format!("the instructions are {bytes} bytes, and Claude Code cuts them at {MAX_DESCRIPTION_BYTES}");
        Diagnostic::error("instructions-too-long", message).remedy("shorten `instructions`")
    });
    let crowd =
        crowd.map(|finding| finding.remedy("fold tools together, or move actions to `on_demand`"));
    crowd.into_iter().chain(instructions).map(|finding| finding.at(map.origin.clone())).collect()
}

pub(super) fn check_tool(subject: &Subject<'_>, service: &Service) -> Vec<Diagnostic> {
    let (name, listing) = (subject.name(), &subject.tool.listing);
    let mut findings = Vec::new();
    let mut report = |rule, fault: String, remedy| {
        findings.push(
            Diagnostic::error(rule, format!("`{name}` {fault}"))
                .at(subject.origin())
                .remedy(remedy),
        );
    };
    if name.len() > MAX_TOOL_NAME {
        let fault = format!(
            "is {} characters long; with a host's prefix, only {MAX_TOOL_NAME} are safe",
            name.len()
        );
        report("name-too-long", fault, "shorten it, and keep the old name under `aliases`");
    } else if name.len() + service.name.len() > MAX_JOINT_NAME {
        let fault = format!(
            "and the server's name `{}` are over Cursor's {MAX_JOINT_NAME} characters together",
            service.name
        );
        report("name-too-long", fault, "shorten the tool's name, or the map's `name`");
    }
    if let bytes @ MAX_SCHEMA_BYTES.. = listing.input_schema.to_string().len() {
        let fault = format!(
            "has a schema of {bytes} bytes, and Codex drops parts from {MAX_SCHEMA_BYTES} on"
        );
        report(
            "schema-too-large",
            fault,
            "split the tool, or shorten the descriptions of its arguments",
        );
    }
    if listing.description.len() > MAX_DESCRIPTION_BYTES {
        let fault = format!(
            "has a description of {} bytes, and Claude Code cuts at {MAX_DESCRIPTION_BYTES}",
            listing.description.len()
        );
        report("description-too-long", fault, "shorten its descriptions, or split the tool");
    }
    for (argument, schema) in listing.input_schema["properties"].as_object().into_iter().flatten() {
        if argument != toolfold_runtime::surface::ACTION && !names::is_argument_name(argument) {
            let fault = format!(
                "has an argument {argument:?}, and Anthropic takes only 1 to 64 of `A-Za-z0-9_.-`"
            );
            report("argument-name", fault, "give it another `name` under `arguments`");
        }
        if schema["description"].as_str().is_some_and(|note| note.chars().count() > MAX_NOTE_CHARS)
        {
            let fault = format!(
                "describes `{argument}` in over {MAX_NOTE_CHARS} characters, where VS Code cuts"
            );
            report("description-too-long", fault, "shorten the argument's `description`");
        }
        if let Some(fault) = unportable(schema) {
            let fault = format!("lists `{argument}` with {fault}, which some hosts reject");
            report(
                "unportable-schema",
                fault,
                "set `listed: false` on the argument, or simplify it with an overlay",
            );
        }
    }
    findings
}

fn unportable(root: &Value) -> Option<String> {
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        if let Some(keyword) = UNPORTABLE.iter().find(|keyword| schema.get(keyword).is_some()) {
            return Some(format!("`{keyword}`"));
        }
        let faults = [
            (schema["type"].is_array(), "a list of types"),
            (
                schema["type"] == "array" && schema.get("items").is_none(),
                "an array without `items`",
            ),
            (
                schema["enum"]
                    .as_array()
                    .is_some_and(|values| !values.iter().all(Value::is_string)),
                "an `enum` that is not of strings",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            return Some(fault.into());
        }
        pending.extend(schema.get("items"));
        pending.extend(schema["anyOf"].as_array().into_iter().flatten());
        pending.extend(
            schema["properties"].as_object().into_iter().flat_map(|fields| fields.values()),
        );
    }
    None
}
