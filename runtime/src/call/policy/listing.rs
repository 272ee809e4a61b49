//! The tool list without what a caller may not use.

use serde_json::Value;

use super::Grants;
use crate::model::catalog::{Entry, ListedTool};
use crate::model::surface::{ACTION, Builtin, Listing, NAMED_ACTIONS};

impl Grants<'_> {
    pub fn listings(&self) -> Vec<Listing> {
        let tools = self.catalog.tools.iter();
        if self.is_unrestricted() {
            return tools.map(|tool| tool.listing.clone()).collect();
        }
        let (shown, hidden): (Vec<_>, Vec<_>) = tools.partition(|tool| self.shows_tool(tool));
        let narrowed = shown.into_iter().map(|tool| {
            let mut listing = self.narrow(tool);
            self.narrow_names(&mut listing.description);
            for gone in &hidden {
                forget_neighbour(&mut listing.description, &gone.listing.name);
            }
            listing
        });
        narrowed.collect()
    }

    fn shows_tool(&self, tool: &ListedTool) -> bool {
        let (name, mut all) = (&tool.listing.name, self.catalog.entries.iter());
        match Builtin::named(name) {
            Some(Builtin::Dispatch(_)) => {
                all.any(|it| self.catalog.home_of(it) == name && self.shows(it))
            }
            Some(Builtin::Search | Builtin::Continue) => all.any(|entry| self.shows(entry)),
            None => (self.catalog.entries_of(tool).iter()).any(|entry| self.shows(entry)),
        }
    }

    /// Drops hidden actions from the names that a dispatcher lists.
    fn narrow_names(&self, description: &mut String) {
        let Some((opening, names)) = description.split_once(NAMED_ACTIONS) else { return };
        let is_shown = |name: &&str| {
            let mut entries = self.catalog.entries.iter();
            entries.any(|entry| entry.tool.is_none() && entry.name == *name && self.shows(entry))
        };
        *description = match names.split(' ').filter(is_shown).collect::<Vec<_>>().join(" ") {
            names if names.is_empty() => opening.trim_end().to_owned(),
            names => format!("{opening}{NAMED_ACTIONS}{names}"),
        };
    }

    /// Drops hidden actions from the selector and the description, and the arguments only they take.
    fn narrow(&self, tool: &ListedTool) -> Listing {
        let mut listing = tool.listing.clone();
        let (shown, hidden): (Vec<_>, Vec<_>) =
            (self.catalog.entries_of(tool).iter()).partition(|entry| self.shows(entry));
        let properties = listing.input_schema.get_mut("properties").filter(|_| !hidden.is_empty());
        let Some(Value::Object(properties)) = properties else { return listing };
        let is_hidden = |name: &str| hidden.iter().any(|entry| entry.name == name);
        properties.retain(|name, _| takes(&shown, name) || !takes(&hidden, name));
        let choices = properties.get_mut(ACTION).and_then(|it| it.get_mut("enum"));
        if let Some(Value::Array(names)) = choices {
            names.retain(|name| !name.as_str().is_some_and(is_hidden));
        }
        let is_kept = |line: &&str| !line.split_once('(').is_some_and(|(name, _)| is_hidden(name));
        let kept: Vec<_> = listing.description.lines().filter(is_kept).collect();
        listing.description = kept.join("\n");
        listing
    }
}

fn takes(entries: &[&Entry], name: &str) -> bool {
    entries.iter().any(|entry| entry.action().takes(name))
}

/// Rewords a description so that it does not send the model to a tool that it does not have.
fn forget_neighbour(description: &mut String, tool: &str) {
    if let Some((before, after)) = description.split_once(&format!(", use {tool}."))
        && let Some((before, _)) = before.rsplit_once(" For ")
    {
        *description = format!("{before}{after}");
    }
    *description = (description.replace(&format!(" {tool},"), ""))
        .replace(&format!(", {tool}."), ".")
        .replace(&format!(", such as {tool}."), ".")
        .replace(&format!("; use {tool}."), ".");
}
