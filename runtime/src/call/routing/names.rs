//! Finds an action by its name, present or former.

use crate::common::only;
use crate::model::catalog::{CASE_MARK, Catalog, Entry};
use crate::model::surface::Action;

/// What a name stands for: an action, or only one of its operations.
#[derive(Clone, Copy)]
pub(crate) struct Named<'c> {
    pub entry: &'c Entry,
    pub operation: Option<usize>,
}

impl<'c> Named<'c> {
    pub(super) fn whole(entry: &'c Entry) -> Self {
        Self { entry, operation: None }
    }

    /// The places of its operations among the action's.
    pub fn operations(self) -> std::ops::Range<usize> {
        self.operation.map_or(0..self.entry.action().operations.len(), |one| one..one + 1)
    }
}

/// The action that a dispatcher or `list_capabilities` knows by `name`.
pub(crate) fn find<'c>(catalog: &'c Catalog, name: &str) -> Option<Named<'c>> {
    find_whole(catalog, name).or_else(|| {
        let (name, case) = name.split_once(CASE_MARK)?;
        let entry = find_whole(catalog, name)?.entry;
        Some(Named { entry, operation: Some(position_of(entry.action(), case)?) })
    })
}

fn find_whole<'c>(catalog: &'c Catalog, name: &str) -> Option<Named<'c>> {
    let former = || match name.split_once('.') {
        Some((tool, action)) => aliased(catalog, Some(tool), Some(action)),
        None => aliased(catalog, None, Some(name)),
    };
    let without_tool =
        || only(catalog.entries.iter().filter(|it| it.name == name)).map(Named::whole);
    catalog.named(name).map(Named::whole).or_else(former).or_else(without_tool)
}

pub(super) fn aliased<'c>(
    catalog: &'c Catalog,
    tool: Option<&str>,
    action: Option<&str>,
) -> Option<Named<'c>> {
    catalog.entries.iter().filter(|it| it.may_have_aliases).find_map(|entry| {
        let mut aliases = entry.action().aliases.iter();
        let alias =
            aliases.find(|it| it.tool.as_deref() == tool && it.action.as_deref() == action)?;
        Some(Named { entry, operation: alias.operation })
    })
}

pub(super) fn position_of(action: &Action, case: &str) -> Option<usize> {
    action.operations.iter().position(|operation| operation.case.as_deref() == Some(case))
}
