//! The command line: the only part that touches the terminal.

mod bundle;
mod call;
mod check;
mod completions;
mod config;
mod eval;
mod executable;
mod features;
mod generate;
mod init;
mod inspect;
mod layout;
mod model;
mod refine;
mod review;
mod serve;
mod source;
mod summary;
mod sync;
mod term;
mod trace;
mod usage;
mod values;

use std::process::{ExitCode, Termination};

use clap::{Parser, Subcommand};
use toolfold_runtime::tooling;

use crate::diagnostic::Result;
use crate::map;
use source::{SourceArgs, SourceOptions};

const EXAMPLES: &str = "\
Examples:
  toolfold generate openapi.yaml --out server    fold an API and write its server
  toolfold inspect server/toolfold.yaml          see what a model will see
  toolfold sync server/toolfold.yaml             take in a changed spec
  toolfold diff server/toolfold.yaml             review what that did to the tools

Exit status: 0 fine, 1 findings (drift, lint errors, a breaking change), 2 could not run.";

const LEDGER_EXAMPLES: &str = "\
Examples:
  toolfold ledger list
  toolfold ledger list --unknown --state state.db --format json
  toolfold ledger resolve 3f9a2c done";

/// Folds an OpenAPI description into a few MCP tools and generates their Rust server.
#[derive(Parser)]
#[command(name = "toolfold", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Propose a map for a spec
    Init(init::Args),
    /// Have a language model improve a map
    Refine(Box<refine::Args>),
    /// Show what a model will see, with token costs
    Inspect(inspect::Args),
    /// Lint the tools
    Check(check::Args),
    /// Write the server's crate, or bring it up to date
    Generate(generate::Args),
    /// Run the server directly, with no compile step and so no hooks
    Serve(Box<serve::Serve>),
    /// Sign in to the API, and store the credentials
    Login(Box<serve::Login>),
    /// Forget the stored credentials
    Logout(Box<serve::Logout>),
    /// Make one harmless read, and say what is wrong
    Doctor(Box<serve::Doctor>),
    /// List the recorded writes, and resolve those of unknown outcome
    #[command(after_help = LEDGER_EXAMPLES)]
    #[command(mut_subcommands(|task| task.after_help(LEDGER_EXAMPLES)))]
    Ledger(tooling::LedgerArgs),
    /// Print the configuration that connects a host, or add it to the host's file
    Config(config::Args),
    /// Pack a server into an .mcpb file, which a desktop host installs
    Bundle(bundle::Args),
    /// Bring a map up to date with its spec
    Sync(sync::Args),
    /// Show what an agent will notice between two surfaces
    Diff(review::DiffArgs),
    /// Show which endpoints were folded into which tool
    Review(review::ReviewArgs),
    /// Measure whether a model picks the right tool
    Eval(Box<eval::Args>),
    /// Propose which actions to list, from a server's audit log
    Usage(usage::Args),
    /// Follow one call, and show what hosts do with the annotations
    Trace(trace::Args),
    /// Run one tool from the shell
    Call(Box<call::Args>),
    #[command(hide = true)]
    Features(SourceArgs),
    #[command(hide = true)]
    TracedServer(Box<trace::ServerStart>),
    /// Print the JSON Schema of a map, for editors
    #[command(after_help = "Examples:\n  toolfold schema > toolfold.schema.json")]
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a command that judges something ended, if it could run.
enum Status {
    Fine = 0,
    Findings = 1,
}

impl Termination for Status {
    fn report(self) -> ExitCode {
        ExitCode::from(self as u8)
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    if let Some(status) = tooling::jq::worker::work_if_asked() {
        return status;
    }
    run(Cli::parse().command).unwrap_or_else(|error| {
        term::diagnostics(error.diagnostics());
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    Ok(match command {
        Command::Init(args) => init::run(args)?.report(),
        Command::Refine(args) => refine::run(*args)?.report(),
        Command::Inspect(args) => inspect::run(args)?.report(),
        Command::Check(args) => check::run(args)?.report(),
        Command::Generate(args) => generate::run(args)?.report(),
        Command::Serve(args) => serve::serve(*args)?,
        Command::Login(args) => serve::login(&args)?,
        Command::Logout(args) => serve::logout(&args)?,
        Command::Doctor(args) => serve::doctor(*args)?,
        Command::Ledger(args) => tooling::ledger(args, None),
        Command::Config(args) => config::run(args)?.report(),
        Command::Bundle(args) => bundle::run(args)?.report(),
        Command::Sync(args) => sync::run(args)?.report(),
        Command::Diff(args) => review::diff(args)?.report(),
        Command::Review(args) => review::review(args)?.report(),
        Command::Schema => term::json(&map::schema())?.report(),
        Command::Eval(args) => eval::run(*args)?.report(),
        Command::Usage(args) => usage::run(args)?.report(),
        Command::Trace(args) => trace::run(args)?.report(),
        Command::Call(args) => call::run(*args)?.report(),
        Command::Features(source) => features::run(&source)?.report(),
        Command::TracedServer(args) => trace::serve(*args)?,
        Command::Completions(args) => completions::run(args)?.report(),
    })
}
