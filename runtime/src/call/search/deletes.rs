//! Tells whether the words of a query ask for a delete, in any language.

use super::entry::Entry;
use super::index::Index;
use super::query::{Query, Word};
use super::terms::Forms;
use crate::model::surface::Effect;

pub(super) struct Asked<'q> {
    query: &'q Query,
    /// The words that this API uses mostly for its deletes.
    delete_words: Vec<&'q Word>,
}

impl<'q> Asked<'q> {
    pub(super) fn by(query: &'q Query, index: &Index) -> Self {
        let means_delete = |word: &&Word| {
            let users = index.entries.iter().filter(|entry| is_worded_with(entry, word));
            users.map(|entry| if entry.effect == Effect::Delete { 1 } else { -1 }).sum::<i32>() > 0
        };
        let words = query.words.iter().filter(|word| !word.is_value);
        Self { query, delete_words: words.filter(means_delete).collect() }
    }

    /// True for all that is not a delete.
    pub(super) fn covers(&self, entry: &Entry) -> bool {
        let has_its_word = || self.delete_words.iter().any(|word| is_worded_with(entry, word));
        match self.query.effects {
            _ if entry.effect != Effect::Delete => true,
            Some([Effect::Read]) => false,
            Some(effects) => {
                effects.contains(&Effect::Delete) || self.query.has_verb_of(entry) || has_its_word()
            }
            None => has_its_word(),
        }
    }
}

/// Whether `word` says what the operation does. The path of a `DELETE` says only to what.
fn is_worded_with(entry: &Entry, word: &Word) -> bool {
    let is_said = |forms: &Forms| word.is_form_of(forms);
    let mut wording =
        entry.name.iter().chain(&entry.summary).chain(entry.keywords.iter().flatten());
    wording.any(is_said)
        && !(entry.removes && entry.parents.iter().chain(&entry.subject).any(is_said))
}
