//! `toolfold serve`: runs a surface with no compile step.

use std::process::ExitCode;

use toolfold_runtime::tooling::{self, ServerArgs};

use super::SourceArgs;
use crate::diagnostic::Result;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold serve toolfold.yaml
  toolfold serve openapi.yaml --base-url http://127.0.0.1:3000/api/v1 --read-only
  toolfold serve toolfold.yaml --http 127.0.0.1:8080")]
pub struct Args {
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let surface = args.source.load()?.surface;
    Ok(tooling::serve(surface, args.server.with_login(args.source.login_words())))
}

/// Checks a `--base-url` that is to be written into a file, for a server that starts later.
pub fn base_url(text: &str) -> Result<String, &'static str> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    match url.ok_or("give a whole URL, which starts with https:// or http://")? {
        url if url.username().is_empty() && url.password().is_none() => Ok(text.trim().to_owned()),
        _ => Err("a credential belongs in the server's variables, not in its URL"),
    }
}
