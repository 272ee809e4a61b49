//! The command line of a generated binary, and the start of any server.

mod doctor;

use std::io::Write;
use std::process::{ExitCode, Termination};

use clap::{CommandFactory, FromArgMatches};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::Hooks;
use crate::api::{self, LoginArgs, LogoutArgs};
use crate::call::hooks::Installed;
use crate::call::pipeline::{Engine, EngineArgs};
use crate::common::jq::worker;
use crate::common::words::printable;
use crate::model::catalog::Catalog;
use crate::model::embedded;
use crate::state::ledger;
use crate::transport::stdio;

#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run the server, which is also what happens without a command
    Serve(Box<ServerArgs>),
    /// Sign in to the API, and store the credentials
    Login(Box<LoginArgs>),
    /// Forget the stored credentials
    Logout(Box<LogoutArgs>),
    /// Make one harmless read, and say what is wrong
    Doctor(Box<ServerArgs>),
    /// List recorded writes, and resolve those of unknown outcome
    Ledger(ledger::LedgerArgs),
}

/// The settings of a server, the same for `toolfold serve` and a generated binary.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Server", about = None, long_about = None)]
pub struct ServerArgs {
    #[command(flatten)]
    pub(crate) engine: EngineArgs,
    /// What to log on standard error: off, error, warn, info or debug
    #[arg(long, env = "TOOLFOLD_LOG", value_name = "LEVEL", default_value = "warn")]
    log: LevelFilter,
    #[cfg(feature = "http")]
    #[command(flatten)]
    http: crate::transport::http::HttpArgs,
}

#[cfg(feature = "tooling")]
impl ServerArgs {
    /// Has errors name these words as the command that signs in.
    pub fn with_login(mut self, words: String) -> Self {
        self.engine.api.login_words = Some(words);
        self
    }
}

/// The whole `main` of a generated crate: reads the command line, and serves.
///
/// `server` is the generated `tools::SERVER`. This starts an async runtime of its own, so it must
/// not be called inside one.
///
/// A caller's `jq` runs in a further process of the same binary, so whatever `main` does before it
/// calls this is done again there.
pub fn run<H: Hooks>(
    server: &'static embedded::Server<H::Action, impl embedded::Definition>,
    hooks: H,
) -> ExitCode {
    worker::work_if_asked().unwrap_or_else(|| exit_status(dispatch(server, hooks)))
}

fn dispatch<H: Hooks>(
    server: &'static embedded::Server<H::Action, impl embedded::Definition>,
    hooks: H,
) -> Result<ExitCode, String> {
    let mut catalog = Catalog::embedded(server)?;
    let cli = parse(&catalog);
    let install = |catalog: &mut Catalog| Installed::new(hooks, server.ids(), catalog);
    Ok(match cli.command.unwrap_or(Command::Serve(Box::new(cli.server))) {
        Command::Serve(args) => exit_status(serve(install(&mut catalog)?, catalog, &args)),
        Command::Login(args) => finish(api::login(&catalog, &args)),
        Command::Logout(args) => finish(api::logout(&catalog, &args)),
        Command::Doctor(args) => doctor(install(&mut catalog)?, catalog, &args),
        Command::Ledger(args) => ledger::command(args, Some(&catalog.service.name)),
    })
}

fn parse(catalog: &Catalog) -> Cli {
    let (service, runtime) = (&catalog.service, env!("CARGO_PKG_VERSION"));
    let command = Cli::command()
        .name(&service.name)
        .version(format!("{} (toolfold {runtime})", service.version))
        .about(format!("An MCP server for {}", service.title));
    Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

pub(crate) fn serve(hooks: Installed, catalog: Catalog, args: &ServerArgs) -> Result<(), String> {
    log_to_stderr(args.log);
    let engine = Engine::new(catalog, hooks, &args.engine)?;
    #[cfg(feature = "http")]
    if let Some(address) = &args.http.address {
        let serving = crate::transport::http::serve(address, &args.http, &args.engine.api, engine);
        return tokio::runtime::Runtime::new().map_err(|it| it.to_string())?.block_on(serving);
    }
    stdio::run(engine)
}

pub(crate) fn doctor(hooks: Installed, catalog: Catalog, args: &ServerArgs) -> ExitCode {
    finish(async { Ok(doctor::examine(&Engine::new(catalog, hooks, &args.engine)?).await) })
}

/// Libraries stay at warnings, because their detail holds URLs, headers and arguments.
fn log_to_stderr(level: LevelFilter) {
    let own_crate = module_path!().split("::").next().unwrap_or_default();
    let targets = Targets::new()
        .with_default(level.min(LevelFilter::WARN))
        .with_target("rmcp", level.min(LevelFilter::ERROR))
        .with_target(own_crate, level);
    let lines = tracing_subscriber::fmt().with_writer(std::io::stderr);
    let _ = lines.with_max_level(level).finish().with(targets).try_init();
}

/// Runs a command to its end on this thread.
pub(crate) fn finish(command: impl Future<Output = Result<impl Termination, String>>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    exit_status(runtime.map_err(|it| it.to_string()).and_then(|runtime| runtime.block_on(command)))
}

/// The command's own, or 2 if it could not run.
pub(crate) fn exit_status(ran: Result<impl Termination, String>) -> ExitCode {
    ran.map(Termination::report).unwrap_or_else(|fault| {
        let _ = writeln!(std::io::stderr(), "error: {}", printable(&fault));
        ExitCode::from(2)
    })
}
