//! `toolfold refine`: has a language model rate and name a map's actions, and lays them out anew.

use std::path::PathBuf;

use itertools::Itertools;

use super::model::ModelArgs;
use super::term::{self, Progress, plain, shell_word};
use super::{SourceOptions, review, sync};
use crate::diagnostic::{Diagnostic, Result};
use crate::fold;
use crate::map::Editor;
use crate::model::Billed;
use crate::project::Snapshot;
use crate::refine::{Question, Refined, Refinement, Tally};
use crate::review::Review;
use crate::text::prose::{counted, grouped};

/// How many of the faults in the answers are named.
const MAX_FAULTS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold refine toolfold.yaml --provider anthropic --model NAME            show the result
  toolfold refine toolfold.yaml --provider anthropic --model NAME --apply    write it, from the cache
  toolfold refine toolfold.yaml --model NAME --export requests.jsonl
  toolfold refine toolfold.yaml --model NAME --import results.jsonl --apply")]
#[command(mut_arg("unfolded", |flag| flag.hide(true).conflicts_with("map")))]
pub struct Args {
    /// The map to refine. Your edits and comments are kept
    map: PathBuf,
    /// Write the result to the map and its lock
    #[arg(long)]
    apply: bool,
    /// Also ask for a few jobs, which go into the map as comments to review
    #[arg(long)]
    jobs: bool,
    #[command(flatten)]
    options: SourceOptions,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<()> {
    let model = args.model.model()?.ok_or_else(|| {
        Diagnostic::error("usage", "refining takes a language model")
            .remedy("name one with --model, also for --export and --import")
    })?;
    sync::refuse_other_files(&args.map)?;
    let editor = Editor::open(&args.map)?;
    let project = args.options.load(&args.map.to_string_lossy())?;
    let refinement = Progress::during("outlining", || Refinement::new(&project, &editor));
    let mut questions = refinement.questions(args.jobs);
    if !args.model.converse(&model, &mut questions)? {
        return Ok(());
    }
    let refined = Progress::during("packing", || refinement.finish(&questions))?;

    let (name, map, surface) =
        (shell_word(&args.map), refined.editor.map(), &refined.folded.surface);
    let old = Snapshot::new(&name, project.surface.clone(), project.map.clone());
    let new = Snapshot::new("refined", surface.clone(), map.clone());
    term::out(review::text(&Progress::during("comparing", || Review::comparison(&old, &new))))?;
    term::diagnostics(unused(&refined.tally).into_iter().chain(fold::overrun(surface, map)));
    report(&refined, &questions)?;

    let is_edited = refined.editor.text() != editor.text();
    if args.apply {
        // A model may take minutes, in which the user may have gone on editing.
        if Editor::open(&args.map)?.text() != editor.text() {
            let error = Diagnostic::error("map-changed", format!("{name} was edited meanwhile"));
            return Err(error.remedy("run the command again; the answers are cached").into());
        }
        let edited = is_edited.then_some(&refined.editor);
        sync::save(&args.map, edited, &project.lock, &refined.folded.lock)?;
    }
    term::out(match (is_edited, args.apply) {
        (false, _) => format!("There is nothing to change in {name}."),
        (true, false) => "Nothing was written; add --apply to write it.".into(),
        (true, true) => format!("Updated {name} and its lock."),
    })
}

fn report(refined: &Refined, questions: &[Question]) -> Result<()> {
    let Refined { tally, held, reviews, jobs, .. } = refined;
    for (endpoint, review) in reviews {
        term::out(plain(format!("review: {endpoint}: {review}")))?;
    }
    for job in jobs {
        term::out(format_args!("review: the job {job}, at the end of the map"))?;
    }
    let spent = questions.iter().map(Question::spent).fold(Billed::default(), Billed::plus);
    term::out(format_args!(
        "The model rated {} of {} in {}, for {} tokens in and {} out.",
        tally.answered,
        counted(tally.asked, "action"),
        counted(questions.len(), "request"),
        grouped(spent.input as usize),
        grouped(spent.output as usize),
    ))?;
    if *held > 0 {
        term::out(format_args!("Left in place as yours: {}.", counted(*held, "action")))?;
    }
    Ok(())
}

fn unused(Tally { asked, answered, faults }: &Tally) -> Option<Diagnostic> {
    let message = format!(
        "the offline outline stands for {} with no rating, and for {} of the answers",
        counted(asked - answered, "action"),
        counted(faults.len(), "invalid part"),
    );
    let named = faults.iter().take(MAX_FAULTS).map(String::as_str);
    let message = [&*message].into_iter().chain(named).join("; ");
    (answered < asked || !faults.is_empty()).then(|| {
        Diagnostic::warning("unusable-answer", message)
            .remedy("--param can allow a longer reply, and --no-cache asks again")
    })
}
