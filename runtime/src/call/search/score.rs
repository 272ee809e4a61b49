//! Scores each operation against a query.
//!
//! Each sign of a good answer is a value with a weight in points. One word of middling rarity earns
//! about three. The weights are rounded from a fit to the queries that `docs/benchmarks.md` names.

use super::entry::Entry;
use super::index::Index;
use super::query::{Query, Tie, Word};
use super::terms::{Forms, Term};
use crate::model::surface::Effect;

/// BM25's `k1`: how soon more mentions of a word stop adding to its score.
const SATURATION: f32 = 0.6;
/// An API's commonest words are its main nouns, so each word's rarity is drawn halfway to this.
const USUAL_RARITY: f32 = 3.0;
/// A verb is what tells the operations of one resource apart, so it weighs more than a noun.
const VERB: f32 = 1.15;
/// How much of a noun's score each operation owes to the best one of its resource.
const SHARED: f32 = 0.6;

pub(super) fn all<'i>(index: &'i Index, query: &Query) -> Vec<(f32, &'i Entry)> {
    let related = index.entries.iter().zip(relevance(index, query)).filter(|(_, it)| *it > 0.0);
    let score = |(entry, relevance): (&'i Entry, f32)| {
        let signs = wording(index, query, entry).into_iter().chain(intent(query, entry));
        let signs = signs.chain(roles(query, entry)).chain(generality(entry));
        (relevance + signs.map(|(weight, value)| weight * value).sum::<f32>(), entry)
    };
    related.map(score).collect()
}

/// How far the query says what the operation's own names say, and no less.
fn wording(index: &Index, query: &Query, entry: &Entry) -> [(f32, f32); 9] {
    let said = |forms: &Forms| nearness(query.words.iter(), forms);
    let unsaid = |forms: &Forms| (1.0 - said(forms)) * rarity(index, forms.singular);
    // A word that the summary repeats is no mere prefix of the path.
    let is_stressed = |forms: &&Forms| entry.summary.iter().any(|it| it.singular == forms.singular);
    let stressed = entry.parents.iter().chain(&entry.subject).filter(is_stressed);
    // The very form tells `orders` from `order`.
    let is_verbatim = |word: &&Word| {
        word.written.is_some_and(|it| entry.name.contains(&it) || entry.summary.contains(&it))
    };
    [
        (-0.2, entry.subject.iter().map(unsaid).sum()),
        (-0.4, entry.parents.iter().map(unsaid).sum()),
        (-0.25, stressed.map(unsaid).sum()),
        (1.2, mean(&entry.summary, said)),
        (0.3, shared_pairs(query, &entry.summary)),
        (1.4, mean(&entry.name, said)),
        (1.8, mean(&entry.id, said)),
        (2.0, entry.keywords.iter().map(|it| mean(it, said).powi(2)).fold(0.0, f32::max)),
        (0.75, query.nouns().filter(is_verbatim).map(|word| word.weight).sum()),
    ]
}

/// What part the operation's subject plays in the query.
fn roles(query: &Query, entry: &Entry) -> [(f32, f32); 3] {
    let Some(subject) = entry.subject.last() else { return Default::default() };
    // In "list team member roles" that is the last plural, or else the last noun.
    let object = query.nouns().filter(|word| word.is_head).max_by_key(|word| word.is_plural);
    let others = query.nouns().filter(|word| object.is_none_or(|it| it.senses != word.senses));
    let named = |in_head| nearness(query.words.iter().filter(|it| it.is_head == in_head), subject);
    let is_one = entry.is_item && query.wants_many != Some(true);
    [
        (0.8, nearness(object.into_iter(), subject)),
        // The status of an order is a part of that order.
        (0.7, f32::from(is_one) * nearness(others, subject)),
        // To add a note to an order may update the order, but neither creates nor deletes one.
        (-1.1, f32::from(entry.effect != Effect::Update) * named(false) * (1.0 - named(true))),
    ]
}

/// Whether the operation does the kind of thing that the query asks for.
fn intent(query: &Query, entry: &Entry) -> [(f32, f32); 6] {
    let reads = entry.effect == Effect::Read;
    let asks = |effect| query.effects.map(|wanted| wanted.contains(&effect));
    // A write that has the verb in its own name is right, whichever kind of write it counts as.
    let is_right = asks(entry.effect) == Some(true)
        || !reads && asks(Effect::Read) == Some(false) && query.has_verb_of(entry);
    [
        (1.2, is_right),
        (-1.5, asks(Effect::Read) == Some(!reads)),
        (0.7, query.guess == Some(entry.effect)),
        (0.6, query.is_bare && reads),
        (1.3, query.is_search && entry.is_search),
        (-1.3, query.wants_many.zip(entry.is_many).is_some_and(|(wanted, is)| wanted != is)),
    ]
    .map(|(weight, holds)| (weight, f32::from(holds)))
}

/// Of two that fit alike, the more general one needs fewer identifiers and has more options.
fn generality(entry: &Entry) -> [(f32, f32); 4] {
    [
        (-0.15, entry.variables as f32),
        (0.3, (entry.options as f32).ln_1p()),
        (-1.5, f32::from(entry.deprecated)),
        (0.3, f32::from(entry.is_listed)),
    ]
}

/// The sum of what each word of the query earns each entry.
fn relevance(index: &Index, query: &Query) -> Vec<f32> {
    let mut totals = vec![0.0; index.entries.len()];
    for word in &query.words {
        let mut scores = bm25(index, word);
        if !word.is_verb {
            share(index, &mut scores);
        }
        let weight = word.weight * if word.is_verb { VERB } else { 1.0 };
        totals.iter_mut().zip(scores).for_each(|(total, score)| *total += weight * score);
    }
    totals
}

/// BM25F of one word for each entry, by the best of its senses.
fn bm25(index: &Index, word: &Word) -> Vec<f32> {
    let mut scores = vec![0.0_f32; index.entries.len()];
    // A rare synonym says no more than the word that was used.
    let own = word.senses.first().filter(|sense| sense.tie == Tie::Form);
    let ceiling = own.map_or(f32::MAX, |sense| rarity(index, sense.term));
    for sense in &word.senses {
        let most = if sense.tie == Tie::Form { f32::MAX } else { ceiling };
        let worth = sense.nearness * rarity(index, sense.term).min(most).midpoint(USUAL_RARITY);
        for posting in index.postings_of(sense.term) {
            let saturated =
                posting.frequency * (SATURATION + 1.0) / (posting.frequency + SATURATION);
            if let Some(score) = scores.get_mut(posting.entry as usize) {
                *score = score.max(worth * saturated);
            }
        }
    }
    scores
}

/// A spec often describes a thing only where it is created or listed, yet that holds for the rest.
fn share(index: &Index, scores: &mut [f32]) {
    for resource in &index.resources {
        let best = resource.iter().filter_map(|at| scores.get(*at).copied()).fold(0.0, f32::max);
        for at in resource {
            if let Some(score) = scores.get_mut(*at) {
                *score += SHARED * (best - *score);
            }
        }
    }
}

/// Inverse document frequency.
fn rarity(index: &Index, term: Term) -> f32 {
    let (all, holders) = (index.entries.len() as f32, index.postings_of(term).len() as f32);
    ((all - holders + 0.5) / (holders + 0.5)).ln_1p()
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
