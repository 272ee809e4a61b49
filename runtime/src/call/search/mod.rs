//! Ranks operations by how well they answer a request in plain words.
//!
//! The base is BM25F over each operation's names, prose and arguments. Operations of one API share
//! most of their words, so the rest of the score comes from how a request is put: its verb, its
//! object, one thing or many, and what it leaves unsaid.

mod deletes;
mod entry;
mod lexicon;
mod query;
mod score;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;

use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Effect};
use entry::Entry;
use query::Query;
use terms::{Term, Vocabulary};

/// One operation of one action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hit {
    /// Counted in the order in which actions were added.
    pub action: usize,
    pub operation: usize,
    /// Whether it is a delete that the words do not ask for, which must not come first.
    pub is_unasked: bool,
}

/// Keeps numbers alone, so actions can be dropped once they are added.
#[derive(Default)]
pub(crate) struct Index {
    vocabulary: Vocabulary,
    entries: Vec<Entry>,
    /// Sorted by term.
    postings: Vec<Posting>,
}

/// How strongly one entry is about one term.
struct Posting {
    term: Term,
    entry: u32,
    frequency: f32,
}

#[derive(Default)]
pub(crate) struct Builder {
    index: Index,
    actions: usize,
}

impl Index {
    pub(crate) fn builder() -> Builder {
        Builder::default()
    }

    /// The operations that share a word with the query, best first.
    pub(crate) fn rank(&self, query: &str) -> Vec<Hit> {
        let query = Query::parse(query, self);
        let asked = deletes::Asked::by(&query, self);
        let mut scored = score::all(self, &query);
        scored.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let hit = |(_, entry): (_, &Entry)| Hit { is_unasked: !asked.covers(entry), ..entry.hit };
        scored.into_iter().map(hit).collect()
    }

    /// Whether the API has things of this name to read.
    fn has_things(&self, noun: &str) -> bool {
        let term = self.vocabulary.singular_of(noun);
        let reads = self.entries.iter().filter(|entry| entry.effect == Effect::Read);
        reads.flat_map(|entry| &entry.subject).any(|word| Some(word.singular) == term)
    }

    fn postings_of(&self, term: Term) -> &[Posting] {
        let start = self.postings.partition_point(|it| it.term < term);
        let end = self.postings.partition_point(|it| it.term <= term);
        self.postings.get(start..end).unwrap_or_default()
    }
}

impl Builder {
    /// `tool` names the tool of a resident action.
    pub(crate) fn add(&mut self, tool: Option<&str>, action: &Action, schemas: &Schemas) {
        let index = &mut self.index;
        for (position, operation) in action.operations.iter().enumerate() {
            let hit = Hit { action: self.actions, operation: position, is_unasked: false };
            let source = entry::Source { tool, action, operation, schemas };
            let entry = index.entries.len() as u32;
            let frequencies = source.frequencies(&mut index.vocabulary).into_iter();
            (index.postings).extend(frequencies.map(|(term, frequency)| Posting {
                term,
                entry,
                frequency,
            }));
            index.entries.push(source.entry(hit, &mut index.vocabulary));
        }
        self.actions += 1;
    }

    pub(crate) fn finish(mut self) -> Index {
        self.index.postings.sort_unstable_by_key(|it| (it.term, it.entry));
        self.index.postings.shrink_to_fit();
        self.index
    }
}
