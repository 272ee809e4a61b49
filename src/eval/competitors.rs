//! The tools of other servers, which a model sees beside ours.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Hints, Listing, Tool};

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;

/// The longest tool name that providers take.
const MAX_NAME_CHARS: usize = 64;

/// One other server.
#[derive(Clone, Debug)]
pub(crate) struct Competitor {
    name: String,
    tools: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
struct Entry {
    name: String,
    description: Option<String>,
    #[serde(rename = "inputSchema", alias = "input_schema")]
    input_schema: Option<Value>,
}

impl Competitor {
    /// Reads the answer to `tools/list`: the whole message, its result, or the bare list.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let root = Document::read(path)?.root;
        let list = root.pointer("/result/tools").or(root.get("tools"));
        let tools = Vec::deserialize(list.unwrap_or(&root)).map_err(|error| {
            Diagnostic::error("invalid-tool-list", format!("this is no tool list: {error}"))
                .at(Location::file(path.display()))
                .remedy(r#"save the server's answer to tools/list: {"tools": [{"name": …}]}"#)
        })?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { name: name.into_owned(), tools })
    }

    /// Adds its tools to `listed`. As in a host, a name that is taken gets the server's before it.
    pub(super) fn join(&self, listed: &mut Vec<Tool>) {
        for entry in &self.tools {
            let numbered = (2..).map(|number| format!("{number}_{}", entry.name));
            let names = [entry.name.clone(), format!("{}_{}", self.name, entry.name)];
            let mut names = names.into_iter().chain(numbered).map(|it| portable(&it));
            let free = names.find(|name| listed.iter().all(|tool| tool.name() != name));
            listed.push(entry.tool(free.unwrap_or_default()));
        }
    }
}

impl Entry {
    fn tool(&self, name: String) -> Tool {
        let schema = self.input_schema.clone().filter(Value::is_object);
        let listing = Listing {
            name,
            title: String::new(),
            description: self.description.clone().unwrap_or_default(),
            input_schema: schema.unwrap_or_else(|| json!({"type": "object", "properties": {}})),
            // No model sees these.
            annotations: Hints {
                read_only_hint: false,
                destructive_hint: true,
                idempotent_hint: false,
                open_world_hint: true,
            },
        };
        Tool { listing, actions: Vec::new() }
    }
}

fn portable(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let letters = name.chars().map(|c| if is_allowed(c) { c } else { '_' });
    letters.take(MAX_NAME_CHARS).collect()
}
