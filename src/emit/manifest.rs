//! The crate's `Cargo.toml`, which is written once and then is the user's.

use serde_json::json;
use toml_edit::DocumentMut;

use super::package::{Package, RUNTIME, RUST_VERSION};
use super::plan::Plan;
use super::templates;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

const MANIFEST: &str = "Cargo.toml";

/// In an existing manifest, only the package's name and the runtime's source are kept in step.
pub(super) fn plan(plan: &mut Plan, title: &str, package: &Package) -> Result<()> {
    let path = plan.path(MANIFEST);
    let Some(existing) = files::read_if_present(&path)? else {
        let context = json!({
            "name": package.name,
            "description": format!("An MCP server for {title}"),
            "rust_version": RUST_VERSION,
            "runtime": package.dependency().to_string(),
        });
        plan.add_if_absent(MANIFEST, templates::render(MANIFEST, context)?);
        return Ok(());
    };
    let Some(earlier) = plan.earlier_package() else {
        plan.refuse_foreign(MANIFEST);
        return Ok(());
    };
    if earlier == *package && !plan.resumes() {
        return Ok(());
    }
    let existing = String::from_utf8_lossy(&existing);
    let mut manifest: DocumentMut = existing.parse().map_err(|error| {
        Diagnostic::error("damaged-crate", format!("the manifest is not TOML: {error}"))
            .at(Location::file(path.display()))
            .remedy("mend it, or delete it to get a new one")
    })?;
    let was_edited = retarget(&mut manifest, package, &earlier) != Some(true);
    if manifest.to_string() != existing {
        plan.replace(MANIFEST, Some(manifest.to_string()), was_edited);
    }
    Ok(())
}

/// Sets the name and the runtime's source, and says whether toolfold had chosen that source.
fn retarget(manifest: &mut DocumentMut, package: &Package, earlier: &Package) -> Option<bool> {
    let name = manifest.get_mut("package")?.get_mut("name")?;
    if name.as_str() != Some(&package.name) {
        *name = toml_edit::value(&package.name);
    }
    let dependency = manifest.get_mut("dependencies")?.get_mut(RUNTIME)?;
    if package.is_source_of(dependency) {
        return Some(true);
    }
    let replaced = std::mem::replace(dependency, toml_edit::value(package.dependency()));
    Some(earlier.is_source_of(&replaced))
}
