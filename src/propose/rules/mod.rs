//! Writes an outline offline, from the structure of an API and the English in its spec.
//!
//! A [`survey`] reads each path as a [`route`] of nouns and perhaps a [`command`], which gives
//! the [`phrase`] that names an operation, and its [`rank`]. Where that reads badly, what is
//! [`stated`] in its prose gives it its [`own_name`]. Those that ask the same thing [`merge`] into
//! one action, which gets its [`names`] and one of the [`areas`].

mod areas;
mod clues;
mod command;
mod merge;
mod names;
mod nouns;
mod own_name;
mod phrase;
mod place;
mod rank;
mod resources;
mod route;
mod stated;
mod survey;
mod vocabulary;

use rayon::prelude::*;
use toolfold_runtime::surface::Effect;

pub(crate) use place::{Placed, place};
pub(crate) use rank::features;

use super::outline::{Row, topic};
use crate::api::Api;
use crate::fold::Draft;
use merge::Action;
use names::Namer;
use survey::Survey;

const MANY_BELOW: usize = 10;

/// A row for each operation that can be called.
pub(crate) fn outline(draft: &Draft<'_>) -> Vec<Row> {
    let (survey, mut namer) = (Survey::of(draft.api()), Namer::default());
    let mut actions = merge::actions(&survey, draft);
    actions.sort_by_cached_key(|action| turn(action, draft.api()));
    let names: Vec<_> = actions.iter().map(|it| namer.name(it, &survey.resources)).collect();
    let named = actions.par_iter().zip(names);
    named.flat_map_iter(|(it, name)| rows(it, &name, &survey, draft)).collect()
}

/// Of two actions that want one name, the one whose turn comes first keeps it.
fn turn(Action { lead, members, by, .. }: &Action<'_>, api: &Api) -> impl Ord + use<> {
    let (route, is_delete) = (&lead.route, lead.effect() == Effect::Delete);
    let has_other_names = (members.len() == 1, lead.own_name.is_some(), route.format.is_some());
    // A path with many below it is the main way to its thing, however many keys it has.
    let start = format!("{}/", lead.clues.operation.endpoint.path);
    let mut below = api.operations.iter().filter(|it| it.endpoint.path.starts_with(&start));
    let is_main = route.keys > 1 && lead.clues.is_read() && below.nth(MANY_BELOW).is_some();
    let keys = if is_main { 0 } else { route.keys.max(1) };
    // The plainer path goes first, but of two deletes the one that deletes less.
    let scope = (route.picks_one() != is_delete, route.is_own != is_delete);
    let literals = start.split('/').filter(|part| !part.contains('{')).count();
    (by.is_some(), has_other_names, keys, !route.command.is_empty(), scope, literals)
}

fn rows(action: &Action<'_>, name: &str, survey: &Survey<'_>, draft: &Draft<'_>) -> Vec<Row> {
    let area = survey.area(action);
    let subject = topic(survey.subject(action, &area).as_ref().unwrap_or(&area));
    let rows = action.members.iter().map(|(case, reading)| Row {
        operation: reading.clues.operation.endpoint.clone(),
        area: area.clone(),
        subject: subject.clone(),
        action: name.to_owned(),
        case: action.by.clone().zip(case.clone()),
        description: None,
        effect: reading.effect(),
        doubt: reading.clues.inferred.doubt.clone(),
        weight: reading.weight,
        needs: draft.chances(reading.clues.operation),
        keywords: Vec::new(),
    });
    rows.collect()
}
