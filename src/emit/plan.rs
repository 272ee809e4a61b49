//! What must change in a folder for it to hold a crate, and making that change safely.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use rayon::prelude::*;

use super::cargo::Package;
use super::record::{self, Record, fingerprint};
use super::{Files, data};
use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::files;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Add(String),
    Update(String),
    Remove,
}

#[derive(Debug)]
pub(crate) struct Plan {
    folder: PathBuf,
    force: bool,
    before: Option<Record>,
    after: Record,
    changes: BTreeMap<String, Change>,
    /// Files that stand in the way. A plan with any cannot be applied.
    conflicts: Vec<Diagnostic>,
}

impl Plan {
    pub(super) fn new(folder: &Path, before: Option<Record>, force: bool) -> Self {
        Self {
            folder: folder.to_owned(),
            force,
            before,
            after: Record::default(),
            changes: BTreeMap::new(),
            conflicts: Vec::new(),
        }
    }

    /// Whether the last run in this folder was cut short.
    pub(super) fn resumes(&self) -> bool {
        self.before.as_ref().is_some_and(|record| record.unfinished.is_some())
    }

    /// Takes in all the files that toolfold owns, and removes those that it no longer needs.
    pub(super) fn generate(&mut self, generated: Files) -> Result<()> {
        let mut known = self.before.as_ref().map(Record::known).unwrap_or_default();
        let fingerprints: Vec<_> = (generated.par_iter())
            .map(|(path, content)| {
                (fingerprint(content.as_bytes()), self.fingerprint_on_disk(path))
            })
            .collect();
        for ((path, content), (wanted, found)) in generated.into_iter().zip(fingerprints) {
            let own = known.remove(&path);
            match found? {
                None => self.change(&path, Change::Add(content)),
                Some(found) if found == wanted => {}
                Some(found) => self.replace(&path, &found, own.as_ref(), Change::Update(content)),
            }
            self.after.files.insert(path, wanted);
        }
        for (stale, own) in known {
            if let Some(found) = self.fingerprint_on_disk(&stale)? {
                self.replace(&stale, &found, Some(&own), Change::Remove);
            }
        }
        Ok(())
    }

    /// Adds a file that is the user's from then on.
    pub(super) fn seed(&mut self, path: &str, content: String) {
        if fs::symlink_metadata(self.folder.join(path)).is_err() {
            self.change(path, Change::Add(content));
        }
    }

    pub(super) fn change(&mut self, path: &str, change: Change) {
        self.changes.insert(path.to_owned(), change);
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    /// Notes that `path` holds something that toolfold did not write.
    pub(super) fn foreign(&mut self, path: &str) {
        let foreign = Diagnostic::error("foreign-file", "toolfold did not write this file")
            .remedy("move it away, or generate into another folder");
        self.conflicts.push(foreign.at(Location::file(self.path(path).display())));
    }

    /// Makes a change that would lose an edit, if forced to.
    pub(super) fn overrule(&mut self, path: &str, change: Change) {
        if self.force {
            return self.change(path, change);
        }
        let edited = Diagnostic::error("edited-file", "this generated file was edited by hand")
            .remedy(
                "move the edit to the map or src/hooks.rs; then pass --force to discard it here",
            );
        self.conflicts.push(edited.at(Location::file(self.path(path).display())));
    }

    fn replace(&mut self, path: &str, found: &str, own: Option<&BTreeSet<String>>, change: Change) {
        match own {
            Some(own) if own.contains(found) => self.change(path, change),
            Some(_) => self.overrule(path, change),
            None => self.foreign(path),
        }
    }

    fn fingerprint_on_disk(&self, path: &str) -> Result<Option<String>> {
        Ok(files::read_if_present(&self.path(path))?.map(|content| fingerprint(&content)))
    }

    pub(super) fn finish(mut self, package: Option<Package>) -> Result<Self> {
        self.after.package = package;
        if self.before.as_ref() != Some(&self.after) {
            let change = if self.before.is_some() { Change::Update } else { Change::Add };
            self.change(record::FILE, change(data::pretty(&self.after)?));
        }
        Ok(self)
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = (PathBuf, &Change)> {
        self.changes.iter().map(|(path, change)| (self.path(path), change))
    }

    pub(crate) fn conflicts(&self) -> &[Diagnostic] {
        &self.conflicts
    }

    /// Changes the folder. The record announces the change first and confirms it last, so a run
    /// that is cut short leaves only files that the next one knows for its own.
    pub(crate) fn apply(mut self) -> Result<()> {
        Error::check(mem::take(&mut self.conflicts))?;
        if self.changes.is_empty() {
            return Ok(());
        }
        if self.resumes() {
            self.remove_leftovers();
        }
        let announced = Record {
            unfinished: Some(self.before.as_ref().map(Record::known).unwrap_or_default()),
            ..self.after.clone()
        };
        let record_path = self.path(record::FILE);
        files::write_atomic(&record_path, data::pretty(&announced)?)?;
        // Removals go first, as they may take away a folder that a new file needs.
        let mut removals = self.changes.iter().filter(|(_, change)| **change == Change::Remove);
        removals.try_for_each(|(path, _)| self.remove(path))?;
        for (folder, contents) in self.writes_by_folder() {
            let folder = self.path(folder);
            if folder.exists() {
                (contents.par_iter()).try_for_each(|(name, content)| {
                    files::write_atomic(&folder.join(name), content)
                })?;
            } else {
                files::create_folder(&folder, &contents)?;
            }
        }
        files::write_atomic(&record_path, data::pretty(&self.after)?)
    }

    /// The names and contents to write in each folder, with a folder before those inside it.
    fn writes_by_folder(&self) -> BTreeMap<&str, Vec<(&str, &str)>> {
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for (path, change) in self.changes.iter().filter(|(path, _)| *path != record::FILE) {
            if let Change::Add(content) | Change::Update(content) = change {
                let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                folders.entry(folder).or_default().push((name, content.as_str()));
            }
        }
        folders
    }

    /// Removes a file, and the folders that this leaves empty.
    fn remove(&self, path: &str) -> Result<()> {
        let file = self.path(path);
        fs::remove_file(&file).map_err(|error| files::io_error("remove", &file, error))?;
        let _: io::Result<()> = (Path::new(path).ancestors().skip(1))
            .try_for_each(|folder| fs::remove_dir(self.folder.join(folder)));
        Ok(())
    }

    /// Removes the half-written files and folders of a run that was killed.
    fn remove_leftovers(&self) {
        let known = self.before.iter().flat_map(|record| record.files.keys());
        let folders: BTreeSet<_> =
            known.flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
        let listings =
            folders.into_iter().flat_map(|folder| fs::read_dir(self.folder.join(folder)));
        for entry in listings.flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(files::TEMPORARY_PREFIX) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }
}
