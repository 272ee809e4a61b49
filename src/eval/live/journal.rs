//! What live runs have done to an API, kept so that none of it is done again by accident.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::TempDir;

use super::fingerprint;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::{self, lines};
use crate::model::{Answer, Billed, Reply};

/// Part of each journal's name, so that another format is never read as this one.
pub(super) const VERSION: u32 = 1;

/// A line of an attempt's journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    /// Makes void all that came before it.
    Started {
        id: String,
        held_before: bool,
    },
    Replied(Reply),
    /// The next call may write. If no answer follows, nobody knows whether it has.
    Sending,
    Answered(Answer),
    Abandoned {
        reason: String,
        billed: Option<Billed>,
    },
    Judged {
        faults: Vec<String>,
    },
}

/// Holds the journals and ledgers, and is used by one run at a time.
pub(crate) struct Folder {
    pub(super) path: PathBuf,
    _lock: File,
    _temporary: Option<TempDir>,
}

impl Folder {
    /// The folder beside a cache, or one for this run alone.
    pub(crate) fn beside(cache: Option<&Path>) -> Result<Self> {
        let (path, temporary) = match cache {
            Some(cache) => (cache.with_extension("live"), None),
            None => {
                let unwritable = |why| files::io_error("write", &std::env::temp_dir(), why);
                let folder = TempDir::new().map_err(unwritable)?;
                (folder.path().to_owned(), Some(folder))
            }
        };
        let unwritable = |why| files::io_error("write", &path, why);
        let lock = fs::create_dir_all(&path).and_then(|()| File::create(path.join("lock")));
        let lock = lock.map_err(unwritable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock, _temporary: temporary }),
            Err(TryLockError::Error(why)) => Err(unwritable(why).into()),
            Err(TryLockError::WouldBlock) => {
                let error = Diagnostic::error("busy", "another live run is using this folder");
                let error = error.at(Location::file(path.display()));
                Err(error.remedy("wait for it to end, or name another --cache").into())
            }
        }
    }

    /// A line that a crash cut short is passed over: nothing was done on the strength of it.
    pub(super) fn events(&self, key: &str) -> Result<Vec<Event>> {
        let (path, mut events) = (self.journal(key), Vec::new());
        if path.exists() {
            lines::read(&path, |_, line| events.extend(line.ok()))?;
        }
        Ok(events)
    }

    pub(super) fn record(&self, key: &str, event: &Event) -> Result<()> {
        let path = self.journal(key);
        let stored = lines::append(&path, event).and_then(|file| file.sync_data());
        Ok(stored.map_err(|why| files::io_error("write", &path, why))?)
    }

    /// The attempt whose work the API holds, of those that began with a reset.
    pub(super) fn occupant(&self, base_url: &str) -> Result<Option<String>> {
        let id = files::read_if_present(&self.marker("reset", base_url, ""))?;
        Ok(id.map(|id| String::from_utf8_lossy(&id).into_owned()))
    }

    pub(super) fn set_occupant(&self, base_url: &str, id: &str) -> Result<()> {
        files::write_atomic(&self.marker("reset", base_url, ""), id)
    }

    /// Whether any attempt at this query, in any arm, may have changed the API.
    pub(super) fn has_written(&self, base_url: &str, query: &str) -> bool {
        self.marker("written", base_url, query).exists()
    }

    pub(super) fn set_written(&self, base_url: &str, query: &str) -> Result<()> {
        files::write_atomic(&self.marker("written", base_url, query), "")
    }

    fn journal(&self, key: &str) -> PathBuf {
        self.path.join(format!("{key}.jsonl"))
    }

    fn marker(&self, kind: &str, base_url: &str, query: &str) -> PathBuf {
        let about = json!([base_url.trim_end_matches('/'), query]);
        self.path.join(format!("{}.{kind}", fingerprint(&about)))
    }
}
