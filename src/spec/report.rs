//! Gathers what is wrong with a spec, saying each thing once.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Location};

#[derive(Default)]
pub(super) struct Report {
    /// By rule and message: the first finding, and every value that has the same fault.
    findings: IndexMap<(&'static str, String), (Diagnostic, HashSet<usize>)>,
}

impl Report {
    /// `subject` tells values apart, as a shared one is read many times over.
    pub(super) fn add(
        &mut self,
        diagnostic: Diagnostic,
        subject: usize,
        locate: impl FnOnce() -> Option<Location>,
    ) {
        let key = (diagnostic.rule, diagnostic.message.clone());
        let first = || (diagnostic.at(locate()), HashSet::new());
        let (_, subjects) = self.findings.entry(key).or_insert_with(first);
        subjects.insert(subject);
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.findings.into_values().map(|(mut first, subjects)| {
            if subjects.len() > 1 {
                first.message += &format!(" (the first of {} places)", subjects.len());
            }
            first
        })
    }
}
