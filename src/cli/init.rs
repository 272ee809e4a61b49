//! `toolfold init`: writes a proposed map and its lock.

use std::path::{Path, PathBuf};

use super::term::{self, Progress, shell_word};
use super::{SourceOptions, summary};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::map::Lock;
use crate::project::MAP_FILE;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold init openapi.yaml
  toolfold init openapi.yaml --map api/toolfold.yaml --max-tools 8
  toolfold init openapi.yaml --only tag:orders --exclude effect:delete")]
#[command(mut_arg("unfolded", |flag| flag.hide(true)))]
pub struct Args {
    /// An OpenAPI description: a file, a URL, or - for standard input
    spec: String,
    /// Where to write the map; its lock goes beside it
    #[arg(long, value_name = "FILE", default_value = MAP_FILE)]
    map: PathBuf,
    /// Replace the map if there is one
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<()> {
    check_destination(&args)?;
    if args.options.unfolded {
        let pointless = Diagnostic::error("usage", "an unfolded surface has no map")
            .remedy("pass --unfolded to `generate`, `serve` or `inspect` instead");
        return Err(pointless.into());
    }
    let project = args.options.load(&args.spec)?;
    if project.map_path.is_some() {
        let mapped = Diagnostic::error("not-a-spec", "this is a map, not an OpenAPI description")
            .at(Location::file(&args.spec))
            .remedy("name the description, or pass this map to `toolfold generate`");
        return Err(mapped.into());
    }
    project.save_map(&args.map)?;
    let map = shell_word(&args.map);
    term::out(Progress::during("counting tokens", || summary::folding(&project)))?;
    term::out(format_args!("Wrote {map}. Next: toolfold generate {map} --out server"))
}

fn check_destination(args: &Args) -> Result<()> {
    let written = [args.map.clone(), Lock::path_beside(&args.map)];
    let [map, lock] = written.each_ref().map(|path| files::resolved(path));
    let spec = files::resolved(Path::new(&args.spec));
    if map == lock || map == spec || lock == spec {
        let clash = Diagnostic::error("usage", "the spec, the map and its lock need a file each")
            .at(Location::file(args.map.display()))
            .remedy(format!("give --map another name, such as {MAP_FILE}"));
        return Err(clash.into());
    }
    if let Some(path) = written.iter().find(|path| path.exists() && !args.force) {
        let exists = Diagnostic::error("map-exists", "this file exists already")
            .at(Location::file(path.display()))
            .remedy("update a map with `toolfold sync`, or pass --force to start it afresh");
        return Err(exists.into());
    }
    Ok(())
}
