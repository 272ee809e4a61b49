//! One surface under test.

use std::collections::HashMap;

use toolfold_runtime::surface::{Endpoint, Operation, Surface, Tool};
use toolfold_runtime::tooling::{self, Route, Router};

use super::{Competitor, Task};
use crate::diagnostic::Diagnostic;
use crate::fold;
use crate::text::prose::counted;

/// Without this, models ask for what a short task leaves out, and choose nothing.
const INSTRUCTION: &str = "Carry out the user's request with the tools. Do not ask questions.";

pub(super) fn system_prompt(surface: &Surface) -> String {
    match &surface.service.instructions {
        Some(instructions) => format!("{INSTRUCTION}\n\n{instructions}"),
        None => INSTRUCTION.to_owned(),
    }
}

pub(crate) struct Contender {
    pub name: String,
    /// All that a model is offered: the surface's tools, then those of competitors.
    pub(super) tools: Vec<Tool>,
    pub(super) listing_tokens: usize,
    pub(super) system_prompt: String,
    pub(super) surface: Surface,
    pub(super) router: Router,
    routes: HashMap<Endpoint, Route>,
}

impl Contender {
    pub(crate) fn new(name: &str, surface: Surface, competitors: &[Competitor]) -> Self {
        let mut tools = surface.tools.clone();
        competitors.iter().for_each(|it| it.join(&mut tools));
        let routes = tooling::routes(&surface).into_iter();
        Self {
            name: name.to_owned(),
            listing_tokens: fold::listing_tokens(&tools),
            tools,
            system_prompt: system_prompt(&surface),
            routes: routes.map(|it| (it.operation.clone(), it)).collect(),
            router: Router::new(surface.clone()),
            surface,
        }
    }

    /// A warning if some tasks cannot be won, as the map keeps their operations from a model.
    pub(crate) fn unreachable(&self, tasks: &[Task]) -> Option<Diagnostic> {
        let is_lost = |task: &&Task| task.accepted().all(|it| self.route(it).is_none());
        let lost: Vec<&Task> = tasks.iter().filter(is_lost).collect();
        let (name, count, first) = (&self.name, counted(lost.len(), "task"), &lost.first()?.gold);
        let message = format!("{name} does not offer the answer to {count}, such as `{first}`");
        let warning = Diagnostic::warning("unreachable-task", message);
        Some(warning.remedy("they count as wrong; place the operations, or drop the tasks"))
    }

    pub(super) fn route(&self, operation: &Endpoint) -> Option<&Route> {
        self.routes.get(operation)
    }

    pub(super) fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }

    pub(super) fn operation(&self, endpoint: &Endpoint) -> Option<&Operation> {
        let mut operations = self.surface.actions().flat_map(|(_, it)| &it.operations);
        operations.find(|operation| operation.endpoint == *endpoint)
    }

    pub(super) fn is_competitor(&self, name: &str) -> bool {
        let mut others = self.tools.iter().skip(self.surface.tools.len());
        others.any(|tool| tool.name() == name)
    }
}
