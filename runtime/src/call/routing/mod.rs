//! From a call to the operation that it asks for.

mod choice;
mod each;
mod names;
mod unknown;
mod wire_names;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) use choice::Picked;
pub(crate) use names::find;
use names::{Named, aliased};
pub(crate) use unknown::no_such_action;

use crate::call::policy::Grants;
use crate::common::json::is_filler;
use crate::model::catalog::ListedTool;
use crate::model::surface::{ACTION, Access, Builtin, NESTED};
use crate::result::quote_long_decimals;
use crate::{Call, Failure};

/// Where a call leads.
pub(crate) enum Destination<'c> {
    Action(Picked<'c>),
    /// The same action for each of several items.
    Each(Vec<Picked<'c>>),
    Search(Map<String, Value>),
    Continue(Map<String, Value>),
    UnknownTool,
}

/// Finds the action that a call names. `grants` only decides what an error may suggest.
pub(crate) fn route<'c>(grants: &Grants<'c>, call: Call) -> Result<Destination<'c>, Failure> {
    let Call { tool, arguments } = call;
    let picked = match (Builtin::named(&tool), grants.catalog.tool(&tool)) {
        (Some(Builtin::Search), _) => return Ok(Destination::Search(arguments)),
        (Some(Builtin::Continue), _) => return Ok(Destination::Continue(arguments)),
        (Some(Builtin::Dispatch(access)), _) => Some(dispatched(grants, access, arguments)?),
        (None, Some(tool)) => Some(resident(grants, tool, arguments)?),
        (None, None) => former(grants, &tool, arguments)?,
    };
    let Some(mut picked) = picked else { return Ok(Destination::UnknownTool) };
    wire_names::replace(grants.catalog, picked.named.entry, &mut picked.arguments);
    each::split(grants.catalog, picked)
}

fn resident<'c>(
    grants: &Grants<'c>,
    tool: &'c ListedTool,
    mut arguments: Map<String, Value>,
) -> Result<Picked<'c>, Failure> {
    let entries = grants.catalog.entries_of(tool);
    let name = tool.has_selector.then(|| take_action(&mut arguments)).flatten();
    let own = match (&name, entries) {
        (Some(name), _) => entries.iter().find(|entry| entry.name == *name),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    let found = own.map(Named::whole).or_else(|| {
        // An old name must not make the tool's annotations untrue.
        let gravest = entries.iter().map(|entry| entry.effect).max()?;
        aliased(grants.catalog, Some(&tool.listing.name), name.as_deref())
            .filter(|named| named.entry.effect <= gravest)
    });
    match found {
        Some(named) => Ok(Picked { named, arguments }),
        None => Err(unknown::in_tool(grants, tool, name.as_deref(), arguments)),
    }
}

fn dispatched<'c>(
    grants: &Grants<'c>,
    access: Access,
    mut outer: Map<String, Value>,
) -> Result<Picked<'c>, Failure> {
    let name = take_action(&mut outer);
    let arguments = unnest(outer)?;
    match name.as_deref().and_then(|name| find(grants.catalog, name)) {
        Some(named) if named.entry.effect.access() == access => Ok(Picked { named, arguments }),
        Some(Named { entry, .. }) if grants.shows(entry) => {
            Err(unknown::wrong_dispatcher(grants, entry, arguments))
        }
        _ => Err(unknown::in_dispatcher(grants, access, name.as_deref(), arguments)),
    }
}

/// A tool that is not listed may be a former one.
fn former<'c>(
    grants: &Grants<'c>,
    tool: &str,
    mut arguments: Map<String, Value>,
) -> Result<Option<Picked<'c>>, Failure> {
    let catalog = grants.catalog;
    let action = arguments.get(ACTION).and_then(Value::as_str);
    if let Some(named) = action.and_then(|action| aliased(catalog, Some(tool), Some(action))) {
        arguments.shift_remove(ACTION);
        return Ok(Some(Picked { named, arguments }));
    }
    if let Some(named) = aliased(catalog, Some(tool), None) {
        return Ok(Some(Picked { named, arguments }));
    }
    let actions: Vec<&str> = (catalog.entries.iter())
        .filter(|entry| entry.may_have_aliases && grants.shows(entry))
        .flat_map(|entry| &entry.action().aliases)
        .filter(|alias| alias.tool.as_deref() == Some(tool))
        .filter_map(|alias| alias.action.as_deref())
        .collect();
    if actions.is_empty() {
        return Ok(None);
    }
    Err(unknown::among(tool, take_action(&mut arguments).as_deref(), actions))
}

fn take_action(arguments: &mut Map<String, Value>) -> Option<String> {
    match arguments.shift_remove(ACTION).filter(|it| !is_filler(it))? {
        Value::String(name) => Some(name),
        other => Some(other.to_string()),
    }
}

/// A dispatcher's arguments as one object, whichever level each was given at.
fn unnest(mut outer: Map<String, Value>) -> Result<Map<String, Value>, Failure> {
    let nested = outer.shift_remove(NESTED).filter(|it| !is_filler(it));
    let mut arguments: Map<String, Value> = (nested.map_or(Some(Map::new()), parsed))
        .ok_or_else(|| Failure::invalid(format!("`{NESTED}` must be a JSON object.")))?;
    for (name, value) in outer {
        match arguments.get(&name) {
            Some(_) if is_filler(&value) => {}
            Some(inner) if *inner != value && !is_filler(inner) => {
                return Err(Failure::invalid(format!(
                    "`{name}` is given twice, with different values. Give it only inside `{NESTED}`."
                )));
            }
            _ => _ = arguments.insert(name, value),
        }
    }
    Ok(arguments)
}

/// Some hosts send an object or a list as a JSON string.
fn parsed<T: DeserializeOwned>(value: Value) -> Option<T> {
    match value {
        Value::String(text) => serde_json::from_str(&quote_long_decimals(&text)).ok(),
        value => serde_json::from_value(value).ok(),
    }
}
