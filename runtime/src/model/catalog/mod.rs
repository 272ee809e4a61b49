//! One lazy view over the actions of a server, whether it was compiled or folded in memory.

mod entry;
#[cfg(test)]
pub(crate) mod sample;
mod target;

use std::ops::Range;

use entry::parse;
pub(crate) use entry::{Entry, LazyValidator};
pub(crate) use target::{CASE_MARK, Extras, Target, call_of};

use crate::model::embedded;
use crate::model::schemas::Schemas;
use crate::model::surface::{ACTION, Builtin, Listing, Service, Surface};

/// The tools of a server and every action behind them.
pub(crate) struct Catalog {
    pub service: Service,
    pub tools: Vec<ListedTool>,
    /// Resident actions in the order of their tools, those on demand, then hand-written ones.
    pub entries: Vec<Entry>,
    pub schemas: Schemas,
}

pub(crate) struct ListedTool {
    pub listing: Listing,
    /// Whether calls name an action.
    pub has_selector: bool,
    entries: Range<usize>,
}

impl From<Surface> for Catalog {
    fn from(surface: Surface) -> Self {
        let mut catalog = Self::new(surface.service, surface.definitions.into());
        for tool in surface.tools {
            catalog.add_tool(tool.listing, tool.actions.into_iter().map(Entry::from));
        }
        catalog.add_entries(None, surface.on_demand.into_iter().map(Entry::from));
        catalog
    }
}

impl Catalog {
    /// Reads the tables of a generated crate. Entries keep the order of [`embedded::Server::ids`].
    pub fn embedded<A>(
        server: &embedded::Server<A, impl embedded::Definition>,
    ) -> Result<Self, String> {
        if server.format > embedded::FORMAT {
            return Err("this crate was generated for a newer toolfold runtime".into());
        }
        let mut catalog = Self::new(parse(server.service)?, Schemas::lazy(server.definitions));
        for tool in server.tools {
            catalog.add_tool(parse(tool.listing)?, tool.actions.iter().map(Entry::from));
        }
        catalog.add_entries(None, server.on_demand.iter().map(Entry::from));
        Ok(catalog)
    }

    fn new(service: Service, schemas: Schemas) -> Self {
        Self { service, tools: Vec::new(), entries: Vec::new(), schemas }
    }

    pub fn add_tool(&mut self, listing: Listing, entries: impl IntoIterator<Item = Entry>) {
        let entries = self.add_entries(Some(self.tools.len()), entries);
        // A tool of one action may have an ordinary argument of the selector's name.
        let choices = listing.input_schema["properties"][ACTION]["enum"].as_array();
        let has_selector = match self.entries.get(entries.clone()) {
            Some([only]) => choices.is_some_and(|names| names == &[only.name.as_ref()]),
            _ => !entries.is_empty(),
        };
        self.tools.push(ListedTool { listing, has_selector, entries });
    }

    fn add_entries(
        &mut self,
        tool: Option<usize>,
        entries: impl IntoIterator<Item = Entry>,
    ) -> Range<usize> {
        let start = self.entries.len();
        let placed = entries.into_iter().enumerate().map(|(at, mut entry)| {
            (entry.index, entry.tool) = (start + at, tool);
            entry
        });
        self.entries.extend(placed);
        start..self.entries.len()
    }

    pub fn tool(&self, name: &str) -> Option<&ListedTool> {
        self.tools.iter().find(|tool| tool.listing.name == name)
    }

    pub fn entries_of(&self, tool: &ListedTool) -> &[Entry] {
        self.entries.get(tool.entries.clone()).unwrap_or_default()
    }

    /// The tool that lists an action; none for one on demand.
    pub fn tool_of(&self, entry: &Entry) -> Option<&ListedTool> {
        self.tools.get(entry.tool?)
    }

    /// Whether the schema of an action's tool has this argument, for whichever of its actions.
    pub fn lists_beside(&self, entry: &Entry, name: &str) -> bool {
        self.tool_of(entry)
            .is_some_and(|it| it.listing.input_schema["properties"].get(name).is_some())
    }

    /// The tool through which an action is meant to be called: its own, or a dispatcher.
    pub fn home_of(&self, entry: &Entry) -> &str {
        match self.tool_of(entry) {
            Some(tool) => &tool.listing.name,
            None => Builtin::Dispatch(entry.effect.access()).name(),
        }
    }

    /// The name by which a dispatcher, a policy and the audit log know an action.
    pub fn full_name(&self, entry: &Entry) -> String {
        match self.tool_of(entry) {
            Some(tool) if tool.has_selector => format!("{}.{}", tool.listing.name, entry.name),
            Some(tool) => tool.listing.name.clone(),
            None => entry.name.to_string(),
        }
    }

    /// The inverse of [`Self::full_name`].
    pub fn named(&self, name: &str) -> Option<&Entry> {
        if let Some((tool, action)) = name.split_once('.')
            && let Some(tool) = self.tool(tool)
        {
            return self.entries_of(tool).iter().find(|it| it.name == action);
        }
        let on_demand = (self.entries.iter()).find(|it| it.tool.is_none() && it.name == name);
        on_demand.or_else(|| {
            let tool = self.tool(name).filter(|tool| !tool.has_selector)?;
            self.entries_of(tool).first()
        })
    }
}
