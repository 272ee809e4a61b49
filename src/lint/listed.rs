//! What the rules are given to judge.

use toolfold_runtime::surface::Tool;

use crate::map::{self, Origin};

/// A listed tool, and the part of the map that it came from, if any did.
pub(super) struct Listed<'a> {
    pub name: &'a str,
    pub tool: &'a Tool,
    pub plan: Option<&'a map::Tool>,
    /// Where a finding about it is reported.
    pub origin: &'a Origin,
}
