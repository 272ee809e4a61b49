//! A bundle's `manifest.json`: how to start the server, and what to ask the user.

use serde_json::{Map, Value, json};

use super::{Bundle, HOME};
use crate::hosts::{self, BASE_URL, Variable};
use crate::text::prose;

pub(super) fn of(bundle: &Bundle, program: &str, author: &str, version: &str) -> Value {
    let service = &bundle.surface.service;
    let mut asked = Vec::new();
    if let Some(url) = &bundle.base_url {
        let (name, purpose) = (BASE_URL.into(), "the API's URL".into());
        asked.push((Variable { name, purpose, usual: true, secret: false }, url.clone()));
    }
    for variable in hosts::variables(&bundle.surface) {
        // A server does not start with a blank URL, so that is asked for only if it must be given.
        if variable.name != BASE_URL || (variable.usual && asked.is_empty()) {
            asked.push((variable, String::new()));
        }
    }
    let (mut env, mut user_config) = (Map::new(), Map::new());
    for (variable, default) in asked {
        let key = variable.name.to_lowercase();
        env.insert(variable.name.clone(), format!("${{user_config.{key}}}").into());
        let setting = json!({
            "type": "string",
            "title": variable.name,
            "description": prose::capitalise(&variable.purpose),
            "sensitive": variable.secret,
            "required": variable.is_required(),
            // With no default, a host passes on the reference itself.
            "default": default,
        });
        user_config.insert(key, setting);
    }
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        _ => "linux",
    };
    json!({
        "manifest_version": "0.3",
        "name": service.name,
        "display_name": service.title,
        "version": version,
        "description": prose::line(&format!("Tools for {}", service.title)),
        "author": {"name": author},
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": {
                "command": format!("{HOME}/{program}"),
                "args": bundle.args,
                "env": env,
            },
        },
        "tools_generated": true,
        "compatibility": {"platforms": [platform]},
        "user_config": user_config,
    })
}
