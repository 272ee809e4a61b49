//! A spec's prose as it was written, which is made plain once however often it is folded.

use std::ops::Deref;
use std::sync::OnceLock;

use super::prose;

/// No one asks for more of it than this.
const LONGEST_OPENING: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Written {
    source: String,
    opening: OnceLock<String>,
}

impl Written {
    /// The opening sentences as plain text, within `max_chars`.
    pub(crate) fn sentences(&self, max_chars: usize) -> String {
        let opening = self.opening.get_or_init(|| prose::opening(&self.source, LONGEST_OPENING));
        prose::cut(opening, max_chars)
    }
}

impl<T: Into<String>> From<T> for Written {
    fn from(source: T) -> Self {
        Self { source: source.into(), opening: OnceLock::new() }
    }
}

impl Deref for Written {
    type Target = str;

    fn deref(&self) -> &str {
        &self.source
    }
}

impl PartialEq for Written {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
