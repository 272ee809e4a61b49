//! What becomes of an entry that a host's file has under the server's name already.

use std::path::Path;

use super::Launch;
use crate::diagnostic::Diagnostic;

/// `launch`, with the flags of the earlier entry that it does not set itself.
///
/// `flags` are those that the new command takes. An entry that starts another program, or that
/// cannot be carried over whole, is refused.
pub(super) fn carry_over(
    launch: Launch,
    command: Option<&str>,
    args: Option<Vec<String>>,
    flags: &clap::Command,
) -> Result<Launch, Diagnostic> {
    let taken = |why: &str| {
        Diagnostic::error("name-taken", format!("the server `{}` here {why}", launch.name))
            .remedy("pass --name to add this one beside it, or remove that entry")
    };
    let program = command.and_then(|command| Path::new(command).file_stem());
    if !program
        .is_some_and(|it| it == "toolfold" || Some(it) == Path::new(&launch.command).file_stem())
    {
        return Err(taken("starts another program"));
    }
    let mut earlier =
        args.ok_or_else(|| taken("has `args` that are not a list of strings"))?.into_iter();
    let mut args = launch.args.clone();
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
            args.extend([word].into_iter().chain(value.flatten()));
        }
    }
    Ok(launch.with_args(args))
}

fn flag_name(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

/// Whether two lists of arguments differ only in the order of their flags, or in `=`.
pub(super) fn are_alike(one: &[String], other: &[String]) -> bool {
    let meaning = |words: &[String]| {
        let joined = words.iter().map(|word| match word.starts_with("--") {
            true => format!("\n{}", word.replacen('=', "\0", 1)),
            false => format!("\0{word}"),
        });
        let mut flags: Vec<_> = joined.collect::<String>().split('\n').map(str::to_owned).collect();
        flags.sort();
        flags
    };
    meaning(one) == meaning(other)
}
