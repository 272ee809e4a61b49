//! Writes a surface as a Rust crate.
//!
//! Rendering is pure and gives [`Files`] in memory. A [`Plan`] then holds them against the folder,
//! so that every conflict is known before the first byte is written.

mod arguments;
mod data;
mod layout;
mod manifest;
mod names;
mod package;
mod plan;
mod publishing;
mod read_back;
mod record;
mod rust;
mod templates;
mod vendor;

use std::collections::BTreeMap;
use std::path::Path;

use toolfold_runtime::surface::Surface;

pub use package::Runtime;
pub(crate) use plan::{Change, Plan};
pub(crate) use read_back::{is_crate, read_back};

use crate::diagnostic::{Diagnostic, Error, Result};
use layout::Layout;
use package::Package;
use record::Record;

const GIT_ATTRIBUTES: &str = include_str!("../../templates/crate/gitattributes");

/// File contents by their path in the crate, with forward slashes.
type Files = BTreeMap<String, String>;

/// What is not given stays as the last run in the folder had it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub name: Option<String>,
    pub runtime: Option<Runtime>,
    /// Replace generated files even if they were edited.
    pub force: bool,
}

/// Plans the whole crate in `folder`.
pub(crate) fn plan_crate(surface: &Surface, folder: &Path, options: &Options) -> Result<Plan> {
    let mut plan = Plan::open(folder, options.force)?;
    let earlier = plan.earlier_package();
    let package = Package::choose(&surface.service.name, folder, options, earlier.as_ref())?;
    let (layout, surroundings) =
        rayon::join(|| Layout::new(surface), || surroundings(surface, &package));
    let mut generated = tools(&layout)?;
    generated.extend(surroundings?);

    plan.generate(generated)?;
    plan.add_if_absent("src/hooks.rs", rust::hooks(&layout)?);
    plan.add_if_absent(".gitattributes", GIT_ATTRIBUTES.into());
    if earlier.is_none() || plan.resumes() {
        plan.add_if_absent("Cargo.lock", package::lock(&package)?);
        plan.add_if_absent("Dockerfile", publishing::dockerfile(&package.name)?);
        plan.add_if_absent("server.json", publishing::server_json(surface, &package.name)?);
        plan.add_if_absent(".dockerignore", "target\n".into());
        plan.add_if_absent(".gitignore", "/target\n".into());
    }
    manifest::plan(&mut plan, &surface.service.title, &package)?;
    plan.finish(Some(package))
}

/// Plans the `tools` module alone, with a `tools.rs` for a crate of the user's to `include!`.
pub(crate) fn plan_module(surface: &Surface, folder: &Path) -> Result<Plan> {
    let mut generated = tools(&Layout::new(surface))?;
    generated.insert("tools.rs".into(), "#[path = \"src/tools/mod.rs\"]\nmod tools;\n".into());
    let mut plan = Plan::open(folder, false)?;
    plan.generate(generated)?;
    plan.finish(None)
}

/// The name of the package, and of the binary, that was generated in `folder`.
pub(crate) fn package_name(folder: &Path) -> Result<Option<String>> {
    Ok(Record::read(folder)?.and_then(|record| Some(record.package?.name)))
}

fn tools(layout: &Layout<'_>) -> Result<Files> {
    let (code, data) = rayon::join(|| rust::tools(layout), || data::files(layout));
    Ok(code?.into_iter().chain(data?).collect())
}

/// The generated files besides the tools.
fn surroundings(surface: &Surface, package: &Package) -> Result<Files> {
    let mut files = Files::from([
        ("src/main.rs".into(), rust::main(&surface.service.title)?),
        ("README.md".into(), publishing::readme(surface, &package.name)?),
    ]);
    if package.runtime == Runtime::Copy {
        files.extend(vendor::files(package)?);
    }
    Ok(files)
}

/// A fault that no input should be able to cause.
fn internal(error: impl std::fmt::Display) -> Error {
    Diagnostic::error("internal", format!("cannot render the crate: {error}"))
        .remedy("this is a fault in toolfold; please report it with the spec and the map")
        .into()
}
