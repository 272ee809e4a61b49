//! `toolfold config`: prints what connects a host, or writes it into the host's file.

use std::path::{Path, PathBuf};

use clap::Args as _;
use toolfold_runtime::tooling::ServerArgs;

use super::executable::{self, Compiled};
use super::source::absolute;
use super::term::{self, shell_word};
use super::{SourceOptions, serve, values};
use crate::diagnostic::{Diagnostic, Result};
use crate::hosts::{Change, Host, Launch};
use crate::project::SpecAddress;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold config cursor toolfold.yaml --write    have Cursor start `toolfold serve`
  toolfold config claude-code server              print what starts the binary of the crate `server`
  toolfold config codex openapi.yaml --write --base-url http://127.0.0.1:3000/api/v1 --read-only")]
pub struct Args {
    /// The program that is to start the server
    host: Host,
    /// A generated crate, a map or a spec
    source: String,
    /// Add the server to the host's file, or bring it up to date there
    #[arg(long)]
    write: bool,
    /// The file to write, if not the host's usual one
    #[arg(long, value_name = "FILE", requires = "write")]
    file: Option<PathBuf>,
    /// What the host calls the server [default: the map's name]
    #[arg(long, value_parser = server_name)]
    name: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
    #[command(flatten)]
    options: SourceOptions,
}

/// Unlike a server's own, these are not read from the environment: they are written down for good.
#[derive(clap::Args)]
#[command(next_help_heading = "For the server", about = None, long_about = None)]
struct ServerFlags {
    /// The API's URL, in place of the whole server URL of the spec
    #[arg(long, value_name = "URL", value_parser = values::base_url)]
    base_url: Option<String>,
    /// List and run only actions that change nothing
    #[arg(long)]
    read_only: bool,
    /// A file of allow, deny and confirm rules
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// PEM certificates to trust for the API, besides the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl ServerFlags {
    fn words(&self) -> impl Iterator<Item = String> {
        let words = [
            self.base_url.as_ref().map(|url| format!("--base-url={url}")),
            self.read_only.then(|| "--read-only".into()),
            self.policy.as_ref().map(|file| format!("--policy={}", absolute(file))),
            self.ca_file.as_ref().map(|file| format!("--ca-file={}", absolute(file))),
        ];
        words.into_iter().flatten()
    }
}

fn server_name(name: &str) -> Result<String, &'static str> {
    let suits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let is_name = !name.is_empty() && name.chars().all(suits);
    is_name.then(|| name.to_owned()).ok_or("hosts take only letters, digits, - and _")
}

pub fn run(args: Args) -> Result<()> {
    let flags = clap::Command::new("server");
    let (mut launch, flags) = if Path::new(&args.source).is_dir() {
        (compiled(&args)?, ServerArgs::augment_args(flags))
    } else {
        (served(&args)?, serve::Serve::augment_args(flags))
    };
    launch.name = args.name.clone().unwrap_or(launch.name);
    if args.write {
        return write(&args, launch, &flags);
    }
    term::note(format_args!("For {}, {}:", args.host.title, args.host.place));
    term::out(args.host.configuration(&launch))
}

fn write(args: &Args, mut launch: Launch, flags: &clap::Command) -> Result<()> {
    let homeless =
        Diagnostic::error("no-home", "there is no home folder to find the host's file in")
            .remedy("name the file with --file");
    let path = args.file.clone().or_else(args.host.file).ok_or(homeless)?;
    let (name, file, host) = (launch.name.clone(), shell_word(&path), args.host.title);
    term::out(match args.host.write(&path, &mut launch, flags)? {
        Change::Added => format!("Added {name} to {file}. Restart {host} to use it."),
        Change::Updated => format!("Updated {name} in {file}. Restart {host} to use it."),
        Change::Nothing => format!("{name} is in {file} already."),
    })?;
    if !launch.kept.is_empty() {
        term::note(format_args!("It keeps {} from before.", launch.kept.join(", ")));
    }
    if !launch.variables.is_empty() {
        let variables = term::plain(launch.variables.join(", "));
        term::note(format_args!("The server reads {variables}, through that entry."));
    }
    Ok(())
}

fn compiled(args: &Args) -> Result<Launch> {
    let Compiled { surface, binary, build } = Compiled::find(args.source.as_ref(), &args.options)?;
    if !binary.exists() {
        term::note(format_args!("Build it first: {build}"));
    }
    Ok(Launch::new(&surface, absolute(&binary), args.server.words().collect()))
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
    let flags = args.options.words().into_iter().chain(args.server.words());
    let words = ["serve".to_owned(), source].into_iter().chain(flags);
    Ok(Launch::new(&project.surface, absolute(&executable::lasting()?), words.collect()))
}
