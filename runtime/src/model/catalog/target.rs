//! One operation of one action, and the ready calls that reach it.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{Catalog, Entry};
use crate::Call;
use crate::model::surface::{
    ACTION, ALL_PAGES, Argument, Endpoint, FIELDS, JQ, NESTED, Operation, REPEAT_TOKEN,
};

/// What joins an action's name to one of its cases, as in `export:csv`.
pub(crate) const CASE_MARK: char = ':';

#[derive(Clone, Copy)]
pub(crate) struct Target<'c> {
    pub catalog: &'c Catalog,
    pub entry: &'c Entry,
    pub operation: &'c Operation,
    /// The job whose step it is. `entry` is then the operation's own action, if it has one.
    pub job: Option<&'c Entry>,
}

/// What a call says to the server rather than to the API.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extras {
    pub fields: Vec<String>,
    pub repeat_token: Option<String>,
    pub all_pages: bool,
    pub jq: Option<String>,
}

impl<'c> Target<'c> {
    pub fn new(catalog: &'c Catalog, entry: &'c Entry, index: usize) -> Option<Self> {
        let operation = entry.action().operations.get(index)?;
        Some(Self { catalog, entry, operation, job: None })
    }

    /// The step at `index` of this job.
    pub fn step(&self, index: usize) -> Option<Self> {
        let Self { catalog, entry: job, .. } = *self;
        let operation = &job.action().steps().get(index)?.operation;
        let endpoint = (operation.endpoint.method.as_str(), operation.endpoint.path.as_str());
        let own = catalog.entries.iter().find(|it| it.endpoints().any(|it| it == endpoint));
        Some(Self { catalog, entry: own.unwrap_or(job), operation, job: Some(job) })
    }

    pub fn all(catalog: &'c Catalog, entry: &'c Entry) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| Self::new(catalog, entry, index))
    }

    /// The operation at an endpoint, if it is served.
    pub fn of(catalog: &'c Catalog, endpoint: &Endpoint) -> Option<Self> {
        let wanted = (endpoint.method.as_str(), endpoint.path.as_str());
        catalog.entries.iter().find_map(|entry| {
            Self::new(catalog, entry, entry.endpoints().position(|it| it == wanted)?)
        })
    }

    /// The arguments that a call may give, the required ones first.
    pub fn open_arguments(&self) -> Vec<&'c Argument> {
        let mut open: Vec<_> = self.operation.arguments.iter().filter(|it| it.is_open()).collect();
        open.sort_by_key(|argument| !argument.is_demanded());
        open
    }

    /// The name by which `list_capabilities` and the dispatchers find it.
    pub fn name(&self) -> String {
        let name = self.catalog.full_name(self.entry);
        match &self.operation.case {
            Some(case) => format!("{name}{CASE_MARK}{case}"),
            None => name,
        }
    }

    /// Whether its calls go through a dispatcher, which nests their arguments.
    pub fn is_nested(&self) -> bool {
        self.catalog.tool_of(self.entry).is_none()
    }

    /// What one of the server's own arguments is called here: the action's own keep their names.
    pub fn free_name(&self, name: &'static str) -> Cow<'static, str> {
        let is_taken = match self.job {
            Some(_) => self.operation.arguments.iter().any(|it| it.name == name),
            None => self.entry.action().takes(name),
        };
        if is_taken { format!("_{name}").into() } else { name.into() }
    }

    /// The call that runs this operation with these arguments.
    pub fn call(&self, arguments: Map<String, Value>, extras: &Extras) -> Call {
        let case = (self.entry.action().by.clone()).zip(self.operation.case.clone());
        let case = case.map(|(by, case)| (by, case.into()));
        let arguments = case.into_iter().chain(arguments).collect();
        let mut call = call_of(self.catalog, self.entry, arguments);
        if !extras.fields.is_empty() {
            (call.arguments).insert(FIELDS.into(), extras.fields.clone().into());
        }
        call.arguments
            .extend(extras.all_pages.then(|| (self.free_name(ALL_PAGES).into(), true.into())));
        call.arguments.extend(extras.jq.clone().map(|it| (self.free_name(JQ).into(), it.into())));
        if let Some(token) = &extras.repeat_token {
            (call.arguments).insert(REPEAT_TOKEN.into(), token.clone().into());
        }
        call
    }
}

/// The call that gives these arguments to an action.
pub(crate) fn call_of(catalog: &Catalog, entry: &Entry, arguments: Map<String, Value>) -> Call {
    let action = (ACTION, entry.name.as_ref().into());
    let home = catalog.home_of(entry);
    match catalog.tool_of(entry) {
        None => Call::of(home, [action, (NESTED, arguments.into())]),
        Some(tool) => {
            let mut call = Call::of(home, tool.has_selector.then_some(action));
            call.arguments.extend(arguments);
            call
        }
    }
}
