//! The crate's README.

use serde_json::json;
use toolfold_runtime::surface::Surface;

use super::templates;
use crate::diagnostic::Result;
use crate::hosts::{self, HOSTS, Launch};

pub(super) fn render(surface: &Surface, name: &str) -> Result<String> {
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
