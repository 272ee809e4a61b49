//! Picks the calls to follow.

use toolfold_runtime::Call;
use toolfold_runtime::surface::{Effect, Operation, Surface};
use toolfold_runtime::tooling::{self, Resolution, Route, Router};

use super::{cannot, sample};
use crate::diagnostic::Result;

/// A valid call, and the operation that it leads to.
pub(super) struct ValidCall<'a> {
    pub call: Call,
    pub operation: &'a Operation,
}

pub(super) struct Calls<'a> {
    surface: &'a Surface,
    router: Router,
    /// The plainest first.
    routes: Vec<(Route, &'a Operation)>,
}

impl<'a> Calls<'a> {
    pub(super) fn of(surface: &'a Surface) -> Self {
        let operations = surface.actions().flat_map(|(_, action)| &action.operations);
        let mut routes: Vec<_> = tooling::routes(surface).into_iter().zip(operations).collect();
        routes.sort_by_key(|(route, operation)| {
            let demanded = operation.arguments.iter().filter(|it| it.is_demanded());
            // A create that is harmless to repeat would show nothing.
            let is_harmless = operation.effect == Effect::Create && operation.repeats.convergent;
            let is_unusual =
                operation.effect == Effect::Delete && operation.endpoint.method != "DELETE";
            (is_harmless, !route.resident, is_unusual, demanded.count().checked_sub(1).unwrap_or(2))
        });
        Self { surface, router: Router::new(surface.clone()), routes }
    }

    pub(super) fn any(&self) -> Result<ValidCall<'a>> {
        let found = Effect::ALL.into_iter().find_map(|effect| self.with(effect));
        let error = cannot("make up a call", "no action takes plain values");
        Ok(found.ok_or(error.remedy("give one: toolfold trace SOURCE TOOL name=value…"))?)
    }

    pub(super) fn given(&self, call: Call) -> Result<ValidCall<'a>> {
        let reason = match self.router.resolve(&call) {
            Resolution::Invalid { answer, .. } => answer["message"].as_str().map(str::to_owned),
            _ => None,
        };
        let error = cannot("follow this call", reason.as_deref().unwrap_or("it sends no request"));
        Ok((self.checked(call))
            .ok_or(error.remedy("`toolfold inspect --full` shows each action"))?)
    }

    pub(super) fn with(&self, effect: Effect) -> Option<ValidCall<'a>> {
        let mut routes = self
            .routes
            .iter()
            .filter(|(route, _)| route.effect == effect && route.steps.is_empty());
        routes.find_map(|(route, operation)| {
            let call = route.call(sample::arguments(operation, &self.surface.definitions));
            self.checked(call).filter(|it| it.operation.endpoint == route.operation)
        })
    }

    fn checked(&self, call: Call) -> Option<ValidCall<'a>> {
        let Resolution::Valid { operation, .. } = self.router.resolve(&call) else {
            return None;
        };
        let (_, operation) = self.routes.iter().find(|(it, _)| it.operation == operation)?;
        Some(ValidCall { call, operation })
    }
}
