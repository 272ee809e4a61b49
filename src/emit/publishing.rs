//! What a crate needs to be published: a README, and an image with its entry in the MCP registry.

use serde_json::json;
use toolfold_runtime::surface::Surface;

use super::{data, templates};
use crate::diagnostic::Result;
use crate::hosts::{self, HOSTS, Launch};
use crate::text::prose;

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
/// The version that a new crate's manifest has.
const VERSION: &str = "0.1.0";
/// The registry allows 100 characters, of which a cut takes one to mark itself.
const MAX_DESCRIPTION: usize = 99;

pub(super) fn readme(surface: &Surface, name: &str) -> Result<String> {
    let launch = Launch::new(surface, name.to_owned(), Vec::new());
    let hosts = HOSTS.iter().map(|host| {
        let text = host.configuration(&launch);
        json!({"title": host.title, "place": host.place, "language": host.language(), "text": text})
    });
    let tools = surface.tools.iter().map(|tool| {
        let actions: Vec<_> = tool.actions.iter().map(|action| &action.name).collect();
        json!({"name": tool.name(), "actions": actions})
    });
    let context = json!({
        "name": name,
        "title": surface.service.title,
        "operations": surface.actions().map(|(_, action)| action.operations.len()).sum::<usize>(),
        "variables": hosts::variables(surface),
        "hosts": hosts.collect::<Vec<_>>(),
        "tools": tools.collect::<Vec<_>>(),
    });
    templates::render("README.md", context)
}

/// The namespace is nobody's, so nothing is published before the user has put in their own.
fn registry_name(name: &str) -> String {
    format!("com.example/{name}")
}

pub(super) fn dockerfile(name: &str) -> Result<String> {
    templates::render("Dockerfile", json!({"name": name, "registry_name": registry_name(name)}))
}

pub(super) fn server_json(surface: &Surface, name: &str) -> Result<String> {
    let variables = hosts::variables(surface).into_iter().map(|variable| {
        json!({
            "name": variable.name,
            "description": prose::capitalise(&variable.purpose),
            "isRequired": variable.is_required(),
            "isSecret": variable.secret,
        })
    });
    let description = prose::line(&format!("Tools for {}", surface.service.title));
    data::pretty(&json!({
        "$schema": SCHEMA,
        "name": registry_name(name),
        "description": prose::cut(&description, MAX_DESCRIPTION),
        "version": VERSION,
        "packages": [{
            "registryType": "oci",
            "identifier": format!("registry.example.com/{}:{VERSION}", name.to_lowercase()),
            "transport": {"type": "stdio"},
            // With no argument, the image serves HTTP.
            "packageArguments": [{"type": "positional", "value": "serve"}],
            "environmentVariables": variables.collect::<Vec<_>>(),
        }],
    }))
}
