//! Adds a server to a host's file, and keeps all else in it.

use std::path::Path;

use super::{Format, Host, Launch, json, toml};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Updated,
    Nothing,
}

/// A host's file with the server in it.
pub(super) struct Edited {
    pub text: String,
    pub had_entry: bool,
    pub launch: Launch,
}

pub(crate) struct Written {
    pub change: Change,
    /// The flags of the earlier entry that still hold, without their values.
    pub kept: Vec<String>,
    pub variables: Vec<String>,
}

impl Host {
    /// `flags` are those that the server's command takes.
    pub(crate) fn write(
        &self,
        path: &Path,
        launch: Launch,
        flags: &clap::Command,
    ) -> Result<Written> {
        let here = |mut problem: Diagnostic| {
            let place = problem.location.get_or_insert_with(|| Location::file(""));
            place.file = path.display().to_string();
            problem
        };
        let content = files::read_if_present(path)?.unwrap_or_default();
        let before =
            String::from_utf8(content).map_err(|_| here(broken("it is not UTF-8", None)))?;
        let mark = if before.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let (text, given) = (&before[mark.len()..], launch.args.len());
        let edited = match self.format {
            Format::Json { root, reference } => json::edit(text, launch, flags, root, reference),
            Format::Toml => toml::edit(text, launch, flags),
        };
        let Edited { text: after, had_entry, launch } = edited.map_err(here)?;
        let change = match had_entry {
            false => Change::Added,
            true if after == text => Change::Nothing,
            true => Change::Updated,
        };
        if change != Change::Nothing {
            files::write_atomic(path, format!("{mark}{after}"))?;
        }
        let kept = launch.args.iter().skip(given).filter(|word| word.starts_with("--"));
        let kept = kept.filter_map(|word| word.split('=').next()).map(str::to_owned).collect();
        Ok(Written { change, kept, variables: launch.variables })
    }
}

/// `before` is the text up to the fault.
pub(super) fn broken(why: impl std::fmt::Display, before: Option<&str>) -> Diagnostic {
    let place = before.map(|before| Location {
        line: Some(before.matches('\n').count() + 1),
        column: Some(before.chars().rev().take_while(|c| *c != '\n').count() + 1),
        ..Location::file("")
    });
    Diagnostic::error("host-file", format!("cannot add a server to this file: {why}"))
        .at(place)
        .remedy("correct the file, which was left as it is, and run this again")
}
