//! A resource that a tool is about, and the words for it.

use std::collections::HashMap;

use crate::infer::{Lexicon, words};
use crate::propose::merge::Action;
use crate::propose::outline::Survey;
use crate::propose::shelf::{Group, Shelf};
use crate::propose::vocabulary::{
    PREPOSITIONS, distinct, is_adjective, many, noun_phrase, one, spelled_out, split,
};

/// How many verbs or nouns one sentence lists.
const MAX_VERBS: usize = 6;
const MAX_PARTS: usize = 7;
/// Words that follow a noun without being part of it.
static APPENDAGES: Lexicon = Lexicon::new("by detail info instance object resource");

pub(super) struct Subject<'s> {
    pub group: &'s Group<'s>,
    /// As a tool's name has it: `repos`.
    pub noun: String,
    /// As prose has it: `repositories`.
    pub label: String,
    /// What its commands act on, where it is no thing itself: the `message` of `chat.postMessage`.
    theme: Option<&'s String>,
    /// Its own actions and its children's, the most important first.
    pub actions: Vec<&'s Action<'s>>,
}

impl<'s> Subject<'s> {
    pub fn of(survey: &Survey<'_>, shelf: &'s Shelf<'s>, group: &'s Group<'s>) -> Self {
        let family = group.family;
        let mut actions: Vec<_> =
            shelf.actions().filter(|action| action.deed.trail.starts_with(family)).collect();
        actions.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        let noun = full_noun(survey, family);
        let is_counted = survey.resources.is_counted(family);
        let number = |noun: &str| {
            if is_counted { many(noun) } else { noun.to_owned() }
        };
        let theme = theme(&actions).filter(|_| !is_counted);
        let label = [number(spelled_out(&noun))].into_iter().chain(theme.map(|theme| many(theme)));
        let label = label.map(|part| in_prose(&part, &actions));
        Self {
            group,
            label: label.collect::<Vec<_>>().join(" "),
            noun: number(&noun),
            theme,
            actions,
        }
    }

    /// The actions on the subject itself.
    pub fn own_actions(&self) -> impl Iterator<Item = &'s Action<'s>> {
        self.actions.iter().copied().filter(|action| self.part(action).is_none())
    }

    pub fn verbs(&self) -> Vec<&str> {
        let verbs = self.own_actions().flat_map(|action| action.deed.verb.split("_or_"));
        let mut verbs = distinct(verbs.filter_map(|verb| verb.rsplit('_').next()));
        verbs.truncate(MAX_VERBS);
        verbs
    }

    /// The things below the subject that its actions reach.
    pub fn parts(&self) -> Vec<String> {
        let parts = self.actions.iter().flat_map(|action| {
            if self.group.is_search() && action.by.is_some() {
                let cases = action.members.iter().filter_map(|(case, _)| case.clone());
                let cases: Vec<String> = cases.collect();
                let has_plurals = cases.iter().any(|case| one(case) != *case);
                return cases
                    .iter()
                    .map(|case| if has_plurals { case.clone() } else { many(case) })
                    .collect();
            }
            Vec::from_iter(self.part(action))
        });
        let parts = distinct(parts.filter(|part| !is_adjective(part)));
        let is_covered = |part: &String| many(part) != *part && parts.contains(&many(part));
        let told = parts.iter().filter(|part| !is_covered(part)).take(MAX_PARTS);
        told.map(|part| in_prose(part, &self.actions)).collect()
    }

    fn part(&self, action: &Action<'_>) -> Option<String> {
        let deed = &action.deed;
        let below = deed.trail.get(self.group.family.len()..).unwrap_or_default();
        let Some(last) = below.last() else {
            let rest = noun_phrase(&deed.rest);
            let is_own = rest.last().is_none_or(|noun| {
                Some(noun) == self.theme || self.theme.is_some() && is_adjective(noun)
            });
            return (!is_own).then(|| rest.join("_"));
        };
        if self.theme.is_some_and(|theme| last.ends_with(theme)) {
            return None;
        }
        let steps = || action.lead.route.steps.iter().filter(|step| below.contains(&step.noun));
        Some(match steps().find(|step| step.is_identified || step.is_plural()) {
            Some(step) if is_adjective(&step.spelling) => step.spelling.clone(),
            Some(step) => many(&step.noun),
            None if deed.object.is_empty() || one(&deed.object) == *last => last.clone(),
            None => deed.object.clone(),
        })
    }
}

/// `pull_request` for `pull`, where the summaries nearly always say so.
fn full_noun(survey: &Survey<'_>, family: &[String]) -> String {
    let noun = survey.resources.essential(family).join("_");
    let mut mentions = 0;
    let mut followers: HashMap<String, usize> = HashMap::new();
    for outline in survey.outlines.iter().filter(|outline| outline.deed.trail == family).take(12) {
        let mut summary = words(&outline.operation.summary).into_iter();
        if summary.any(|word| one(&word) == noun) {
            mentions += 1;
            let next = summary.next().map(|word| one(&word));
            if let Some(next) = next
                .filter(|word| word.is_ascii() && !PREPOSITIONS.has(word) && !APPENDAGES.has(word))
            {
                *followers.entry(next).or_default() += 1;
            }
        }
    }
    match followers.into_iter().find(|(_, count)| *count >= 3 && count * 4 >= mentions * 3) {
        Some((word, _)) => format!("{noun}_{word}"),
        None => noun,
    }
}

fn theme<'s>(actions: &[&'s Action<'s>]) -> Option<&'s String> {
    let objects = || actions.iter().filter_map(|action| action.deed.rest.last());
    objects().find(|object| {
        objects().filter(|other| other == object).count() * 2 >= actions.len().max(3)
    })
}

/// The words of `name`, in capitals where the summaries of `actions` have them so: `DNS zones`.
fn in_prose(name: &str, actions: &[&Action<'_>]) -> String {
    let as_written = |word: String| {
        let stem = word.strip_suffix('s').unwrap_or(&word);
        let forms = [word.to_uppercase(), word.replacen(stem, &stem.to_uppercase(), 1)];
        let written = || actions.iter().flat_map(|action| action.lead.operation.summary.split(' '));
        let mut acronyms = forms.into_iter().filter(|_| (2..=4).contains(&stem.len()));
        acronyms.find(|form| written().any(|written| written == form)).unwrap_or(word)
    };
    split(name).into_iter().map(as_written).collect::<Vec<_>>().join(" ")
}
