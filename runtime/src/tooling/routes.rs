//! The way to each operation of a surface, as `toolfold inspect` prints it.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::model::catalog::CASE_MARK;
use crate::model::surface::{ACTION, Action, Builtin, Endpoint, NESTED, Operation, Surface, Tool};
use crate::{Call, Effect};

/// A call is `select` plus the arguments, which go under the key `nest` where that is set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Route {
    pub operation: Endpoint,
    pub effect: Effect,
    pub resident: bool,
    pub tool: String,
    pub select: Map<String, Value>,
    pub nest: Option<&'static str>,
    /// The name of each argument that a call may give, by its `place:name` in the request.
    pub arguments: Map<String, Value>,
    /// The operation of each step of a job, by the step's name.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub steps: Map<String, Value>,
}

impl Route {
    pub fn call(&self, given: Map<String, Value>) -> Call {
        let mut arguments = self.select.clone();
        match self.nest {
            Some(key) => drop(arguments.insert(key.into(), given.into())),
            None => arguments.extend(given),
        }
        Call { tool: self.tool.clone(), arguments }
    }
}

pub fn routes(surface: &Surface) -> Vec<Route> {
    (surface.actions())
        .flat_map(|(tool, action)| {
            (action.operations.iter()).map(move |operation| route(tool, action, operation))
        })
        .collect()
}

fn route(tool: Option<&Tool>, action: &Action, operation: &Operation) -> Route {
    let dispatcher = Builtin::Dispatch(action.effect.access());
    Route {
        operation: operation.endpoint.clone(),
        effect: operation.effect,
        resident: tool.is_some(),
        tool: tool.map_or(dispatcher.name(), Tool::name).into(),
        select: select(tool, action, operation),
        nest: tool.is_none().then_some(NESTED),
        arguments: (operation.arguments.iter())
            .filter(|argument| argument.is_open())
            .map(|argument| (argument.wire.key(), argument.name.as_str().into()))
            .collect(),
        steps: (action.steps().iter())
            .map(|step| (step.name.clone(), step.operation.endpoint.to_string().into()))
            .collect(),
    }
}

fn select(tool: Option<&Tool>, action: &Action, operation: &Operation) -> Map<String, Value> {
    let name = action.name.clone();
    let pairs = match (tool, action.by.as_deref().zip(operation.case.as_deref())) {
        (Some(tool), _) if !tool.listing.has_selector() => vec![],
        (Some(_), Some((by, case))) => vec![(ACTION, name), (by, case.into())],
        // A dispatcher lists no second selector, so the case joins the action's name.
        (None, Some((_, case))) => vec![(ACTION, format!("{name}{CASE_MARK}{case}"))],
        (_, None) => vec![(ACTION, name)],
    };
    (pairs.into_iter()).map(|(key, value)| (key.into(), value.into())).collect()
}
