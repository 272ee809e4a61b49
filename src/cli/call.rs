//! `toolfold call`: runs one tool from the shell.

use serde_json::{Map, Value, json};
use toolfold_runtime::Call;
use toolfold_runtime::surface::Listing;
use toolfold_runtime::tooling::{ServerArgs, Session};

use super::values::assignment;
use super::{SourceArgs, Status, term};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::prose;

#[derive(clap::Args)]
#[command(after_help = r#"It prints what a model would get, and exits 1 if that is an error.

Examples:
  toolfold call toolfold.yaml read_orders action=get order_id=7
  toolfold call toolfold.yaml write_orders action=create customer_id=3 \
      'items=[{"product_id": "9", "quantity": 2}]' --dry-run
  toolfold call toolfold.yaml list_capabilities 'query=refund a charge'"#)]
#[command(mut_args(hide_http))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The tool's name
    tool: String,
    #[command(flatten)]
    arguments: CallArguments,
    /// Print the HTTP request, with its secrets masked, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(clap::Args)]
pub struct CallArguments {
    /// Each is name=value, read as the argument's type, or a JSON object of several
    #[arg(value_name = "ARGUMENT", value_parser = arguments)]
    given: Vec<Map<String, Value>>,
}

pub fn run(args: Args) -> Result<Status> {
    let surface = args.source.load()?.surface;
    let call = args.arguments.call(&args.tool);
    let server = args.server.with_login(args.source.login_words());
    let unusable = |why: String| Diagnostic::error("server-settings", why);
    let runtime = (tokio::runtime::Builder::new_current_thread().enable_all()).build();
    let runtime = runtime.map_err(|why| unusable(why.to_string()))?;
    let outcome = runtime.block_on(async {
        let session = Session::open(surface, &server).map_err(unusable)?;
        let outcome = match args.dry_run {
            true => session.dry_run(call).await,
            false => session.call(call).await,
        };
        session.close().await;
        outcome.ok_or_else(|| unknown_tool(&args.tool, &session.tools()))
    })?;
    term::json(&outcome.body)?;
    Ok(if outcome.is_error { Status::Findings } else { Status::Fine })
}

impl CallArguments {
    /// Values stay text, which the server reads by their schemas as it does for a model.
    pub fn call(&self, tool: &str) -> Call {
        let given = self.given.iter().flatten();
        Call::new(tool, given.map(|(name, value)| (name, value.clone())).collect())
    }
}

/// One call from the shell listens on no port.
pub fn hide_http(flag: clap::Arg) -> clap::Arg {
    if flag.get_help_heading() == Some("HTTP") { flag.hide(true) } else { flag }
}

fn arguments(text: &str) -> Result<Map<String, Value>, String> {
    if text.trim_start().starts_with('{') {
        let exact = toolfold_runtime::tooling::quote_long_decimals(text);
        return serde_json::from_str(&exact).map_err(|error| format!("this is no JSON: {error}"));
    }
    let (name, value) = assignment(text)?;
    Ok(Map::from_iter([(name, json!(value))]))
}

fn unknown_tool(name: &str, offered: &[Listing]) -> Diagnostic {
    let tools: Vec<&str> = offered.iter().map(|it| &*it.name).collect();
    let remedy = match prose::nearest(name, &tools) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the tools are {}", prose::listed(&tools, 600)),
    };
    Diagnostic::error("unknown-tool", format!("there is no tool `{name}`")).remedy(remedy)
}
