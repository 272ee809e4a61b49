//! `toolfold usage`: proposes which actions to list, from audit logs.

use std::path::PathBuf;

use super::SourceOptions;
use super::layout::{patch, table};
use super::term::{self, Progress};
use super::values::{Format, share};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::usage::{self, Move, Proposal, Thresholds, Usage};
use crate::map::Editor;
use crate::text::prose::{self, counted};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolfold usage toolfold.yaml audit.jsonl            show the change to the map
  toolfold usage toolfold.yaml audit.jsonl --apply    make it")]
#[command(mut_arg("unfolded", |flag| flag.hide(true).conflicts_with("map")))]
pub struct Args {
    /// The map that the server was made from
    map: String,
    /// Files that a server wrote with --audit
    #[arg(required = true)]
    logs: Vec<PathBuf>,
    /// Move listed actions on demand that fewer runs than this used
    #[arg(long, value_name = "SHARE", value_parser = share, default_value = "5%")]
    rare: f64,
    /// List on-demand actions that this many runs used, as far as the budget allows
    #[arg(long, value_name = "SHARE", value_parser = share, default_value = "20%")]
    common: f64,
    /// The fewest runs to judge by
    #[arg(long, value_name = "N", default_value_t = 20)]
    min_runs: usize,
    /// Edit the map, keeping its comments
    #[arg(long)]
    apply: bool,
    /// How to print the proposal
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<()> {
    let project = args.options.load(&args.map)?;
    let path = project.map_file()?;
    let (usage, warnings) = Progress::during("reading the logs", || Usage::read(&args.logs))?;
    term::diagnostics(&warnings);
    usage.check(&project.map, args.min_runs)?;
    let (rare, common) = (args.rare, args.common);
    if common < rare {
        let error = Diagnostic::error("invalid-threshold", "--common is less than --rare");
        return Err(error.remedy("raise it, or actions would move back and forth").into());
    }
    let limits = Thresholds { rare, common };
    let proposal = Progress::during("trying moves", || usage::propose(&project, &usage, limits))?;

    let mut editor = Editor::open(path)?;
    let (before, mut map) = (editor.text().to_owned(), proposal.map.clone());
    // A budget from the command line is not the map's.
    map.budget = editor.map().budget;
    editor.apply(&map)?;
    if args.apply && editor.text() != before {
        editor.save(path)?;
    }
    args.format
        .print(&proposal, || text(&proposal, &patch(&args.map, &before, editor.text()), &args))
}

fn text(proposal: &Proposal, patch: &str, args: &Args) -> String {
    let runs = counted(proposal.runs, "run");
    let mut parts = Vec::new();
    if proposal.moves.is_empty() {
        parts.push(format!("After {runs} there is nothing to move."));
    } else {
        let header = ["Action", "Runs", "Moves", "As"].map(String::from);
        let rows = proposal.moves.iter().map(|it| row(it, proposal.runs));
        let (before, after) = (proposal.tokens_before, proposal.tokens_after);
        let state = if args.apply { "The map was edited" } else { "--apply edits the map" };
        parts.extend([
            table([header].into_iter().chain(rows)),
            patch.trim_end().to_owned(),
            format!(
                "The listing goes from {before} to {after} tokens. {state}; old names keep working."
            ),
        ]);
    }
    if !proposal.waiting.is_empty() {
        parts.push(format!("The budget has no room for {}.", prose::list(&proposal.waiting)));
    }
    parts.join("\n\n")
}

fn row(it: &Move, runs: usize) -> [String; 4] {
    let way = if it.resident { "in" } else { "on demand" };
    [it.from.clone(), format!("{}/{runs}", it.runs), way.into(), it.to.clone()]
}
