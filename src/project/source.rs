//! Opens what the user names, and finds the files that a map names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use url::Url;

use crate::diagnostic::{Diagnostic, Result};
use crate::document::{Document, limits};
use crate::files;
use crate::map::{self, Lock, Map};
use crate::spec::Source;

/// Opens a path, a URL, or standard input as `-`.
pub(super) fn open(source: &str) -> Result<(SpecAddress, Source)> {
    if source == "-" {
        let mut content = Vec::new();
        // One byte past the limit is enough to be refused.
        (io::stdin().take(limits::MAX_BYTES as u64 + 1).read_to_end(&mut content))
            .map_err(|error| files::io_error("read", Path::new("<stdin>"), error))?;
        return Ok((SpecAddress::Stdin(content.clone()), Source::Stdin(content)));
    }
    if let Some(url) = web_address(source) {
        return Ok((SpecAddress::Url(url.clone()), Source::Url(url)));
    }
    let path = PathBuf::from(source);
    let document = Document::read(&path)?;
    Ok((SpecAddress::File(path.clone()), Source::Parsed(path, Box::new(document))))
}

pub(crate) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Where a spec came from.
#[derive(Clone, Debug)]
pub(crate) enum SpecAddress {
    File(PathBuf),
    Url(Url),
    Stdin(Vec<u8>),
}

impl SpecAddress {
    /// How a map at `map_path` names this spec.
    fn name_in(&self, map_path: &Path) -> String {
        match self {
            Self::File(path) => files::relative(path, files::folder_of(map_path)),
            Self::Url(url) => {
                // A map is meant to be committed.
                let mut public = url.clone();
                let _ = (public.set_username(""), public.set_password(None));
                public.into()
            }
            Self::Stdin(_) => {
                let stem = map_path.file_stem().unwrap_or_default().to_string_lossy();
                format!("{stem}.spec.yaml")
            }
        }
    }

    /// Names this spec for a map at `map_path`, and saves it there if it has no other home.
    pub(super) fn keep_for(&self, map_path: &Path) -> Result<String> {
        let name = self.name_in(map_path);
        if let Self::Stdin(content) = self {
            files::write_atomic(&map_path.with_file_name(&name), content)?;
        }
        Ok(name)
    }
}

/// A map as read from its file, with the lock beside it.
pub(super) struct MapFile {
    pub path: PathBuf,
    pub map: Map,
    pub lock: Lock,
    pub warnings: Vec<Diagnostic>,
}

impl MapFile {
    pub(super) fn parse(path: PathBuf, document: Document) -> Result<Self> {
        let (map, warnings) = map::read(document)?;
        let lock_path = Lock::path_beside(&path);
        let lock = if lock_path.exists() {
            Lock::parse(&Document::read(&lock_path)?)?
        } else {
            Lock::default()
        };
        Ok(Self { path, map, lock, warnings })
    }

    pub(super) fn spec(&self) -> SpecAddress {
        let file = || SpecAddress::File(self.beside(&self.map.spec));
        web_address(&self.map.spec).map_or_else(file, SpecAddress::Url)
    }

    pub(super) fn overlays(&self) -> Vec<PathBuf> {
        self.map.overlays.iter().map(|overlay| self.beside(overlay)).collect()
    }

    pub(super) fn open_spec(&self) -> Result<Source> {
        if let Some(url) = web_address(&self.map.spec) {
            return Ok(Source::Url(url));
        }
        let path = self.beside(&self.map.spec);
        if path.exists() {
            return Ok(Source::File(path));
        }
        let message = format!("the map's spec, {}, does not exist", path.display());
        let missing = Diagnostic::error("missing-spec", message)
            .at(&self.map.origin.child("spec"))
            .remedy("set `spec` to the description's URL, or to its path from the map's folder");
        Err(missing.into())
    }

    /// Refuses a map that was made for another spec than `address`.
    pub(super) fn check_describes(&self, address: &SpecAddress) -> Result<()> {
        if self.spec().name_in(&self.path) == address.name_in(&self.path) {
            return Ok(());
        }
        let message = format!("the map in the output folder is for `{}`", self.map.spec);
        let other = Diagnostic::error("other-spec", message)
            .at(&self.map.origin.child("spec"))
            .remedy("change `spec` if the description has moved, or choose another folder");
        Err(other.into())
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }
}
