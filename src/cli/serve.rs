//! `toolfold serve`, `login`, `logout` and `doctor`, which a generated binary has too.

use std::process::ExitCode;

use toolfold_runtime::tooling::{self, ServerArgs};

use super::SourceArgs;
use super::call::hide_http;
use crate::diagnostic::Result;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold serve toolfold.yaml
  toolfold serve openapi.yaml --base-url http://127.0.0.1:3000/api/v1 --read-only
  toolfold serve toolfold.yaml --http 127.0.0.1:8080")]
pub struct Serve {
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold login toolfold.yaml                           paste a key
  toolfold login toolfold.yaml --client-id ID            give consent in a browser
  toolfold login toolfold.yaml --client-id ID --device   give it on another device")]
pub struct Login {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    login: tooling::LoginArgs,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolfold logout toolfold.yaml")]
pub struct Logout {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    logout: tooling::LogoutArgs,
}

#[derive(clap::Args)]
#[command(after_help = "\
It takes the flags of `serve`, and exits 1 if anything is wrong.

Examples:
  toolfold doctor toolfold.yaml
  toolfold doctor openapi.yaml --base-url https://git.example/api/v1")]
#[command(mut_args(hide_http))]
pub struct Doctor {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn serve(args: Serve) -> Result<ExitCode> {
    let surface = args.source.load()?.surface;
    Ok(tooling::serve(surface, args.server.with_login(args.source.login_words())))
}

pub fn login(args: &Login) -> Result<ExitCode> {
    Ok(tooling::login(args.source.load()?.surface, &args.login))
}

pub fn logout(args: &Logout) -> Result<ExitCode> {
    Ok(tooling::logout(args.source.load()?.surface, &args.logout))
}

pub fn doctor(args: Doctor) -> Result<ExitCode> {
    let server = args.server.with_login(args.source.login_words());
    Ok(tooling::doctor(args.source.load()?.surface, &server))
}
