//! Copies of a map, its lock, its overlays and its spec, which work from any folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toolfold_runtime::surface::Surface;

use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::map::{self, Lock, Map};
use crate::project::{MAP_FILE, Options, Project, SpecAddress};
use crate::spec::{self, Permissions};

pub(super) const SPEC_FOLDER: &str = "spec";

/// Contents by their path in the bundle, with forward slashes.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

pub(super) fn gather(project: &Project) -> Result<Files> {
    let lone = |content| vec![(format!("{SPEC_FOLDER}/openapi.yaml"), content)];
    let spec_files = match &project.spec {
        SpecAddress::File(_) => as_they_lie(&project.api.files)?,
        SpecAddress::Url(url) => lone(spec::download(url)?.into_bytes()),
        SpecAddress::Stdin(content) => lone(content.clone()),
    };
    let piped = Diagnostic::error("usage", "the spec cannot be read a second time")
        .remedy("name a file or a URL, or - for standard input");
    let spec = spec_files.first().ok_or(piped)?.0.clone();
    let mut gathered = Files::from_iter(spec_files);

    let folder = files::folder_of(project.map_path.as_deref().unwrap_or(Path::new(MAP_FILE)));
    let mut overlays = Vec::new();
    for (index, overlay) in project.map.overlays.iter().enumerate() {
        let path = format!("overlays/{}.yaml", index + 1);
        gathered.insert(path.clone(), files::read(&folder.join(overlay))?);
        overlays.push(path);
    }
    let lock = Lock::path_beside(Path::new(MAP_FILE)).display().to_string();
    gathered.insert(lock, project.lock.render().into());
    let map = Map { spec, overlays, ..project.map.clone() };
    gathered.insert(MAP_FILE.into(), map::write(&map).into());
    Ok(gathered)
}

/// The files under the deepest folder that holds them all, so that their references still meet.
fn as_they_lie(paths: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut folders = paths.first().into_iter().flat_map(|main| main.ancestors().skip(1));
    let common = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    let copy = |path: &PathBuf| {
        let common = common.ok_or_else(|| not_portable("its files are on several drives"))?;
        Ok((format!("{SPEC_FOLDER}/{}", files::relative(path, common)), files::read(path)?))
    };
    paths.iter().map(copy).collect()
}

/// Reads the copies as the bundled server will, and holds their surface to the project's.
pub(super) fn check(gathered: &Files, project: &Project, given: &Permissions) -> Result<Surface> {
    let folder = tempfile::tempdir()
        .map_err(|error| files::io_error("write", &std::env::temp_dir(), error))?;
    for (path, content) in gathered {
        files::write_atomic(&folder.path().join(path), content)?;
    }
    let roots = Vec::from_iter((!given.roots.is_empty()).then(|| folder.path().join(SPEC_FOLDER)));
    let permissions = Permissions { roots, network: given.network };
    let options = Options { permissions, ..Options::default() };
    let copy = Project::load(&folder.path().join(MAP_FILE).to_string_lossy(), &options)
        .map_err(|error| not_portable(error.diagnostics().first().map_or("", |it| &it.message)))?;
    // This alone may depend on where the spec was served, and a setting makes up for it.
    let mut expected = project.surface.clone();
    expected.service.server.clone_from(&copy.surface.service.server);
    if copy.surface != expected {
        return Err(not_portable("it gives other tools").into());
    }
    Ok(copy.surface)
}

fn not_portable(why: &str) -> Diagnostic {
    Diagnostic::error("not-portable", format!("a copy of the spec does not work elsewhere: {why}"))
        .remedy("save the spec's files in one folder, with relative references and no links; or generate a crate, and bundle that")
}
