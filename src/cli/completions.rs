//! `toolfold completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Status, term};
use crate::diagnostic::Result;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold completions bash > ~/.local/share/bash-completion/completions/toolfold
  toolfold completions fish > ~/.config/fish/completions/toolfold.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "toolfold", &mut script);
    term::out(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Status::Fine)
}
