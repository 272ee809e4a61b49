//! Printing: results to standard output, everything else to standard error.
//!
//! Styles are dropped where the stream is no terminal or `NO_COLOR` is set.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::text::prose::is_invisible;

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

pub fn json(value: &Value) -> Result<()> {
    out(escape_invisible(&format!("{value:#}")))
}

/// Tells the user something that is not the result.
pub fn note(text: impl Display) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn diagnostics(found: impl IntoIterator<Item: Borrow<Diagnostic>>) {
    let show_all = std::env::var_os(SHOW_ALL).is_some();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut hidden = 0;
    for diagnostic in found {
        let diagnostic = diagnostic.borrow();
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
        text += &format!("\n  {CYAN}-->{CYAN:#} {}", plain(location));
    }
    if let Some(remedy) = remedy {
        text += &format!("\n  {BOLD}help{BOLD:#}: {}", plain(remedy));
    }
    text
}

/// Shows that long work goes on, in a line on the terminal that goes when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Shows `label` while `work` runs.
    pub fn during<T>(label: impl Display, work: impl FnOnce() -> T) -> T {
        let _shown = Self::start(label);
        work()
    }

    pub fn start(label: impl Display) -> Self {
        let bar = ProgressBar::new_spinner().with_message(plain(label));
        if let Ok(style) = ProgressStyle::with_template("{elapsed:>3} {wide_msg}") {
            bar.set_style(style);
        }
        bar.enable_steady_tick(Duration::from_millis(500));
        Self(bar)
    }

    /// Says how far the work is. Where there is no terminal each tenth of it gets a line.
    pub fn step(&self, done: usize, total: usize) {
        let tenth = |done: usize| done.saturating_mul(10).checked_div(total);
        self.0.set_message(format!("{done} of {total} done"));
        if self.0.is_hidden() && tenth(done) != tenth(done.saturating_sub(1)) {
            note(self.0.message());
        }
    }
}

/// Foreign text on one line, with nothing left in it that a terminal would obey or hide.
pub fn plain(text: impl Display) -> String {
    let text = text.to_string();
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced.filter(|c| !is_invisible(*c)).collect()
}

/// Like [`plain`], for text that keeps its lines.
pub fn plain_lines(text: &str) -> String {
    text.lines().map(plain).join("\n")
}

/// A path in a command that the user is to type.
pub fn shell_word(path: &Path) -> String {
    toolfold_runtime::tooling::shell_word(&plain(path.display()))
}

/// Writes as escapes what [`plain`] would drop, so that the data stays whole.
fn escape_invisible(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_invisible(c) {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
