//! What must change in a folder for it to hold a crate, and making that change safely.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use rayon::prelude::*;

use super::package::Package;
use super::record::{self, Record, fingerprint};
use super::{Files, data};
use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Updated,
    Removed,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    folder: PathBuf,
    force: bool,
    before: Option<Record>,
    after: Record,
    /// Each with the content to write, of which a removal has none.
    changes: BTreeMap<String, (Change, Option<String>)>,
    /// Files that stand in the way. A plan with any cannot be applied.
    pub conflicts: Vec<Diagnostic>,
}

impl Plan {
    pub(super) fn open(folder: &Path, force: bool) -> Result<Self> {
        let before = Record::read(folder)?;
        Ok(Self { folder: folder.to_owned(), force, before, ..Self::default() })
    }

    pub(super) fn earlier_package(&self) -> Option<Package> {
        self.before.as_ref()?.package.clone()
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
            match (found?, known.remove(&path)) {
                (None, _) => self.add(&path, content),
                (Some(found), _) if found == wanted => {}
                (Some(found), Some(own)) => {
                    self.replace(&path, Some(content), !own.contains(&found))
                }
                (Some(_), None) => self.refuse_foreign(&path),
            }
            self.after.files.insert(path, wanted);
        }
        for (stale, own) in known {
            if let Some(found) = self.fingerprint_on_disk(&stale)? {
                self.replace(&stale, None, !own.contains(&found));
            }
        }
        Ok(())
    }

    /// Adds a file that is the user's from then on.
    pub(super) fn add_if_absent(&mut self, path: &str, content: String) {
        if fs::symlink_metadata(self.path(path)).is_err() {
            self.add(path, content);
        }
    }

    fn add(&mut self, path: &str, content: String) {
        self.changes.insert(path.to_owned(), (Change::Added, Some(content)));
    }

    /// Updates a file or, without content, removes it. It takes force to lose an edit.
    pub(super) fn replace(&mut self, path: &str, content: Option<String>, was_edited: bool) {
        if was_edited && !self.force {
            let remedy =
                "move the edit to the map or src/hooks.rs; then pass --force to discard it here";
            let edited = Diagnostic::error("edited-file", "this generated file was edited by hand");
            return self.refuse(path, edited.remedy(remedy));
        }
        let change = if content.is_some() { Change::Updated } else { Change::Removed };
        self.changes.insert(path.to_owned(), (change, content));
    }

    pub(super) fn refuse_foreign(&mut self, path: &str) {
        let foreign = Diagnostic::error("foreign-file", "toolfold did not write this file");
        self.refuse(path, foreign.remedy("move it away, or generate into another folder"));
    }

    fn refuse(&mut self, path: &str, why: Diagnostic) {
        self.conflicts.push(why.at(Location::file(self.path(path).display())));
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    fn fingerprint_on_disk(&self, path: &str) -> Result<Option<String>> {
        Ok(files::read_if_present(&self.path(path))?.map(|content| fingerprint(&content)))
    }

    pub(super) fn finish(mut self, package: Option<Package>) -> Result<Self> {
        self.after.package = package;
        match &self.before {
            Some(before) if *before == self.after => {}
            Some(_) => self.replace(record::FILE, Some(data::pretty(&self.after)?), false),
            None => self.add(record::FILE, data::pretty(&self.after)?),
        }
        Ok(self)
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = (PathBuf, Change)> {
        self.changes.iter().map(|(path, (change, _))| (self.path(path), *change))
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
        let mut removals = self.changes.iter().filter(|(_, (_, content))| content.is_none());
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
        for (path, (_, content)) in &self.changes {
            if let Some(content) = content.as_deref().filter(|_| path != record::FILE) {
                let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                folders.entry(folder).or_default().push((name, content));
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
