//! `toolfold init`.

use std::path::PathBuf;

use super::{SourceOptions, Status, summary, term};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::map::Lock;
use crate::project::MAP_FILE;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold init openapi.yaml
  toolfold init openapi.yaml --map api/toolfold.yaml --max-tools 8")]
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

pub fn run(args: Args) -> Result<Status> {
    let taken = [args.map.clone(), Lock::path_beside(&args.map)].into_iter().find(|p| p.exists());
    if let Some(path) = taken.filter(|_| !args.force) {
        let exists = Diagnostic::error("map-exists", "this file exists already")
            .at(Location::file(path.display()))
            .remedy("update a map with `toolfold sync`, or pass --force to start it afresh");
        return Err(exists.into());
    }
    if args.options.options().unfolded {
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
    let map = args.map.display();
    term::out(summary::folding(&project))?;
    term::out(format_args!("Wrote {map}. Next: toolfold generate {map} --out server"))?;
    Ok(Status::Fine)
}
