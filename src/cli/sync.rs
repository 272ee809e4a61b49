//! `toolfold sync`: brings a map up to date with its spec.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use toolfold_runtime::surface::Endpoint;

use super::layout::patch;
use super::term::{self, BOLD, CYAN, DIM, GREEN, Progress, RED, YELLOW, plain, shell_word};
use super::{SourceOptions, Status};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;
use crate::map::{self, Editor, Lock};
use crate::project::Inputs;
use crate::sync::{self, Offer, Step};
use crate::text::prose;
use crate::{files, fold};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold sync toolfold.yaml --dry-run    show the edit
  toolfold sync toolfold.yaml              make it
  toolfold diff toolfold.yaml              see what it does to the tools")]
#[command(mut_arg("unfolded", |flag| flag.hide(true).conflicts_with("map")))]
#[command(mut_arg("only", |flag| flag.hide(true).conflicts_with("map")))]
#[command(mut_arg("exclude", |flag| flag.hide(true).conflicts_with("map")))]
pub struct Args {
    /// The map to edit. Its comments, order and choices are kept
    map: PathBuf,
    /// Show the edit, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Serve operations without this input, which was pinned, hidden or held to an enum, and is gone (repeatable)
    #[arg(long, value_name = "INPUT")]
    lift: Vec<String>,
    /// Add the settings of this kind that a new map would have (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    adopt: Vec<Offer>,
    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let path = &args.map;
    refuse_other_files(path)?;
    let progress = Progress::start(format!("syncing {}", path.display()));
    let mut editor = Editor::open(path)?;
    let before = editor.text().to_owned();
    let inputs = Inputs::read(&path.to_string_lossy(), None, &args.options.options())?;
    let synced = sync::sync(&inputs.api, &inputs.lock, inputs.map.budget, &args.lift, &mut editor);
    drop(progress);
    // What could not be read is a likely cause of a failure.
    term::diagnostics(&inputs.warnings);
    let mut synced = synced?;
    let offers = sync::offer(&inputs.api, &args.adopt, &mut editor, &mut synced.folded)?;

    let folded = &synced.folded;
    let is_edited = editor.text() != before;
    if !args.dry_run {
        save(path, is_edited.then_some(&editor), &inputs.lock, &folded.lock)?;
    }
    term::diagnostics(&folded.warnings);
    if is_edited {
        term::diagnostics(fold::overrun(&folded.surface, &inputs.map));
    }
    synced.steps.iter().try_for_each(|step| term::out(line(step)))?;
    for (offer, endpoints) in &offers {
        term::out(offer_line(*offer, endpoints, args.adopt.contains(offer)))?;
    }

    let name = shell_word(path);
    let is_held = folded.warnings.iter().any(|warning| warning.rule == fold::HELD);
    term::out(match (is_edited, args.dry_run) {
        (false, _) if is_held => format!("{name} is unchanged, and waits for your decision"),
        (false, _) => format!("{name} is up to date"),
        (true, true) => format!("\n{}\nNothing was written.", patch(&name, &before, editor.text())),
        (true, false) => format!(
            "Updated {BOLD}{name}{BOLD:#}; `toolfold diff {name}` shows what an agent will notice"
        ),
    })?;
    Ok(if is_held { Status::Findings } else { Status::Fine })
}

pub fn refuse_other_files(path: &Path) -> Result<()> {
    if map::is_map(&Document::read(path)?) {
        return Ok(());
    }
    let error = Diagnostic::error("not-a-map", "this is not a map")
        .at(Location::file(path.display()))
        .remedy("name the map, usually toolfold.yaml; `toolfold init` makes one from a spec");
    Err(error.into())
}

/// Until the map is written the lock serves both its versions, so an interruption loses no name.
pub fn save(path: &Path, edited: Option<&Editor>, old: &Lock, new: &Lock) -> Result<()> {
    let lock_path = Lock::path_beside(path);
    if let Some(editor) = edited {
        let mut both = old.clone();
        both.operations.extend(new.operations.clone());
        files::write_atomic(&lock_path, both.render())?;
        editor.save(path)?;
    } else if old == new {
        return Ok(());
    }
    files::write_atomic(&lock_path, new.render())
}

fn offer_line(offer: Offer, endpoints: &[Endpoint], is_adopted: bool) -> String {
    let value = offer.to_possible_value().unwrap_or_default();
    let (name, gain) = (value.get_name(), value.get_help().cloned().unwrap_or_default());
    let places = plain(prose::list(&prose::first_few(endpoints, 3)));
    match is_adopted {
        true => format!("{GREEN} adopted{GREEN:#}  {name}  {DIM}for {places}{DIM:#}"),
        false => format!("{CYAN} offered{CYAN:#}  --adopt {name}  {DIM}{gain}: {places}{DIM:#}"),
    }
}

fn line(step: &Step) -> String {
    let (colour, verb, what, detail): (_, _, &dyn Display, _) = match step {
        Step::Moved { from, to } => (CYAN, "moved", to, format!("was {from}")),
        Step::Removed { endpoint, place } => (RED, "removed", endpoint, format!("was in {place}")),
        Step::Dropped { what, why } => (YELLOW, "dropped", what, why.clone()),
        Step::Added { endpoint, place } => (GREEN, "added", endpoint, format!("as {place}")),
        Step::Excluded { endpoint, reason } => (YELLOW, "excluded", endpoint, reason.clone()),
    };
    format!("{colour}{verb:>8}{colour:#}  {}  {DIM}{}{DIM:#}", plain(what), plain(detail))
}
