//! The command line: the only part that touches the terminal.

mod check;
mod completions;
mod init;
mod inspect;
mod source;
mod summary;
mod term;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Result;
use source::{SourceArgs, SourceOptions};

const EXAMPLES: &str = "\
Examples:
  toolfold generate openapi.yaml --out server    fold an API and write its server
  toolfold inspect server/toolfold.yaml          see what a model will see
  toolfold sync server/toolfold.yaml             take in a changed spec
  toolfold diff server/toolfold.yaml             review what that did to the tools

Exit status: 0 fine, 1 findings (drift, lint errors, a breaking change), 2 could not run.";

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
    /// Show what a model will see, with token costs
    Inspect(inspect::Args),
    /// Lint the tools
    Check(check::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a command ended, if it could run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Fine,
    Findings,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(u8::from(status == Status::Findings))
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        term::diagnostics(error.diagnostics());
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let status = match command {
        Command::Init(args) => init::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Check(args) => check::run(args),
        Command::Completions(args) => completions::run(args),
    };
    status.map(ExitCode::from)
}
