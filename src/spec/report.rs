//! Gathers what is wrong with a spec, saying each thing once.

use std::cell::RefCell;
use std::collections::HashSet;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Location};

/// The first report of a fault, and every value that has the same.
type Finding = (Diagnostic, HashSet<usize>);

/// The findings, by rule and message.
#[derive(Default)]
pub(super) struct Report(RefCell<IndexMap<(&'static str, String), Finding>>);

impl Report {
    /// `subject` tells values apart, as a shared one is read many times over.
    pub(super) fn add(&self, fault: Diagnostic, subject: usize, at: impl FnOnce() -> Location) {
        let key = (fault.rule, fault.message.clone());
        let is_new = !self.0.borrow().contains_key(&key);
        // Finding the place spends steps, and so may add a fault in turn.
        let first = (fault.at(is_new.then(at)), HashSet::new());
        let mut findings = self.0.borrow_mut();
        let (_, subjects) = findings.entry(key).or_insert(first);
        subjects.insert(subject);
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_inner().into_values().map(|(mut first, subjects)| {
            if subjects.len() > 1 {
                first.message += &format!(" (the first of {} places)", subjects.len());
            }
            first
        })
    }
}
