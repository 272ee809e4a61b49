//! The crate as a Cargo package: its name, its manifest and its lock.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};
use toolfold_runtime::surface::Surface;

use super::plan::{Change, Plan};
use super::{Options, internal, templates};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

pub(super) const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");
const MANIFEST: &str = "Cargo.toml";
const RUNTIME: &str = "toolfold-runtime";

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
    pub(super) fn choose(
        surface: &Surface,
        folder: &Path,
        options: &Options,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let name = (options.name.clone())
            .or_else(|| Some(earlier?.name.clone()))
            .unwrap_or_else(|| default_name(&surface.service.name));
        if !is_package_name(&name) {
            let invalid =
                Diagnostic::error("package-name", format!("`{name}` cannot name a package"))
                    .remedy("pass --name with letters, digits and hyphens, starting with a letter");
            return Err(invalid.into());
        }
        let runtime = match &options.runtime {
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
            Runtime::Git { url, rev } => [("git", url.clone())]
                .into_iter()
                .chain(rev.clone().map(|rev| ("rev", rev)))
                .collect(),
            Runtime::Version(version) => vec![("version", version.clone())],
        }
    }

    fn dependency(&self) -> InlineTable {
        let mut dependency = InlineTable::from_iter(self.runtime_source());
        dependency.insert("default-features", false.into());
        dependency
    }

    fn is_source_of(&self, dependency: &dyn TableLike) -> bool {
        let matches = |(key, value): &(&str, String)| {
            dependency.get(key).and_then(Item::as_str) == Some(value)
        };
        self.runtime_source().iter().all(matches)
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

/// Writes the manifest the first time. Later it is the user's, and only the package's name and
/// the runtime's source are kept in step.
pub(super) fn plan_manifest(
    plan: &mut Plan,
    surface: &Surface,
    package: &Package,
    earlier: Option<&Package>,
) -> Result<()> {
    let path = plan.path(MANIFEST);
    let Some(existing) = files::read_if_present(&path)? else {
        let context = json!({
            "name": package.name,
            "description": format!("An MCP server for {}", surface.service.title),
            "rust_version": RUST_VERSION,
            "runtime": package.dependency().to_string(),
        });
        plan.change(MANIFEST, Change::Add(templates::render(MANIFEST, context)?));
        return Ok(());
    };
    let Some(earlier) = earlier else {
        plan.foreign(MANIFEST);
        return Ok(());
    };
    if earlier == package && !plan.resumes() {
        return Ok(());
    }
    let existing = String::from_utf8_lossy(&existing);
    let mut manifest: DocumentMut = existing.parse().map_err(|error| {
        Diagnostic::error("damaged-crate", format!("the manifest is not TOML: {error}"))
            .at(Location::file(path.display()))
            .remedy("mend it, or delete it to get a new one")
    })?;
    let edited = retarget(&mut manifest, package, earlier).is_none();
    let updated = manifest.to_string();
    if edited && updated != existing {
        plan.overrule(MANIFEST, Change::Update(updated));
    } else if updated != existing {
        plan.change(MANIFEST, Change::Update(updated));
    }
    Ok(())
}

/// Sets the name and the runtime's source. Gives `None` if the source was one of the user's own.
fn retarget(manifest: &mut DocumentMut, package: &Package, earlier: &Package) -> Option<()> {
    let name = manifest.get_mut("package")?.get_mut("name")?;
    if name.as_str() != Some(&package.name) {
        *name = toml_edit::value(&package.name);
    }
    let dependency = manifest.get_mut("dependencies")?.get_mut(RUNTIME)?;
    let current = dependency.as_table_like();
    if current.is_some_and(|current| package.is_source_of(current)) {
        return Some(());
    }
    let was_ours = current.is_some_and(|current| earlier.is_source_of(current));
    *dependency = toml_edit::value(package.dependency());
    was_ours.then_some(())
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
