//! Shows that long work goes on.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{note, plain};

/// A line on the terminal that goes when this is dropped.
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
