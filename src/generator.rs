//! The library's entry point: from a map or a spec to a crate on disk.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Location, Result};
use crate::emit::{self, Change, Plan, Runtime};
use crate::map::Lock;
use crate::project::{self, Inputs, MAP_FILE, Project};
use crate::{files, fold, text};

/// Generates an MCP server from a map, or from a spec for which it proposes one.
///
/// ```no_run
/// let report = toolfold::Generator::new("toolfold.yaml").generate("server")?;
/// for warning in report.warnings() {
///     eprintln!("{warning}");
/// }
/// # Ok::<(), toolfold::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    pub(crate) source: String,
    pub(crate) reading: project::Options,
    pub(crate) writing: emit::Options,
}

impl Generator {
    /// `source` is the path of a map, or the path or URL of a spec.
    pub fn new(source: impl AsRef<Path>) -> Self {
        let source = source.as_ref().to_string_lossy().into_owned();
        Self { source, reading: Default::default(), writing: Default::default() }
    }

    /// Names the package and its binary. The default is the server's name with `-mcp` added.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.writing.name = Some(name.into());
        self
    }

    /// Says where the crate gets its runtime.
    pub fn runtime(mut self, runtime: Runtime) -> Self {
        self.writing.runtime = Some(runtime);
        self
    }

    /// Sets the most tools and tokens that the listing may take.
    pub fn budget(mut self, tools: usize, tokens: usize) -> Self {
        (self.reading.max_tools, self.reading.max_tokens) = (Some(tools), Some(tokens));
        self
    }

    /// Lets the spec refer to files under `folder`, besides those under its own.
    pub fn allow_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.reading.permissions.roots.push(folder.into());
        self
    }

    /// Lets the spec refer to URLs.
    pub fn allow_network(mut self) -> Self {
        self.reading.permissions.network = true;
        self
    }

    /// Writes the crate to `folder` and updates the map's lock. A proposed map is saved there too.
    ///
    /// Nothing is written if a file of the user's, or one edited by hand, is in the way.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Report, Error> {
        self.prepare(&self.load(folder.as_ref())?, folder.as_ref())?.apply()
    }

    /// Reports what [`generate`](Self::generate) would change, and changes nothing.
    pub fn check(&self, folder: impl AsRef<Path>) -> Result<Report, Error> {
        match self.load(folder.as_ref()) {
            Ok(project) => Ok(self.prepare(&project, folder.as_ref())?.drift()),
            // A map that names what its spec no longer has is out of date, not unreadable.
            Err(error) if error.diagnostics().iter().all(fold::is_drift) => {
                Ok(Report { findings: error.diagnostics().to_vec(), ..Report::default() })
            }
            Err(error) => Err(error),
        }
    }

    /// Writes only the `tools` module to `folder`, for a build script. The map is left as it is.
    ///
    /// ```no_run
    /// // build.rs
    /// let out = std::env::var("OUT_DIR")?;
    /// let report = toolfold::Generator::new("toolfold.yaml").generate_module(out)?;
    /// for input in report.inputs() {
    ///     println!("cargo::rerun-if-changed={}", input.display());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// The crate then declares the module with `include!(concat!(env!("OUT_DIR"), "/tools.rs"));`
    /// and passes `&tools::SERVER` to `toolfold_runtime::run`.
    pub fn generate_module(&self, folder: impl AsRef<Path>) -> Result<Report, Error> {
        let project = Project::load(&self.source, &self.reading)?;
        let plan = emit::plan_module(&project.surface, folder.as_ref())?;
        Prepared { project: &project, plan, map_change: None }.apply()
    }

    /// A spec goes by the map that an earlier run left in `folder`, if there is one.
    pub(crate) fn load(&self, folder: &Path) -> Result<Project> {
        if folder.exists() && !folder.is_dir() {
            let file = Diagnostic::error("not-a-folder", "the output is a file")
                .at(Location::file(folder.display()))
                .remedy("name a folder for the crate");
            return Err(file.into());
        }
        text::tokens::preload();
        if self.reading.unfolded {
            return Project::load(&self.source, &self.reading);
        }
        let saved = folder.join(MAP_FILE);
        let mut project = Inputs::read(&self.source, Some(&saved), &self.reading)?.fold()?;
        project.warnings.extend(fold::overrun(&project.surface, &project.map));
        Ok(project)
    }

    pub(crate) fn prepare<'p>(&self, project: &'p Project, folder: &Path) -> Result<Prepared<'p>> {
        let map_change =
            map_change(project, folder.join(MAP_FILE)).filter(|_| !self.reading.unfolded);
        let plan = emit::plan_crate(&project.surface, folder, &self.writing)?;
        Ok(Prepared { project, plan, map_change })
    }
}

/// A proposed map is to be `saved`, and the lock of any other kept current.
fn map_change(project: &Project, saved: PathBuf) -> Option<(PathBuf, Change)> {
    let Some(lock) = project.map_path.as_deref().map(Lock::path_beside) else {
        return Some((saved, Change::Added));
    };
    let change = if lock.exists() { Change::Updated } else { Change::Added };
    project.lock_is_stale.then_some((lock, change))
}

/// What a run changed or, for a check, found out of date.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) changes: Vec<(PathBuf, Change)>,
    /// What a check found, besides files that would change.
    pub(crate) findings: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    inputs: Vec<PathBuf>,
}

impl Report {
    /// Whether the crate and the map were up to date.
    pub fn is_current(&self) -> bool {
        self.changes.is_empty() && self.findings.is_empty()
    }

    /// The files that were written or removed, or would be.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.changes.iter().map(|(path, _)| path.as_path())
    }

    /// Problems that did not stop the run.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.warnings.iter().chain(&self.findings)
    }

    /// The map, its lock and overlays, and every local file of the spec.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }
}

/// A run with nothing written yet.
pub(crate) struct Prepared<'p> {
    project: &'p Project,
    plan: Plan,
    /// The proposed map or the lock, if one is to be written besides the crate.
    map_change: Option<(PathBuf, Change)>,
}

impl Prepared<'_> {
    pub(crate) fn apply(self) -> Result<Report> {
        let report = self.report();
        Error::check(self.plan.conflicts.clone())?;
        match &self.map_change {
            Some((map, _)) if self.project.map_path.is_none() => self.project.save_map(map)?,
            Some((lock, _)) => files::write_atomic(lock, self.project.lock.render())?,
            None => {}
        }
        self.plan.apply()?;
        Ok(report)
    }

    fn drift(self) -> Report {
        let mut report = self.report();
        report.findings = self.plan.conflicts;
        report.findings.extend(report.warnings.extract_if(.., |warning| fold::is_drift(warning)));
        report
    }

    fn report(&self) -> Report {
        let Project { api, map, map_path, warnings, .. } = self.project;
        let mut inputs = Vec::new();
        if let Some(path) = map_path {
            inputs.extend([path.clone(), Lock::path_beside(path)]);
            inputs.extend(map.overlays.iter().map(|overlay| files::folder_of(path).join(overlay)));
        }
        inputs.extend_from_slice(&api.files);
        inputs.retain(|input| input.exists());
        let changes = self.map_change.iter().cloned().chain(self.plan.changes()).collect();
        Report { changes, findings: Vec::new(), warnings: warnings.clone(), inputs }
    }
}
