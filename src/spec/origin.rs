//! Where documents come from, and which of them a spec may reach.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::fetch;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::{Document, Syntax};

pub(super) const DANGLING: &str = "dangling-reference";
pub(super) const FORBIDDEN: &str = "forbidden-reference";

/// Where a spec comes from.
#[derive(Debug)]
pub(crate) enum Source {
    File(PathBuf),
    /// A file that has already been read.
    Parsed(PathBuf, Box<Document>),
    Stdin(Vec<u8>),
    Url(Url),
}

/// What a spec's references may reach beyond its own folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Permissions {
    pub roots: Vec<PathBuf>,
    pub network: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::EnumTryAs)]
pub(super) enum Origin {
    /// An absolute path.
    File(PathBuf),
    /// Has no folder of its own; its references start from the working folder.
    Stdin,
    Url(Url),
}

impl Origin {
    /// Opens the spec that the user named, which needs no permission.
    pub(super) fn open(source: Source) -> Result<(Self, Document)> {
        // A pipe, as in `<(curl …)`, has no real path and so no folder to trust.
        let of_file = |path: &Path| match path.canonicalize() {
            Ok(real) if real.is_file() => Self::File(real),
            _ => Self::Stdin,
        };
        Ok(match source {
            Source::File(path) => (of_file(&path), Document::read(&path)?),
            Source::Parsed(path, document) => (of_file(&path), *document),
            Source::Stdin(bytes) => (Self::Stdin, Document::parse("<stdin>", &bytes)?),
            Source::Url(url) => {
                let (url, document) = fetch::document(&url, None, Syntax::Data)?;
                (Self::Url(url), document)
            }
        })
    }

    /// A reference that names this document from anywhere.
    pub(super) fn address(&self) -> Option<Url> {
        match self {
            Self::File(path) => Url::from_file_path(path).ok(),
            Self::Url(url) => Some(url.clone()),
            Self::Stdin => None,
        }
    }

    /// The document that a reference names, without its fragment.
    pub(super) fn join(&self, reference: &str) -> Option<Self> {
        let folder = match (self, Url::parse(reference)) {
            (Self::Url(base), _) => {
                // Whatever a remote document says, it never names a local file.
                return base.join(reference).ok().filter(is_web).map(Self::Url);
            }
            (_, Ok(url)) if is_web(&url) => return Some(Self::Url(url)),
            (_, Ok(url)) if url.scheme() == "file" => {
                return url.to_file_path().ok().map(Self::File);
            }
            (Self::File(path), _) => path.parent()?.to_owned(),
            (Self::Stdin, _) => Path::new(".").canonicalize().ok()?,
        };
        let relative = percent_decode_str(reference).decode_utf8_lossy();
        let steps = PathBuf::from(relative.replace('\\', "/"));
        Some(Self::File(steps.components().fold(folder, take_step)))
    }
}

fn syntax_of(path: &Path) -> Syntax {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("md" | "markdown") => Syntax::Prose,
        _ => Syntax::Data,
    }
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn take_step(mut path: PathBuf, step: Component<'_>) -> PathBuf {
    match step {
        Component::CurDir => {}
        Component::ParentDir => drop(path.pop()),
        step => path.push(step),
    }
    path
}

/// The spec's own folder, on disk or on the web, and what the user added to it.
pub(super) struct Sandbox {
    /// The spec's folder, as it really is and as the user spelled it.
    folder: Option<(PathBuf, PathBuf)>,
    web_folder: Option<Url>,
    roots: Vec<PathBuf>,
    network: bool,
}

impl Sandbox {
    pub(super) fn new(main: &Origin, name: &str, permissions: &Permissions) -> Result<Self> {
        let mut roots = Vec::new();
        for root in &permissions.roots {
            roots.push(root.canonicalize().map_err(|error| {
                Diagnostic::error("unreadable-file", format!("cannot open the folder: {error}"))
                    .at(Location::file(root.display()))
                    .remedy("check the value of `--allow-dir`")
            })?);
            roots.extend(std::path::absolute(root));
        }
        let (folder, web_folder) = match main {
            Origin::File(path) => (path.parent().zip(Path::new(name).parent()), None),
            Origin::Url(url) => (None, url.join(".").ok()),
            Origin::Stdin => (None, None),
        };
        let folder = folder.map(|(real, spelled)| (real.into(), spelled.into()));
        Ok(Self { folder, web_folder, roots, network: permissions.network })
    }

    /// Follows links, so that one file has one identity and a link is no way out.
    pub(super) fn admit(&self, origin: Origin) -> Result<Origin, Diagnostic> {
        match origin {
            // Judged before the disk is asked, so that a refusal tells nothing of what exists.
            Origin::File(path) if !self.holds(&path) => Err(outside(&path)),
            Origin::File(path) => match path.canonicalize() {
                Ok(real) if !self.holds(&real) => Err(outside(&real)),
                Ok(real) if real.is_file() => Ok(Origin::File(real)),
                _ => Err(dangling(format!("there is no file `{}`", self.name_of(&path)))),
            },
            Origin::Url(url) if !self.reaches(&url) => {
                let message = format!("`{}` is on the network", fetch::name_of(&url));
                let remedy = "pass `--allow-network` to let this spec fetch it";
                Err(Diagnostic::error(FORBIDDEN, message).remedy(remedy))
            }
            origin => Ok(origin),
        }
    }

    /// Reads what has been admitted.
    pub(super) fn load(&self, origin: Origin) -> Result<(Origin, Document)> {
        match origin {
            Origin::File(path) => {
                let document = Document::read_as(&path, self.name_of(&path), syntax_of(&path))?;
                Ok((Origin::File(path), document))
            }
            Origin::Url(url) => {
                let within = self.web_folder.as_ref().filter(|_| !self.network);
                let syntax = syntax_of(Path::new(url.path()));
                fetch::document(&url, within, syntax).map(|(url, it)| (Origin::Url(url), it))
            }
            Origin::Stdin => Origin::open(Source::Stdin(Vec::new())),
        }
    }

    /// A spec often lies in a project's top folder, beside an `.env` that is none of its business.
    fn holds(&self, path: &Path) -> bool {
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        let below = (self.folder.as_ref()).and_then(|(folder, _)| path.strip_prefix(folder).ok());
        below.is_some_and(|rest| !rest.iter().any(is_hidden))
            || self.roots.iter().any(|root| path.starts_with(root))
    }

    fn reaches(&self, url: &Url) -> bool {
        self.network
            || (self.web_folder.as_ref()).is_some_and(|folder| fetch::is_under(url, folder))
    }

    fn name_of(&self, path: &Path) -> String {
        let near = (self.folder.as_ref())
            .and_then(|(real, spelled)| Some(spelled.join(path.strip_prefix(real).ok()?)));
        near.as_deref().unwrap_or(path).display().to_string()
    }
}

pub(super) fn dangling(message: String) -> Diagnostic {
    Diagnostic::warning(DANGLING, message).remedy("correct the reference")
}

fn outside(path: &Path) -> Diagnostic {
    let message = format!("`{}` is outside the spec's folder, or hidden in it", path.display());
    let folder = path.parent().unwrap_or(path).display();
    let remedy = format!("pass `--allow-dir {folder}` to let this spec read it");
    Diagnostic::error(FORBIDDEN, message).remedy(remedy)
}
