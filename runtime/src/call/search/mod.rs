//! Ranks operations by how well they answer a request in plain words.
//!
//! The base is BM25F over each operation's names, prose and arguments. Operations of one API share
//! most of their words, so the rest of the score comes from how a request is put: its verb, its
//! object, one thing or many, and what it leaves unsaid.

mod entry;
mod index;
mod lexicon;
mod query;
mod score;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;

use entry::Entry;
pub(crate) use entry::Hit;
pub(crate) use index::Index;
use query::Query;

impl Index {
    /// The operations whose resource shares a word with the query, best first.
    pub fn rank(&self, query: &str) -> Vec<Hit> {
        let query = Query::parse(query, self);
        let mut scored = score::all(self, &query);
        scored.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let hit =
            |(_, entry): (_, &Entry)| Hit { is_unasked: !query.may_ask_for(entry), ..entry.hit };
        scored.into_iter().map(hit).collect()
    }
}
