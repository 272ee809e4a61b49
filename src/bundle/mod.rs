//! An MCP bundle: a zip file with a server, all that it reads, and a manifest for the host.

mod manifest;
mod sources;

use std::env::consts::EXE_SUFFIX;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use toolfold_runtime::surface::Surface;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::project::{MAP_FILE, Project};
use crate::spec::Permissions;
use sources::{Files, SPEC_FOLDER};

/// What a host replaces with the folder in which it has unpacked the bundle.
const HOME: &str = "${__dirname}";

pub(crate) struct Bundle {
    pub surface: Surface,
    binary: PathBuf,
    pub args: Vec<String>,
    files: Files,
    /// The API's URL, if it is given, or came from where the spec was served and is not in the copy.
    pub base_url: Option<String>,
}

impl Bundle {
    /// A generated crate's binary, which holds all that it needs.
    pub(crate) fn compiled(surface: Surface, binary: PathBuf) -> Self {
        Self { surface, binary, args: Vec::new(), files: Files::new(), base_url: None }
    }

    /// `toolfold` itself, serving copies of a project's files.
    pub(crate) fn served(
        project: &Project,
        permissions: &Permissions,
        binary: PathBuf,
    ) -> Result<Self> {
        let files = sources::gather(project)?;
        let surface = sources::check(&files, project, permissions)?;
        let server = project.surface.service.server.as_ref();
        let lost = server.filter(|_| server != surface.service.server.as_ref());
        let mut args = vec!["serve".to_owned(), format!("{HOME}/{MAP_FILE}")];
        let has_roots = !permissions.roots.is_empty();
        args.extend(has_roots.then(|| format!("--allow-dir={HOME}/{SPEC_FOLDER}")));
        args.extend(permissions.network.then(|| "--allow-network".into()));
        Ok(Self { surface, binary, args, files, base_url: lost.map(|server| server.url.clone()) })
    }

    /// The same inputs give the same bytes.
    pub(crate) fn pack(&self, author: &str, version: &str) -> Result<Vec<u8>> {
        let program = format!("server/{}{EXE_SUFFIX}", self.surface.service.name);
        let manifest = format!("{:#}\n", manifest::of(self, &program, author, version));
        let binary = files::read(&self.binary)?;
        let own = [("manifest.json", manifest.as_bytes(), 0o644), (&program, &binary, 0o755)];
        let sources = self.files.iter().map(|(path, content)| (&**path, &**content, 0o644));
        zip(own.into_iter().chain(sources)).map_err(|error| {
            Diagnostic::error("internal", format!("cannot pack the bundle: {error}"))
                .remedy("this is a fault in toolfold; please report it")
                .into()
        })
    }
}

fn zip<'a>(entries: impl Iterator<Item = (&'a str, &'a [u8], u32)>) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content, mode) in entries {
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}
