//! An action of the outline, with what listing it would be worth and would take.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use toolfold_runtime::surface::Effect;

use crate::fold::{Draft, Property};
use crate::map::Action;
use crate::propose::outline::{self, Row};
use crate::propose::settings;

pub(super) struct Candidate<'a> {
    /// The most wanted of its rows.
    pub lead: &'a Row,
    /// As it would stand on demand.
    pub action: Action,
    pub effect: Effect,
    /// The worth of being able to call it, where the most wanted row has 1.
    pub worth: f64,
    /// Its arguments, each with the chance that a call gives it. None if it ranks too low to be
    /// resident whatever they are.
    pub arguments: Option<Vec<(Property, f64)>>,
}

impl<'a> Candidate<'a> {
    /// Every action, the most wanted first. No more than `most` could be resident.
    pub fn all(outline: &'a [Row], draft: &Draft<'_>, most: usize) -> Vec<Self> {
        let rows = outline.iter().sorted_by(|a, b| b.weight.total_cmp(&a.weight)).collect_vec();
        let unit = rows.first().map_or(1.0, |best| best.weight.max(f64::MIN_POSITIVE));
        let mut actions: IndexMap<&str, Vec<&Row>> = IndexMap::new();
        for row in rows {
            actions.entry(&row.action).or_default().push(row);
        }
        let mut actions: Vec<Vec<&Row>> = actions.into_values().collect();
        actions.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let candidate = |(rank, rows): (usize, &Vec<&'a Row>)| {
            let mut action = outline::action(rows);
            settings::add_to(&mut action, draft.api(), &|_| true);
            let (lead, effect) = (rows.first()?, rows.iter().map(|row| row.effect).max()?);
            let arguments = (rank < most).then(|| arguments(rows, draft));
            Some(Self { lead, action, effect, worth: weight(rows) / unit, arguments })
        };
        actions.par_iter().enumerate().filter_map(candidate).collect()
    }
}

fn weight(rows: &[&Row]) -> f64 {
    rows.iter().map(|row| row.weight).sum()
}

/// The arguments of all of `rows`, the likeliest first.
fn arguments(rows: &[&Row], draft: &Draft<'_>) -> Vec<(Property, f64)> {
    let mut found: IndexMap<String, (Property, f64)> = IndexMap::new();
    let whole = weight(rows).max(f64::MIN_POSITIVE);
    for row in rows {
        for property in draft.properties(&row.operation) {
            let chance = row.needs.get(&property.input).map_or(0.0, |it| it * row.weight / whole);
            found.entry(property.name.clone()).or_insert((property, 0.0)).1 += chance;
        }
    }
    found.into_values().sorted_by(|(_, a), (_, b)| b.total_cmp(a)).collect()
}
