//! `toolfold eval --live`: has a model carry out jobs against a real API.

use super::{Format, text};
use crate::cli::Status;
use crate::cli::term::{self, Progress};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::live::{self, Arm, Folder, Judge, Report, Stage, View};
use crate::project::Project;
use crate::review;
use crate::text::prose::counted;

const JOB_TURNS: u8 = 30;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Whole jobs")]
pub struct Args {
    /// Let the model work against the API, writes included, and judge each job by its state
    #[arg(long, requires_all = ["base_url", "model"], conflicts_with_all = ["apply", "competitor"])]
    pub live: bool,
    /// The API to work against. Neither the spec's server nor TOOLFOLD_BASE_URL stands in for it
    #[arg(long, value_name = "URL", requires = "live")]
    base_url: Option<String>,
    /// A shell command that restores the API's state, run before each job with its query in
    /// TOOLFOLD_JOB
    #[arg(long, value_name = "COMMAND", requires = "live")]
    reset: Option<String>,
}

pub fn run(args: &super::Args, project: &Project) -> Result<Status> {
    let (Some(model), Some(base_url)) = (args.model.model()?, &args.jobs.base_url) else {
        return Err(Diagnostic::error("usage", "--live needs --model and --base-url").into());
    };
    if args.model.is_batch() && args.model.cache_path().is_none() {
        let error = Diagnostic::error("usage", "a live batch must remember what it has sent");
        return Err(error.remedy("leave out --no-cache").into());
    }
    let judge = Judge::new(project);
    let jobs = args.play.sampled(live::read_jobs(&args.tasks, &judge)?);
    let arms = arms(args, project, base_url)?;
    let folder = Folder::beside(args.model.cache_path())?;
    let stage = Stage {
        model: &model,
        cache: &args.model.cache(&model)?,
        judge: &judge,
        folder: &folder,
        base_url,
        reset: args.jobs.reset.as_deref(),
        max_turns: args.play.max_turns.unwrap_or(JOB_TURNS).into(),
    };
    let mut attempts = stage.attempts(&arms, &jobs)?;
    // A batch's next requests are known only once the imported answers have been acted on.
    let announces_later = args.model.is_batch() && !args.model.estimate;
    if !announces_later && !args.model.announce(&attempts)? {
        return Ok(Status::Fine);
    }
    let (kept, total) = (attempts.iter().filter(|it| it.is_judged()).count(), attempts.len());
    if kept > 0 {
        let kept = counted(kept, "verdict");
        term::note(format_args!("Kept {kept} from earlier runs; --no-cache plays all anew."));
    }
    if kept < total {
        let client = args.model.client(&model)?;
        let progress = Progress::start(format!("{} is at work", model.name));
        stage.play(&mut attempts, client.as_ref(), |done| progress.step(done, total))?;
    }
    if !attempts.iter().all(|it| it.is_judged()) {
        attempts.retain(|it| it.has_started());
        args.model.announce(&attempts)?;
        return args.model.hand_over(&model, &attempts).map(|()| Status::Fine);
    }
    conclude(&Report::new(&model.name, args.tasks.display().to_string(), &attempts), &args.outcome)
}

/// Without a reset there is only one, as a second would find the work of the first.
fn arms(args: &super::Args, project: &Project, base_url: &str) -> Result<Vec<Arm>> {
    let (play, options) = (&args.play, &args.source.options);
    let (is_unfolded, can_reset) = (options.unfolded, args.jobs.reset.is_some());
    let remedy = "add --reset COMMAND, or `--reset true` if the jobs only read";
    if !can_reset && !play.against.is_empty() {
        let message = "the map of --against would find the jobs done already";
        return Err(Diagnostic::error("needs-reset", message).remedy(remedy).into());
    }
    let mut all =
        vec![Arm::new(args.first_name(), project.surface.clone(), is_unfolded, base_url)?];
    for other in &play.against {
        all.push(Arm::new(other, options.load(other)?.surface, is_unfolded, base_url)?);
    }
    match (play.no_unfolded || is_unfolded, can_reset) {
        (true, _) => {}
        (false, true) => all.push(Arm::unfolded(project, base_url)?),
        (false, false) => {
            let message = "one tool per operation is not played: it would find the jobs done";
            term::diagnostics([Diagnostic::warning("needs-reset", message).remedy(remedy)]);
        }
    }
    Ok(all)
}

fn conclude(report: &Report, outcome: &super::Outcome) -> Result<Status> {
    if let Some(empty) = outcome.gated(&report.surfaces).find(|it| it.finished.is_none()) {
        let reason = empty.arm.trials.iter().flat_map(|it| &it.faults).next();
        let (name, reason) = (&empty.arm.name, reason.map_or("", String::as_str));
        let message = format!("no job of {name} can be counted: {reason}");
        let remedy = "check --model and each --param; after a stopped write, add --reset";
        return Err(Diagnostic::error("provider", message).remedy(remedy).into());
    }
    match outcome.format {
        Format::Text => term::out(text::jobs(&View::of(report)))?,
        Format::Json => term::json(&serde_json::json!(report))?,
        Format::Markdown => term::out(review::jobs_markdown(&View::of(report)))?,
    }
    let finished = |surface: usize| report.surfaces.get(surface)?.finished;
    Ok(outcome.hold("the share of jobs finished", report.jobs, finished(0), finished(1)))
}
