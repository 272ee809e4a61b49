//! One action of a server, parsed when it is first used.

use std::borrow::Cow;
use std::sync::OnceLock;

use jsonschema::Validator;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Effect;
use crate::model::embedded;
use crate::model::surface::{Action, JOB_METHOD};

/// None where the schema does not compile: a fault of the spec must not block a call.
pub(crate) type LazyValidator = OnceLock<Option<Box<Validator>>>;

/// An action, of which only the name and the effect are known until it is first used.
pub(crate) struct Entry {
    /// Its place in the catalog's entries.
    pub index: usize,
    pub name: Cow<'static, str>,
    pub effect: Effect,
    /// Its place in the catalog's tools, unless it is on demand.
    pub tool: Option<usize>,
    pub may_have_aliases: bool,
    /// What a generated crate holds of the action. Both are empty if it was folded in memory.
    endpoints: &'static [&'static str],
    definition: &'static dyn embedded::Definition,
    /// Boxed, as most are never parsed.
    action: OnceLock<Box<Action>>,
    validators: OnceLock<Vec<LazyValidator>>,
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
        match self.endpoints {
            [only] => vec![(Cow::Borrowed(*only), self.effect)],
            _ => (self.action().operations.iter())
                .map(|operation| (operation.endpoint.to_string().into(), operation.effect))
                .collect(),
        }
    }

    /// The method and the path of each operation, without parsing.
    pub fn endpoints(&self) -> impl Iterator<Item = (&str, &str)> {
        let written = self.endpoints.iter().map(|it| it.split_once(' ').unwrap_or_default());
        let folded = self.action.get().filter(|_| self.endpoints.is_empty());
        let endpoints = folded.into_iter().flat_map(|it| &it.operations).map(|it| &it.endpoint);
        written.chain(endpoints.map(|it| (it.method.as_str(), it.path.as_str())))
    }

    pub fn is_job(&self) -> bool {
        self.endpoints().any(|(method, _)| method == JOB_METHOD)
    }

    /// Where the validator is kept for the very `schema` of one of its arguments or bodies.
    pub fn validator_of(&self, schema: &Value) -> Option<&LazyValidator> {
        let schemas = || {
            self.action().operations_and_steps().flat_map(|operation| {
                let constraints = operation.bodies().filter_map(|body| body.constraint.as_ref());
                operation.arguments.iter().map(|it| &it.schema).chain(constraints)
            })
        };
        let all = self.validators.get_or_init(|| schemas().map(|_| OnceLock::new()).collect());
        all.get(schemas().position(|it| std::ptr::eq(it, schema))?)
    }

    /// A damaged definition gives an action without operations, and spares the rest of the server.
    fn parse(&self) -> Action {
        parse(self.definition.json(&self.name)).unwrap_or_else(|error| {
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
            may_have_aliases: true,
            endpoints: &[],
            definition: &"",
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
            may_have_aliases: action.aliased,
            endpoints: action.operations,
            definition: &action.definition,
            ..Self::unplaced(action.name.into(), action.effect)
        }
    }
}

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        format!("a generated JSON file is damaged ({error}); run `toolfold generate` again")
    })
}
