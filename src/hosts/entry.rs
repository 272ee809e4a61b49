//! What becomes of an entry that a host's file has under the server's name already.

use std::path::Path;

use itertools::Itertools;

use super::launch::{Launch, flag_name};
use crate::diagnostic::Diagnostic;

/// Gives `launch` the flags of the earlier entry that it does not set itself, and says whether
/// the entry's `args` can stay as they are.
///
/// `flags` are those that the new command takes. An entry that starts another program, or that
/// cannot be carried over whole, is refused.
pub(super) fn carry_over(
    launch: &mut Launch,
    command: Option<&str>,
    args: Option<Vec<String>>,
    flags: &clap::Command,
) -> Result<bool, Diagnostic> {
    let taken = |why: &str| {
        Diagnostic::error("name-taken", format!("the server `{}` here {why}", launch.name))
            .remedy("pass --name to add this one beside it, or remove that entry")
    };
    let program = command.and_then(|command| Path::new(command).file_stem());
    let own = Path::new(&launch.command).file_stem();
    if !program.is_some_and(|it| it == "toolfold" || Some(it) == own) {
        return Err(taken("starts another program"));
    }
    let args = args.ok_or_else(|| taken("has `args` that are not a list of strings"))?;
    let (mut earlier, mut kept) = (args.iter().cloned(), Vec::new());
    while let Some(word) = earlier.next() {
        // The other words are `serve` and its source, which the new ones replace.
        if !word.starts_with('-') {
            continue;
        }
        let name = flag_name(&word);
        let flag = (flags.get_arguments())
            .find(|flag| flag.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long)))
            .ok_or_else(|| taken(&format!("has the flag {name}, which this one does not take")))?;
        let value = (flag.get_action().takes_values() && name == word).then(|| earlier.next());
        if !launch.args.iter().any(|given| flag_name(given) == name) {
            kept.extend([word].into_iter().chain(value.flatten()));
        }
    }
    let kept_flags = kept.iter().filter(|word| word.starts_with("--"));
    launch.kept = kept_flags.map(|word| flag_name(word).to_owned()).collect();
    launch.add_args(kept);
    Ok(meaning(&args) == meaning(&launch.args))
}

/// What is the same for lists of arguments that differ only in the order of their flags, or in `=`.
fn meaning(words: &[String]) -> Vec<String> {
    let joined = words.iter().map(|word| match word.starts_with("--") {
        true => format!("\n{}", word.replacen('=', "\0", 1)),
        false => format!("\0{word}"),
    });
    joined.collect::<String>().split('\n').map(str::to_owned).sorted().collect()
}
