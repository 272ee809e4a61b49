//! `toolfold config`: prints what connects a host.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::paths::{absolute, shell_word};
use super::{SourceOptions, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit;
use crate::hosts::{Host, Launch};
use crate::project::SpecAddress;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold config claude-code server       start the binary built in the crate `server`
  toolfold config cursor toolfold.yaml     start `toolfold serve`, with no compile step")]
pub struct Args {
    /// The program that is to start the server
    host: Host,
    /// A generated crate, a map or a spec
    source: String,
    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<()> {
    let source = Path::new(&args.source);
    if source.is_dir() && !args.options.options().selection.is_empty() {
        let error =
            Diagnostic::error("usage", "--only and --exclude do not change a generated crate");
        return Err(error
            .remedy("write the pattern under `exclude` in its map, and generate it again")
            .into());
    }
    let launch = if source.is_dir() { compiled(source)? } else { served(&args)? };
    term::note(format_args!("For {}, {}:", args.host.title, args.host.place));
    term::out((args.host.configuration)(&launch))
}

fn compiled(folder: &Path) -> Result<Launch> {
    let surface = emit::read_back(folder)?;
    let name = emit::package_name(folder)?.unwrap_or_else(|| surface.service.name.clone());
    let manifest = folder.join("Cargo.toml");
    let built_in = |target: PathBuf| target.join("release").join(format!("{name}{EXE_SUFFIX}"));
    let mut binary = built_in(folder.join("target"));
    if !binary.exists() {
        binary = target_folder(&manifest).map_or(binary, built_in);
    }
    if !binary.exists() {
        let manifest = shell_word(&manifest);
        term::note(format_args!(
            "Build it first: cargo build --release --manifest-path {manifest}"
        ));
    }
    Ok(Launch::new(&surface, absolute(&binary), Vec::new()))
}

/// Where Cargo builds the crate, which a workspace or the user's settings may decide.
fn target_folder(manifest: &Path) -> Option<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"]);
    let metadata: Value =
        serde_json::from_slice(&cargo.arg(manifest).output().ok()?.stdout).ok()?;
    metadata["target_directory"].as_str().map(PathBuf::from)
}

fn served(args: &Args) -> Result<Launch> {
    let project = args.options.load(&args.source)?;
    let source = match (&project.map_path, &project.spec) {
        (Some(path), _) | (None, SpecAddress::File(path)) => absolute(path),
        (None, SpecAddress::Url(url)) => url.to_string(),
        (None, SpecAddress::Stdin(_)) => {
            let piped = Diagnostic::error("usage", "a host cannot pipe a spec to the server");
            return Err(piped.remedy("name a file or a URL").into());
        }
    };
    let command =
        std::env::current_exe().map_or_else(|_| "toolfold".into(), |path| absolute(&path));
    let words = ["serve".to_owned(), source].into_iter().chain(args.options.words());
    Ok(Launch::new(&project.surface, command, words.collect()))
}
