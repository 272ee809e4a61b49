//! Which operations are about which terms.

use std::borrow::Borrow;
use std::collections::HashMap;

use super::entry::{Entry, Hit, Source};
use super::terms::{Term, Vocabulary};
use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Effect};

/// Keeps numbers alone, so actions can be dropped once they are added.
pub(crate) struct Index {
    pub(super) vocabulary: Vocabulary,
    pub(super) entries: Vec<Entry>,
    /// The positions of the entries, grouped by the words of their paths.
    pub(super) resources: Vec<Vec<usize>>,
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
        Self { resources: resources(&entries), vocabulary, entries, postings }
    }

    /// Whether the API has things of this name to read.
    pub(super) fn has_things(&self, noun: &str) -> bool {
        let term = self.vocabulary.singular_of(noun);
        let reads = self.entries.iter().filter(|entry| entry.effect == Effect::Read);
        reads.flat_map(|entry| &entry.subject).any(|word| Some(word.singular) == term)
    }

    /// Whether the API names an operation or a thing by this word.
    pub(super) fn uses(&self, word: &str) -> bool {
        let term = self.vocabulary.singular_of(word);
        let mut names = self.entries.iter().flat_map(|it| it.name.iter().chain(&it.subject));
        names.any(|word| Some(word.singular) == term)
    }

    /// The two words that `word` runs together, if some name has them side by side.
    pub(super) fn halves(&self, word: &str) -> Option<[Term; 2]> {
        let term = |half| self.vocabulary.singular_of(half);
        let names = || self.entries.iter().flat_map(|it| [&it.name, &it.subject]);
        let pairs = || names().flat_map(|name| name.iter().zip(name.iter().skip(1)));
        let cuts = (1..word.len()).filter_map(|at| word.split_at_checked(at));
        cuts.filter_map(|(left, right)| Some([term(left)?, term(right)?]))
            .find(|halves| pairs().any(|(a, b)| [a.singular, b.singular] == *halves))
    }

    pub(super) fn postings_of(&self, term: Term) -> &[Posting] {
        let start = self.postings.partition_point(|it| it.term < term);
        let end = self.postings.partition_point(|it| it.term <= term);
        self.postings.get(start..end).unwrap_or_default()
    }
}

fn resources(entries: &[Entry]) -> Vec<Vec<usize>> {
    let mut resources = HashMap::<Vec<Term>, Vec<usize>>::new();
    for (position, entry) in entries.iter().enumerate() {
        let path = entry.parents.iter().chain(&entry.subject).map(|word| word.singular);
        resources.entry(path.collect()).or_default().push(position);
    }
    resources.into_values().collect()
}
