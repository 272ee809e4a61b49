//! The choice among the operations of one action.

use std::cmp::Reverse;

use serde_json::{Map, Value};

use super::Picked;
use crate::call::arguments::signature;
use crate::common::json::is_filler;
use crate::common::suggest::evidently_meant;
use crate::common::words::{listed, quoted};
use crate::model::catalog::{Catalog, Target, call_of};
use crate::model::surface::{Action, Operation};
use crate::{Code, Failure};

impl<'c> Picked<'c> {
    /// The operation, and the arguments that are left for it.
    pub fn choose(self, catalog: &'c Catalog) -> Result<(Target<'c>, Map<String, Value>), Failure> {
        let Self { entry, operation, mut arguments } = self;
        let action = entry.action();
        let index = match (operation, &action.by) {
            (Some(index), by) => {
                // A case that agrees is redundant; any other is left for validation to report.
                if let Some(by) = by
                    && case_given(action, &arguments, by) == Some(index)
                {
                    arguments.shift_remove(by);
                }
                index
            }
            (None, Some(by)) => {
                let Some(index) = case_given(action, &arguments, by) else {
                    let (mut failure, corrected) = no_such_case(action, by, arguments);
                    if let (None, Some(first)) = (&corrected, Target::new(catalog, entry, 0)) {
                        failure.message += &signature::advice(&first, 600);
                    }
                    let next = corrected.map(|it| Box::new(call_of(catalog, entry, it)));
                    return Err(Failure { next, ..failure });
                };
                arguments.shift_remove(by);
                index
            }
            (None, None) => best_served(action, &arguments),
        };
        let target = Target::new(catalog, entry, index).ok_or_else(|| {
            let message =
                "This action's definition is damaged. The operator must regenerate the server.";
            Failure::new(Code::Rejected, message)
        })?;
        Ok((target, arguments))
    }
}

pub(super) fn position_of(action: &Action, case: &str) -> Option<usize> {
    (action.operations.iter()).position(|operation| operation.case.as_deref() == Some(case))
}

fn case_given(action: &Action, arguments: &Map<String, Value>, by: &str) -> Option<usize> {
    match arguments.get(by)? {
        Value::String(case) => position_of(action, case),
        other => position_of(action, &other.to_string()),
    }
}

/// The failure, and the corrected arguments where one case was evidently meant.
fn no_such_case(
    action: &Action,
    by: &str,
    mut arguments: Map<String, Value>,
) -> (Failure, Option<Map<String, Value>>) {
    let cases = || action.operations.iter().filter_map(|it| it.case.as_deref());
    let given = arguments.get(by).filter(|value| !is_filler(value));
    let problem = match given {
        Some(value) => format!("`{by}` cannot be {}", quoted(value)),
        None => format!("`{by}` is required"),
    };
    let valid = listed(cases(), 900);
    let meant = given.and_then(|value| evidently_meant(value.as_str()?, cases()));
    let corrected = meant.map(|case| {
        arguments.insert(by.into(), case.into());
        arguments
    });
    let failure = Failure::invalid(format!("{problem}. Valid values: {valid}."));
    (failure, corrected)
}

/// The operation with the most required arguments, all of them given. Where none has them all, the
/// one that comes closest, so that validation names the least that is missing.
fn best_served(action: &Action, arguments: &Map<String, Value>) -> usize {
    if action.operations.len() == 1 {
        return 0;
    }
    let is_given = |name: &str| arguments.get(name).is_some_and(|value| !is_filler(value));
    let merit = |operation: &Operation| {
        let demanded = || operation.arguments.iter().filter(|it| it.is_demanded());
        let missing = demanded().filter(|it| !is_given(&it.name)).count();
        let open = operation.arguments.iter().filter(|it| it.is_open());
        let used = open.filter(|it| is_given(&it.name)).count();
        let served = (missing == 0).then(|| demanded().count());
        (served, used, Reverse(missing))
    };
    (action.operations.iter().enumerate())
        .min_by_key(|(_, operation)| Reverse(merit(operation)))
        .map_or(0, |(index, _)| index)
}
