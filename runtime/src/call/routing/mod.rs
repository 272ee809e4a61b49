//! From a call to the operation that it asks for, and back.

mod choice;
mod lookalikes;
mod lost;
mod made;
mod neighbours;
mod routes;

use serde_json::{Map, Value};

pub(crate) use made::{Kinship, Made, record};
pub use routes::{Route, routes};

pub(crate) use lookalikes::{Lookalike, lookalikes};

use crate::call::policy::Grants;
use crate::common::json::is_filler;
use crate::model::catalog::{CASE_MARK, Catalog, Entry, ListedTool};
use crate::model::surface::{ACTION, Access, Builtin, NESTED};
use crate::{Call, Failure};

/// Where a call leads.
pub(crate) enum Destination<'c> {
    Action(Picked<'c>),
    Search(Map<String, Value>),
    Continue(Map<String, Value>),
    UnknownTool,
}

/// An action, and the arguments that were not spent on finding it.
pub(crate) struct Picked<'c> {
    pub entry: &'c Entry,
    /// The one operation that the name in the call stands for.
    operation: Option<usize>,
    arguments: Map<String, Value>,
}

/// An action that a name stands for, or one of its operations.
type Found<'c> = (&'c Entry, Option<usize>);

/// Finds the action that a call names. `grants` only decides what an error may suggest.
pub(crate) fn route<'c>(grants: &Grants<'c>, call: Call) -> Result<Destination<'c>, Failure> {
    match Builtin::named(&call.tool) {
        Some(Builtin::Search) => Ok(Destination::Search(call.arguments)),
        Some(Builtin::Continue) => Ok(Destination::Continue(call.arguments)),
        Some(Builtin::Dispatch(access)) => dispatched(grants, access, call.arguments),
        None => match grants.catalog.tool(&call.tool) {
            Some(tool) => resident(grants, tool, call.arguments),
            None => unlisted(grants, call),
        },
    }
}

fn resident<'c>(
    grants: &Grants<'c>,
    tool: &'c ListedTool,
    mut arguments: Map<String, Value>,
) -> Result<Destination<'c>, Failure> {
    let catalog = grants.catalog;
    let entries = catalog.entries_of(tool);
    let name = (tool.has_selector.then(|| take_action(&mut arguments))).flatten();
    let own = match (&name, entries) {
        (Some(name), _) => entries.iter().find(|entry| entry.name == *name),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    let found = own.map(|entry| (entry, None)).or_else(|| {
        // An old name must not make the tool's annotations untrue.
        let gravest = entries.iter().map(|entry| entry.effect).max()?;
        aliased(catalog, Some(&tool.listing.name), name.as_deref())
            .filter(|(entry, _)| entry.effect <= gravest)
    });
    match found {
        Some(found) => Ok(picked(found, arguments)),
        None => Err(lost::in_tool(grants, tool, name.as_deref(), arguments)),
    }
}

fn dispatched<'c>(
    grants: &Grants<'c>,
    access: Access,
    mut outer: Map<String, Value>,
) -> Result<Destination<'c>, Failure> {
    let name = take_action(&mut outer);
    let arguments = unnest(outer)?;
    match name.as_deref().and_then(|name| find(grants.catalog, name)) {
        Some(found) if found.0.effect.access() == access => Ok(picked(found, arguments)),
        Some((entry, _)) if grants.shows(entry) => Err(lost::elsewhere(grants, entry, arguments)),
        _ => Err(lost::on_demand(grants, access, name.as_deref(), arguments)),
    }
}

/// A tool that is not listed may be a former one.
fn unlisted<'c>(grants: &Grants<'c>, call: Call) -> Result<Destination<'c>, Failure> {
    let (catalog, tool) = (grants.catalog, Some(call.tool.as_str()));
    let mut arguments = call.arguments;
    if let Some(name) = arguments.get(ACTION).and_then(Value::as_str)
        && let Some(found) = aliased(catalog, tool, Some(name))
    {
        arguments.shift_remove(ACTION);
        return Ok(picked(found, arguments));
    }
    if let Some(found) = aliased(catalog, tool, None) {
        return Ok(picked(found, arguments));
    }
    let former: Vec<&str> = (catalog.entries.iter())
        .filter(|entry| entry.may_have_aliases() && grants.shows(entry))
        .flat_map(|entry| &entry.action().aliases)
        .filter(|alias| alias.tool.as_deref() == tool)
        .filter_map(|alias| alias.action.as_deref())
        .collect();
    if former.is_empty() {
        return Ok(Destination::UnknownTool);
    }
    let name = take_action(&mut arguments);
    Err(lost::among(&call.tool, name.as_deref(), former))
}

/// The action that a dispatcher or `list_capabilities` knows by `name`.
pub(crate) fn find<'c>(catalog: &'c Catalog, name: &str) -> Option<Found<'c>> {
    find_whole(catalog, name).or_else(|| {
        let (name, case) = name.split_once(CASE_MARK)?;
        let (entry, _) = find_whole(catalog, name)?;
        Some((entry, Some(choice::position_of(entry.action(), case)?)))
    })
}

fn find_whole<'c>(catalog: &'c Catalog, name: &str) -> Option<Found<'c>> {
    let former = || match name.split_once('.') {
        Some((tool, action)) => aliased(catalog, Some(tool), Some(action)),
        None => aliased(catalog, None, Some(name)),
    };
    let sole_bearer = || {
        let mut bearers = catalog.entries.iter().filter(|entry| entry.name == name);
        let first = bearers.next()?;
        bearers.next().is_none().then_some((first, None))
    };
    (catalog.named(name).map(|entry| (entry, None))).or_else(former).or_else(sole_bearer)
}

fn aliased<'c>(
    catalog: &'c Catalog,
    tool: Option<&str>,
    action: Option<&str>,
) -> Option<Found<'c>> {
    let mut candidates = catalog.entries.iter().filter(|it| it.may_have_aliases());
    candidates.find_map(|entry| {
        let alias = (entry.action().aliases.iter())
            .find(|alias| alias.tool.as_deref() == tool && alias.action.as_deref() == action)?;
        Some((entry, alias.operation))
    })
}

fn picked((entry, operation): Found<'_>, arguments: Map<String, Value>) -> Destination<'_> {
    Destination::Action(Picked { entry, operation, arguments })
}

fn take_action(arguments: &mut Map<String, Value>) -> Option<String> {
    match arguments.shift_remove(ACTION).filter(|it| !is_filler(it))? {
        Value::String(name) => Some(name),
        other => Some(other.to_string()),
    }
}

/// A dispatcher's arguments as one object, whichever level each was given at.
fn unnest(mut outer: Map<String, Value>) -> Result<Map<String, Value>, Failure> {
    let not_an_object = || Failure::invalid(format!("`{NESTED}` must be a JSON object."));
    let mut arguments = match outer.shift_remove(NESTED).filter(|it| !is_filler(it)) {
        None => Map::new(),
        Some(Value::Object(nested)) => nested,
        Some(Value::String(text)) => serde_json::from_str(&text).map_err(|_| not_an_object())?,
        Some(_) => return Err(not_an_object()),
    };
    for (name, value) in outer.into_iter().filter(|(_, value)| !is_filler(value)) {
        if (arguments.get(&name)).is_some_and(|inner| *inner != value && !is_filler(inner)) {
            return Err(Failure::invalid(format!(
                "`{name}` is given twice, with different values. Give it only inside `{NESTED}`."
            )));
        }
        arguments.insert(name, value);
    }
    Ok(arguments)
}
