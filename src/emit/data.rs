//! The surface as JSON files, one for each listing and for the actions of each tool or area.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use toolfold_runtime::embedded::FORMAT;
use toolfold_runtime::surface::Exclusion;

use super::layout::{Group, Layout};
use super::{Files, internal};
use crate::diagnostic::Result;

pub(super) const SERVICE: &str = "schemas/service.json";
pub(super) const DEFINITIONS: &str = "schemas/definitions.json";
pub(super) const INDEX: &str = "schemas/index.json";

/// What it takes to put the other files together again without reading Rust.
///
/// An action is given as `path#name` or, in format 1, as the path of a file of its own.
#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub version: u32,
    pub tools: Vec<IndexedTool>,
    pub on_demand: Vec<String>,
    pub excluded: Vec<Exclusion>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct IndexedTool {
    pub listing: String,
    pub actions: Vec<String>,
}

pub(super) fn files(layout: &Layout<'_>) -> Result<Files> {
    let mut files = Files::new();
    files.insert(SERVICE.into(), pretty(&layout.surface.service)?);
    files.insert(DEFINITIONS.into(), pretty(&layout.surface.definitions)?);
    files.insert(INDEX.into(), pretty(&index(layout))?);
    for tool in &layout.tools {
        files.insert(tool.listing.clone(), pretty(tool.source)?);
    }
    let mut by_path: BTreeMap<&str, IndexMap<_, _>> = BTreeMap::new();
    for action in layout.groups.iter().flat_map(|group| &group.actions) {
        by_path.entry(&action.file.path).or_default().insert(action.name, action.source);
    }
    let definitions =
        (by_path.par_iter()).map(|(path, actions)| Ok((path.to_string(), pretty(actions)?)));
    files.extend(definitions.collect::<Result<Vec<_>>>()?);
    Ok(files)
}

fn index(layout: &Layout<'_>) -> Index {
    let paths = |group: Option<&Group<'_>>| -> Vec<String> {
        let actions = group.into_iter().flat_map(|group| &group.actions);
        actions.map(|action| format!("{}#{}", action.file.path, action.name)).collect()
    };
    let mut groups = layout.groups.iter();
    let tools = layout.tools.iter().map(|tool| IndexedTool {
        listing: tool.listing.clone(),
        actions: paths(tool.module.as_ref().and_then(|_| groups.next())),
    });
    Index {
        version: FORMAT,
        tools: tools.collect(),
        on_demand: paths(layout.on_demand()),
        excluded: layout.surface.excluded.clone(),
    }
}

pub(super) fn pretty(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).map_err(internal)? + "\n")
}
