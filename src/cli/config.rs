//! `toolfold config`.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;

use super::{SourceOptions, Status, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::hosts::{Host, Launch};
use crate::project::SpecAddress;
use crate::{emit, files};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold config claude-code server       start the binary built in the crate `server`
  toolfold config cursor toolfold.yaml     start `toolfold serve`, with no compile step")]
pub struct Args {
    host: Host,
    /// A generated crate, a map or a spec
    source: String,
    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let source = Path::new(&args.source);
    let launch = if source.is_dir() { compiled(source)? } else { served(&args)? };
    let configuration = args.host.configuration(&launch);
    term::note(format_args!("For {}, {}:", configuration.title, configuration.place));
    term::out(configuration.text)?;
    Ok(Status::Fine)
}

fn compiled(folder: &Path) -> Result<Launch> {
    let surface = emit::read_back(folder)?;
    let name = emit::package_name(folder)?.unwrap_or_else(|| surface.service.name.clone());
    let binary = folder.join("target").join("release").join(name + EXE_SUFFIX);
    if !binary.exists() {
        term::note(format_args!(
            "Build it first: `cargo build --release` in {}.",
            folder.display()
        ));
    }
    Ok(Launch::new(&surface, absolute(&binary), Vec::new()))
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

fn absolute(path: &Path) -> String {
    files::resolved(path).to_string_lossy().into_owned()
}
