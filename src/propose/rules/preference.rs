//! Chooses among an operation's names, by how each agrees with its path, prose and identifier.

use itertools::{Itertools, chain};
use rayon::prelude::*;

use super::offers::{self, Offers, Source};
use super::resources::Resources;
use super::survey::Reading;
use super::vocabulary::{FILLER, PREPOSITIONS, is_adjective, open_alike, split};
use crate::infer::{Features, Verb, WEIGHTS, is_plural, singular, words};
use crate::text::prose::head;

const OPENING_CHARACTERS: usize = 100;

/// Gives each operation its path's name, and those others that belong to it alone.
pub(super) fn order(readings: &mut [Reading<'_>], resources: &Resources) {
    let offered: Vec<_> = readings.par_iter().map(|it| offers::of(it, resources)).collect();
    let claims = readings.iter().zip(&offered).flat_map(|(reading, offers)| {
        offers.iter().map(|(name, sources)| (name, (reading.phrase.clone(), sources.first())))
    });
    let claims = claims.unique().into_group_map();
    readings.par_iter_mut().zip(&offered).for_each(|(reading, offers)| {
        if offers.len() == 1 {
            return reading.names.extend(offers.keys().cloned());
        }
        // `/me/likes` and `/users/{id}/likes` have one phrase, and so may have one name.
        let is_free = |name: &String| {
            let own = offers.get(name).and_then(|sources| sources.first());
            let mut rivals = claims.get(name).into_iter().flatten();
            own == Some(&Source::Path) || rivals.all(|it| it.0 == reading.phrase || it.1 > own)
        };
        let names = features(reading, offers).into_iter().filter(|(name, _)| is_free(name));
        let scored = names.map(|(name, it)| (WEIGHTS.names.score(&it), name));
        reading.names = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|it| it.1).collect();
    });
}

pub(super) fn features(reading: &Reading<'_>, offers: &Offers) -> Vec<(String, Features)> {
    let Reading { clues, route, .. } = reading;
    let (operation, nouns) = (clues.operation, route.nouns());
    let prose = chain([&operation.summary], [&operation.description]).find(|it| !it.is_empty());
    let prose = prose.map_or("", |it| head(it, OPENING_CHARACTERS));
    let (path, id) = (chain(&nouns, &route.command).join(" "), clues.wording.id_words.join(" "));
    let texts @ [path, said, id] = &[&path, prose, &id].map(telling_words);
    let entity = telling_words(operation.response.entity.as_deref().unwrap_or_default());
    let has = |text: &[String], word: &str| text.iter().any(|it| open_alike(it, word));
    let lacks = |text: &[String], all: &[String]| all.iter().filter(|it| !has(text, it)).count();
    let is_agreed = |word: &&String| texts.iter().filter(|it| has(it, word)).count() > 1;
    let agreed = chain(path, said).filter(is_agreed).filter(|it| Verb::named(it).is_none());
    let agreed = agreed.unique().cloned().collect_vec();
    let pairs = chain(said.windows(2), id.windows(2)).collect_vec();
    let features = offers.iter().map(|(name, sources)| {
        let (all, own) = (split(name), telling_words(name));
        let object = all.iter().skip(1).take_while(|it| !PREPOSITIONS.has(it)).collect_vec();
        let (noun, rest) = (object.last().copied(), own.get(1..).unwrap_or_default());
        let verb = all.first().and_then(|it| Verb::named(it));
        let is_from = |source| sources.contains(&source);
        let flags = [
            ("of the path", is_from(Source::Path)),
            ("of the path alone", is_from(Source::Path) && sources.len() == 1),
            ("of the prose", is_from(Source::Prose)),
            ("of the prose alone", is_from(Source::Prose) && sources.len() == 1),
            ("of the identifier", is_from(Source::Identifier)),
            ("verb unknown", verb.is_none() && own.first() != said.first()),
            ("verb may be a noun", verb.is_some_and(|it| it.is_also_noun())),
            ("noun of the reply", noun.is_some_and(|it| has(&entity, &singular(it)))),
            ("noun as in the prose", noun.is_some() && noun == clues.object()),
            ("last noun", nouns.last().is_some_and(|it| lacks(&own, &split(it)) == 0)),
            ("inner plural", object.iter().rev().skip(1).any(|it| is_plural(it))),
            ("repeats a word", !own.iter().all_unique()),
            ("ends in an adjective", all.last().is_some_and(|it| is_adjective(it))),
        ];
        let counts = [
            ("words past four", all.len().saturating_sub(4)),
            ("words not in the path", lacks(path, rest)),
            ("words not in the prose", if said.len() > 1 { lacks(said, rest) } else { 0 }),
            ("pairs in no text", rest.windows(2).filter(|it| !pairs.contains(it)).count()),
            ("agreed words left out", lacks(&own, &agreed)),
            ("short prose left out", if said.len() < 6 { lacks(&own, said) } else { 0 }),
        ];
        (name.clone(), Features::default().flags(flags).counts(counts))
    });
    features.collect()
}

/// In the singular.
fn telling_words(text: &str) -> Vec<String> {
    let telling = words(text).into_iter().filter(|it| !FILLER.has(it) && !PREPOSITIONS.has(it));
    telling.map(|word| singular(&word)).collect()
}
