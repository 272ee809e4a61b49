//! Configuration, ready to paste, by which a host starts a server.

mod variables;

use serde::Serialize;
use serde_json::{Map, Value, json};
use toolfold_runtime::surface::Surface;

pub(crate) use variables::variables;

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
        // Hosts make it part of each tool's name.
        let name =
            surface.service.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        Self { name, command, args, variables }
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
                // Without a default, an unset variable is passed on as the text `${NAME}`.
                launch.json("mcpServers", |name| format!("${{{name}:-}}")),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_and_a_loose_name_suit_every_host() {
        let path = r"C:\Users\Zoë O'Neil\new\shop.exe";
        let mut surface = Surface::default();
        surface.service.name = "My shop.v2".into();
        let launch = Launch::new(&surface, path.into(), vec![path.into()]);

        let codex: toml_edit::DocumentMut =
            Host::Codex.configuration(&launch).text.parse().unwrap();
        let server = &codex["mcp_servers"]["My-shop-v2"];
        assert_eq!([server["command"].as_str(), server["args"][0].as_str()], [Some(path); 2]);
        for (host, root) in [
            (Host::ClaudeCode, "mcpServers"),
            (Host::ClaudeDesktop, "mcpServers"),
            (Host::Cursor, "mcpServers"),
            (Host::Vscode, "servers"),
        ] {
            let file: Value = serde_json::from_str(&host.configuration(&launch).text).unwrap();
            let server = &file[root]["My-shop-v2"];
            assert_eq!([&server["command"], &server["args"][0]], [path; 2]);
        }
    }
}
