//! The servers that a live run starts in its own process.

use std::path::Path;

use clap::{Args, Command, FromArgMatches};
use toolfold_runtime::surface::Surface;
use toolfold_runtime::tooling::{ServerArgs, Session};

use crate::diagnostic::{Diagnostic, Result};

/// The settings that name a surface's tools, or record what a model does with them.
const OF_THE_MODEL: [&str; 2] = ["policy", "audit"];

/// A server for a model. Its ledger is in `folder`, and its other settings are the environment's.
pub(super) fn for_model(surface: &Surface, base_url: &str, folder: &Path) -> Result<Session> {
    open(settings(), surface, base_url, folder)
}

/// The same for the reads of `verify`.
pub(super) fn for_judge(surface: &Surface, base_url: &str, folder: &Path) -> Result<Session> {
    let unset = |command: Command, name| command.mut_arg(name, |it| it.env(None));
    open(OF_THE_MODEL.into_iter().fold(settings(), unset), surface, base_url, folder)
}

fn settings() -> Command {
    ServerArgs::augment_args(Command::new("toolfold").no_binary_name(true))
}

fn open(settings: Command, surface: &Surface, base_url: &str, folder: &Path) -> Result<Session> {
    let unusable = |why: String| Diagnostic::error("server-settings", why);
    let ledger = folder.join("ledger.db");
    let words = [format!("--base-url={base_url}"), format!("--state={}", ledger.display())];
    let args =
        settings.try_get_matches_from(words).and_then(|it| ServerArgs::from_arg_matches(&it));
    let args = args.map_err(|why| {
        let said = why.to_string();
        unusable(said.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
            .remedy("correct the TOOLFOLD_ variable of that name")
    })?;
    Ok(Session::open(surface.clone(), &args).map_err(unusable)?)
}
