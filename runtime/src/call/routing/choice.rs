//! The choice among the operations of one action.

use std::cmp::Reverse;

use serde_json::Value;

use super::names::{Named, position_of};
use crate::call::arguments::signature;
use crate::common::json::is_filler;
use crate::common::suggest::evidently_meant;
use crate::common::words::{listed, quoted};
use crate::model::call::Arguments;
use crate::model::catalog::{Catalog, Entry, Target, call_of};
use crate::model::surface::{Action, Operation};
use crate::{Code, Failure};

/// An action, and the arguments that were not spent on finding it.
#[derive(Clone)]
pub(crate) struct Picked<'c> {
    pub(super) named: Named<'c>,
    pub(super) arguments: Arguments,
}

impl<'c> Picked<'c> {
    /// The operation, and the arguments that are left for it.
    pub fn choose(self, catalog: &'c Catalog) -> Result<(Target<'c>, Arguments), Failure> {
        let Self { named: Named { entry, operation }, mut arguments } = self;
        let action = entry.action();
        let given = action.by.as_ref().and_then(|by| arguments.get(by));
        let case = given.and_then(|given| match given {
            Value::String(case) => position_of(action, case),
            other => position_of(action, &other.to_string()),
        });
        let index = match (operation.or(case), &action.by) {
            (Some(index), _) => index,
            (None, Some(by)) => return Err(no_such_case(catalog, entry, by, arguments)),
            (None, None) => best_served(action, &arguments),
        };
        // A case that disagrees with the action's name is left for validation to report.
        if let Some(by) = action.by.as_ref().filter(|_| case == Some(index)) {
            arguments.shift_remove(by);
        }
        let target = Target::new(catalog, entry, index).ok_or_else(|| {
            let message =
                "This action's definition is damaged. The operator must regenerate the server.";
            Failure::new(Code::Rejected, message)
        })?;
        Ok((target, arguments))
    }
}

/// Offers the corrected call where one case was evidently meant.
fn no_such_case(catalog: &Catalog, entry: &Entry, by: &str, mut arguments: Arguments) -> Failure {
    let cases = || entry.action().operations.iter().filter_map(|it| it.case.as_deref());
    let given = arguments.get(by).filter(|value| !is_filler(value));
    let problem = match given {
        Some(value) => format!("`{by}` cannot be {}", quoted(value)),
        None => format!("`{by}` is required"),
    };
    let message = format!("{problem}. Valid values: {}.", listed(cases(), 900));
    if let Some(meant) = given.and_then(|value| evidently_meant(value.as_str()?, cases())) {
        arguments.insert(by.into(), meant.into());
        return Failure::invalid(message).with_next(call_of(catalog, entry, arguments));
    }
    let advice = Target::new(catalog, entry, 0).map(|first| signature::advice(&first, 600));
    Failure::invalid(message + &advice.unwrap_or_default())
}

/// The operation with the most required arguments, all of them given. Where none has them all, the
/// one that comes closest, so that validation names the least that is missing.
fn best_served(action: &Action, arguments: &Arguments) -> usize {
    if action.operations.len() == 1 {
        return 0;
    }
    let is_given = |name: &str| arguments.get(name).is_some_and(|value| !is_filler(value));
    let merit = |operation: &Operation| {
        let missing = operation.demanded().filter(|it| !is_given(&it.name)).count();
        let open = operation.arguments.iter().filter(|it| it.is_open());
        let used = open.filter(|it| is_given(&it.name)).count();
        let served = (missing == 0).then(|| operation.demanded().count());
        (served, used, Reverse(missing))
    };
    (action.operations.iter().enumerate())
        .min_by_key(|(_, operation)| Reverse(merit(operation)))
        .map_or(0, |(index, _)| index)
}
