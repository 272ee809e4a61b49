//! A surface as it is now, or as it was at some commit.

use std::path::{Component, Path};

use toolfold_runtime::surface::Surface;

use super::git::Export;
use super::source::web_address;
use super::{Options, Project};
use crate::api::Api;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;
use crate::map::{self, Map};
use crate::{emit, files};

/// One side of a comparison: a map, a spec or a generated crate.
#[derive(Clone, Copy, strum::Display)]
pub(crate) enum Version<'a> {
    #[strum(to_string = "{0}")]
    Present(&'a str),
    /// A path as it was last committed.
    #[strum(to_string = "HEAD:{0}")]
    Committed(&'a str),
    /// A path from the repository's root, or else from the working folder.
    #[strum(to_string = "{revision}:{path}")]
    Past { revision: &'a str, path: &'a str },
}

/// A surface, with what the user calls it and what it came from.
pub(crate) struct Snapshot {
    pub label: String,
    pub surface: Surface,
    /// None for a generated crate.
    pub map: Option<Map>,
    /// Where the replies are to be compared too.
    pub api: Option<Api>,
}

/// A snapshot and its warnings.
type Loaded = (Snapshot, Vec<Diagnostic>);

impl<'a> Version<'a> {
    /// The rule of the warning that part of a past version had to be read as it is now.
    pub(crate) const UNVERSIONED: &'static str = "unversioned-input";

    /// `REV:path`, unless that is a URL, a drive's path or the name of a file.
    pub(crate) fn named(source: &'a str) -> Self {
        let path = Path::new(source);
        let has_drive = matches!(path.components().next(), Some(Component::Prefix(_)));
        let is_present = has_drive || path.exists() || web_address(source).is_some();
        match source.split_once(':') {
            Some((revision, path)) if !is_present => Self::Past { revision, path },
            _ => Self::Present(source),
        }
    }

    pub(crate) fn load(self, options: &Options) -> Result<Loaded> {
        let (export, guesses) = match self {
            Self::Present(source) => return Snapshot::load(source, options),
            Self::Committed(path) => {
                let path = files::resolved(Path::new(path));
                let inside = if path.is_dir() { &path } else { files::folder_of(&path) };
                (Export::of("HEAD", inside)?, vec![path])
            }
            Self::Past { revision, path } => {
                let export = Export::of(revision, Path::new("."))?;
                let from_root = (!path.starts_with('.')).then(|| export.repository.join(path));
                let from_here = files::resolved(&Path::new(".").join(path));
                (export, from_root.into_iter().chain([from_here]).collect())
            }
        };
        let path = export.find(&guesses)?;
        let relabel = |problem| export.relabel(problem);
        let (snapshot, warnings) =
            load_exported(&export, &path, options).map_err(|it| it.map(relabel))?;
        // Its lines are those of a copy that is about to go.
        let map = snapshot.map.map(Map::without_origins);
        let snapshot = Snapshot { label: self.to_string(), map, ..snapshot };
        Ok((snapshot, warnings.into_iter().map(relabel).collect()))
    }
}

impl Snapshot {
    pub(crate) fn new(label: &str, surface: Surface, map: Map) -> Self {
        Self { label: label.into(), surface, map: Some(map), api: None }
    }

    fn load(source: &str, options: &Options) -> Result<Loaded> {
        if Path::new(source).is_dir() {
            let surface = emit::read_back(Path::new(source))?;
            return Ok((Self { label: source.into(), surface, map: None, api: None }, Vec::new()));
        }
        let Project { surface, map, api, warnings, .. } = Project::load(source, options)?;
        Ok((Self { api: Some(api), ..Self::new(source, surface, map) }, warnings))
    }
}

/// Loads `path` with all that it can refer to taken from the same commit.
fn load_exported(export: &Export, path: &Path, options: &Options) -> Result<Loaded> {
    let mut options = options.clone();
    for root in &mut options.permissions.roots {
        *root = export.copy(&files::resolved(root))?.unwrap_or(root.clone());
    }
    let copy = export.copy(path)?.unwrap_or_default();
    let mut warnings = Vec::new();
    if copy.is_file() {
        let (folder, document) = (files::folder_of(path), Document::read(&copy)?);
        let named = match map::is_map(&document) {
            true => map::read(document).map(|(map, _)| [vec![map.spec], map.overlays].concat())?,
            false => vec![path.to_string_lossy().into_owned()],
        };
        export.copy(&map::Lock::path_beside(path))?;
        for name in named {
            let file = files::resolved(&folder.join(&name));
            if web_address(&name).is_some() || (Path::new(&name).is_absolute() && file != path) {
                warnings.push(unversioned(&name, &copy));
            } else {
                export.copy(&file)?;
                export.copy(files::folder_of(&file))?;
            }
        }
    }
    let (snapshot, own) = Snapshot::load(&copy.to_string_lossy(), &options)?;
    Ok((snapshot, [own, warnings].concat()))
}

fn unversioned(name: &str, map: &Path) -> Diagnostic {
    let message = format!("`{name}` is not in git, so it was read as it is now");
    Diagnostic::warning(Version::UNVERSIONED, message)
        .at(Location::file(map.display()))
        .remedy("commit the spec and name it by a relative path, or compare the generated crates")
}
