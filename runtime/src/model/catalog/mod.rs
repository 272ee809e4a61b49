//! One lazy view over the actions of a server, whether it was compiled or folded in memory.

#[cfg(test)]
pub(crate) mod sample;
mod target;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;

pub(crate) use target::{CASE_MARK, Extras, Target, call_of};

use crate::Effect;
use crate::model::embedded;
use crate::model::schemas::Schemas;
use crate::model::surface::{ACTION, Action, Builtin, Listing, Service, Surface};
use crate::model::validation::Validators;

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

/// An action, of which only the name and the effect are known until it is first used.
pub(crate) struct Entry {
    /// Its place in [`Catalog::entries`].
    pub index: usize,
    pub name: Cow<'static, str>,
    pub effect: Effect,
    /// Its place in [`Catalog::tools`], unless it is on demand.
    pub tool: Option<usize>,
    text: Option<Text>,
    action: OnceLock<Action>,
    validators: OnceLock<Vec<Validators>>,
}

/// What a generated crate holds of an action.
struct Text {
    endpoints: &'static [&'static str],
    aliased: bool,
    definition: &'static dyn embedded::Definition,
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
        let placed =
            (entries.into_iter().zip(start..)).map(|(entry, index)| Entry { index, tool, ..entry });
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

impl Entry {
    pub fn action(&self) -> &Action {
        self.action.get_or_init(|| self.parse())
    }

    /// The action for a pass over all of them, which should not leave them all in memory.
    pub fn glimpse(&self) -> Cow<'_, Action> {
        (self.action.get()).map_or_else(|| Cow::Owned(self.parse()), Cow::Borrowed)
    }

    /// The endpoint and the effect of each operation, mostly without parsing.
    pub fn outline(&self) -> Vec<(Cow<'static, str>, Effect)> {
        match self.text.as_ref().map(|text| text.endpoints) {
            Some([only]) => vec![(Cow::Borrowed(*only), self.effect)],
            _ => (self.action().operations.iter())
                .map(|operation| (operation.endpoint.to_string().into(), operation.effect))
                .collect(),
        }
    }

    /// The method and the path of each operation, without parsing.
    pub fn endpoints(&self) -> impl Iterator<Item = (&str, &str)> {
        let written = self.text.iter().flat_map(|text| text.endpoints);
        let folded = self.action.get().filter(|_| self.text.is_none());
        let endpoints = folded.into_iter().flat_map(|it| &it.operations).map(|it| &it.endpoint);
        (written.map(|it| it.split_once(' ').unwrap_or_default()))
            .chain(endpoints.map(|it| (it.method.as_str(), it.path.as_str())))
    }

    pub fn may_have_aliases(&self) -> bool {
        self.text.as_ref().is_none_or(|text| text.aliased)
    }

    /// One set for each operation.
    pub fn validators(&self) -> &[Validators] {
        let operations = &self.action().operations;
        (self.validators).get_or_init(|| operations.iter().map(Validators::new).collect())
    }

    /// A damaged definition gives an action without operations, and spares the rest of the server.
    fn parse(&self) -> Action {
        let json = self.text.as_ref().map_or("", |text| text.definition.json(&self.name));
        parse(json).unwrap_or_else(|error| {
            tracing::error!(action = %self.name, "{error}");
            Action {
                name: self.name.to_string(),
                summary: String::new(),
                effect: self.effect,
                area: String::new(),
                named: false,
                keywords: Vec::new(),
                by: None,
                aliases: Vec::new(),
                operations: Vec::new(),
            }
        })
    }

    fn unplaced(name: Cow<'static, str>, effect: Effect) -> Self {
        Self {
            index: 0,
            name,
            effect,
            tool: None,
            text: None,
            action: OnceLock::new(),
            validators: OnceLock::new(),
        }
    }
}

impl From<Action> for Entry {
    fn from(action: Action) -> Self {
        let entry = Self::unplaced(action.name.clone().into(), action.effect);
        Self { action: action.into(), ..entry }
    }
}

impl<A, D: embedded::Definition> From<&'static embedded::Action<A, D>> for Entry {
    fn from(action: &'static embedded::Action<A, D>) -> Self {
        Self {
            text: Some(Text {
                endpoints: action.operations,
                aliased: action.aliased,
                definition: &action.definition,
            }),
            ..Self::unplaced(action.name.into(), action.effect)
        }
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        format!("a generated JSON file is damaged ({error}); run `toolfold generate` again")
    })
}
