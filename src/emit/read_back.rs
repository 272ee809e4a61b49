//! Reads the surface out of a generated crate.

use std::fs;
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
    let actions = |paths: &[String]| -> Result<Vec<Action>> {
        paths.iter().map(|path| read(folder, path)).collect()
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

fn read<T: DeserializeOwned>(folder: &Path, path: &str) -> Result<T> {
    record::check_inside(path, &folder.join(INDEX))?;
    let path = folder.join(path);
    let content = fs::read(&path).map_err(|error| files::io_error("read", &path, error))?;
    record::parse(&content, &path)
}
