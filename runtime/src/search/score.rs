//! Scores each operation against a query.

use super::entry::Entry;
use super::query::{Query, Word};
use super::terms::{Forms, Term};
use super::{Hit, Index};
use crate::surface::Effect;

/// BM25's `k1`: how soon more mentions of a word stop adding to its score.
const SATURATION: f32 = 1.5;

// The rest are in points. One word of middling rarity earns about three.
const WHOLE_PATH_SAID: f32 = 2.0;
const WHOLE_SUMMARY_SAID: f32 = 2.0;
const SUBJECT_IS_OBJECT: f32 = 1.5;
const SHARED_PAIR: f32 = 0.7;
/// For each word of the path, times its rarity.
const UNSAID: f32 = -0.3;
const RIGHT_EFFECT: f32 = 1.5;
const WRONG_ACCESS: f32 = -1.5;
const RIGHT_NUMBER: f32 = 1.0;
const WRONG_NUMBER: f32 = -1.5;
const DEPRECATED: f32 = -0.5;
/// Of two that fit alike, the one that needs fewer identifiers is the more general.
const PATH_VARIABLE: f32 = -0.1;

pub(super) fn all(index: &Index, query: &Query) -> Vec<(f32, Hit)> {
    let relevance = relevance(index, query);
    (index.entries.iter().zip(relevance))
        .filter(|(_, relevance)| *relevance > 0.0)
        .map(|(entry, relevance)| {
            (relevance + wording(index, query, entry) + intent(query, entry), entry.hit)
        })
        .collect()
}

/// BM25F, in which each word of the query counts by the best of its forms and synonyms.
fn relevance(index: &Index, query: &Query) -> Vec<f32> {
    let mut totals = vec![0.0; index.entries.len()];
    for word in &query.words {
        let mut best = vec![0.0_f32; totals.len()];
        // A rare synonym says no more than the word that was used.
        let own = word.senses.first().filter(|sense| !sense.is_synonym);
        let ceiling = own.map_or(f32::MAX, |sense| rarity(index, sense.term));
        for sense in &word.senses {
            let most = if sense.is_synonym { ceiling } else { f32::MAX };
            let worth = word.weight * sense.nearness * rarity(index, sense.term).min(most);
            for posting in index.postings_of(sense.term) {
                let saturated =
                    posting.frequency * (SATURATION + 1.0) / (posting.frequency + SATURATION);
                if let Some(best) = best.get_mut(posting.entry as usize) {
                    *best = best.max(worth * saturated);
                }
            }
        }
        totals.iter_mut().zip(best).for_each(|(total, best)| *total += best);
    }
    totals
}

/// Inverse document frequency.
fn rarity(index: &Index, term: Term) -> f32 {
    let (all, holders) = (index.entries.len() as f32, index.postings_of(term).len() as f32);
    ((all - holders + 0.5) / (holders + 0.5)).ln_1p()
}

/// How far the query says what the operation's own names say, and no less.
fn wording(index: &Index, query: &Query, entry: &Entry) -> f32 {
    let anywhere = |forms: &Forms| nearness(query.words.iter(), forms);
    let in_head = |forms: &Forms| nearness(query.words.iter().filter(|it| it.is_head), forms);
    let unsaid = |forms: &Forms| (1.0 - anywhere(forms)) * rarity(index, forms.singular);
    WHOLE_PATH_SAID * mean(&entry.path, anywhere)
        + SUBJECT_IS_OBJECT * mean(&entry.subject, in_head)
        + WHOLE_SUMMARY_SAID * mean(&entry.summary, anywhere)
        + UNSAID * entry.path.iter().map(unsaid).sum::<f32>()
        + SHARED_PAIR * shared_pairs(query, &entry.summary)
}

fn nearness<'a>(words: impl Iterator<Item = &'a Word>, forms: &Forms) -> f32 {
    words.map(|word| word.nearness(forms)).fold(0.0, f32::max)
}

fn mean(words: &[Forms], value: impl Fn(&Forms) -> f32) -> f32 {
    words.iter().map(value).sum::<f32>() / words.len().max(1) as f32
}

/// Neighbours in the query that are neighbours in the text, which tells "tags of a task" from
/// "tasks of a tag".
fn shared_pairs(query: &Query, text: &[Forms]) -> f32 {
    let pairs = query.words.iter().zip(query.words.iter().skip(1));
    let best = |(first, second): (&Word, &Word)| {
        let written = text.iter().zip(text.iter().skip(1));
        let alike = written.map(|(a, b)| first.nearness(a) * second.nearness(b));
        second.weight * alike.fold(0.0, f32::max)
    };
    pairs.map(best).sum()
}

/// Whether the operation does the kind of thing that the query asks for.
fn intent(query: &Query, entry: &Entry) -> f32 {
    let reads = entry.effect == Effect::Read;
    let effect = match query.effects {
        Some(wanted) if wanted.contains(&entry.effect) => RIGHT_EFFECT,
        Some(wanted) if wanted.contains(&Effect::Read) != reads => WRONG_ACCESS,
        _ => 0.0,
    };
    let number = match query.wants_many.zip(entry.gives_many) {
        Some((wanted, given)) if wanted == given => RIGHT_NUMBER,
        Some(_) => WRONG_NUMBER,
        None => 0.0,
    };
    let age = if entry.deprecated { DEPRECATED } else { 0.0 };
    effect + number + age + PATH_VARIABLE * entry.variables as f32
}
