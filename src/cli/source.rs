//! The arguments by which commands name a map or a spec.

use std::path::{self, Path, PathBuf};

use toolfold_runtime::tooling::shell_word;

use super::term::{self, Progress};
use crate::diagnostic::Result;
use crate::map::Pattern;
use crate::project::{Options, Project, Selection};
use crate::spec::Permissions;

/// Given to each flag, since a group's heading would carry on to whatever follows the group.
const HEADING: &str = "Reading the source";

#[derive(clap::Args)]
pub struct SourceArgs {
    /// A map, or a spec (a file, a URL, or - for standard input) to propose one for
    #[arg(help_heading = None)]
    pub source: String,
    #[command(flatten)]
    pub options: SourceOptions,
}

impl SourceArgs {
    pub fn load(&self) -> Result<Project> {
        self.options.load(&self.source)
    }

    /// The command that signs in to this source's API, from any folder.
    pub fn login_words(&self) -> String {
        let path = Path::new(&self.source);
        let source = if path.exists() { absolute(path) } else { self.source.clone() };
        // A URL's query may hold a secret, and this is shown to a model.
        format!("toolfold login {}", shell_word(source.split('?').next().unwrap_or_default()))
    }
}

#[derive(clap::Args)]
pub struct SourceOptions {
    /// The most tools to list, built-in ones included [default: 12]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_tools: Option<usize>,
    /// The most tokens that the listing may cost [default: 5000]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_tokens: Option<usize>,
    /// Keep only what matches tag:NAME, effect:NAME or "METHOD /path/*" (repeatable)
    #[arg(long, value_name = "PATTERN", help_heading = HEADING)]
    only: Vec<Pattern>,
    /// Leave out what matches such a pattern (repeatable)
    #[arg(long, value_name = "PATTERN", help_heading = HEADING)]
    exclude: Vec<Pattern>,
    /// Make one tool per operation, for comparison
    #[arg(long, help_heading = HEADING)]
    pub unfolded: bool,
    /// Let the spec refer to files under this folder, besides its own
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    allow_dir: Vec<PathBuf>,
    /// Let the spec refer to URLs
    #[arg(long, help_heading = HEADING)]
    allow_network: bool,
}

impl SourceOptions {
    pub fn options(&self) -> Options {
        Options {
            max_tools: self.max_tools,
            max_tokens: self.max_tokens,
            selection: Selection { only: self.only.clone(), exclude: self.exclude.clone() },
            unfolded: self.unfolded,
            permissions: Permissions { roots: self.allow_dir.clone(), network: self.allow_network },
        }
    }

    /// These options as a command line that works from any folder.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        words.extend(self.max_tools.map(|most| format!("--max-tools={most}")));
        words.extend(self.max_tokens.map(|most| format!("--max-tokens={most}")));
        words.extend(self.only.iter().map(|filter| format!("--only={filter}")));
        words.extend(self.exclude.iter().map(|filter| format!("--exclude={filter}")));
        words.extend(self.unfolded.then(|| "--unfolded".into()));
        words.extend(self.allow_dir.iter().map(|dir| format!("--allow-dir={}", absolute(dir))));
        words.extend(self.allow_network.then(|| "--allow-network".into()));
        words
    }

    /// Loads `source` and prints its warnings.
    pub fn load(&self, source: &str) -> Result<Project> {
        let project = self.load_quietly(source)?;
        term::diagnostics(&project.warnings);
        Ok(project)
    }

    pub fn load_quietly(&self, source: &str) -> Result<Project> {
        Progress::during(format!("reading {source}"), || Project::load(source, &self.options()))
    }
}

/// A path that works from any folder.
///
/// Links are kept: a map's spec is relative to the link, and on Windows a resolved path starts
/// with `\\?\`, which not every program takes.
pub fn absolute(path: &Path) -> String {
    path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}
