//! The record of what toolfold wrote in a folder, by which it tells its files from the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use ring::digest::{Context, SHA256};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolfold_runtime::tooling::hex;

use super::package::Package;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

pub(super) const FILE: &str = ".toolfold.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<Package>,
    /// The fingerprint of each generated file.
    pub files: BTreeMap<String, String>,
    /// Set while a run is under way: what else each file may hold if that run was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<BTreeMap<String, BTreeSet<String>>>,
}

impl Default for Record {
    fn default() -> Self {
        Self { version: VERSION, package: None, files: BTreeMap::new(), unfinished: None }
    }
}

impl Record {
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        let Some(content) = files::read_if_present(&path)? else {
            return Ok(None);
        };
        let record: Self = parse(&content, &path)?;
        check_version(record.version, VERSION, &path)?;
        record.known().keys().try_for_each(|file| check_inside(file, &path))?;
        Ok(Some(record))
    }

    /// Every fingerprint that marks a file as toolfold's own and unedited.
    pub(super) fn known(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut known = self.unfinished.clone().unwrap_or_default();
        for (path, fingerprint) in &self.files {
            known.entry(path.clone()).or_default().insert(fingerprint.clone());
        }
        known
    }
}

/// Carriage returns do not count, since git adds them on some systems.
pub(super) fn fingerprint(content: &[u8]) -> String {
    let mut hash = Context::new(&SHA256);
    // Searching is much faster than splitting, and most files have none.
    match content.contains(&b'\r') {
        true => content.split(|byte| *byte == b'\r').for_each(|part| hash.update(part)),
        false => hash.update(content),
    }
    hex(hash.finish().as_ref().iter().take(8))
}

pub(super) fn parse<T: DeserializeOwned>(content: &[u8], path: &Path) -> Result<T> {
    serde_json::from_slice(content).map_err(|error| {
        let place = Location { line: Some(error.line()), ..Location::file(path.display()) };
        damaged(error.to_string(), place).into()
    })
}

pub(super) fn check_version(found: u32, newest: u32, path: &Path) -> Result<()> {
    if found <= newest {
        return Ok(());
    }
    let message = format!("this file has format {found}, and this toolfold reads up to {newest}");
    let newer = Diagnostic::error("newer-format", message).at(Location::file(path.display()));
    Err(newer.remedy("upgrade toolfold").into())
}

/// A crate may come from anyone, so a path that it lists must not lead out of it.
pub(super) fn check_inside(path: &str, listed_in: &Path) -> Result<()> {
    if Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(());
    }
    Err(damaged(format!("`{path}` is outside the crate"), Location::file(listed_in.display()))
        .into())
}

pub(super) fn damaged(how: String, place: Location) -> Diagnostic {
    Diagnostic::error("damaged-crate", format!("a generated file is damaged: {how}"))
        .at(place)
        .remedy("restore it from version control, or generate into an empty folder")
}
