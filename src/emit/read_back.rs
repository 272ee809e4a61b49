//! Reads the surface out of a generated crate.

use std::collections::HashMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use toolfold_runtime::embedded::FORMAT;
use toolfold_runtime::surface::{Action, Surface, Tool};

use super::data::{DEFINITIONS, INDEX, Index, SERVICE};
use super::record;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

pub(crate) fn is_crate(folder: &Path) -> bool {
    folder.join(INDEX).is_file()
}

pub(crate) fn read_back(folder: &Path) -> Result<Surface> {
    if !is_crate(folder) {
        let other = Diagnostic::error("not-a-crate", "this folder holds no generated crate")
            .at(Location::file(folder.display()))
            .remedy("name a map, a spec, or a folder that `toolfold generate` wrote");
        return Err(other.into());
    }
    let index: Index = read(folder, INDEX)?;
    record::check_version(index.version, FORMAT, &folder.join(INDEX))?;
    let mut opened = HashMap::new();
    let mut actions = |listed: &[String]| -> Result<Vec<Action>> {
        listed.iter().map(|action| read_action(folder, action, &mut opened)).collect()
    };
    let tools = index.tools.iter().map(|tool| {
        Ok(Tool { listing: read(folder, &tool.listing)?, actions: actions(&tool.actions)? })
    });
    Ok(Surface {
        service: read(folder, SERVICE)?,
        tools: tools.collect::<Result<_>>()?,
        on_demand: actions(&index.on_demand)?,
        definitions: read(folder, DEFINITIONS)?,
        excluded: index.excluded,
    })
}

/// `opened` has the actions that are yet to be taken from each file that was read.
fn read_action(
    folder: &Path,
    listed: &str,
    opened: &mut HashMap<String, HashMap<String, Action>>,
) -> Result<Action> {
    let Some((path, name)) = listed.split_once('#') else {
        return read(folder, listed);
    };
    if !opened.contains_key(path) {
        opened.insert(path.to_owned(), read(folder, path)?);
    }
    let action = opened.get_mut(path).and_then(|actions| actions.remove(name));
    let place = Location::file(folder.join(path).display());
    action.ok_or_else(|| record::damaged(format!("it lacks `{name}`"), place).into())
}

fn read<T: DeserializeOwned>(folder: &Path, path: &str) -> Result<T> {
    record::check_inside(path, &folder.join(INDEX))?;
    let path = folder.join(path);
    record::parse(&files::read(&path)?, &path)
}
