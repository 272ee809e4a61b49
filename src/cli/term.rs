//! Printing: results to standard output, everything else to standard error.
//!
//! Styles are dropped where the stream is no terminal or `NO_COLOR` is set.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};

use crate::diagnostic::{Diagnostic, Result};
use crate::files;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// How many warnings of one rule are shown; a sloppy spec can have thousands.
const WARNINGS_PER_RULE: usize = 5;
const SHOW_ALL: &str = "TOOLFOLD_ALL_WARNINGS";

/// Prints a result and a newline. A reader that has gone, as `head` does, is no error.
pub fn out(text: impl Display) -> Result<()> {
    match anstream::stdout().write_all(format!("{text}\n").as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(files::io_error("write", Path::new("<stdout>"), error).into())
        }
        _ => Ok(()),
    }
}

/// Tells the user something that is not the result.
pub fn note(text: impl Display) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn diagnostics(found: &[Diagnostic]) {
    let show_all = std::env::var_os(SHOW_ALL).is_some();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut hidden = 0;
    for diagnostic in found {
        let count = counts.entry(diagnostic.rule).or_default();
        *count += 1;
        if show_all || diagnostic.is_error() || *count <= WARNINGS_PER_RULE {
            note(styled(diagnostic));
        } else {
            hidden += 1;
        }
    }
    if hidden > 0 {
        note(format_args!("{DIM}{hidden} more of the same kinds; {SHOW_ALL}=1 shows them{DIM:#}"));
    }
}

pub fn styled(diagnostic: &Diagnostic) -> String {
    let Diagnostic { severity, rule, message, location, remedy } = diagnostic;
    let colour = if diagnostic.is_error() { RED.bold() } else { YELLOW.bold() };
    let mut text = format!("{colour}{severity}[{rule}]{colour:#}: {}", plain(message));
    if let Some(location) = location {
        text += &format!("\n  {CYAN}-->{CYAN:#} {}", plain(&location.to_string()));
    }
    if let Some(remedy) = remedy {
        text += &format!("\n  {BOLD}help{BOLD:#}: {}", plain(remedy));
    }
    text
}

/// Foreign text with nothing left in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// A line on the terminal that shows during long work, and goes when this is dropped.
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    pub fn start(label: impl Into<String>) -> Self {
        let label = label.into();
        Self(io::stderr().is_terminal().then(|| {
            let (labels, updates) = mpsc::channel();
            (labels, thread::spawn(move || Self::show(label, &updates)))
        }))
    }

    pub fn update(&self, label: impl Into<String>) {
        if let Some((labels, _)) = &self.0 {
            let _ = labels.send(label.into());
        }
    }

    /// Like [`Self::update`], but where there is no terminal each tenth of the work gets a line.
    pub fn step(&self, label: String, done: usize, total: usize) {
        let tenth = |done: usize| done.saturating_mul(10).checked_div(total);
        if self.0.is_none() && tenth(done) != tenth(done.saturating_sub(1)) {
            note(&label);
        }
        self.update(label);
    }

    fn show(mut label: String, updates: &mpsc::Receiver<String>) {
        const QUIET_START: Duration = Duration::from_millis(500);
        let started = Instant::now();
        let mut width = 0;
        loop {
            match updates.recv_timeout(QUIET_START) {
                Ok(newer) => label = newer,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if started.elapsed() >= QUIET_START {
                let line = format!("{} ({} s)", plain(&label), started.elapsed().as_secs());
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
