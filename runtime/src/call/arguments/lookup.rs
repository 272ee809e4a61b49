//! Turns a name into the id of the thing that has it.

use serde_json::{Map, Value};
use uuid::Uuid;

use super::guards;
use crate::common::json::{at, text};
use crate::common::suggest::by_likeness;
use crate::common::words::{listed, quoted};
use crate::model::catalog::Target;
use crate::model::surface::Lookup;
use crate::{Code, Failure};

const NEAREST_NAMES: usize = 8;

/// Whether only the list can tell what the value stands for.
pub(crate) fn may_be_name(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty() && Uuid::try_parse(text).is_err())
}

/// The id that `given` stands for among `things`.
pub(crate) fn id_of(lookup: &Lookup, given: &Value, things: &[Value]) -> Result<Value, Failure> {
    let Lookup { at: argument, read, by, value } = lookup;
    let id = |thing| at(thing, value).filter(|id| !id.is_null());
    let name = |thing| at(thing, by).map(text).unwrap_or_default();
    let known: Vec<_> = things.iter().filter_map(|it| Some((name(it), id(it)?))).collect();
    let wanted = text(given);
    let ids = |fits: &dyn Fn(&str, &Value) -> bool| {
        let mut ids = Vec::new();
        for (name, id) in &known {
            // A list that changes while it is read may have a thing on two pages.
            ids.extend((fits(name, id) && !ids.contains(id)).then_some(*id));
        }
        Some(ids).filter(|ids| !ids.is_empty())
    };
    // Where ids are numbers, `"7"` is first of all a name, though some hosts quote every value.
    let found = ids(&|_, id| id == given)
        .or_else(|| ids(&|name, _| name == wanted))
        .or_else(|| ids(&|name, _| name.to_lowercase() == wanted.trim().to_lowercase()))
        .or_else(|| ids(&|_, id| text(id) == wanted));
    let given = quoted(given);
    match found.as_deref() {
        Some([only]) => Ok(Value::clone(only)),
        Some(several) => Err(Failure::invalid(format!(
            "Nothing was written. `{argument}`: {} things have the {by} {given}. Give the {value} \
             of the one that you mean: {}.",
            several.len(),
            listed(several, 400)
        ))),
        None => {
            let names = known.iter().map(|(name, _)| name).filter(|name| !name.is_empty());
            let names = by_likeness(&wanted, names.collect()).into_iter().take(NEAREST_NAMES);
            let nearest = match listed(names.map(|name| quoted(&name.as_ref().into())), 500) {
                none if none.is_empty() => format!("It lists nothing with `{by}` and `{value}`."),
                names => format!("The nearest are {names}."),
            };
            let message = format!(
                "Nothing was written. `{argument}`: nothing in `{}` has the {by} {given}. {nearest}",
                read.operation
            );
            Err(Failure::new(Code::NotFound, message))
        }
    }
}

/// Holds the ids that were found to all that a call which gave them would be held to.
pub(crate) fn check_ids(target: &Target, given: &Map<String, Value>) -> Result<(), Failure> {
    let mut problems = guards::violations(target.operation, given);
    for argument in target.operation.arguments.iter().filter(|it| it.id_schema.is_some()) {
        let Some(value) = given.get(&argument.name) else { continue };
        let flaws = target.flaws_with_ids(argument, value);
        let flaws = flaws.iter().filter(|flaw| flaw.wanted_types().is_none());
        problems.extend(flaws.map(|flaw| flaw.describe(&argument.name, value)));
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::invalid(super::summary(&problems))) }
}
