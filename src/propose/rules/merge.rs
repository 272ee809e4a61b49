//! Makes one action of the operations that answer the same question.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolfold_runtime::surface::{Effect, Place};

use super::command::SEARCH;
use super::phrase::Phrase;
use super::survey::{Reading, Survey};
use super::vocabulary::{distinct, is_adjective, many};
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
    pub fn single(reading: &'s Reading<'s>) -> Self {
        Self {
            phrase: reading.phrase.clone(),
            lead: reading,
            members: vec![(None, reading)],
            by: None,
        }
    }
}

/// Every action, the most wanted first.
pub(super) fn actions<'s>(survey: &'s Survey<'s>, draft: &Draft<'_>) -> Vec<Action<'s>> {
    let mut variants: IndexMap<_, Vec<_>> = IndexMap::new();
    let mut plain = Vec::new();
    for reading in &survey.readings {
        match Variant::of(reading, survey) {
            Some(Variant { question, case }) => {
                variants.entry(question).or_default().push((Some(case), reading))
            }
            None => plain.push(reading),
        }
    }
    let mut actions = Vec::new();
    for (question, members) in variants {
        match by_enum(question, &members, draft) {
            Some(action) => actions.push(action),
            None => plain.extend(members.into_iter().map(|(_, reading)| reading)),
        }
    }
    plain.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    actions.extend(by_arguments(plain, draft));
    actions.sort_by(|a, b| b.lead.weight.total_cmp(&a.lead.weight));
    actions
}

/// An operation that may be one case of a wider question.
struct Variant {
    question: Question,
    case: String,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    phrase: Phrase,
    /// Names for the enum, in case an argument has the first.
    by: [&'static str; 2],
    /// What else the cases must share.
    likeness: Vec<String>,
}

impl Variant {
    fn of(reading: &Reading<'_>, survey: &Survey<'_>) -> Option<Self> {
        if reading.inferred.effect != Effect::Read || reading.operation.deprecated {
            return None;
        }
        let (phrase, route) = (&reading.phrase, &reading.route);
        let path = &reading.operation.endpoint.path;
        if let Some(format) = &route.format {
            let likeness = vec![path.strip_suffix(format.as_str())?.to_owned()];
            let question =
                Question { phrase: phrase.clone(), by: ["format", "file_format"], likeness };
            return Some(Self { question, case: format.clone() });
        }
        let [.., parent, last] = route.steps.as_slice() else {
            return None;
        };
        let nouns = route.nouns();
        if parent.is_identified
            || last.is_identified
            || !phrase.rest.is_empty()
            || !nouns.starts_with(&phrase.trail)
        {
            return None;
        }
        let (_, trail) = nouns.split_last()?;
        let response = &reading.operation.response;
        let is_thing = survey.resources.is_thing(trail);
        let names_a_kind = !is_thing
            && !route.command.is_empty()
            && survey.resources.is_thing(std::slice::from_ref(&last.noun));
        let (by, likeness) = if parent.noun == SEARCH || names_a_kind {
            (["type", "kind"], Vec::new())
        } else if is_thing && response.is_list && !last.is_plural() && route.command.is_empty() {
            (["category", "selection"], response.entity.iter().cloned().collect())
        } else {
            return None;
        };
        let (verb, trail) = match (route.command.is_empty(), trail) {
            (true, [searched @ .., _]) if parent.noun == SEARCH && !searched.is_empty() => {
                (SEARCH, searched)
            }
            (true, _) => ("list", trail),
            (false, _) => (&*phrase.verb, trail),
        };
        let (verb, object) = (verb.to_owned(), many(trail.last()?));
        let phrase = Phrase { verb, trail: trail.to_vec(), object, ..Phrase::default() };
        let case = if parent.noun == SEARCH {
            snake(path.rsplit(['/', '.']).next()?)
        } else {
            last.spelling.clone()
        };
        (!case.is_empty()).then_some(Self { question: Question { phrase, by, likeness }, case })
    }
}

fn by_enum<'s>(
    question: Question,
    members: &[(Option<String>, &'s Reading<'s>)],
    draft: &Draft<'_>,
) -> Option<Action<'s>> {
    let is_sound = (2..=MAX_CASES).contains(&members.len())
        && distinct(members.iter().map(|(case, _)| case)).len() == members.len();
    let (_, lead) = members.first().filter(|_| is_sound)?;
    let is_free = |name: &&str| {
        (members.iter()).all(|(_, reading)| {
            draft.arguments(reading.operation).iter().all(|argument| argument.name != *name)
        })
    };
    let by = question.by.into_iter().find(is_free)?;
    let mut members = members.to_vec();
    members.sort_by(|a, b| a.0.cmp(&b.0));
    Some(Action { phrase: question.phrase, lead, members, by: Some(by.to_owned()) })
}

/// Merges reads and creates only: a forgotten argument must not choose what is overwritten.
fn by_arguments<'s>(
    readings: Vec<&'s Reading<'s>>,
    draft: &Draft<'_>,
) -> impl Iterator<Item = Action<'s>> {
    let mut questions: IndexMap<(&Phrase, Effect), Vec<Action<'s>>> = IndexMap::new();
    for reading in readings {
        let effect = reading.inferred.effect;
        let actions = questions.entry((&reading.phrase, effect)).or_default();
        let joins = |action: &&mut Action<'s>| {
            effect <= Effect::Create
                && action.members.len() < MAX_ALTERNATIVES
                && are_alike(action.lead, reading)
                && (action.members.iter())
                    .all(|(_, member)| !draft.may_tie(member.operation, reading.operation))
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
    let (one, other) = (a.operation, b.operation);
    let are_both = |noun: &String| a.returns_a(noun) && b.returns_a(noun);
    let same_entity = match (&one.response.entity, &other.response.entity) {
        (Some(first), Some(second)) => {
            first == second || a.phrase.trail.last().is_some_and(are_both)
        }
        _ => one.response.fields == other.response.fields,
    };
    let body = |it: &'r Reading<'_>| {
        let inputs = it.operation.inputs.iter().filter(|input| input.wire.place == Place::Body);
        inputs.map(|input| &input.wire.name).collect::<BTreeSet<_>>()
    };
    // "Saved albums" are not the albums that have some ids.
    let object = |it: &'r Reading<'_>| it.stated.as_ref().map(|it| &it.object);
    let qualifiers = |it| object(it).and_then(|all| all.split_last()).map(|(_, rest)| rest);
    let is_selection = |it| qualifiers(it).is_some_and(|all| all.iter().any(|it| is_adjective(it)));
    // `/pulls/{n}.{format}` and `/cards/{id}/{field}` ask for something else than the item.
    same_entity
        && (a.route.keys == b.route.keys && a.route.keys <= 1 || a.route.is_own || b.route.is_own)
        && (qualifiers(a) == qualifiers(b) || !is_selection(a) && !is_selection(b))
        && a.route.view == b.route.view
        && body(a) == body(b)
        && one.response.is_list == other.response.is_list
        && one.response.media_types == other.response.media_types
        && one.deprecated == other.deprecated
        && one.endpoint.method == other.endpoint.method
        && a.route.format == b.route.format
        && a.route.edition == b.route.edition
}
