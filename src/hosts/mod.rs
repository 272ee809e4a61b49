//! How a host starts a server: configuration to paste, and the same in the host's own file.

mod entry;
mod file;
mod json;
mod launch;
mod toml;
mod variables;

use std::path::PathBuf;

use clap::builder::PossibleValue;

pub(crate) use file::Change;
pub(crate) use launch::Launch;
pub(crate) use variables::{BASE_URL, Variable, variables};

/// Every host that `toolfold config` and a crate's README know. A new one is a row here.
pub(crate) const HOSTS: &[Host] = &[
    Host {
        name: "claude-code",
        title: "Claude Code",
        place: "in `.mcp.json`",
        file: || Some(".mcp.json".into()),
        // Without a default, an unset variable is passed on as the text `${NAME}`.
        format: Format::Json { root: "mcpServers", reference: |name| format!("${{{name}:-}}") },
    },
    Host {
        name: "claude-desktop",
        title: "Claude Desktop",
        place: "in `claude_desktop_config.json`, with the command's full path and any values filled in",
        file: || Some(dirs::config_dir()?.join("Claude").join("claude_desktop_config.json")),
        format: Format::Json { root: "mcpServers", reference: |_| String::new() },
    },
    Host {
        name: "cursor",
        title: "Cursor",
        place: "in `.cursor/mcp.json`",
        file: || Some(".cursor/mcp.json".into()),
        format: Format::Json { root: "mcpServers", reference: |name| format!("${{env:{name}}}") },
    },
    Host {
        name: "vscode",
        title: "VS Code",
        place: "in `.vscode/mcp.json`",
        file: || Some(".vscode/mcp.json".into()),
        format: Format::Json { root: "servers", reference: |name| format!("${{env:{name}}}") },
    },
    Host {
        name: "codex",
        title: "Codex",
        place: "in `~/.codex/config.toml`",
        file: || {
            let moved = std::env::var_os("CODEX_HOME").filter(|folder| !folder.is_empty());
            let usual = || Some(dirs::home_dir()?.join(".codex"));
            Some(moved.map(PathBuf::from).or_else(usual)?.join("config.toml"))
        },
        format: Format::Toml,
    },
];

#[derive(Clone)]
pub(crate) struct Host {
    /// As the command line gives it.
    name: &'static str,
    pub title: &'static str,
    /// Where the configuration goes, in words.
    pub place: &'static str,
    /// The same as a path, which is none if the user has no home folder.
    pub file: fn() -> Option<PathBuf>,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    /// `reference` writes how the host passes on a variable of its own environment.
    Json {
        root: &'static str,
        reference: fn(&str) -> String,
    },
    Toml,
}

impl Host {
    pub(crate) fn language(&self) -> &'static str {
        match self.format {
            Format::Json { .. } => "json",
            Format::Toml => "toml",
        }
    }

    /// A whole file with this one server.
    pub(crate) fn configuration(&self, launch: &Launch) -> String {
        match self.format {
            Format::Json { root, reference } => json::render(launch, root, reference),
            Format::Toml => toml::render(launch),
        }
    }
}

impl clap::ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        HOSTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use toolfold_runtime::surface::Surface;

    use super::*;

    #[test]
    fn a_windows_path_and_a_loose_name_suit_every_host() {
        let path = r"C:\Users\Zoë O'Neil\new\shop.exe";
        let mut surface = Surface::default();
        surface.service.name = "My shop.v2".into();
        let launch = Launch::new(&surface, path.into(), vec![path.into()]);

        for host in HOSTS {
            let text = host.configuration(&launch);
            if host.language() == "toml" {
                let file: toml_edit::DocumentMut = text.parse().unwrap();
                let server = &file["mcp_servers"]["My-shop-v2"];
                assert_eq!(
                    [server["command"].as_str(), server["args"][0].as_str()],
                    [Some(path); 2]
                );
            } else {
                let file: Value = serde_json::from_str(&text).unwrap();
                let root = if host.name == "vscode" { "servers" } else { "mcpServers" };
                let server = &file[root]["My-shop-v2"];
                assert_eq!([&server["command"], &server["args"][0]], [path; 2]);
            }
        }
    }
}
