//! How much an operation is likely to be wanted, from signs that any API gives.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::Effect;

use super::centrality::Centrality;
use super::deed::Deed;
use super::outline::Outline;
use super::resources::Resources;
use super::route::is_version;
use super::vocabulary::{EVERYDAY, PRINCIPALS};
use crate::api::Api;
use crate::infer::{Lexicon, singular};

/// What operators set up once, and agents seldom touch.
static ADMINISTRATIVE: Lexicon = Lexicon::new(
    "acl admin alpha audit auth authentication authorization avatar beta cache certificate \
     credential debug enterprise experimental healthz helper hook installation internal key legacy license livez \
     migration mirror oauth oauth2 password permission plugin policy pref preference privilege protection proxy quota rbac readyz restriction role rule ruleset runner \
     sandbox secret security setting sso test token webhook",
);
/// The steps that most things go through.
static LIFE_CYCLE: Lexicon = Lexicon::new(
    "approve archive close complete confirm merge open pay publish reopen restart start stop submit upload",
);

/// Sets each outline's importance, and sorts the most important first.
pub(super) fn rank(outlines: &mut [Outline<'_>], resources: &Resources, api: &Api) {
    let centrality = Centrality::of(outlines, resources, api);
    let superseded = superseded(outlines);
    for (index, outline) in outlines.iter_mut().enumerate() {
        let novelty = if superseded.contains(&index) { 0.1 } else { 1.0 };
        outline.importance =
            centrality.standing(&outline.deed.trail) * shape(outline) * rarity(outline) * novelty;
    }
    // The sort is stable, and the endpoints were in order: so the spec's order plays no part.
    outlines.sort_by(|a, b| {
        let length = |outline: &Outline<'_>| outline.operation.endpoint.path.len();
        (b.importance.total_cmp(&a.importance)).then(length(a).cmp(&length(b)))
    });
}

/// Finding and reading come before making and changing, and those before removing.
fn shape(outline: &Outline<'_>) -> f64 {
    let deed = &outline.deed;
    let base = match (deed.verb.as_str(), outline.inferred.effect) {
        ("get" | "list" | "search", _) => 1.0,
        (_, Effect::Delete) => 0.5,
        ("create" | "create_or_update" | "post" | "send", _) => 1.0,
        ("update" | "add" | "upsert", _) => 0.9,
        (verb, _) if LIFE_CYCLE.has(verb) => 0.8,
        ("check" | "lock" | "pin" | "resize", _) => 0.45,
        _ => 0.68,
    };
    let is_qualified = deed.adjective.is_some() || deed.rest.iter().any(|word| !EVERYDAY.has(word));
    let is_bulk_change = outline.inferred.effect > Effect::Create
        && outline.route.command.is_empty()
        && outline.route.steps.last().is_some_and(|last| last.is_plural() && !last.is_identified);
    base * if is_qualified { 0.7 } else { 1.0 } * if is_bulk_change { 0.9 } else { 1.0 }
}

fn rarity(outline: &Outline<'_>) -> f64 {
    let Outline { operation, route, deed, .. } = outline;
    let nouns = route.steps.iter().map(|step| &step.noun).chain(&route.edition).chain(&deed.rest);
    let is_administrative =
        nouns.flat_map(|noun| noun.split('_')).any(|word| ADMINISTRATIVE.has(&singular(word)));
    let is_about_principals = PRINCIPALS.has_any(&deed.trail);
    let summary = operation.summary.to_lowercase();
    let signs = [
        (is_administrative, 0.35),
        (is_about_principals, if outline.inferred.effect == Effect::Read { 0.75 } else { 0.5 }),
        (route.edition.iter().any(|part| part.contains("alpha") || part.contains("beta")), 0.3),
        (
            operation.deprecated || summary.contains("deprecated") || summary.contains("legacy"),
            0.02,
        ),
        (matches!(operation.endpoint.method.as_str(), "HEAD" | "OPTIONS" | "TRACE"), 0.3),
        (route.is_bare, 0.3),
    ];
    signs.into_iter().filter_map(|(holds, factor)| holds.then_some(factor)).product()
}

/// The outlines that another does better: older versions, and a PUT beside a PATCH.
fn superseded(outlines: &[Outline<'_>]) -> HashSet<usize> {
    let mut best: HashMap<&Deed, _> = HashMap::new();
    let mut patched = HashSet::new();
    for outline in outlines.iter().filter(|outline| !outline.operation.deprecated) {
        let known = best.entry(&outline.deed).or_insert_with(|| currency(outline));
        *known = currency(outline).max(*known);
        let endpoint = &outline.operation.endpoint;
        patched.extend((endpoint.method == "PATCH").then_some(&endpoint.path));
    }
    let is_superseded = |outline: &Outline<'_>| {
        let endpoint = &outline.operation.endpoint;
        let overwrites = endpoint.method == "PUT"
            && (!outline.route.command.is_empty()
                || matches!(outline.deed.verb.as_str(), "replace" | "update"));
        overwrites && patched.contains(&endpoint.path)
            || best.get(&outline.deed).is_some_and(|best| currency(outline) < *best)
    };
    let found = outlines.iter().enumerate().filter(|(_, outline)| is_superseded(outline));
    found.map(|(index, _)| index).collect()
}

/// Orders editions: released before unreleased, plain before grouped, then by number.
fn currency<'o>(outline: &'o Outline<'_>) -> (bool, isize, Option<&'o String>) {
    let edition = &outline.route.edition;
    let version = edition.iter().find(|part| is_version(part));
    let is_released = version.is_none_or(|version| !version.contains('a'));
    (is_released, -(edition.len() as isize), version)
}
