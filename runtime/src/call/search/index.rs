//! Which operations are about which terms.

use std::borrow::Borrow;

use super::entry::{Entry, Hit, Source};
use super::terms::{Term, Vocabulary};
use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Effect};

/// Keeps numbers alone, so actions can be dropped once they are added.
pub(crate) struct Index {
    pub(super) vocabulary: Vocabulary,
    pub(super) entries: Vec<Entry>,
    /// Sorted by term.
    postings: Vec<Posting>,
}

/// How strongly one entry is about one term.
pub(super) struct Posting {
    term: Term,
    pub entry: u32,
    pub frequency: f32,
}

impl Index {
    /// Each action comes with the name of its tool, if it is resident.
    pub fn new<'a>(
        actions: impl Iterator<Item = (Option<&'a str>, impl Borrow<Action>)>,
        schemas: &Schemas,
    ) -> Self {
        let (mut vocabulary, mut entries, mut postings) = (Vocabulary::default(), vec![], vec![]);
        for (number, (tool, action)) in actions.enumerate() {
            let action: &Action = action.borrow();
            for (position, operation) in action.operations.iter().enumerate() {
                let source = Source { tool, action, operation, schemas };
                for (term, frequency) in source.frequencies(&mut vocabulary) {
                    postings.push(Posting { term, entry: entries.len() as u32, frequency });
                }
                let hit = Hit { action: number, operation: position, is_unasked: false };
                entries.push(source.entry(hit, &mut vocabulary));
            }
        }
        postings.sort_unstable_by_key(|it| (it.term, it.entry));
        postings.shrink_to_fit();
        Self { vocabulary, entries, postings }
    }

    /// Whether the API has things of this name to read.
    pub(super) fn has_things(&self, noun: &str) -> bool {
        let term = self.vocabulary.singular_of(noun);
        let reads = self.entries.iter().filter(|entry| entry.effect == Effect::Read);
        reads.flat_map(|entry| &entry.subject).any(|word| Some(word.singular) == term)
    }

    pub(super) fn postings_of(&self, term: Term) -> &[Posting] {
        let start = self.postings.partition_point(|it| it.term < term);
        let end = self.postings.partition_point(|it| it.term <= term);
        self.postings.get(start..end).unwrap_or_default()
    }
}
