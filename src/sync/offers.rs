//! The settings that a new map would have. They change what a call means, so an old map gets them
//! only when its owner asks.

use std::collections::{BTreeMap, HashSet};

use toolfold_runtime::surface::{Effect, Endpoint, Surface};

use super::each_own_settings;
use crate::api::{Api, Operation};
use crate::diagnostic::Result;
use crate::fold::{self, Folded};
use crate::map::{ArgumentSettings, Editor, Layers, Map, Settings};
use crate::propose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Offer {
    /// A name may stand for an id
    Lookup,
    /// What a PUT leaves out is kept, and no longer wiped
    Merge,
    /// Calls give and get text, and no longer base64
    Base64,
}

/// The operations to which each offer would make a difference.
type Offers = BTreeMap<Offer, Vec<Endpoint>>;

/// Adds the `adopted` settings to a map that has been synced, and returns all that it lacked.
pub fn offer(
    api: &Api,
    adopted: &[Offer],
    editor: &mut Editor,
    folded: &mut Folded,
) -> Result<Offers> {
    let mut map = editor.map().clone();
    let offers = add(api, &folded.surface, adopted, &mut map);
    if map != *editor.map() {
        editor.apply(&map)?;
        *folded = fold::fold(api, editor.map(), &folded.lock)?;
    }
    Ok(offers)
}

fn add(api: &Api, surface: &Surface, adopted: &[Offer], map: &mut Map) -> Offers {
    let operations = surface.actions().flat_map(|(_, action)| &action.operations);
    let reads: HashSet<_> =
        operations.filter(|it| it.effect == Effect::Read).map(|it| &it.endpoint).collect();
    let (mut offers, mut additions) = (Offers::new(), BTreeMap::<_, Settings>::new());
    // A step has the settings of its operation, and was written for the API's own values.
    let in_jobs = map.placements().filter(|it| it.step.is_some());
    let in_jobs: HashSet<_> = in_jobs.map(|it| &it.endpoint).collect();
    let placements = Layers::of_placements(map).filter(|(it, _)| !in_jobs.contains(&it.endpoint));
    for (placement, layers) in placements {
        let Some(source) = api.operation(&placement.endpoint) else { continue };
        let proposed = propose::settings(api, source, &|it| reads.contains(&it.endpoint));
        for offer in [Offer::Lookup, Offer::Merge, Offer::Base64] {
            let lacking = lacking(offer, &proposed, source, layers);
            if lacking != Settings::default() {
                offers.entry(offer).or_default().push(source.endpoint.clone());
                if adopted.contains(&offer) {
                    additions.entry(&source.endpoint).or_default().inherit(&lacking);
                }
            }
        }
    }
    each_own_settings(map, |endpoint, own| {
        additions.get(endpoint).into_iter().for_each(|it| own.inherit(it));
    });
    offers
}

/// The part of a proposal that belongs to `offer`, and that the map has not decided otherwise.
fn lacking(offer: Offer, proposed: &Settings, source: &Operation, layers: Layers) -> Settings {
    let mut lacking = Settings::default();
    if offer == Offer::Merge && layers.find(|set| set.merge.as_ref()).is_none() {
        lacking.merge.clone_from(&proposed.merge);
        lacking.convergent =
            proposed.convergent.filter(|_| layers.find(|set| set.convergent).is_none());
    }
    // A `result` was written for the reply as it is.
    let is_reshaped = layers.action.is_some_and(|it| it.result.is_some());
    if offer == Offer::Base64 && !is_reshaped && layers.find(|set| set.decode.as_ref()).is_none() {
        lacking.decode.clone_from(&proposed.decode);
    }
    let is_offered = |set: &ArgumentSettings| match offer {
        Offer::Lookup => set.lookup.is_some(),
        Offer::Merge => false,
        Offer::Base64 => set.encode.is_some(),
    };
    for (key, new) in proposed.arguments.iter().filter(|(_, set)| is_offered(set)) {
        let input = source.inputs.iter().find(|it| fold::names_input(key, &it.wire));
        let last = key.rsplit('.').next().unwrap_or(key);
        let is_about_it = |other: &str| match input {
            Some(input) => fold::spells_input(other, &input.wire, ""),
            None => other.ends_with(last) || key.starts_with(fold::split(other).1),
        };
        // A pin, default or enum that is base64 already would be encoded again.
        let is_decided = |set: &ArgumentSettings| {
            set.converts()
                || set.withholds()
                || new.encode.is_some() && (set.binds() || set.confines())
        };
        if !layers.arguments().any(|(other, set)| is_about_it(other) && is_decided(set)) {
            lacking.arguments.insert(key.clone(), new.clone());
        }
    }
    lacking
}
