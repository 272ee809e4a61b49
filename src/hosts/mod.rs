//! What a host needs to start a server: its environment, and configuration ready to paste.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::{Map, Value, json};
use toolfold_runtime::surface::{Binding, Credential, CredentialKind, HeaderSource, Surface};

/// An environment variable that a server reads.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Variable {
    pub name: String,
    pub purpose: String,
    /// Whether the usual set-up needs it; the others are alternatives and extras.
    pub usual: bool,
}

pub(crate) fn variables(surface: &Surface) -> Vec<Variable> {
    let service = &surface.service;
    let operations = || surface.actions().flat_map(|(_, action)| &action.operations);
    let mut found = Vec::new();
    let mut add = |name: &str, purpose: String, usual| {
        found.push(Variable { name: name.to_owned(), purpose, usual });
    };
    if !service.server.as_ref().is_some_and(|server| server.url.contains("://")) {
        let needed = operations().any(|operation| operation.server.is_none());
        add("TOOLFOLD_BASE_URL", "the API's URL, which its spec does not give".into(), needed);
    }
    let usual = usual_credentials(surface);
    for credential in &service.credentials {
        for (name, purpose, main) in credential_variables(credential) {
            add(name, purpose, main && usual.contains(&credential.name.as_str()));
        }
    }
    for (header, source) in &service.headers {
        if let HeaderSource::Env(name) = source {
            add(name, format!("the header {header}, if it is to be sent"), false);
        }
    }
    for argument in operations().flat_map(|operation| &operation.arguments) {
        if let Binding::PinEnv(name) = &argument.binding {
            add(name, format!("the value of the pinned argument {}", argument.name), true);
        }
    }
    found.sort_by_key(|variable| !variable.usual);
    let mut seen = HashSet::new();
    found.retain(|variable| seen.insert(variable.name.clone()));
    found
}

/// The credentials that most operations would rather have.
fn usual_credentials(surface: &Surface) -> Vec<&str> {
    let mut counts: BTreeMap<Vec<&str>, usize> = BTreeMap::new();
    let operations = surface.actions().flat_map(|(_, action)| &action.operations);
    for together in operations.filter_map(|operation| operation.security.first()) {
        let names = together.iter().map(|needed| needed.credential.as_str());
        *counts.entry(names.collect()).or_default() += 1;
    }
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    commonest.map(|(names, _)| names).unwrap_or_default()
}

/// Each variable with its purpose, and whether the simplest use of the credential needs it.
fn credential_variables(credential: &Credential) -> Vec<(&str, String, bool)> {
    match &credential.kind {
        CredentialKind::Basic { username_env, password_env } => vec![
            (username_env, "the user name for basic authentication".into(), true),
            (password_env, "the password for basic authentication".into(), true),
        ],
        CredentialKind::Key { env, place, wire_name, .. } => {
            vec![(
                env,
                format!("the credential sent as {wire_name} in the {}", place.label()),
                true,
            )]
        }
        CredentialKind::OAuth2 {
            token_env,
            token_url_env,
            client_id_env,
            client_secret_env,
            refresh_token_env,
            ..
        } => vec![
            (token_env, "an OAuth access token".into(), true),
            (client_id_env, "an OAuth client, for the server to fetch tokens itself".into(), false),
            (client_secret_env, "that client's secret".into(), false),
            (refresh_token_env, "a refresh token for that client".into(), false),
            (token_url_env, "where to fetch tokens, if not where the spec says".into(), false),
        ],
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
}

/// How a server is started.
pub(crate) struct Launch {
    name: String,
    command: String,
    args: Vec<String>,
    variables: Vec<String>,
}

impl Launch {
    pub(crate) fn new(surface: &Surface, command: String, args: Vec<String>) -> Self {
        let usual = variables(surface).into_iter().filter(|variable| variable.usual);
        let variables = usual.map(|variable| variable.name).collect();
        Self { name: surface.service.name.clone(), command, args, variables }
    }

    /// `reference` writes how a host passes on a variable of its own environment.
    fn json(&self, root: &str, reference: impl Fn(&str) -> String) -> String {
        let env: Map<String, Value> =
            self.variables.iter().map(|name| (name.clone(), reference(name).into())).collect();
        let server =
            json!({"type": "stdio", "command": self.command, "args": self.args, "env": env});
        format!("{:#}", json!({root: {&self.name: server}}))
    }

    fn toml(&self) -> String {
        format!(
            "[mcp_servers.{}]\ncommand = {}\nargs = {}\nenv_vars = {}",
            toml_edit::Key::new(&self.name),
            toml_edit::Value::from(&self.command),
            toml_edit::Array::from_iter(&self.args),
            toml_edit::Array::from_iter(&self.variables),
        )
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Configuration {
    pub title: &'static str,
    /// Where the text goes.
    pub place: &'static str,
    pub language: &'static str,
    pub text: String,
}

impl Host {
    pub(crate) fn configuration(self, launch: &Launch) -> Configuration {
        let from_env = |name: &str| format!("${{env:{name}}}");
        let (title, place, text) = match self {
            Self::ClaudeCode => (
                "Claude Code",
                "in `.mcp.json`",
                launch.json("mcpServers", |name| format!("${{{name}}}")),
            ),
            Self::ClaudeDesktop => (
                "Claude Desktop",
                "in `claude_desktop_config.json`, with the command's full path and any values filled in",
                launch.json("mcpServers", |_| String::new()),
            ),
            Self::Cursor => {
                ("Cursor", "in `.cursor/mcp.json`", launch.json("mcpServers", from_env))
            }
            Self::Vscode => ("VS Code", "in `.vscode/mcp.json`", launch.json("servers", from_env)),
            Self::Codex => ("Codex", "in `~/.codex/config.toml`", launch.toml()),
        };
        let language = if self == Self::Codex { "toml" } else { "json" };
        Configuration { title, place, language, text }
    }
}
