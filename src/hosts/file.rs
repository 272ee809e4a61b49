//! Adds a server to a host's file, and keeps all else in it.

use std::path::Path;

use super::{Format, Host, Launch, json, toml};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) enum Change {
    Added,
    Updated,
    Nothing,
}

impl Host {
    /// `flags` are those that the server's command takes.
    pub(crate) fn write(
        &self,
        path: &Path,
        launch: &mut Launch,
        flags: &clap::Command,
    ) -> Result<Change> {
        let here = |mut problem: Diagnostic| {
            let place = problem.location.get_or_insert_with(|| Location::file(""));
            place.file = path.display().to_string();
            problem
        };
        let content = files::read_if_present(path)?.unwrap_or_default();
        let before =
            String::from_utf8(content).map_err(|_| here(broken("it is not UTF-8", None)))?;
        let mark = if before.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let text = &before[mark.len()..];
        let edited = match self.format {
            Format::Json { root, reference } => json::edit(text, launch, flags, root, reference),
            Format::Toml => toml::edit(text, launch, flags),
        };
        let (after, had_entry) = edited.map_err(here)?;
        if had_entry && after == text {
            return Ok(Change::Nothing);
        }
        files::write_atomic(path, format!("{mark}{after}"))?;
        Ok(if had_entry { Change::Updated } else { Change::Added })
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
