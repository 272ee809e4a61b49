//! Writes an outline offline, from the structure of an API and the English in its spec.
//!
//! A [`survey`] reads each path as a [`route`] of nouns and perhaps a [`command`], which gives
//! the [`phrase`] that names an operation, and its [`rank`]. What is [`stated`] in its prose, and
//! its identifier, make further [`offers`], which are put in order of [`preference`]. Those that ask
//! the same thing [`merge`] into one action, which gets its [`names`] and one of the [`areas`].

mod areas;
mod clues;
mod command;
mod merge;
mod names;
mod nouns;
mod offers;
mod phrase;
mod place;
mod preference;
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
use crate::fold::Draft;
use merge::Action;
use names::Namer;
use survey::Survey;

/// A row for each operation that can be called.
pub(crate) fn outline(draft: &Draft<'_>) -> Vec<Row> {
    let (survey, mut namer) = (Survey::of(draft.api()), Namer::default());
    let mut actions = merge::actions(&survey, draft);
    actions.sort_by_cached_key(turn);
    let names: Vec<_> = actions.iter().map(|it| namer.name(it, &survey.resources)).collect();
    let named = actions.par_iter().zip(names);
    named.flat_map_iter(|(it, name)| rows(it, &name, &survey, draft)).collect()
}

/// Of two actions that want one name, the one whose turn comes first keeps it.
fn turn(Action { lead, members, by, .. }: &Action<'_>) -> impl Ord + use<> {
    let (route, is_delete) = (&lead.route, lead.clues.effect == Effect::Delete);
    let has_other_names = (members.len() == 1, lead.names.len() > 1, route.format.is_some());
    // The plainer path goes first, but of two deletes the one that deletes less.
    let scope = (route.picks_one() != is_delete, route.is_own != is_delete);
    let literals =
        lead.clues.operation.endpoint.path.split('/').filter(|part| !part.contains('{')).count();
    (by.is_some(), has_other_names, route.keys.max(1), !route.command.is_empty(), scope, literals)
}

fn rows(action: &Action<'_>, name: &str, survey: &Survey<'_>, draft: &Draft<'_>) -> Vec<Row> {
    let area = survey.area(action);
    let subject = topic(survey.subject(action, &area, name).as_ref().unwrap_or(&area));
    let rows = action.members.iter().map(|(case, reading)| Row {
        operation: reading.clues.operation.endpoint.clone(),
        area: area.clone(),
        subject: subject.clone(),
        action: name.to_owned(),
        case: action.by.clone().zip(case.clone()),
        description: None,
        effect: reading.clues.effect,
        doubt: reading.clues.doubt.clone(),
        weight: reading.weight,
        needs: draft.chances(reading.clues.operation),
        keywords: Vec::new(),
    });
    rows.collect()
}
