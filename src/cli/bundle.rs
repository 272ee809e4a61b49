//! `toolfold bundle`: packs a server into an `.mcpb` file.

use std::path::{Path, PathBuf};

use super::executable::{self, Compiled};
use super::term::{self, Progress, shell_word};
use super::{SourceOptions, values};
use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold bundle toolfold.yaml
  toolfold bundle openapi.yaml --out shop.mcpb --base-url https://shop.example/api --read-only
  toolfold bundle server    pack the release build of the crate `server`, with its hooks")]
pub struct Args {
    /// A generated crate, a map or a spec
    source: String,
    /// The file to write [default: NAME.mcpb]
    #[arg(long, value_name = "FILE", value_parser = bundle_file)]
    out: Option<PathBuf>,
    /// The API's URL, as the default of a setting that the user may change
    #[arg(long, value_name = "URL", value_parser = values::base_url)]
    base_url: Option<String>,
    /// List and run only actions that change nothing
    #[arg(long)]
    read_only: bool,
    /// Whom the host names as the bundle's author
    #[arg(long, value_name = "NAME", default_value = "Unknown")]
    author: String,
    /// The version by which a host tells an update
    #[arg(long, value_name = "X.Y.Z", default_value = "0.1.0", value_parser = version)]
    bundle_version: String,
    #[command(flatten)]
    options: SourceOptions,
}

/// Hosts go by the ending, and it keeps a slip from replacing a map or a spec.
fn bundle_file(text: &str) -> Result<PathBuf, &'static str> {
    text.ends_with(".mcpb").then(|| text.into()).ok_or("a bundle's name ends in .mcpb")
}

fn version(text: &str) -> Result<String, &'static str> {
    let numbers = text.split(['-', '+']).next().unwrap_or_default().split('.');
    let numbers: Option<Vec<u64>> = numbers.map(|number| number.parse().ok()).collect();
    let is_version = numbers.is_some_and(|numbers| numbers.len() == 3);
    is_version.then(|| text.to_owned()).ok_or("give a semantic version, such as 1.2.0")
}

pub fn run(args: Args) -> Result<()> {
    let is_crate = Path::new(&args.source).is_dir();
    let mut bundle = if is_crate { compiled(&args)? } else { served(&args)? };
    bundle.base_url = args.base_url.or(bundle.base_url);
    bundle.args.extend(args.read_only.then(|| "--read-only".into()));
    let path = args.out.unwrap_or_else(|| format!("{}.mcpb", bundle.surface.service.name).into());
    let archive = Progress::during("packing", || bundle.pack(&args.author, &args.bundle_version))?;
    files::write_atomic(&path, &archive)?;
    let (file, megabytes) = (shell_word(&path), archive.len() as f64 / 1e6);
    let (system, processor) = (std::env::consts::OS, std::env::consts::ARCH);
    term::out(format_args!("Wrote {file} ({megabytes:.1} MB), for {system} on {processor}."))
}

fn compiled(args: &Args) -> Result<Bundle> {
    let Compiled { surface, binary, build } = Compiled::find(args.source.as_ref(), &args.options)?;
    if !binary.exists() {
        let unbuilt = Diagnostic::error("not-built", "this crate has no release build to pack")
            .at(Location::file(&args.source));
        return Err(unbuilt.remedy(format!("run `{build}`")).into());
    }
    Ok(Bundle::compiled(surface, binary))
}

fn served(args: &Args) -> Result<Bundle> {
    if args.options.unfolded {
        let pointless = Diagnostic::error("usage", "an unfolded surface has no map to pack")
            .remedy("pass --unfolded to `generate`, and bundle the crate");
        return Err(pointless.into());
    }
    let project = args.options.load(&args.source)?;
    Bundle::served(&project, &args.options.options().permissions, executable::own()?)
}
