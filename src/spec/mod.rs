//! Reads Swagger 2.0 and OpenAPI 3 into an [`Api`].
//!
//! The spec is walked as a tree, from its operations outward, so that only what a request needs
//! is ever looked at. A fault is a located warning and a sensible reading; only a file that is no
//! spec at all, or that passes a limit, is refused.

mod body;
mod dialect;
mod example;
mod fetch;
mod files;
mod media;
mod node;
mod operations;
mod origin;
mod overlay;
mod parameters;
mod reference;
mod report;
mod response;
mod schema;
mod security;
mod servers;
mod style;
mod template;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;

use url::Url;

use crate::api::{Api, SecurityScheme};
use crate::diagnostic::{Diagnostic, Error, Location, Result, Severity};
use crate::document::Document;
use dialect::Dialect;
use files::Files;
use node::Node;
use origin::Origin;
use schema::Schemas;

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

/// Reads a spec with its overlays applied in order, and returns the warnings beside it.
pub(crate) fn read(
    source: Source,
    overlays: &[PathBuf],
    permissions: &Permissions,
) -> Result<(Api, Vec<Diagnostic>)> {
    let (origin, document) = Origin::open(source)?;
    let mut files = Files::new(origin, document, permissions)?;
    for path in overlays {
        overlay::apply(&Document::read(path)?, &mut files)?;
    }
    let api = Reader::new(Node::root(&files))?.api();
    let whole = Location::file(&files.main().document.name);
    let mut found = files.finish();
    if api.operations.is_empty() {
        // What would be warnings are now the likely cause.
        found.truncate(10);
        found.iter_mut().for_each(|cause| cause.severity = Severity::Error);
        found.push(no_operations().at(whole));
    }
    Ok((api, Error::check(found)?))
}

/// An API for a test, from a spec that holds everything itself.
#[cfg(test)]
pub(crate) fn from_text(text: &str) -> Api {
    let source = Source::Stdin(text.into());
    read(source, &[], &Permissions::default()).unwrap().0
}

fn no_operations() -> Diagnostic {
    Diagnostic::error("no-operations", "the spec has no operations to call").remedy(
        "describe them under `paths`; webhooks are calls that the API makes, so they give no tools",
    )
}

/// What the parts of one spec share.
struct Reader<'a> {
    root: Node<'a>,
    dialect: Dialect,
    schemas: Schemas<'a>,
    security_schemes: Vec<SecurityScheme>,
    /// The starts of paths that end in a variable, and that some path goes on from.
    continued: HashSet<String>,
}

impl<'a> Reader<'a> {
    fn new(root: Node<'a>) -> Result<Self> {
        let root = root.followed().unwrap_or(root);
        let dialect = Dialect::of(&root)?;
        Ok(Self {
            schemas: Schemas::new(dialect, root.files),
            security_schemes: security::schemes(&root),
            continued: HashSet::new(),
            dialect,
            root,
        })
    }

    fn api(mut self) -> Api {
        let server = servers::of_api(&self.root);
        let (mut operations, unreadable) = self.operations(server.as_ref());
        let info = self.root.get("info");
        let about = |key| info.as_ref().map_or_else(String::new, |info| info.prose(key));
        Api {
            title: about("title"),
            version: about("version"),
            server,
            security_schemes: self.security_schemes,
            schemas: self.schemas.publish(&mut operations),
            operations,
            unreadable,
            unreadable_paths: operations::unreadable_paths(&self.root),
            has_gaps: self.root.files.has_gaps.get(),
            files: self.root.files.paths(),
        }
    }
}
