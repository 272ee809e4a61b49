//! Tells whether the words of a query ask for a delete, in any language.

use super::entry::Entry;
use super::index::Index;
use super::query::{Query, Word};
use super::terms::Forms;
use crate::model::surface::Effect;

/// The words of the query that this API uses mostly for its deletes.
pub(super) fn words<'q>(query: &'q Query, index: &Index) -> Vec<&'q Word> {
    let means_delete = |word: &&Word| {
        let users = index.entries.iter().filter(|entry| is_worded_with(entry, word));
        users.map(|entry| if entry.effect == Effect::Delete { 1 } else { -1 }).sum::<i32>() > 0
    };
    query.words.iter().filter(|word| !word.is_value).filter(means_delete).collect()
}

/// True for all that is not a delete.
pub(super) fn is_asked(entry: &Entry, query: &Query, delete_words: &[&Word]) -> bool {
    let has_its_word = || delete_words.iter().any(|word| is_worded_with(entry, word));
    match query.effects {
        _ if entry.effect != Effect::Delete => true,
        Some([Effect::Read]) => false,
        Some(effects) => {
            effects.contains(&Effect::Delete) || query.has_verb_of(entry) || has_its_word()
        }
        None => has_its_word(),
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
