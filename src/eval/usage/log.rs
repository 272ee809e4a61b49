//! Which runs used which operations, by a server's audit logs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use toolfold_runtime::surface::Endpoint;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::lines;
use crate::map::{Action, Map};
use crate::text::prose::counted;

const VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Usage {
    /// A number for each run. Over HTTP one process serves many callers, who each count as one.
    runs: HashMap<[String; 3], usize>,
    /// By operation, since names change when an action moves.
    users: HashMap<Endpoint, HashSet<usize>>,
}

#[derive(Deserialize)]
struct Line {
    version: u32,
    run: String,
    #[serde(default)]
    issuer: String,
    #[serde(default)]
    subject: String,
    operation: Option<Endpoint>,
    #[serde(default)]
    nested: bool,
}

impl Usage {
    /// A log may end in a torn line, so lines that cannot be read earn one warning for each file.
    pub(crate) fn read(paths: &[PathBuf]) -> Result<(Self, Vec<Diagnostic>)> {
        let (mut usage, mut warnings) = (Self::default(), Vec::new());
        for path in paths {
            let (mut first, mut count) = (None, 0);
            lines::read(path, |location, line: Result<Line, _>| match line {
                Ok(line) if line.version == VERSION => usage.add(line),
                _ => (first, count) = (first.take().or(Some(location)), count + 1),
            })?;
            let message = format!("lines that are no audit record were passed over: {count}");
            warnings.extend(first.map(|at| Diagnostic::warning("invalid-audit", message).at(at)));
        }
        Ok((usage, warnings))
    }

    /// Refuses logs from which every action would look unused.
    pub(crate) fn check(&self, map: &Map, min_runs: usize) -> Result<()> {
        let (message, remedy) = if self.runs() < min_runs {
            let runs = counted(self.runs(), "run");
            (
                format!("the logs hold {runs}, too few to judge by"),
                "gather more, or lower --min-runs",
            )
        } else if map.actions().all(|(_, action)| self.of(action) == 0) {
            ("the logs name no operation of this map".into(), "give the logs of this map's server")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error("too-little-usage", message).remedy(remedy).into())
    }

    pub(super) fn runs(&self) -> usize {
        self.runs.len()
    }

    /// How many runs called any operation of the action.
    pub(super) fn of(&self, action: &Action) -> usize {
        let users = action.placements.iter().filter_map(|it| self.users.get(&it.endpoint));
        users.flatten().collect::<HashSet<_>>().len()
    }

    fn add(&mut self, line: Line) {
        let next = self.runs.len();
        let run = *self.runs.entry([line.run, line.issuer, line.subject]).or_insert(next);
        // A hook's call needs no place in the listing.
        if let Some(operation) = line.operation.filter(|_| !line.nested) {
            self.users.entry(operation).or_default().insert(run);
        }
    }
}
