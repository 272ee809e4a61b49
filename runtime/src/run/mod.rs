//! The command line of a generated binary, and the start of any server.

mod doctor;

use std::io::Write;
use std::process::ExitCode;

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
    if let Some(status) = worker::work_if_asked() {
        return status;
    }
    let mut catalog = match Catalog::embedded(server) {
        Ok(catalog) => catalog,
        Err(fault) => return could_not_run(&fault),
    };
    let cli = parse(&catalog);
    match cli.command.unwrap_or(Command::Serve(Box::new(cli.server))) {
        Command::Serve(args) => match Installed::new(hooks, server.ids(), &mut catalog) {
            Ok(hooks) => serve(catalog, hooks, &args),
            Err(fault) => could_not_run(&fault),
        },
        Command::Login(args) => login(&catalog, &args),
        Command::Logout(args) => logout(&catalog, &args),
        Command::Doctor(args) => match Installed::new(hooks, server.ids(), &mut catalog) {
            Ok(hooks) => doctor(catalog, hooks, &args),
            Err(fault) => could_not_run(&fault),
        },
        Command::Ledger(args) => ledger::command(args, Some(&catalog.service.name)),
    }
}

fn parse(catalog: &Catalog) -> Cli {
    let (service, runtime) = (&catalog.service, env!("CARGO_PKG_VERSION"));
    let command = Cli::command()
        .name(&service.name)
        .version(format!("{} (toolfold {runtime})", service.version))
        .about(format!("An MCP server for {}", service.title));
    Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

pub(crate) fn serve(catalog: Catalog, hooks: Installed, args: &ServerArgs) -> ExitCode {
    log_to_stderr(args.log);
    match start(catalog, hooks, args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => could_not_run(&fault),
    }
}

pub(crate) fn login(catalog: &Catalog, args: &LoginArgs) -> ExitCode {
    finish(async { api::login(catalog, args).await.map(|()| ExitCode::SUCCESS) })
}

pub(crate) fn logout(catalog: &Catalog, args: &LogoutArgs) -> ExitCode {
    finish(async { api::logout(catalog, args).await.map(|()| ExitCode::SUCCESS) })
}

pub(crate) fn doctor(catalog: Catalog, hooks: Installed, args: &ServerArgs) -> ExitCode {
    finish(async {
        let is_well = doctor::examine(&Engine::new(catalog, hooks, &args.engine)?).await;
        Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}

fn finish(command: impl Future<Output = Result<ExitCode, String>>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let ran = runtime.map_err(|it| it.to_string()).and_then(|runtime| runtime.block_on(command));
    ran.unwrap_or_else(|fault| could_not_run(&fault))
}

fn start(catalog: Catalog, hooks: Installed, args: &ServerArgs) -> Result<(), String> {
    let engine = Engine::new(catalog, hooks, &args.engine)?;
    #[cfg(feature = "http")]
    if let Some(address) = &args.http.address {
        return crate::transport::http::run(address, &args.http, &args.engine.api, engine);
    }
    stdio::run(engine)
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

fn could_not_run(fault: &str) -> ExitCode {
    let _ = writeln!(std::io::stderr(), "error: {}", printable(fault));
    ExitCode::from(2)
}
