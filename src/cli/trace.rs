//! `toolfold trace`: follows one call, and plays three hosts through a lost reply.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde_json::json;
use toolfold_runtime::surface::Hints;
use toolfold_runtime::tooling::{self, ServerArgs};

use super::call::CallArguments;
use super::layout::{indent, table};
use super::term::{self, BOLD, DIM, Progress, plain, plain_lines};
use super::values::Format;
use super::{SourceArgs, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::trace::{self, Exchange, Hops, Host, Loss, Play, Scene, Trace};

const HOSTS: &str = "\
careful  confirms destructive tools and retries idempotent ones
eager    ignores annotations and retries everything, up to three calls
bare     neither confirms nor retries";

#[derive(clap::Args)]
#[command(
    after_help = "The API is a stand-in on loopback. No credential, ledger or host of yours is used.

Examples:
  toolfold trace toolfold.yaml
  toolfold trace toolfold.yaml write_notes action=create title=Milk"
)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The tool whose call to follow [default: a read with made-up arguments]
    tool: Option<String>,
    #[command(flatten)]
    arguments: CallArguments,
    /// How to print the trace
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The arguments of the server that a trace starts.
#[derive(clap::Args)]
pub struct ServerStart {
    surface: PathBuf,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let surface = args.source.load()?.surface;
    let call = args.tool.map(|tool| args.arguments.call(&tool));
    let program = std::env::current_exe()
        .map_err(|why| Diagnostic::error("trace", format!("cannot find this program: {why}")))?;
    let launcher = |surface: &Path| {
        let mut command = Command::new(&program);
        command.arg("traced-server").arg(surface);
        command
    };
    let trace = Progress::during("playing the hosts", || trace::trace(surface, call, &launcher))?;
    match args.format {
        Format::Text => term::out(text(&trace))?,
        Format::Json => term::json(&json!(trace))?,
    }
    Ok(Status::Fine)
}

pub fn serve(args: ServerStart) -> Result<ExitCode> {
    let read = std::fs::read(&args.surface).and_then(|it| Ok(serde_json::from_slice(&it)?));
    let surface = read.map_err(|error| files::io_error("read", &args.surface, error))?;
    Ok(tooling::serve(surface, args.server))
}

fn text(trace: &Trace) -> String {
    let mut parts = hops(&trace.hops);
    parts.push(section("Three hosts, each losing the first reply", HOSTS));
    parts.extend(trace.scenes.iter().map(scene));
    let skipped = |kind| format!("{DIM}No {kind} was played: none takes made-up arguments.{DIM:#}");
    parts.extend(trace.skipped.iter().map(skipped));
    parts.join("\n\n")
}

fn hops(hops: &Hops) -> Vec<String> {
    let Hops { tools, tokens, listing, .. } = hops;
    let entry = format!(
        "{} ({})\nannotations: {}\n{}\ninputSchema: {}",
        listing.name,
        listing.title,
        hints(listing.annotations),
        listing.description,
        listing.input_schema,
    );
    let http: Vec<String> = hops.http.iter().map(exchange).collect();
    let call = json!({"name": hops.call.tool, "arguments": hops.call.arguments});
    vec![
        section(&format!("1. server → host: tools/list has {tools} tools, among them"), &entry),
        section(
            &format!(
                "2. host → provider: {tokens} tokens each turn, without titles or annotations"
            ),
            &hops.forwarded.to_string(),
        ),
        section("3. model → host → server: tools/call", &call.to_string()),
        section("4. server → API", &http.join("\n\n")),
        section("5. server → host → model", &hops.result.to_string()),
    ]
}

fn exchange(it: &Exchange) -> String {
    let mut lines = vec![format!("{} {}", it.method, it.target)];
    lines.extend(it.headers.iter().map(|(name, value)| format!("{name}: {value}")));
    lines.extend(Some(it.body.clone()).filter(|body| !body.is_empty()));
    lines.push(format!("← {} {}", it.status, it.reply));
    lines.join("\n")
}

fn scene(scene: &Scene) -> String {
    let header =
        ["Reply lost", "Host", "Asked first", "Its calls came to", "Requests", "Side effects"];
    let rows = [header.map(str::to_owned).to_vec()].into_iter();
    let rows: Vec<_> = rows.chain(scene.plays.iter().map(row)).collect();
    let annotations = scene.plays.first().map(|play| hints(play.annotations));
    let title = format!("A {}: {} through {}", scene.kind, scene.operation, scene.call.tool);
    let head = section(&title, &annotations.unwrap_or_default());
    format!("{head}\n{}", indent(&table(&rows), 3))
}

fn row(play: &Play) -> Vec<String> {
    let lost = match play.lost {
        Loss::ServerToHost => "server → host",
        Loss::ApiToServer => "API → server",
    };
    let host = match play.host {
        Host::Careful => "careful",
        Host::Eager => "eager",
        Host::Bare => "bare",
    };
    let outcomes = play.outcomes.join(", ");
    let words = [lost, host, if play.confirmed { "yes" } else { "no" }, &outcomes];
    let counts = [play.requests, play.side_effects].map(|count| count.to_string());
    words.map(str::to_owned).into_iter().chain(counts).collect()
}

fn hints(hints: Hints) -> String {
    format!(
        "readOnly {}, destructive {}, idempotent {}, openWorld {}",
        hints.read_only_hint, hints.destructive_hint, hints.idempotent_hint, hints.open_world_hint
    )
}

fn section(title: &str, body: &str) -> String {
    format!("{BOLD}{}{BOLD:#}\n{}", plain(title), indent(&plain_lines(body), 3))
}
