//! The `ledger` subcommand, with which an operator sees entries and settles unknown ones.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};

use super::intent::UNKNOWN_WINDOW;
use super::wording;
use crate::common::time::since_epoch;
use crate::state::store::{Entry, Outcome, State, Store};

/// How much of an id the text listing shows.
const SHORT_ID: usize = 12;

/// Lists recorded writes, and settles those whose outcome is unknown.
#[derive(Args, Clone, Debug)]
pub struct LedgerArgs {
    /// The ledger: a file or a postgres:// URL [default: in the platform's state folder]
    #[arg(long, env = "TOOLFOLD_STATE", value_name = "FILE|URL", hide_env_values = true)]
    #[arg(global = true)]
    state: Option<String>,
    /// How to print the listing
    #[arg(long, global = true, value_enum, default_value = "text")]
    format: Format,
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand, Clone, Debug)]
enum Task {
    /// List the writes that are remembered, newest first (the default)
    List {
        /// Only those whose outcome is unknown
        #[arg(long)]
        unknown: bool,
        /// The most entries to list
        #[arg(long, default_value_t = DEFAULT_LIMIT)]
        limit: u32,
    },
    /// Say what became of a write whose outcome is unknown
    Resolve {
        /// The entry's id, or enough of its start to tell it apart
        id: String,
        /// What you found at the API
        outcome: Finding,
    },
}

const DEFAULT_LIMIT: u32 = 100;

#[derive(ValueEnum, Clone, Copy, Debug)]
enum Format {
    Text,
    Json,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum Finding {
    /// It took effect, so a retry is answered as a success
    Done,
    /// It did not, so a retry is sent
    NotDone,
}

type Report = Result<String, Box<dyn Error>>;

/// Runs the subcommand, on the entries of one service if that is given.
pub fn command(args: LedgerArgs, service: Option<&str>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let report = (runtime.map_err(Into::into))
        .and_then(|runtime| runtime.block_on(args.report(service.unwrap_or_default())));
    match report {
        Ok(text) => {
            // A reader that has seen enough is no failure.
            let _ = writeln!(io::stdout(), "{text}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}

impl LedgerArgs {
    pub(super) async fn report(self, service: &str) -> Report {
        let store = Store::new(self.state.as_deref());
        let absent = store.file().filter(|file| !file.exists());
        if let (Some(file), Some(_)) = (absent, &self.state) {
            return Err(format!("there is no ledger at {}; check --state", file.display()).into());
        }
        let (unknown, limit) = match self.task {
            Some(Task::Resolve { id, outcome }) => {
                return resolve(&store, service, &id, outcome).await;
            }
            Some(Task::List { unknown, limit }) => (unknown, limit),
            None => (false, DEFAULT_LIMIT),
        };
        let mut entries = Vec::new();
        if absent.is_none() {
            entries = store.list(service, "", unknown, limit.saturating_add(1)).await?;
            store.sweep_if_due(0);
            store.swept().await;
        }
        let more = entries.len() > limit as usize;
        entries.truncate(limit as usize);
        Ok(match self.format {
            Format::Text => table(&entries, more),
            Format::Json => {
                let entries: Vec<Value> = entries.iter().map(as_json).collect();
                format!("{:#}", json!({"entries": entries, "more": more}))
            }
        })
    }
}

async fn resolve(store: &Store, service: &str, id: &str, finding: Finding) -> Report {
    let found = store.list(service, id, false, 2).await?;
    let entry = match found.as_slice() {
        [entry] if !id.is_empty() => entry,
        [] => return Err(format!("no entry has the id {id:?}; `ledger list` shows them").into()),
        _ => {
            return Err(format!("{id:?} does not single out an entry; give more of its id").into());
        }
    };
    if !matches!(entry.state, State::Unknown(_)) {
        let state = state(entry);
        let refusal = format!("the entry {id} is {state}; only an unknown one can be resolved");
        return Err(refusal.into());
    }
    let (outcome, effect) = match finding {
        // The retry may be as late as it could have been while the outcome was unknown.
        Finding::Done => (Outcome::done(None, UNKNOWN_WINDOW), "done: a retry will not be sent"),
        Finding::NotDone => {
            (Outcome::refused(None, &wording::never_left()), "not done: a retry will be sent")
        }
    };
    match store.settle(&entry.attempt, &outcome).await? {
        true => Ok(format!("{} is {effect}.", request(entry))),
        false => Err(format!("the entry {id} has just changed; list it again").into()),
    }
}

fn table(entries: &[Entry], more: bool) -> String {
    if entries.is_empty() && !more {
        return "No entries.".into();
    }
    let mut rows = vec![["ID", "STATE", "AGE", "SERVER", "CALLER", "REQUEST"].map(String::from)];
    rows.extend(entries.iter().map(|entry| {
        let started = Duration::from_micros(entry.started.unsigned_abs());
        [
            entry.attempt.id.chars().take(SHORT_ID).collect(),
            state(entry).into(),
            wording::span(since_epoch().saturating_sub(started)),
            printable(&entry.service),
            printable(&entry.caller),
            request(entry),
        ]
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; 6] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; 6]| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    let hint = more.then(|| "There are more; raise `list --limit` to see them.".to_owned());
    rows.iter().map(line).chain(hint).collect::<Vec<_>>().join("\n")
}

fn as_json(entry: &Entry) -> Value {
    json!({
        "id": entry.attempt.id,
        "state": state(entry),
        "started_ms": entry.started / 1000,
        "server": entry.service,
        "caller": entry.caller,
        "operation": entry.operation,
        "path": path(entry),
        "idempotency_key": Some(&entry.attempt.api_key).filter(|key| !key.is_empty()),
    })
}

fn state(entry: &Entry) -> &'static str {
    (&entry.state).into()
}

fn request(entry: &Entry) -> String {
    let method = entry.operation.split(' ').next().unwrap_or_default();
    printable(&format!("{method} {}", path(entry)))
}

fn path(entry: &Entry) -> String {
    entry.resource.replace(['{', '}'], "")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
