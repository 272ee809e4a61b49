//! From what the user names as a source, a map or a bare spec, to its surface.

mod git;
mod selection;
mod source;
mod version;

use std::path::{Path, PathBuf};

use toolfold_runtime::surface::Surface;

pub(crate) use selection::Selection;
pub(crate) use source::{SpecAddress, web_address};
pub(crate) use version::{Snapshot, Version};

use crate::api::Api;
use crate::diagnostic::{Diagnostic, Result};
use crate::document::Document;
use crate::map::{self, Budget, Lock, Map, Proposed};
use crate::spec::{self, Permissions, Source};
use crate::{files, fold, propose};
use source::MapFile;

/// The name under which a proposed map is saved.
pub(crate) const MAP_FILE: &str = "toolfold.yaml";

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub max_tools: Option<usize>,
    pub max_tokens: Option<usize>,
    pub selection: Selection,
    /// Make one tool per operation instead of folding.
    pub unfolded: bool,
    pub permissions: Permissions,
}

impl Options {
    fn budget(&self, otherwise: Budget) -> Budget {
        Budget {
            max_tools: self.max_tools.unwrap_or(otherwise.max_tools),
            max_tokens: self.max_tokens.unwrap_or(otherwise.max_tokens),
        }
    }
}

/// A spec and its map, read but not yet held against each other.
#[derive(Debug)]
pub(crate) struct Inputs {
    pub api: Api,
    pub spec: SpecAddress,
    pub map: Map,
    pub lock: Lock,
    /// `None` for a map that was proposed in memory.
    pub map_path: Option<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Inputs {
    /// Reads a map with its spec and lock, or a spec. A spec goes by the map at `saved` if an
    /// earlier run left one, and otherwise by one that is proposed for it.
    pub(crate) fn read(source: &str, saved: Option<&Path>, options: &Options) -> Result<Self> {
        let (address, source) = source::open(source)?;
        match (source, saved) {
            // Only a file can be a map.
            (Source::Parsed(path, document), _) if map::is_map(&document) => {
                Self::mapped(MapFile::parse(path, *document)?, None, options)
            }
            (source, Some(saved)) if saved.exists() => {
                let file = MapFile::parse(saved.to_owned(), Document::read(saved)?)?;
                file.check_describes(&address)?;
                Ok(Self { spec: address, ..Self::mapped(file, Some(source), options)? })
            }
            (source, _) => Self::proposed(address, source, options),
        }
    }

    fn proposed(spec: SpecAddress, source: Source, options: &Options) -> Result<Self> {
        let (api, warnings) = spec::read(source, &[], &options.permissions)?;
        let budget = options.budget(Budget::default());
        let (map, lock) = if options.unfolded {
            (Map { budget, ..Map::default() }, Lock::default())
        } else if options.selection.is_empty() {
            (propose::propose(&api, budget)?, Lock::default())
        } else {
            let (kept, exclusions) = options.selection.apply(&api)?;
            let mut map = propose::propose(&kept, budget)?;
            // The whole API might suggest other names than those that the proposal counts on.
            let lock = fold::fold(&kept, &map, &Lock::default())?.lock;
            map.exclude.extend(exclusions);
            (map, lock)
        };
        let lock = Lock { proposed: Proposed::of(&map), ..lock };
        Ok(Self { api, spec, map, lock, map_path: None, warnings })
    }

    /// `source` is the map's spec, where that has been read already.
    fn mapped(file: MapFile, source: Option<Source>, options: &Options) -> Result<Self> {
        let spec = file.spec();
        let source = source.map_or_else(|| file.open_spec(), Ok)?;
        let (api, spec_warnings) = spec::read(source, &file.overlays(), &options.permissions)?;
        let MapFile { path, mut map, lock, mut warnings } = file;
        warnings.extend(spec_warnings);
        map.budget = options.budget(map.budget);
        if !options.selection.is_empty() && !options.unfolded {
            options.selection.check_heeded_by(&map, &api)?;
        }
        Ok(Self { api, spec, map, lock, map_path: Some(path), warnings })
    }

    pub(crate) fn fold(mut self) -> Result<Project> {
        let folded = fold::fold(&self.api, &self.map, &self.lock)?;
        self.warnings.extend(folded.warnings);
        Ok(self.into_project(folded.surface, folded.lock))
    }

    fn into_project(self, surface: Surface, lock: Lock) -> Project {
        let lock_is_stale = lock != self.lock;
        let Self { api, spec, map, map_path, warnings, .. } = self;
        Project { api, spec, map, lock, lock_is_stale, surface, map_path, warnings }
    }
}

/// A spec, its map, and the surface that they make.
#[derive(Debug)]
pub(crate) struct Project {
    pub api: Api,
    pub spec: SpecAddress,
    pub map: Map,
    /// Up to date, which the file may not be.
    pub lock: Lock,
    pub lock_is_stale: bool,
    pub surface: Surface,
    /// `None` for a map that was proposed in memory.
    pub map_path: Option<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    pub(crate) fn load(source: &str, options: &Options) -> Result<Self> {
        let mut inputs = Inputs::read(source, None, options)?;
        if !options.unfolded {
            return inputs.fold();
        }
        if !options.selection.is_empty() {
            (inputs.api, _) = options.selection.apply(&inputs.api)?;
        }
        // One tool per operation, whatever the map says.
        let (surface, lock) = (fold::unfolded(&inputs.api), inputs.lock.clone());
        Ok(inputs.into_project(surface, lock))
    }

    /// The map's file, for a command that edits it.
    pub(crate) fn map_file(&self) -> Result<&Path> {
        let error = Diagnostic::error("not-a-map", "a spec has no map to edit")
            .remedy("name the map, usually toolfold.yaml; `toolfold init` makes one from a spec");
        Ok(self.map_path.as_deref().ok_or(error)?)
    }

    /// Writes a proposed map to `path`, with its lock, and with its spec if that has no file.
    pub(crate) fn save_map(&self, path: &Path) -> Result<()> {
        let map = Map { spec: self.spec.keep_for(path)?, ..self.map.clone() };
        files::write_atomic(&Lock::path_beside(path), self.lock.render())?;
        files::write_atomic(path, map::write(&map))
    }
}
