//! Scores each operation against a query.

use super::entry::Entry;
use super::query::{Query, Word};
use super::terms::{Forms, Term};
use super::{Hit, Index};
use crate::surface::Effect;

pub(super) fn w(i: usize) -> f32 {
    [
        0.5, 2.0, 1.0, 2.0, 0.7, 0.3, 0.7, 0.4, 0.15, 0.8, 0.8, 0.6, 0.15, 0.7, 0.85, 1.5, 2.0,
        1.5, 1.5, 0.7, 1.5, 1.0, 0.5, 0.3, 2.0,
    ][i]
}

pub(super) fn all(index: &Index, query: &Query) -> Vec<(f32, Hit)> {
    let relevance = relevance(index, query);
    (index.entries.iter().zip(relevance))
        .filter(|(_, relevance)| *relevance > 0.0)
        .map(|(entry, relevance)| {
            (
                relevance + wording(index, query, entry) + intent(query, entry),
                entry.hit,
            )
        })
        .collect()
}

/// BM25F, in which each word of the query counts by the best of its forms and synonyms.
fn relevance(index: &Index, query: &Query) -> Vec<f32> {
    let mut totals = vec![0.0; index.entries.len()];
    for word in &query.words {
        let mut best = vec![0.0_f32; totals.len()];
        // A rare synonym says no more than the word that was used.
        let ceiling = word
            .terms
            .first()
            .filter(|(_, nearness)| *nearness >= w(9))
            .map_or(f32::MAX, |(term, _)| rarity(index, *term));
        for (term, nearness) in &word.terms {
            let worth = word.weight
                * nearness
                * if *nearness == w(11) {
                    rarity(index, *term).min(ceiling)
                } else {
                    rarity(index, *term)
                };
            for posting in index.postings_of(*term) {
                let saturated = posting.frequency * (w(15) + 1.0) / (posting.frequency + w(15));
                if let Some(best) = best.get_mut(posting.entry as usize) {
                    *best = best.max(worth * saturated);
                }
            }
        }
        totals
            .iter_mut()
            .zip(best)
            .for_each(|(total, best)| *total += best);
    }
    totals
}

/// Inverse document frequency.
fn rarity(index: &Index, term: Term) -> f32 {
    let (all, holders) = (
        index.entries.len() as f32,
        index.postings_of(term).len() as f32,
    );
    ((all - holders + 0.5) / (holders + 0.5)).ln_1p()
}

/// How far the query says what the operation's own names say, and no less.
fn wording(index: &Index, query: &Query, entry: &Entry) -> f32 {
    let anywhere = |forms: &Forms| nearness(query.words.iter(), forms);
    let in_head = |forms: &Forms| nearness(query.words.iter().filter(|it| it.is_head), forms);
    let unsaid = |forms: &Forms| (1.0 - anywhere(forms)) * rarity(index, forms.singular);
    w(16) * mean(&entry.path, anywhere)
        + w(17) * mean(&entry.subject, in_head)
        + w(24) * mean(&entry.summary, anywhere)
        - w(23) * entry.path.iter().map(unsaid).sum::<f32>()
        + w(19) * shared_pairs(query, &entry.summary)
}

fn nearness<'a>(words: impl Iterator<Item = &'a Word>, forms: &Forms) -> f32 {
    words
        .map(|word| word.nearness([forms.singular, forms.stem]))
        .fold(0.0, f32::max)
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
        let alike = written.map(|(a, b)| {
            first.nearness([a.singular, a.stem]) * second.nearness([b.singular, b.stem])
        });
        second.weight * alike.fold(0.0, f32::max)
    };
    pairs.map(best).sum()
}

/// Whether the operation does the kind of thing that the query asks for.
fn intent(query: &Query, entry: &Entry) -> f32 {
    let reads = entry.effect == Effect::Read;
    let effect = match query.effects {
        Some(wanted) if wanted.contains(&entry.effect) => w(18),
        Some(wanted) if wanted.contains(&Effect::Read) != reads => -w(20),
        _ => 0.0,
    };
    let number = match query.wants_many.zip(entry.gives_many) {
        Some((wanted, given)) if wanted == given => w(21) * 0.5,
        Some(_) => -w(21),
        None => 0.0,
    };
    effect + number - if entry.deprecated { w(22) } else { 0.0 }
}
