//! From a call to the operation that it asks for.

mod choice;
mod each;
mod names;
mod unknown;
mod wire_names;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use choice::Picked;
pub(crate) use names::find;
use names::{Named, aliased};
pub(crate) use unknown::no_such_action;

use crate::call::policy::Grants;
use crate::common::json::is_filler;
use crate::model::call::Arguments;
use crate::model::catalog::ListedTool;
use crate::model::surface::{ACTION, Access, Builtin, NESTED};
use crate::result::quote_long_decimals;
use crate::{Call, Failure};

/// Where a call leads.
pub(crate) enum Destination<'c> {
    Action(Picked<'c>),
    /// The same action for each of several items.
    Each(Vec<Picked<'c>>),
    Search(Arguments),
    Continue(Arguments),
    UnknownTool,
}

/// The arguments of a call whose action is still to be found.
struct Routing<'g, 'c> {
    grants: &'g Grants<'c>,
    arguments: Arguments,
}

/// Finds the action that a call names. `grants` only decides what an error may suggest.
pub(crate) fn route<'c>(grants: &Grants<'c>, call: Call) -> Result<Destination<'c>, Failure> {
    let (tool, routing) = (call.tool, Routing { grants, arguments: call.arguments });
    let picked = match (Builtin::named(&tool), grants.catalog.tool(&tool)) {
        (Some(Builtin::Search), _) => return Ok(Destination::Search(routing.arguments)),
        (Some(Builtin::Continue), _) => return Ok(Destination::Continue(routing.arguments)),
        (Some(Builtin::Dispatch(access)), _) => Some(routing.dispatched(access)?),
        (None, Some(tool)) => Some(routing.resident(tool)?),
        (None, None) => routing.former(&tool)?,
    };
    let Some(mut picked) = picked else { return Ok(Destination::UnknownTool) };
    wire_names::replace(grants.catalog, picked.named.entry, &mut picked.arguments);
    each::split(grants.catalog, picked)
}

impl<'c> Routing<'_, 'c> {
    fn resident(mut self, tool: &'c ListedTool) -> Result<Picked<'c>, Failure> {
        let entries = self.grants.catalog.entries_of(tool);
        let name = tool.has_selector.then(|| self.take_action()).flatten();
        let own = match (&name, entries) {
            (Some(name), _) => entries.iter().find(|entry| entry.name == *name),
            (None, [only]) => Some(only),
            (None, _) => None,
        };
        let found = own.map(Named::whole).or_else(|| {
            // An old name must not make the tool's annotations untrue.
            let gravest = entries.iter().map(|entry| entry.effect).max()?;
            aliased(self.grants.catalog, Some(&tool.listing.name), name.as_deref())
                .filter(|named| named.entry.effect <= gravest)
        });
        match found {
            Some(named) => Ok(Picked { named, arguments: self.arguments }),
            None => Err(self.unknown_in_tool(tool, name.as_deref())),
        }
    }

    fn dispatched(mut self, access: Access) -> Result<Picked<'c>, Failure> {
        let name = self.take_action();
        self.arguments = unnest(self.arguments)?;
        match name.as_deref().and_then(|name| find(self.grants.catalog, name)) {
            Some(named) if named.entry.effect.access() == access => {
                Ok(Picked { named, arguments: self.arguments })
            }
            Some(named) if self.grants.shows(named.entry) => {
                Err(self.wrong_dispatcher(named.entry))
            }
            _ => Err(self.unknown_in_dispatcher(access, name.as_deref())),
        }
    }

    /// A tool that is not listed may be a former one.
    fn former(mut self, tool: &str) -> Result<Option<Picked<'c>>, Failure> {
        let catalog = self.grants.catalog;
        let action = self.arguments.get(ACTION).and_then(Value::as_str);
        let by_action = action.and_then(|action| aliased(catalog, Some(tool), Some(action)));
        if by_action.is_some() {
            self.arguments.shift_remove(ACTION);
        }
        if let Some(named) = by_action.or_else(|| aliased(catalog, Some(tool), None)) {
            return Ok(Some(Picked { named, arguments: self.arguments }));
        }
        let actions: Vec<&str> = (catalog.entries.iter())
            .filter(|entry| entry.may_have_aliases && self.grants.shows(entry))
            .flat_map(|entry| &entry.action().aliases)
            .filter(|alias| alias.tool.as_deref() == Some(tool))
            .filter_map(|alias| alias.action.as_deref())
            .collect();
        if actions.is_empty() {
            return Ok(None);
        }
        Err(unknown::among(tool, self.take_action().as_deref(), actions))
    }

    fn take_action(&mut self) -> Option<String> {
        match self.arguments.shift_remove(ACTION).filter(|it| !is_filler(it))? {
            Value::String(name) => Some(name),
            other => Some(other.to_string()),
        }
    }
}

/// A dispatcher's arguments as one object, whichever level each was given at.
fn unnest(mut outer: Arguments) -> Result<Arguments, Failure> {
    let nested = outer.shift_remove(NESTED).filter(|it| !is_filler(it));
    let mut arguments: Arguments = (nested.map_or(Some(Arguments::new()), parsed))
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
