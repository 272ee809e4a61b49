//! Reads Swagger 2.0 and OpenAPI 3 into an [`Api`].
//!
//! The spec is walked as a tree, from its operations outward, so that only requests and successful
//! replies are ever looked at. A fault is a located warning and a sensible reading; only a file
//! that is no spec at all, or that passes a limit, is refused.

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
mod paths;
mod report;
mod response;
mod schema;
mod security;
mod servers;
mod style;
#[cfg(test)]
mod tests;
mod xml;

use std::path::PathBuf;

use crate::api::Api;
use crate::diagnostic::{Diagnostic, Error, Location, Result, Severity};
use crate::document::Document;
use dialect::Dialect;
use files::Files;
use node::Node;
use origin::Origin;
pub(crate) use origin::{Permissions, Source};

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
    let api = {
        let root = Node::root(&files);
        let root = root.followed().unwrap_or(root);
        operations::read(&root, Dialect::of(&root)?)
    };
    let whole = Location::file(&files.main.document.name);
    let mut found = files.finish();
    if api.operations.is_empty() {
        // What would be warnings are now the likely cause, after any error.
        found.sort_by_key(|cause| cause.severity != Severity::Error);
        found.truncate(10);
        found.iter_mut().for_each(|cause| cause.severity = Severity::Error);
        let error = Diagnostic::error("no-operations", "the spec has no operations to call");
        let remedy = "describe them under `paths`; webhooks are calls that the API makes, so they \
                      give no tools";
        found.push(error.at(whole).remedy(remedy));
    }
    Ok((api, Error::check(found)?))
}

/// The text of the spec at `url`.
pub(crate) fn download(url: &url::Url) -> Result<String> {
    Ok(Origin::open(Source::Url(url.clone()))?.1.text)
}

/// An API for a test, from a spec that holds everything itself.
#[cfg(test)]
pub(crate) fn from_text(text: &str) -> Api {
    let source = Source::Stdin(text.into());
    read(source, &[], &Permissions::default()).unwrap().0
}
