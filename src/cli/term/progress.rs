//! Shows that long work goes on.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use toolfold_runtime::tooling::shortened;

use super::{note, plain};

const QUIET_START: Duration = Duration::from_millis(500);
/// A line that wraps cannot be written over, so it has to fit 80 columns.
const MAX_LABEL_CHARS: usize = 66;

/// A line on the terminal that shows during long work, and goes when this is dropped.
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    /// Shows `label` while `work` runs.
    pub fn during<T>(label: impl Into<String>, work: impl FnOnce() -> T) -> T {
        let _shown = Self::start(label);
        work()
    }

    pub fn start(label: impl Into<String>) -> Self {
        let label = label.into();
        Self(io::stderr().is_terminal().then(|| {
            let (labels, updates) = mpsc::channel();
            (labels, thread::spawn(move || Self::show(label, &updates)))
        }))
    }

    /// Changes the label. Where there is no terminal each tenth of the work gets a line.
    pub fn step(&self, label: String, done: usize, total: usize) {
        let tenth = |done: usize| done.saturating_mul(10).checked_div(total);
        match &self.0 {
            Some((labels, _)) => drop(labels.send(label)),
            None if tenth(done) != tenth(done.saturating_sub(1)) => note(label),
            None => {}
        }
    }

    fn show(mut label: String, updates: &mpsc::Receiver<String>) {
        let started = Instant::now();
        let mut width = 0;
        loop {
            match updates.recv_timeout(QUIET_START) {
                Ok(newer) => label = newer,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if started.elapsed() >= QUIET_START {
                let shown = shortened(&plain(&label), MAX_LABEL_CHARS);
                let line = format!("{shown} ({} s)", started.elapsed().as_secs());
                width = width.max(line.chars().count());
                let _ = write!(io::stderr(), "\r{line:width$}");
            }
        }
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((labels, thread)) = self.0.take() {
            drop(labels);
            let _ = thread.join();
        }
    }
}
