//! One action of a server, parsed when it is first used.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;

use crate::Effect;
use crate::model::embedded;
use crate::model::surface::{Action, JOB_METHOD};
use crate::model::validation::Validators;

/// An action, of which only the name and the effect are known until it is first used.
pub(crate) struct Entry {
    /// Its place in the catalog's entries.
    pub index: usize,
    pub name: Cow<'static, str>,
    pub effect: Effect,
    /// Its place in the catalog's tools, unless it is on demand.
    pub tool: Option<usize>,
    text: Option<Text>,
    /// Boxed, as most are never parsed.
    action: OnceLock<Box<Action>>,
    validators: OnceLock<Vec<Validators>>,
}

/// What a generated crate holds of an action.
struct Text {
    endpoints: &'static [&'static str],
    aliased: bool,
    definition: &'static dyn embedded::Definition,
}

impl Entry {
    pub fn action(&self) -> &Action {
        self.action.get_or_init(|| self.parse().into())
    }

    /// The action for a pass over all of them, which should not leave them all in memory.
    pub fn action_uncached(&self) -> Cow<'_, Action> {
        (self.action.get()).map_or_else(|| Cow::Owned(self.parse()), |it| Cow::Borrowed(&**it))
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

    pub fn is_job(&self) -> bool {
        self.endpoints().any(|(method, _)| method == JOB_METHOD)
    }

    pub fn may_have_aliases(&self) -> bool {
        self.text.as_ref().is_none_or(|text| text.aliased)
    }

    /// One set for each operation, and then for each step.
    pub fn validators(&self) -> &[Validators] {
        let operations = self.action().operations_and_steps();
        (self.validators).get_or_init(|| operations.map(Validators::new).collect())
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
                job: None,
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
        Self { action: Box::new(action).into(), ..entry }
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

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        format!("a generated JSON file is damaged ({error}); run `toolfold generate` again")
    })
}
