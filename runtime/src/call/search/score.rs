//! Scores each operation against a query.
//!
//! Each sign of a good answer is a value with a weight in points. One word of middling rarity earns
//! about three. The weights are rounded from a fit to the queries that `docs/benchmarks.md` names.

use super::entry::Entry;
use super::index::Index;
use super::query::{Query, Word};
use super::terms::{Forms, Term};
use crate::model::surface::Effect;

/// BM25's `k1`: how soon more mentions of a word stop adding to its score.
const SATURATION: f32 = 0.8;
/// An API's commonest words are its main nouns, so each word's rarity is drawn halfway to this.
const USUAL_RARITY: f32 = 3.0;
/// What is left of a verb's weight, since its effect counts too.
const VERB: f32 = 0.7;

pub(super) fn all<'i>(index: &'i Index, query: &Query) -> Vec<(f32, &'i Entry)> {
    let related = index.entries.iter().zip(relevance(index, query)).filter(|(_, it)| *it > 0.0);
    let score = |(entry, relevance): (&'i Entry, f32)| {
        let signs = wording(index, query, entry).into_iter().chain(intent(query, entry));
        let signs = signs.chain(generality(entry));
        (relevance + signs.map(|(weight, value)| weight * value).sum::<f32>(), entry)
    };
    related.map(score).collect()
}

/// How far the query says what the operation's own names say, and no less.
fn wording(index: &Index, query: &Query, entry: &Entry) -> [(f32, f32); 10] {
    let head = || query.words.iter().filter(|word| word.is_head);
    let said = |forms: &Forms| nearness(query.words.iter(), forms);
    let in_head = |forms: &Forms| nearness(head(), forms);
    let unsaid = |words: &[Forms]| {
        words.iter().map(|it| (1.0 - said(it)) * rarity(index, it.singular)).sum::<f32>()
    };
    let alike = |word: Option<&Word>, forms: Option<&Forms>| {
        word.zip(forms).map_or(0.0, |(word, forms)| word.weight * word.nearness(forms))
    };
    // In "list team member roles" that is the last plural, or else the last noun.
    let object = head().filter(|word| !word.is_verb).max_by_key(|word| word.is_plural);
    [
        (0.9, mean(&entry.subject, in_head)),
        (1.0, alike(object, entry.subject.last())),
        (0.6, mean(&entry.parents, in_head)),
        (-0.2, unsaid(&entry.subject)),
        (-0.7, unsaid(&entry.parents)),
        (1.5, mean(&entry.summary, said)),
        (0.9, alike(query.words.first(), entry.summary.first())),
        (0.4, shared_pairs(query, &entry.summary)),
        (1.6, mean(&entry.name, said)),
        (2.0, entry.keywords.iter().map(|it| mean(it, said).powi(2)).fold(0.0, f32::max)),
    ]
}

/// Whether the operation does the kind of thing that the query asks for.
fn intent(query: &Query, entry: &Entry) -> [(f32, f32); 6] {
    let reads = entry.effect == Effect::Read;
    let asks = |effect| query.effects.map(|wanted| wanted.contains(&effect));
    // A write that has the verb in its own name is right, whichever kind of write it counts as.
    let is_right = asks(entry.effect) == Some(true)
        || !reads && asks(Effect::Read) == Some(false) && query.has_verb_of(entry);
    // What has no operation of its own, such as reopening, is done by updating the thing.
    let may_do_anything = entry.effect == Effect::Update
        && entry.is_many == Some(false)
        && asks(Effect::Update) != Some(false)
        && asks(Effect::Delete) != Some(true);
    [
        (2.0, is_right),
        (-1.9, asks(Effect::Read) == Some(!reads)),
        (0.3, query.effects.is_none() && reads),
        (1.0, query.is_bare && reads),
        (0.4, may_do_anything),
        (-1.3, query.wants_many.zip(entry.is_many).is_some_and(|(wanted, is)| wanted != is)),
    ]
    .map(|(weight, holds)| (weight, f32::from(holds)))
}

/// Of two that fit alike, the more general one needs fewer identifiers and has more options.
fn generality(entry: &Entry) -> [(f32, f32); 4] {
    [
        (-0.2, entry.variables as f32),
        (0.35, (entry.options as f32).ln_1p()),
        (-1.2, f32::from(entry.deprecated)),
        (0.3, f32::from(entry.is_listed)),
    ]
}

/// BM25F, in which each word of the query counts by the best of its forms and synonyms.
fn relevance(index: &Index, query: &Query) -> Vec<f32> {
    let mut totals = vec![0.0; index.entries.len()];
    for word in &query.words {
        let mut best = vec![0.0_f32; totals.len()];
        let weight = word.weight * if word.is_verb { VERB } else { 1.0 };
        // A rare synonym says no more than the word that was used.
        let own = word.senses.first().filter(|sense| !sense.is_synonym);
        let ceiling = own.map_or(f32::MAX, |sense| rarity(index, sense.term));
        for sense in &word.senses {
            let most = if sense.is_synonym { ceiling } else { f32::MAX };
            let rarity = rarity(index, sense.term).min(most).midpoint(USUAL_RARITY);
            let worth = weight * sense.nearness * rarity;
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
