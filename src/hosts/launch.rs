//! How a server is started, in the shapes that hosts' files have.

use serde_json::{Map, Value, json};
use toolfold_runtime::surface::Surface;

use super::variables::variables;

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
    pub(super) fn json(&self, root: &str, reference: impl Fn(&str) -> String) -> String {
        let env: Map<String, Value> =
            self.variables.iter().map(|name| (name.clone(), reference(name).into())).collect();
        let server =
            json!({"type": "stdio", "command": self.command, "args": self.args, "env": env});
        format!("{:#}", json!({root: {&self.name: server}}))
    }

    pub(super) fn toml(&self) -> String {
        format!(
            "[mcp_servers.{}]\ncommand = {}\nargs = {}\nenv_vars = {}",
            toml_edit::Key::new(&self.name),
            toml_edit::Value::from(&self.command),
            toml_edit::Array::from_iter(&self.args),
            toml_edit::Array::from_iter(&self.variables),
        )
    }
}
