//! `toolfold completions`: prints a script for a shell.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, term};
use crate::diagnostic::Result;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  toolfold completions bash > ~/.local/share/bash-completion/completions/toolfold
  toolfold completions zsh > ~/.zfunc/_toolfold
  toolfold completions fish > ~/.config/fish/completions/toolfold.fish
  toolfold completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell that is to read the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generators would offer hidden commands too.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("toolfold").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "toolfold", &mut script);
    term::out(String::from_utf8_lossy(&script).trim_end())
}
