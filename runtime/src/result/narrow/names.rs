//! The names of what a result leaves out, of which a reply may have millions.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::json::size;
use crate::common::words::shortened;

#[derive(Default)]
pub(super) struct Names(BTreeSet<String>);

impl<T: AsRef<str>> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut names = Self::default();
        all.into_iter().for_each(|name| names.add(name.as_ref()));
        names
    }
}

impl Names {
    const MOST: usize = 1000;
    pub const MAX_CHARS: usize = 60;

    pub fn add(&mut self, name: &str) {
        if self.0.len() < Self::MOST && !self.0.contains(name) {
            self.0.insert(shortened(name, Self::MAX_CHARS));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As many as fit, then how many more there are.
    pub fn within(&self, room: usize) -> Value {
        let mut used = 0;
        let fits = |name: &&String| {
            used += size(name) + 1;
            used <= room
        };
        let mut names: Vec<_> = self.0.iter().take_while(fits).cloned().collect();
        match self.0.len() - names.len() {
            _ if self.0.len() == Self::MOST => names.push("and many more".into()),
            0 => {}
            left => names.push(format!("and {left} more")),
        }
        names.into()
    }
}
