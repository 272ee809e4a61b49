//! Configuration, ready to paste, by which a host starts a server.

mod launch;
mod variables;

use clap::builder::PossibleValue;

pub(crate) use launch::Launch;
pub(crate) use variables::variables;

/// Every host that `toolfold config` and a crate's README know. A new one is a row here.
pub(crate) const HOSTS: &[Host] = &[
    Host {
        name: "claude-code",
        title: "Claude Code",
        place: "in `.mcp.json`",
        language: "json",
        // Without a default, an unset variable is passed on as the text `${NAME}`.
        configuration: |launch| launch.json("mcpServers", |name| format!("${{{name}:-}}")),
    },
    Host {
        name: "claude-desktop",
        title: "Claude Desktop",
        place: "in `claude_desktop_config.json`, with the command's full path and any values filled in",
        language: "json",
        configuration: |launch| launch.json("mcpServers", |_| String::new()),
    },
    Host {
        name: "cursor",
        title: "Cursor",
        place: "in `.cursor/mcp.json`",
        language: "json",
        configuration: |launch| launch.json("mcpServers", |name| format!("${{env:{name}}}")),
    },
    Host {
        name: "vscode",
        title: "VS Code",
        place: "in `.vscode/mcp.json`",
        language: "json",
        configuration: |launch| launch.json("servers", |name| format!("${{env:{name}}}")),
    },
    Host {
        name: "codex",
        title: "Codex",
        place: "in `~/.codex/config.toml`",
        language: "toml",
        configuration: Launch::toml,
    },
];

#[derive(Clone)]
pub(crate) struct Host {
    /// As the command line gives it.
    name: &'static str,
    pub title: &'static str,
    /// Where the configuration goes.
    pub place: &'static str,
    pub language: &'static str,
    pub configuration: fn(&Launch) -> String,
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
            let text = (host.configuration)(&launch);
            if host.language == "toml" {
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
