//! Writes an outline offline, from the structure of an API and the English in its spec.
//!
//! A [`survey`] reads each path as a [`route`] of nouns and perhaps a [`command`], which gives
//! the [`phrase`] that names an operation, and its [`rank`]. Where that reads badly, what is
//! [`stated`] in its prose gives it its [`own_name`]. Those that ask the same thing [`merge`] into
//! one action, which gets its [`names`] and one of the [`areas`].

mod areas;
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

use super::{Outline, Row};
use crate::fold::Draft;
use areas::Areas;
use merge::Action;
use names::Namer;
use survey::Survey;

const MANY_BELOW: usize = 10;

/// A row for each operation that can be called.
pub(crate) fn outline(draft: &Draft<'_>) -> Outline {
    let survey = Survey::of(draft.api());
    let (areas, mut namer) = (Areas::of(&survey), Namer::default());
    let mut actions = merge::actions(&survey, draft);
    // Of two that want one name, the plainer path keeps it, unless that would delete everything.
    actions.sort_by_cached_key(|Action { lead, .. }| {
        let is_of_one = lead.route.keys == 1 && lead.inferred.effect != Effect::Delete;
        // A path with many below it is the main way to its thing, however many keys it has.
        let is_main = || {
            let start = format!("{}/", lead.operation.endpoint.path);
            let mut below =
                draft.api().operations.iter().filter(|it| it.endpoint.path.starts_with(&start));
            lead.inferred.effect == Effect::Read && below.nth(MANY_BELOW).is_some()
        };
        let keys = if lead.route.keys > 1 && is_main() { 0 } else { lead.route.keys.max(1) };
        (keys, !lead.route.command.is_empty(), is_of_one)
    });
    let names: Vec<_> = actions.iter().map(|it| namer.name(it, &survey.resources)).collect();
    let named = actions.par_iter().zip(names);
    Outline { rows: named.flat_map_iter(|(it, name)| rows(it, &name, &areas, draft)).collect() }
}

fn rows(action: &Action<'_>, name: &str, areas: &Areas<'_>, draft: &Draft<'_>) -> Vec<Row> {
    let rows = action.members.iter().map(|(case, reading)| Row {
        operation: reading.operation.endpoint.clone(),
        area: areas.area(action),
        subject: areas.subject(action),
        action: name.to_owned(),
        case: action.by.clone().zip(case.clone()),
        description: None,
        effect: reading.inferred.effect,
        doubt: reading.inferred.doubt.clone(),
        weight: reading.weight,
        needs: (draft.usage().chances(reading.operation).into_iter())
            .map(|(input, chance)| (input.wire.key(), chance))
            .collect(),
        keywords: Vec::new(),
    });
    rows.collect()
}
