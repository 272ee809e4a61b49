//! The crate as a Cargo package: its name, its runtime and its lock.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml_edit::{InlineTable, Item};

use super::{Options, internal};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

pub(super) const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");
pub(super) const RUNTIME: &str = "toolfold-runtime";

/// The tested versions: the lock of a crate named [`LOCKED_NAME`] on [`RUNTIME`].
const LOCK: &str = include_str!("../../templates/crate/dependencies.lock");
const LOCKED_NAME: &str = "server";

/// Where a generated crate gets `toolfold-runtime`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Runtime {
    /// Its source is copied into the crate, which then builds anywhere.
    #[default]
    Copy,
    /// A folder on this machine.
    Path(PathBuf),
    /// A git repository.
    Git {
        /// The repository's address.
        url: String,
        /// A commit or tag; the default branch if none is given.
        rev: Option<String>,
    },
    /// A version requirement on the registry.
    Version(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Package {
    pub name: String,
    /// A path here is from the crate's folder.
    pub runtime: Runtime,
}

impl Package {
    /// What is not given stays as it was `earlier`, or else gets its default.
    pub(super) fn choose(
        service: &str,
        folder: &Path,
        given: &Options,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let name = given.name.as_ref().or(earlier.map(|it| &it.name));
        let name = name.cloned().unwrap_or_else(|| default_name(service));
        if !is_package_name(&name) {
            let invalid =
                Diagnostic::error("package-name", format!("`{name}` cannot name a package"))
                    .remedy("pass --name with letters, digits and hyphens, starting with a letter");
            return Err(invalid.into());
        }
        let runtime = match &given.runtime {
            Some(Runtime::Path(path)) => Runtime::Path(files::relative(path, folder).into()),
            Some(other) => other.clone(),
            None => earlier.map(|package| package.runtime.clone()).unwrap_or_default(),
        };
        Ok(Self { name, runtime })
    }

    pub(super) fn runtime_name(&self) -> String {
        match self.runtime {
            Runtime::Copy => format!("{}-runtime", self.name),
            _ => RUNTIME.to_owned(),
        }
    }

    /// The keys of the dependency that say where the runtime is.
    fn runtime_source(&self) -> Vec<(&'static str, String)> {
        match &self.runtime {
            Runtime::Copy => vec![("package", self.runtime_name()), ("path", "runtime".into())],
            Runtime::Path(path) => vec![("path", path.to_string_lossy().into())],
            Runtime::Git { url, rev: None } => vec![("git", url.clone())],
            Runtime::Git { url, rev: Some(rev) } => vec![("git", url.into()), ("rev", rev.into())],
            Runtime::Version(version) => vec![("version", version.clone())],
        }
    }

    pub(super) fn dependency(&self) -> InlineTable {
        let mut dependency = InlineTable::from_iter(self.runtime_source());
        dependency.insert("default-features", false.into());
        dependency
    }

    pub(super) fn is_source_of(&self, dependency: &Item) -> bool {
        let given = |key: &str| dependency.get(key).and_then(Item::as_str);
        self.runtime_source().iter().all(|(key, value)| given(key) == Some(value))
    }
}

fn default_name(service: &str) -> String {
    let name = format!("{service}-mcp");
    if is_package_name(&name) { name } else { format!("mcp-{service}") }
}

fn is_package_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

/// The lock with this package's names put in, in the order that Cargo keeps.
pub(super) fn lock(package: &Package) -> Result<String> {
    let quoted = |name: &str| format!("\"{name}\"");
    let renamed = (LOCK.replace(&quoted(RUNTIME), &quoted(&package.runtime_name())))
        .replace(&quoted(LOCKED_NAME), &quoted(&package.name));
    let mut blocks: Vec<&str> = renamed.trim_end().split("\n\n").collect();
    let (_header, packages) = blocks.split_first_mut().ok_or_else(|| internal("no lock"))?;
    packages.sort_by_key(|block| block.split('"').nth(1));
    Ok(blocks.join("\n\n") + "\n")
}
