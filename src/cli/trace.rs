//! `toolfold trace`: follows one call, and plays three hosts through a lost reply.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use toolfold_runtime::surface::Hints;
use toolfold_runtime::tooling::{self, ServerArgs};

use super::SourceArgs;
use super::call::CallArguments;
use super::layout::{indent, table};
use super::term::{BOLD, DIM, Progress, plain, plain_lines};
use super::values::Format;
use crate::diagnostic::Result;
use crate::files;
use crate::trace::{self, Exchange, Hops, Loss, Play, Scenario, Trace};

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

pub fn run(args: Args) -> Result<()> {
    let surface = args.source.load()?.surface;
    let call = args.tool.map(|tool| args.arguments.call(&tool));
    let trace = Progress::during("playing the hosts", || trace::trace(surface, call))?;
    args.format.print(&trace, || text(&trace))
}

pub fn serve(args: ServerStart) -> Result<ExitCode> {
    let read = std::fs::read(&args.surface).and_then(|it| Ok(serde_json::from_slice(&it)?));
    let surface = read.map_err(|error| files::io_error("read", &args.surface, error))?;
    Ok(tooling::serve(surface, args.server))
}

fn text(trace: &Trace) -> String {
    let mut parts = hops(&trace.hops);
    parts.push(section("Three hosts, each losing the first reply", HOSTS));
    parts.extend(trace.scenes.iter().map(scenario));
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
    let forwarded =
        format!("2. host → provider: {tokens} tokens each turn, without titles or annotations");
    vec![
        section(&format!("1. server → host: tools/list has {tools} tools, among them"), &entry),
        section(&forwarded, &hops.forwarded.to_string()),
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

fn scenario(scenario: &Scenario) -> String {
    let header =
        ["Reply lost", "Host", "Asked first", "Its calls came to", "Requests", "Side effects"];
    let rows = table([header.map(String::from)].into_iter().chain(scenario.plays.iter().map(row)));
    let annotations = scenario.plays.first().map(|play| hints(play.annotations));
    let title =
        format!("A {}: {} through {}", scenario.kind, scenario.operation, scenario.call.tool);
    let head = section(&title, &annotations.unwrap_or_default());
    format!("{head}\n{}", indent(&rows, 3))
}

fn row(play: &Play) -> [String; 6] {
    let lost = match play.lost {
        Loss::ServerToHost => "server → host",
        Loss::ApiToServer => "API → server",
    };
    let host = format!("{:?}", play.host).to_lowercase();
    let asked = if play.confirmed { "yes" } else { "no" };
    let [requests, effects] = [play.requests, play.side_effects].map(|count| count.to_string());
    [lost.into(), host, asked.into(), play.outcomes.join(", "), requests, effects]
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
