//! Makes one action of the operations that answer the same question.

use std::collections::{BTreeSet, HashSet};
use std::slice::from_ref;

use indexmap::IndexMap;
use itertools::Itertools;
use toolfold_runtime::surface::{Effect, Place};

use super::clues::input_names;
use super::command::SEARCH;
use super::phrase::Phrase;
use super::resources::Resources;
use super::survey::{Reading, Survey};
use super::vocabulary::{is_adjective, many};
use crate::fold::Draft;
use crate::infer::snake;

/// More alternatives than these make a signature that no one reads.
const MAX_ALTERNATIVES: usize = 4;
const MAX_CASES: usize = 12;
/// How many earlier actions an operation tries to join, which keeps merging linear.
const MAX_ATTEMPTS: usize = 4;

/// An action that has no name or place yet.
pub(super) struct Action<'s> {
    pub phrase: Phrase,
    /// The most wanted operation.
    pub lead: &'s Reading<'s>,
    /// Every operation, each with its case if there is a second enum.
    pub members: Vec<(Option<String>, &'s Reading<'s>)>,
    pub by: Option<String>,
}

impl<'s> Action<'s> {
    pub fn single(lead: &'s Reading<'s>) -> Self {
        Self { phrase: lead.phrase.clone(), lead, members: vec![(None, lead)], by: None }
    }
}

/// Every action, the most wanted first.
pub(super) fn actions<'s>(survey: &'s Survey<'s>, draft: &Draft<'_>) -> Vec<Action<'s>> {
    let mut cases: IndexMap<_, Vec<_>> = IndexMap::new();
    for reading in &survey.readings {
        if let Some((question, case)) = as_a_case(reading, &survey.resources) {
            cases.entry(question).or_default().push((Some(case), reading));
        }
    }
    let enums = cases.into_iter().filter_map(|(question, all)| by_enum(question, all, draft));
    let mut actions = enums.collect_vec();
    let members = actions.iter().flat_map(|action| &action.members);
    let merged: HashSet<_> = members.map(|(_, it)| &it.clues.operation.endpoint).collect();
    let plain = survey.readings.iter().filter(|it| !merged.contains(&it.clues.operation.endpoint));
    actions.extend(by_arguments(plain, draft));
    actions.sort_by(|a, b| b.lead.weight.total_cmp(&a.lead.weight));
    actions
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    phrase: Phrase,
    /// Names for the enum, in case an argument has the first.
    by: [&'static str; 2],
    /// What else the cases must share.
    likeness: Option<String>,
}

/// The wider question that a read may be one case of, and that case.
fn as_a_case(reading: &Reading<'_>, resources: &Resources) -> Option<(Question, String)> {
    let Reading { clues, route, phrase, .. } = reading;
    let (path, response) = (&clues.operation.endpoint.path, &clues.operation.response);
    if !clues.is_read() || clues.operation.deprecated {
        return None;
    }
    if let Some(format) = &route.format {
        let likeness = path.strip_suffix(format).map(str::to_owned);
        let question = Question { phrase: phrase.clone(), by: ["format", "file_format"], likeness };
        return Some((question, format.clone()));
    }
    let [.., parent, last] = route.steps.as_slice() else { return None };
    let mut trail = route.nouns();
    let is_plain = phrase.rest.is_empty() && trail.starts_with(&phrase.trail);
    trail.pop().filter(|_| is_plain && !parent.is_identified && !last.is_identified)?;
    let (is_thing, is_command) = (resources.is_thing(&trail), !route.command.is_empty());
    let names_a_kind = !is_thing && is_command && resources.is_thing(from_ref(&last.noun));
    let (by, likeness) = if parent.noun == SEARCH || names_a_kind {
        (["type", "kind"], None)
    } else if is_thing && response.is_list && !last.is_plural() && !is_command {
        (["category", "selection"], response.entity.clone())
    } else {
        return None;
    };
    let searches = trail.len() > 1 && !is_command && trail.pop_if(|it| it == SEARCH).is_some();
    let plain_verb = if searches { SEARCH } else { "list" };
    let verb = if is_command { &phrase.verb } else { plain_verb }.to_owned();
    let phrase = Phrase { verb, object: many(trail.last()?), trail, ..Phrase::default() };
    let written = snake(path.rsplit(['/', '.']).next()?);
    let case = if parent.noun == SEARCH { written } else { last.spelling.clone() };
    (!case.is_empty()).then_some((Question { phrase, by, likeness }, case))
}

fn by_enum<'s>(
    question: Question,
    members: Vec<(Option<String>, &'s Reading<'s>)>,
    draft: &Draft<'_>,
) -> Option<Action<'s>> {
    let is_sound = (2..=MAX_CASES).contains(&members.len())
        && members.iter().map(|(case, _)| case).all_unique();
    let &(_, lead) = members.first().filter(|_| is_sound)?;
    let arguments = || members.iter().flat_map(|(_, it)| draft.arguments(it.clues.operation));
    let by = question.by.into_iter().find(|name| arguments().all(|it| it.name != *name))?;
    Some(Action { phrase: question.phrase, lead, members, by: Some(by.to_owned()) })
}

/// Merges reads and creates only: a forgotten argument must not choose what is overwritten.
fn by_arguments<'s>(
    readings: impl Iterator<Item = &'s Reading<'s>>,
    draft: &Draft<'_>,
) -> impl Iterator<Item = Action<'s>> {
    let mut questions: IndexMap<(&Phrase, Effect), Vec<Action<'s>>> = IndexMap::new();
    for reading in readings {
        let effect = reading.clues.effect;
        let actions = questions.entry((&reading.phrase, effect)).or_default();
        let joins = |action: &&mut Action<'s>| {
            effect <= Effect::Create
                && action.members.len() < MAX_ALTERNATIVES
                && are_alike(action.lead, reading)
                && (action.members.iter())
                    .all(|(_, it)| !draft.may_tie(it.clues.operation, reading.clues.operation))
        };
        match actions.iter_mut().take(MAX_ATTEMPTS).find(joins) {
            Some(action) => action.members.push((None, reading)),
            None => actions.push(Action::single(reading)),
        }
    }
    questions.into_values().flatten()
}

/// Whether two operations with one phrase also give the same kind of answer.
fn are_alike<'r>(a: &'r Reading<'_>, b: &'r Reading<'_>) -> bool {
    let (one, other) = (a.clues.operation, b.clues.operation);
    let same_entity = match one.response.entity.as_ref().zip(other.response.entity.as_ref()) {
        Some((first, second)) => first == second,
        None => one.response.fields == other.response.fields,
    };
    let body = |it| BTreeSet::from_iter(input_names(it, Place::Body));
    // "Saved albums" are not the albums that have some ids.
    let qualifiers = |it: &'r Reading<'_>| Some(it.clues.stated.as_ref()?.object.split_last()?.1);
    let is_selection = |it| qualifiers(it).is_some_and(|all| all.iter().any(|it| is_adjective(it)));
    // `/pulls/{n}.{format}` and `/cards/{id}/{field}` ask for something else than the item.
    same_entity
        && (a.route.keys == b.route.keys && a.route.keys <= 1 || a.route.is_own || b.route.is_own)
        && (qualifiers(a) == qualifiers(b) || !is_selection(a) && !is_selection(b))
        && a.route.view == b.route.view
        && body(one) == body(other)
        && one.response.is_list == other.response.is_list
        && one.response.media_types == other.response.media_types
        && one.deprecated == other.deprecated
        && one.endpoint.method == other.endpoint.method
        && a.route.format == b.route.format
        && a.route.edition == b.route.edition
}
